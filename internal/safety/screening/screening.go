// Package screening owns the decision whether a destination is known to be harmful: the lists, the
// calls to outside feeds, and the index of all destinations that a new list entry is matched against.
package screening

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"waypost/internal/edge/destination"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/ratelimit"
	"waypost/internal/platform/store"
	"waypost/internal/safety/feeds"
	"waypost/internal/safety/signals"
)

// Options are what a Screener needs.
type Options struct {
	BlocklistFile string
	Services      []feeds.Service
	Lists         []feeds.List
	// Fetches says whether re-screening follows redirects.
	Fetches bool
	Store   *store.Store
	// Limits keeps the feeds' own rate limits, so it is never off.
	Limits  *ratelimit.Limiter
	Audit   *audit.Log
	Now     func() time.Time
	Log     *slog.Logger
	Metrics prometheus.Registerer
}

// Screener checks destinations. It is safe for concurrent use.
type Screener struct {
	Options
	file *blocklistFile
	// copied is the state of the file that this process last saw in Postgres.
	copied  *reading
	arrived sync.Map
	answers *prometheus.CounterVec
}

// New fails if the blocklist file cannot be read.
func New(o Options) (s *Screener, err error) {
	s = &Screener{Options: o, answers: promauto.With(o.Metrics).NewCounterVec(prometheus.CounterOpts{
		Name: "waypost_feed_answers_total", Help: "Questions to outside feeds, by answer.",
	}, []string{"feed", "result"})}
	if o.BlocklistFile != "" {
		if s.file, err = openBlocklistFile(o.BlocklistFile, o.Log); err != nil {
			return nil, fmt.Errorf("cannot read the blocklist %s: %w", o.BlocklistFile, err)
		}
	}
	return s, nil
}

// Hit is a feed's or a list's word against a URL.
type Hit struct {
	Feed string
	// Match is the entry that covers Location, or Location itself.
	Match, Location string
	// Reason is one of projection.ReasonNames.
	Reason, Detail string
	Score          int
	// Until is when the feed's word lapses, if it does.
	Until time.Time
	// Held is true of an entry that waits for an analyst, and Unswept of one that may yet have to.
	Held, Unswept bool
}

// Key names the evidence, whichever link it is held against.
func (h Hit) Key() uuid.UUID { return KeyOf(h.Feed, h.Match) }

// KeyOf names what a source says of something. It is also a list entry's ID.
func KeyOf(source, subject string) uuid.UUID {
	return uuid.NewSHA1(uuid.NameSpaceURL, []byte(source+"\n"+subject))
}

// Result is a feed's answer. The values are stored.
type Result string

// Unknown is a feed that did not answer, which is neither of the others.
const (
	Clean   Result = "clean"
	Listed  Result = "listed"
	Unknown Result = "unknown"
)

// Opinion is what one feed said, for an analyst to read.
type Opinion struct {
	Feed   string `json:"feed"`
	Result Result `json:"result"`
	Detail string `json:"detail,omitempty"`
}

// Step is one hop of a redirect chain, as it is stored. Status is 0 if it was not fetched.
type Step struct {
	Location string    `json:"location"`
	Status   int       `json:"status,omitempty"`
	Opinions []Opinion `json:"opinions"`
}

// Verdict is the outcome of screening one URL.
type Verdict struct {
	// Hits leaves out what an analyst has overruled; Opinions does not.
	Hits     []Hit
	Opinions []Opinion
	Signals  []signals.Signal
	// Short is true if the host is one of our own short domains. No feed is then asked.
	Short bool
}

// Incomplete reports whether a feed did not answer.
func (v Verdict) Incomplete() bool {
	return slices.ContainsFunc(v.Opinions, func(o Opinion) bool { return o.Result == Unknown })
}

// LooksOutside is false where only a list could change a verdict, which the sweep sees to.
func (s *Screener) LooksOutside() bool { return s.Fetches || len(s.Services) > 0 }

// Screen is for a caller who waits: outside feeds get 200 ms. The link is uuid.Nil if it is new.
func (s *Screener) Screen(ctx context.Context, url destination.URL, link uuid.UUID) (Verdict, error) {
	return s.screen(ctx, url, link, false)
}

// Rescreen is for a job. It waits its turn with each feed, and leaves part of their allowance to Screen.
func (s *Screener) Rescreen(ctx context.Context, url destination.URL, link uuid.UUID) (Verdict, error) {
	return s.screen(ctx, url, link, true)
}

// ScreenByLists asks no outside feed.
func (s *Screener) ScreenByLists(ctx context.Context, url destination.URL, link uuid.UUID) (Verdict, error) {
	v, _, err := s.askLists(ctx, url, link)
	return v, err
}

// askLists reports whether the verdict is final, whatever a feed might say.
func (s *Screener) askLists(
	ctx context.Context, url destination.URL, link uuid.UUID,
) (v Verdict, final bool, err error) {
	var allowed bool
	if v.Hits, allowed, v.Short, err = s.lookUp(ctx, url); err != nil {
		return v, true, err
	}
	v.Opinions = s.opinionsOfLists(ctx, v.Hits, allowed)
	if v.Hits, err = s.withoutCleared(ctx, link, v.Hits); err != nil || allowed || v.Short {
		return v, true, err
	}
	v.Signals = signals.Of(url)
	return v, false, nil
}

func (s *Screener) screen(ctx context.Context, url destination.URL, link uuid.UUID, background bool) (Verdict, error) {
	v, final, err := s.askLists(ctx, url, link)
	if final {
		return v, err
	}
	if len(v.Hits) > 0 && !background {
		return v, nil // It is refused anyway, and a call may cost money.
	}
	for _, answer := range s.askAll(ctx, url, background) {
		v.Opinions = append(v.Opinions, answer.Opinion)
		if answer.Result == Listed {
			v.Hits = append(v.Hits, answer.Hit)
		}
	}
	v.Hits, err = s.withoutCleared(ctx, link, v.Hits)
	return v, err
}

func (s *Screener) withoutCleared(ctx context.Context, link uuid.UUID, hits []Hit) ([]Hit, error) {
	if link == uuid.Nil || len(hits) == 0 {
		return hits, nil
	}
	var cleared []uuid.UUID
	err := s.Store.QueryRow(ctx, `SELECT array_agg(key) FROM clearances WHERE link_id = $1`, link).Scan(&cleared)
	return slices.DeleteFunc(hits, func(h Hit) bool { return slices.Contains(cleared, h.Key()) }), err
}
