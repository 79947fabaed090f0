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

// Cause says why a record is written, which decides how long a hot set keeps a live link.
type Cause string

// The scripts read the values.
const (
	// Changed links stay until standbys have had time to follow.
	Changed Cause = "changed"
	Visited Cause = "visited"
	// Listed links only enter the filter, unless they are there already.
	Listed Cause = "listed"
)

// KEYS: cold, marker, build, records. ARGV: whether new links are refused, cause, Settled, prints, records.
// It returns the count refused, then the number of each record that it wrote: negative if it replaced none.
// An equal version with other bytes can only be damage, so it is replaced too.
const putSource = hotSetSource + `
local function version(record) return #record >= 7 and struct.unpack('>I6', record, 2) or 0 end
local result, full, cause = {0}, ARGV[1] == '1', ARGV[2]
local now = buckets and tonumber(redis.call('TIME')[1])
for n = 1, #KEYS - 3 do
	local key, new = KEYS[n + 3], ARGV[n + 4]
	local old, link = redis.call('GET', key), (full or buckets) and key:match('^......[ca]:')
	local hot, kept = buckets and link, old
	if hot and (not old or cause == 'listed') then enter(ARGV[4]:sub(7 * n - 6, 7 * n)) end
	if not old and hot and isLive(new) and (cause == 'listed' or cause == 'visited' and full) then
		-- It stays cold.
	elseif not old and full and link then
		result[1] = result[1] + 1
	elseif old ~= new and (not old or version(old) <= version(new)) then
		redis.call('SET', key, new)
		kept, result[#result + 1] = new, old and n or -n
	end
	if hot and kept then
		local changed = cause == 'changed' or old and old ~= kept
		account(key, old, kept, changed and now or cause == 'visited' and now - ARGV[3] - 2 or 0)
	end
end
if result[1] > 0 then
	local marker = redis.call('GET', KEYS[2])
	if marker then redis.call('SET', KEYS[2], (marker:gsub(':complete', ':partial'):gsub(':hot', ':partial'))) end
	redis.call('HSET', KEYS[3], 'refused', 1)
end
return result`

var (
	putWhileRoom    = redis.NewScript(whileRoom + putSource)
	putEvenWhenFull = redis.NewScript(evenWhenFull + putSource)
)

// Publish writes the entries and tells the nodes. It tells them even of entries that were already
// there, since an earlier attempt may have ended between the two steps.
func (w *Writer) Publish(ctx context.Context, stream Stream, entries ...Entry) error {
	_, err := w.Put(ctx, stream, Changed, entries)
	// A stop carries its record, so it works even while that record's shard is down.
	if err != nil && !errors.Is(err, ErrRefused) && stream != Stops {
		return err
	}
	return errors.Join(err, w.Announce(ctx, stream, entries))
}

// Written are the entries that Redis did not have: in place of an older record, or of none.
type Written struct{ Replaced, Added []Entry }

// Put writes each entry unless Redis holds a newer one. Stops and hosts' records are written even when Redis is full.
func (w *Writer) Put(ctx context.Context, stream Stream, cause Cause, entries []Entry) (written Written, err error) {
	if stream == Stops {
		err = w.put(ctx, putEvenWhenFull, false, cause, entries, &written)
	} else if err = w.put(ctx, putWhileRoom, false, cause, entries, &written); redis.HasErrorPrefix(err, "OOM") {
		err = w.put(ctx, putEvenWhenFull, true, cause, entries, &written)
	}
	return written, err
}

func (w *Writer) put(
	ctx context.Context, script *redis.Script, refuseNew bool, cause Cause, entries []Entry, written *Written,
) error {
	var groups [Partitions][]Entry
	var prints [Partitions][]byte
	for _, entry := range entries {
		family := entry.Key.Family()
		p := family % Partitions
		groups[p], prints[p] = append(groups[p], entry), appendPrint(prints[p], entry.Key, family)
	}
	var calls []scriptCall
	var sent [][]Entry
	for p, group := range groups {
		if len(group) == 0 {
			continue
		}
		call := scriptCall{
			[]string{coldName(p), markerName(p), buildName(p)},
			[]any{refuseNew, string(cause), int(Settled.Seconds()), prints[p]},
		}
		for _, entry := range group {
			call.keys = append(call.keys, partitionTags[p]+string(entry.Key))
			call.args = append(call.args, entry.Record)
		}
		calls, sent = append(calls, call), append(sent, group)
	}
	replies, err := w.runEach(ctx, script, calls)
	for i, reply := range replies {
		result, failed := reply.Int64Slice()
		if failed != nil || len(result) == 0 {
			continue
		}
		if result[0] > 0 && err == nil {
			err = ErrRefused
		}
		for _, n := range result[1:] {
			if n > 0 {
				written.Replaced = append(written.Replaced, sent[i][n-1])
			} else {
				written.Added = append(written.Added, sent[i][-n-1])
			}
		}
	}
	return err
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
