package projection

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/redis/go-redis/v9"
)

// Redis does not say which keys it evicts, only how many. So a marker ends with that count as it was when its build
// began, and vouches for a miss only while the count is the same.

// ErrEvicted means that Redis has evicted keys since the last build began, so that any record may be lost.
var ErrEvicted = fmt.Errorf("%w: redis has evicted keys", ErrUnvouched)

// evictions is a server's count, as it ends a marker. It is empty while there has been none.
type evictions string

// onlyVolatile stands for any count under a policy that spares keys with no expiry, as all the projection's are.
const onlyVolatile evictions = "+volatile"

func evictionsIn(info string) evictions {
	switch count := infoField(info, "evicted_keys"); {
	case count == "" || count == "0":
		return ""
	case strings.HasPrefix(infoField(info, "maxmemory_policy"), "volatile-"):
		return onlyVolatile
	default:
		return evictions("+" + count)
	}
}

func (e evictions) mayIncludeRecords() bool { return e != "" && e != onlyVolatile }

// memory is what each partition's primary says of itself.
type memory struct {
	ids       [Partitions]string
	evictions [Partitions]evictions
	// policy is one under which some primary evicts, or empty.
	policy string
}

func (w *Writer) askMemory(ctx context.Context) (m memory, err error) {
	infos := map[redis.Cmdable]string{}
	for p := range Partitions {
		var primary redis.Cmdable = Redis(w.handle)
		if cluster, sharded := Redis(w.handle).(*redis.ClusterClient); sharded {
			if primary, err = cluster.MasterForKey(ctx, markerName(p)); err != nil {
				return m, err
			}
		}
		if _, asked := infos[primary]; !asked {
			if infos[primary], err = primary.Info(ctx, "replication", "stats", "memory").Result(); err != nil {
				return m, err
			}
		}
		m.ids[p], m.evictions[p] = infoField(infos[primary], "master_replid"), evictionsIn(infos[primary])
		if m.ids[p] == "" {
			return m, errNoReplicationID
		}
		if policy := infoField(infos[primary], "maxmemory_policy"); policy != "" && policy != "noeviction" {
			m.policy = policy
		}
	}
	return m, nil
}

// KEYS: marker. ARGV: the primary's evictions.
var doubt = redis.NewScript(evenWhenFull + `
local id, word, evictions = (redis.call('GET', KEYS[1]) or ''):match('^(%x+)(:%a+)(.*)$')
if id and word ~= ':lossy' and evictions ~= ARGV[1] then redis.call('SET', KEYS[1], id .. ':lossy') end
return 1`)

// WatchEvictions returns the policy under which Redis evicts keys, if it does. It also lowers the markers that
// evictions have outdated, for the nodes that read only a replica and so cannot see the count.
func (w *Writer) WatchEvictions(ctx context.Context) (policy string, err error) {
	now, err := w.askMemory(ctx)
	if err != nil {
		return "", err
	}
	var calls []scriptCall
	for p, evicted := range now.evictions {
		if evicted != "" {
			calls = append(calls, scriptCall{[]string{markerName(p)}, []any{string(evicted)}})
		}
	}
	_, err = w.runEach(ctx, doubt, calls)
	return now.policy, err
}

// recheck asks the server how it stands, with a question sent after this call began. Callers share one.
func (s *server) recheck(ctx context.Context) (*standing, error) {
	reply := make(chan *standing, 1)
	select {
	case s.rechecks <- reply:
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-s.closed:
		return nil, redis.ErrClosed
	}
	select {
	case now := <-reply:
		if now == nil {
			return nil, errors.New("redis did not say whether it has evicted keys")
		}
		return now, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-s.closed:
		return nil, redis.ErrClosed
	}
}

func (s *server) keepRechecking(ctx context.Context) {
	var waiting []chan *standing
	for {
		select {
		case <-ctx.Done():
			return
		case first := <-s.rechecks:
			waiting = append(waiting[:0], first)
		}
		for len(waiting) < maxBatch && len(s.rechecks) > 0 {
			waiting = append(waiting, <-s.rechecks)
		}
		brief, cancel := context.WithTimeout(ctx, askTimeout)
		now, _ := s.ask(brief, s.redis) // Each caller is told by a nil, and the feeds report the cause.
		cancel()
		for _, reply := range waiting {
			reply <- now
		}
	}
}
