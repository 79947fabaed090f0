package projection

import (
	"context"
	"encoding/binary"
	"fmt"
	"math/bits"
	"strconv"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/redis/go-redis/v9"
)

// Under a budget, a partition keeps its stops and the links that were last written or visited. The others are cold, and
// nodes read them from Postgres. A filter has three bytes for every link, so that an unknown code never gets that far.

// Budget is how many bytes Redis may spend on links. With 0 it holds them all.
type Budget int64

const (
	// Settled is how long a change stays in Redis whatever the budget, and so how far a standby may lag unnoticed.
	Settled = 10 * time.Second
	// UsualLinkBytes is about what a link with a 100-byte destination counts for.
	UsualLinkBytes = 380
	// A bucket then has about 200 links, where a twentieth of them fit the budget.
	budgetPerBucket = 4 << 10
	trimPage        = 500
)

// buckets is a power of two, so that only a large change of the budget needs a rebuild.
func (b Budget) buckets() uint64 {
	if b <= 0 {
		return 0
	}
	return 1 << bits.Len64(uint64(b)/Partitions/budgetPerBucket/2)
}

// coldLinks is what a partition says of the links that it lacks. It is zero without a budget.
type coldLinks struct {
	buckets uint64
	// horizon is a position in Postgres's write-ahead log, before which each of them was last changed.
	horizon int64
}

func parseCold(stored string) (c coldLinks) {
	buckets, horizon, _ := strings.Cut(stored, " ")
	c.buckets, _ = strconv.ParseUint(buckets, 10, 64)
	c.horizon, _ = strconv.ParseInt(horizon, 10, 64)
	return c
}

func (c coldLinks) String() string { return fmt.Sprintf("%d %d", c.buckets, c.horizon) }

// ColdError means that a link very likely exists, and that Redis has left it to Postgres.
type ColdError struct {
	// Horizon is how much of the write-ahead log a standby must have replayed to know as much as Redis would.
	Horizon int64
}

func (ColdError) Error() string { return "the link is not in the hot set" }

func (ColdError) Unwrap() error { return ErrUnvouched }

func bucketHash(family uint64) uint32 { return uint32(family / Partitions) }

func bucketName(family, buckets uint64) string {
	return numberedBucket(int(family%Partitions), uint64(bucketHash(family))%buckets)
}

func numberedBucket(partition int, n uint64) string {
	return partitionTags[partition] + "f:" + strconv.FormatUint(n, 10)
}

// fingerprint is of one spelling, so that a known code in other letters does not pass.
func fingerprint(key string) string {
	hash := xxhash.Sum64String(key)
	return string([]byte{byte(hash), byte(hash >> 8), byte(hash >> 16)})
}

// appendPrint adds the seven bytes that the scripts need to enter a key in the filter.
func appendPrint(to []byte, key Key, family uint64) []byte {
	return append(binary.BigEndian.AppendUint32(to, bucketHash(family)), fingerprint(string(key))...)
}

// hotSetSource begins each script that changes a link. KEYS[1] is the partition's `cold`. Without it, nothing applies.
// The overheads allow for what Redis 7 spends on a key, its place in the sorted set, and rounding up.
const hotSetSource = `
local tag, buckets = KEYS[1]:sub(1, 6), tonumber((redis.call('GET', KEYS[1]) or ''):match('^%d+'))
local function cost(key, record) return record and 2 * #key + #record + 180 or 0 end
local function isLive(record) return record:byte(8) == 0 end

local function account(key, old, new, usedAt)
	local was = redis.call('ZSCORE', tag .. 'hot', key)
	redis.call('INCRBY', tag .. 'bytes', cost(key, new) - cost(key, was and old))
	if not new then return redis.call('ZREM', tag .. 'hot', key) end
	if was and was ~= 'inf' then usedAt = math.max(usedAt, tonumber(was)) end
	redis.call('ZADD', tag .. 'hot', isLive(new) and usedAt or '+inf', key)
end

local function enter(print)
	local name, mark = tag .. 'f:' .. struct.unpack('>I4', print) % buckets, print:sub(5)
	local held = redis.call('GET', name)
	if held and held:find(mark, 1, true) then return end
	redis.call('SET', name, (held or '') .. mark)
	redis.call('INCRBY', tag .. 'bytes', held and 4 or 80)
end
`

// KEYS: cold, marker. ARGV: the partition's budget, a time, the horizon at that time, the most to drop.
var trim = redis.NewScript(evenWhenFull + hotSetSource + `
local bytes, dropped = tonumber(redis.call('GET', tag .. 'bytes') or 0), 0
local over = bytes - ARGV[1]
if not buckets or over <= 0 or (redis.call('GET', KEYS[2]) or ''):find(':complete') then return {0, bytes} end
for _, key in ipairs(redis.call('ZRANGE', tag .. 'hot', '-inf', '(' .. ARGV[2], 'BYSCORE', 'LIMIT', 0, ARGV[4])) do
	if over <= 0 then break end
	over, dropped = over - cost(key, redis.call('GET', key)), dropped + 1
	redis.call('DEL', key)
	redis.call('ZREM', tag .. 'hot', key)
end
if dropped > 0 and tonumber(ARGV[3]) > tonumber(redis.call('GET', KEYS[1]):match(' (%d+)')) then
	redis.call('SET', KEYS[1], buckets .. ' ' .. ARGV[3])
end
return {dropped, redis.call('INCRBY', tag .. 'bytes', ARGV[1] + over - bytes)}`)

// Horizon is a position that Postgres's write-ahead log had not passed at a time.
type Horizon struct {
	Position int64
	At       time.Time
}

// Trim drops the links that were used longest ago, and before the horizon, until the rest fit the budget. It returns
// what they then take.
func (w *Writer) Trim(ctx context.Context, budget Budget, horizon Horizon) (bytes int64, err error) {
	calls := make([]scriptCall, Partitions)
	for p := range calls {
		calls[p] = scriptCall{
			[]string{coldName(p), markerName(p)},
			[]any{int64(budget) / Partitions, horizon.At.Unix(), horizon.Position, trimPage},
		}
	}
	for more := true; more; {
		replies, err := w.runEach(ctx, trim, calls)
		if err != nil {
			return 0, err
		}
		more, bytes = false, 0
		for _, reply := range replies {
			if result, _ := reply.Int64Slice(); len(result) == 2 {
				more, bytes = more || result[0] == trimPage, bytes+result[1]
			}
		}
	}
	return bytes, nil
}

// Now is the time by Redis's clock, which is the one that says when a link was last used.
func (w *Writer) Now(ctx context.Context) (earliest time.Time, err error) {
	return earliest, EachPrimary(ctx, Redis(w.handle), func(primary redis.Cmdable) error {
		now, err := primary.Time(ctx).Result()
		if earliest.IsZero() || now.Before(earliest) {
			earliest = now
		}
		return err
	})
}

// LeftCold reports, for entries that Redis lacks, whether that is as it should be.
func (w *Writer) LeftCold(ctx context.Context, entries []Entry) ([]bool, error) {
	left := make([]bool, len(entries))
	if len(entries) == 0 {
		return left, nil
	}
	states, err := w.Survey(ctx)
	if err != nil {
		return nil, err
	}
	pipe, replies := Redis(w.handle).Pipeline(), map[int]*redis.SliceCmd{}
	for i, entry := range entries {
		family := entry.Key.Family()
		buckets := states[family%Partitions].cold.buckets
		if record := new(Record); buckets > 0 && entry.Key.Kind() == KindLink && record.Decode(entry.Record) == nil &&
			record.State == Live {
			replies[i] = pipe.MGet(ctx, bucketName(family, buckets))
		}
	}
	if _, err := pipe.Exec(ctx); err != nil {
		return nil, err
	}
	for i, reply := range replies {
		left[i] = strings.Contains(text(reply.Val()[0]), fingerprint(string(entries[i].Key)))
	}
	return left, nil
}

// dropHotSet leaves a partition's records, and removes all that was kept about them.
func (w *Writer) dropHotSet(ctx context.Context, p PartitionState) error {
	names := []string{partitionTags[p.Number] + "hot", partitionTags[p.Number] + "bytes"}
	for n := range p.cold.buckets {
		if names = append(names, numberedBucket(p.Number, n)); len(names) < trimPage && n+1 < p.cold.buckets {
			continue
		}
		if err := Redis(w.handle).Unlink(ctx, names...).Err(); err != nil {
			return err
		}
		names = names[:0]
	}
	return nil
}
