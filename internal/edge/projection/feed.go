package projection

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	feedPage = 1000
	// Short, because each return is the node's proof that it is up to date.
	feedWait = 100 * time.Millisecond
	// feedTimeout bounds each command, not each Next, which may have many pages to read.
	feedTimeout = 750 * time.Millisecond
)

// Feed follows one stream for one node.
type Feed struct {
	reader        *Reader
	server        *server // the one that has the stream now
	stream        Stream
	at            Position
	replicationID string // empty until the feed has found its place
	idCheckedAt   time.Time
}

// News is one read of a feed.
type News struct {
	Entries []Entry
	// Missed means that entries before these may have been lost.
	Missed bool
	// Drained means that nothing written before the read began is still unread.
	Drained bool
	// WrittenAt is when the newest entry, heartbeats included, was written. It is zero if there was none.
	WrittenAt time.Time
}

// Follow returns a feed whose first News is Missed, with the recent stops if it follows Stops.
func (r *Reader) Follow(stream Stream) *Feed { return &Feed{reader: r, stream: stream} }

// Next waits briefly for entries.
func (f *Feed) Next(ctx context.Context) (News, error) {
	<-f.reader.looked
	if f.server = f.reader.routes.Load().streams[f.stream]; f.server == nil {
		return News{}, f.reader.whyLost()
	}
	began := time.Now()
	news, err := f.next(ctx)
	if err == nil {
		f.reader.heard[f.stream].note(news, f.at, began)
	}
	return news, err
}

func (f *Feed) next(ctx context.Context) (News, error) {
	brief, cancel := context.WithTimeout(ctx, feedTimeout)
	defer cancel()
	if time.Since(f.idCheckedAt) > 2*feedWait {
		if err := f.server.ask(brief, f.server.redis); err != nil {
			return News{}, err
		}
		f.idCheckedAt = time.Now()
	}
	if f.server.standing.Load().orphaned {
		return News{}, errors.New("this Redis is a replica that has lost its primary")
	}
	if f.replicationID != f.server.currentReplicationID() {
		return f.rejoin(ctx)
	}
	streams, err := f.server.redis.XRead(brief, &redis.XReadArgs{
		Streams: []string{string(f.stream), f.at.String()}, Count: feedPage, Block: feedWait,
	}).Result()
	switch {
	case err != nil && !errors.Is(err, redis.Nil):
		return News{}, err
	case f.replicationID != f.server.currentReplicationID():
		return f.rejoin(ctx)
	case len(streams) == 0:
		return f.afterSilence(ctx)
	}
	messages := streams[0].Messages
	if parsePosition(messages[0].ID) != f.at.next() {
		// These may have been evicted with their stream by the time that it is read again.
		news, err := f.rejoin(ctx)
		news.Entries = append(newsOf(messages).Entries, news.Entries...)
		return news, err
	}
	f.at = parsePosition(messages[len(messages)-1].ID)
	news := newsOf(messages)
	news.Drained = len(messages) < feedPage
	return news, nil
}

// afterSilence tells a quiet stream from one that was emptied or wound back.
func (f *Feed) afterSilence(ctx context.Context) (News, error) {
	last, err := f.readBack(ctx, "+", 1)
	if err != nil {
		return News{}, err
	}
	var end Position
	if len(last) > 0 {
		end = parsePosition(last[0].ID)
	}
	if f.at.After(end) {
		return f.rejoin(ctx)
	}
	return News{Drained: true}, nil
}

// rejoin moves to the stream's end.
func (f *Feed) rejoin(ctx context.Context) (News, error) {
	replicationID := f.server.currentReplicationID()
	var recent []redis.XMessage // newest first
	for before := "+"; ; before = "(" + recent[len(recent)-1].ID {
		page, err := f.readBack(ctx, before, feedPage)
		if err != nil {
			return News{}, err
		}
		recent = append(recent, page...)
		if f.stream != Stops || len(page) < feedPage || tooOld(recent[len(recent)-1], recent[0]) {
			break
		}
	}
	f.at, f.replicationID = Position{}, replicationID
	if len(recent) > 0 {
		newest := recent[0]
		f.at = parsePosition(newest.ID)
		recent = slices.DeleteFunc(recent, func(m redis.XMessage) bool { return tooOld(m, newest) })
		slices.Reverse(recent)
	}
	news := newsOf(recent)
	news.Missed, news.Drained = true, true
	return news, nil
}

func (f *Feed) readBack(ctx context.Context, from string, count int64) ([]redis.XMessage, error) {
	ctx, cancel := context.WithTimeout(ctx, feedTimeout)
	defer cancel()
	return f.server.redis.XRevRangeN(ctx, string(f.stream), from, "-", count).Result()
}

func tooOld(message, newest redis.XMessage) bool {
	return writtenAt(newest).Sub(writtenAt(message)) > StopMemory
}

func writtenAt(message redis.XMessage) time.Time {
	seconds, _ := strconv.ParseInt(text(message.Values["t"]), 10, 64)
	micros, _ := strconv.ParseInt(text(message.Values["u"]), 10, 64)
	return time.Unix(seconds, 1000*micros)
}

func newsOf(messages []redis.XMessage) (news News) {
	for _, message := range messages {
		key, _ := message.Values["k"].(string)
		record, _ := message.Values["r"].(string)
		if key != "" {
			news.Entries = append(news.Entries, Entry{Key(key), []byte(record)})
		}
		news.WrittenAt = writtenAt(message)
	}
	return news
}
