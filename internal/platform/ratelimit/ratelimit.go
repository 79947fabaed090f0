// Package ratelimit owns how often a caller may do something. The counts are in Redis, so that all
// processes share them, and in the process while Redis is away.
package ratelimit

import (
	"context"
	"encoding/hex"
	"fmt"
	"math"
	"net/http"
	"net/netip"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-redis/redis_rate/v10"
	"github.com/hashicorp/golang-lru/v2/simplelru"
	"github.com/redis/go-redis/v9"
	"golang.org/x/time/rate"

	"waypost/internal/core/fault"
	"waypost/internal/core/keyring"
)

const (
	redisTimeout = 150 * time.Millisecond
	redisRest    = 2 * time.Second
	localCallers = 100_000
)

// Rule allows Burst at once, and Count in each Period after that.
type Rule struct {
	// Name is what is limited, as in "Too many sign-in attempts".
	Name         string
	Count, Burst int
	Period       time.Duration
}

// Limiter applies rules. A nil one allows everything.
type Limiter struct {
	shared  *redis_rate.Limiter
	now     func() time.Time
	retryAt atomic.Int64 // until when Redis is left alone, in Unix nanoseconds

	mu    sync.Mutex
	local *simplelru.LRU[string, *rate.Limiter]
}

// New returns a limiter.
func New(client redis.UniversalClient, now func() time.Time) *Limiter {
	local, _ := simplelru.NewLRU[string, *rate.Limiter](localCallers, nil) // Only a size below 1 fails.
	return &Limiter{shared: redis_rate.NewLimiter(client), now: now, local: local}
}

// Take counts one use by `who`, or refuses it and says how long to wait.
func (l *Limiter) Take(ctx context.Context, rule Rule, who string) error {
	_, err := l.Count(ctx, rule, who)
	return err
}

// SetHeaders says how much of a burst is left, and in how many seconds it is whole again. The IETF's drafts have
// spelled that in two ways, and clients know one or the other.
func (r Rule) SetHeaders(header http.Header, left int) {
	each := r.Period.Seconds() / float64(r.Count)
	reset := int(math.Ceil(each * float64(r.Burst-left)))
	header.Set("RateLimit-Policy", fmt.Sprintf(`"default";q=%d;w=%.0f`, r.Burst, math.Ceil(each*float64(r.Burst))))
	header.Set("RateLimit", fmt.Sprintf(`"default";r=%d;t=%d`, left, reset))
	header.Set("RateLimit-Limit", strconv.Itoa(r.Burst))
	header.Set("RateLimit-Remaining", strconv.Itoa(left))
	header.Set("RateLimit-Reset", strconv.Itoa(reset))
}

// Count is Take for a caller who wants to know how many more uses could follow at once.
func (l *Limiter) Count(ctx context.Context, rule Rule, who string) (left int, _ error) {
	if l == nil {
		return rule.Burst, nil
	}
	key := keyOf(rule, who)
	left, wait, answered := l.takeShared(ctx, rule, key)
	if !answered {
		left, wait = l.takeLocal(rule, key)
	}
	if wait <= 0 {
		return left, nil
	}
	seconds := math.Ceil(wait.Seconds())
	refusal := fault.New(fault.RateLimited, "Too many %s. Try again in %s.", rule.Name,
		time.Duration(seconds)*time.Second)
	refusal.RetryAfter = time.Duration(seconds) * time.Second
	return 0, refusal
}

// Forgive forgets what `who` has used.
func (l *Limiter) Forgive(ctx context.Context, rule Rule, who string) {
	if l == nil {
		return
	}
	key := keyOf(rule, who)
	l.withRedis(ctx, func(ctx context.Context) error { return l.shared.Reset(ctx, key) })
	l.mu.Lock()
	defer l.mu.Unlock()
	l.local.Remove(key)
}

func (l *Limiter) takeShared(ctx context.Context, rule Rule, key string) (left int, wait time.Duration, answered bool) {
	answered = l.withRedis(ctx, func(ctx context.Context) error {
		result, err := l.shared.Allow(ctx, key,
			redis_rate.Limit{Rate: rule.Count, Burst: rule.Burst, Period: rule.Period})
		if err == nil && result.Allowed == 0 {
			wait = max(result.RetryAfter, time.Millisecond)
		} else if err == nil {
			left = result.Remaining
		}
		return err
	})
	return left, wait, answered
}

func (l *Limiter) withRedis(ctx context.Context, call func(context.Context) error) bool {
	if l.now().UnixNano() < l.retryAt.Load() {
		return false
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), redisTimeout)
	defer cancel()
	err := call(ctx)
	if err != nil {
		l.retryAt.Store(l.now().Add(redisRest).UnixNano())
	}
	return err == nil
}

func (l *Limiter) takeLocal(rule Rule, key string) (left int, wait time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	bucket, ok := l.local.Get(key)
	if !ok {
		bucket = rate.NewLimiter(rate.Every(rule.Period/time.Duration(rule.Count)), rule.Burst)
		l.local.Add(key, bucket)
	}
	now := l.now()
	reservation := bucket.ReserveN(now, 1)
	wait = reservation.DelayFrom(now)
	if wait > 0 {
		reservation.CancelAt(now)
	}
	return int(bucket.TokensAt(now)), wait
}

// keyOf keeps addresses out of Redis, and every key short.
func keyOf(rule Rule, who string) string {
	return hex.EncodeToString(keyring.Fingerprint(rule.Name + "\x00" + who)[:16])
}

type clientKey struct{}

// WithClient notes where a request came from. An IPv6 client is its /64, since it has them all.
func WithClient(ctx context.Context, addr netip.Addr) context.Context {
	bits := 32
	if addr = addr.Unmap(); addr.Is6() {
		bits = 64
	}
	network, _ := addr.Prefix(bits)
	return context.WithValue(ctx, clientKey{}, network.String())
}

// Client names the network that the request came from.
func Client(ctx context.Context) string {
	client, _ := ctx.Value(clientKey{}).(string)
	return client
}
