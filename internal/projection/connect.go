package projection

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"
)

// RedisOptions reads a redis:// or rediss:// URL into options that fail fast: both planes have
// something better to do than to wait for Redis.
func RedisOptions(redisURL string) (*redis.Options, error) {
	options, err := redis.ParseURL(redisURL)
	if malformed, ok := errors.AsType[*url.Error](err); ok {
		err = malformed.Err // the wrapper would print the password
	}
	if err != nil {
		return nil, fmt.Errorf("not a Redis URL: %w", err)
	}
	options.Protocol = 2
	options.DisableIdentity = true
	options.MaintNotificationsConfig = &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
	options.ContextTimeoutEnabled = true
	options.DialTimeout = time.Second
	options.DialerRetries = 1
	options.MaxRetries = 1
	options.MinRetryBackoff, options.MaxRetryBackoff = -1, -1
	if options.PoolSize == 0 {
		options.PoolSize = 64
	}
	return options, nil
}

// The client would log every failed dial; its callers report an outage once.
func init() { redis.SetLogger(quietLog{}) }

type quietLog struct{}

func (quietLog) Printf(ctx context.Context, format string, args ...any) {
	slog.DebugContext(ctx, fmt.Sprintf(format, args...))
}
