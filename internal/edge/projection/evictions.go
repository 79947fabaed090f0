package projection

import (
	"cmp"
	"context"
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

// primaryState is what a partition's primary says of itself.
type primaryState struct {
	// formerID is the replication ID of the primary that it replaced.
	id, formerID string
	evictions    evictions
	// policy is the one under which it evicts, or empty.
	policy string
}

func (w *Writer) askPrimaries(ctx context.Context) (states [Partitions]primaryState, err error) {
	known := map[redis.Cmdable]primaryState{}
	for p := range states {
		var primary redis.Cmdable = Redis(w.handle)
		if cluster, sharded := Redis(w.handle).(*redis.ClusterClient); sharded {
			if primary, err = cluster.MasterForKey(ctx, markerName(p)); err != nil {
				return states, err
			}
		}
		if _, asked := known[primary]; !asked {
			info, err := primary.Info(ctx, infoSections...).Result()
			if err != nil {
				return states, err
			}
			known[primary] = primaryState{
				infoField(info, "master_replid"), infoField(info, "master_replid2"), evictionsIn(info),
				strings.TrimPrefix(infoField(info, "maxmemory_policy"), "noeviction"),
			}
		}
		if states[p] = known[primary]; states[p].id == "" {
			return states, errNoReplicationID
		}
	}
	return states, nil
}

var infoSections = []string{"replication", "stats", "memory"}

// KEYS: marker. ARGV: the primary's evictions.
var doubt = redis.NewScript(evenWhenFull + `
local id, word, evictions = (redis.call('GET', KEYS[1]) or ''):match('^(%x+)(:%a+)(.*)$')
if id and word ~= ':lossy' and evictions ~= ARGV[1] then redis.call('SET', KEYS[1], id .. ':lossy') end
return 1`)

// WatchEvictions returns the policy under which Redis evicts keys, if it does. It also lowers the markers that
// evictions have outdated, for the nodes that read only a replica and so cannot see the count.
func (w *Writer) WatchEvictions(ctx context.Context) (policy string, err error) {
	now, err := w.askPrimaries(ctx)
	if err != nil {
		return "", err
	}
	var calls []scriptCall
	for p, primary := range now {
		if policy = cmp.Or(policy, primary.policy); primary.evictions != "" {
			calls = append(calls, scriptCall{[]string{markerName(p)}, []any{string(primary.evictions)}})
		}
	}
	_, err = w.runEach(ctx, doubt, calls)
	return policy, err
}
