package projection

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/redis/go-redis/v9"
)

// Writer changes the projection. Only the management plane has one.
type Writer struct{ handle Handle }

// NewWriter returns a writer on a client that may write.
func NewWriter(client redis.UniversalClient) *Writer { return &Writer{HandleOf(client)} }

// ErrRefused means that Redis had no memory for a new record. Its partition is no longer marked
// ready, so nodes do not take the record's absence for proof.
var ErrRefused = errors.New("redis is out of memory and refused a record")

// Redis refuses a plain script outright when it is full; these two headers choose.
const (
	whileRoom    = "#!lua\n"
	evenWhenFull = "#!lua flags=allow-oom\n"
)

// KEYS: marker, build, records. ARGV: whether new links are refused, records.
// It returns the count refused, then the positions of the records that replaced another.
// An equal version with other bytes can only be damage, so it is replaced too.
const putSource = `
local function version(record) return #record >= 7 and struct.unpack('>I6', record, 2) or 0 end
local result = {0}
for i = 3, #KEYS do
	local new, old = ARGV[i - 1], redis.call('GET', KEYS[i])
	if not old and ARGV[1] == '1' and KEYS[i]:match('}[ca]:') then
		result[1] = result[1] + 1
	elseif old ~= new and (not old or version(old) <= version(new)) then
		redis.call('SET', KEYS[i], new)
		if old then result[#result + 1] = i - 3 end
	end
end
if result[1] > 0 then
	local marker = redis.call('GET', KEYS[1])
	if marker then redis.call('SET', KEYS[1], (marker:gsub(':complete', ':partial'))) end
	redis.call('HSET', KEYS[2], 'refused', 1)
end
return result`

var (
	putWhileRoom    = redis.NewScript(whileRoom + putSource)
	putEvenWhenFull = redis.NewScript(evenWhenFull + putSource)
)

// Publish writes the entries and tells the nodes. It tells them even of entries that were already
// there, since an earlier attempt may have ended between the two steps.
func (w *Writer) Publish(ctx context.Context, stream Stream, entries ...Entry) error {
	_, err := w.Put(ctx, stream, entries)
	// A stop carries its record, so it works even while that record's shard is down.
	if err != nil && !errors.Is(err, ErrRefused) && stream != Stops {
		return err
	}
	return errors.Join(err, w.Announce(ctx, stream, entries))
}

// Put writes each entry unless Redis holds a newer one, and returns those that replaced another.
// Stops and hosts' records are written even when Redis is full.
func (w *Writer) Put(ctx context.Context, stream Stream, entries []Entry) (replaced []Entry, err error) {
	if stream == Stops {
		return w.put(ctx, putEvenWhenFull, false, entries)
	}
	replaced, err = w.put(ctx, putWhileRoom, false, entries)
	if redis.HasErrorPrefix(err, "OOM") {
		more, err := w.put(ctx, putEvenWhenFull, true, entries)
		return append(replaced, more...), err
	}
	return replaced, err
}

func (w *Writer) put(ctx context.Context, script *redis.Script, refuseNew bool, entries []Entry) ([]Entry, error) {
	var groups [Partitions][]Entry
	for _, entry := range entries {
		p := entry.Key.Partition()
		groups[p] = append(groups[p], entry)
	}
	var calls []scriptCall
	var sent [][]Entry
	for p, group := range groups {
		if len(group) == 0 {
			continue
		}
		call := scriptCall{keys: []string{markerName(p), buildName(p)}, args: []any{refuseNew}}
		for _, entry := range group {
			call.keys = append(call.keys, partitionTags[p]+string(entry.Key))
			call.args = append(call.args, entry.Record)
		}
		calls, sent = append(calls, call), append(sent, group)
	}
	replies, err := w.runEach(ctx, script, calls)
	var replaced []Entry
	for i, reply := range replies {
		result, failed := reply.Int64Slice()
		if failed != nil || len(result) == 0 {
			continue
		}
		if result[0] > 0 && err == nil {
			err = ErrRefused
		}
		for _, position := range result[1:] {
			replaced = append(replaced, sent[i][position])
		}
	}
	return replaced, err
}

type scriptCall struct {
	keys []string
	args []any
}

// runEach runs the script once per call, in one round trip.
func (w *Writer) runEach(ctx context.Context, script *redis.Script, calls []scriptCall) ([]*redis.Cmd, error) {
	replies := make([]*redis.Cmd, len(calls))
	run := func(eval func(context.Context, redis.Scripter, []string, ...any) *redis.Cmd) error {
		_, err := Redis(w.handle).Pipelined(ctx, func(pipe redis.Pipeliner) error {
			for i, call := range calls {
				replies[i] = eval(ctx, pipe, call.keys, call.args...)
			}
			return nil
		})
		return err
	}
	err := run(script.EvalSha)
	if slices.ContainsFunc(replies, func(reply *redis.Cmd) bool {
		return redis.HasErrorPrefix(reply.Err(), "NOSCRIPT")
	}) {
		err = run(script.Eval)
	}
	return replies, err
}

func infoField(info, name string) string {
	_, rest, _ := strings.Cut(info, "\n"+name+":")
	value, _, _ := strings.Cut(rest, "\r")
	return value
}
