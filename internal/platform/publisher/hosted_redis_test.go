package publisher_test

import (
	"context"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"waypost/internal/edge/projection"
	"waypost/internal/testkit/apptest"
)

// hostedRedis refuses INFO in scripts, as Redis Cloud, Redis Enterprise and Azure do.
type hostedRedis struct{}

const withoutInfo = `
local redis = {call = function(command, ...)
	if command:upper() == 'INFO' then error('This Redis command is not allowed from scripts') end
	return redis.call(command, ...)
end}
`

func (hostedRedis) restrict(commands ...redis.Cmder) {
	for _, command := range commands {
		if args := command.Args(); command.Name() == "eval" {
			args[1] = strings.Replace(args[1].(string), "\n", withoutInfo, 1)
		}
	}
}

func (hostedRedis) DialHook(next redis.DialHook) redis.DialHook { return next }

func (h hostedRedis) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, command redis.Cmder) error {
		h.restrict(command)
		return next(ctx, command)
	}
}

func (h hostedRedis) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return func(ctx context.Context, commands []redis.Cmder) error {
		h.restrict(commands...)
		return next(ctx, commands)
	}
}

func TestTheProjectionIsBuiltWhereScriptsMayNotAskForInfo(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	link, client := f.Link(f.Tenant(100), "menu"), projection.Redis(f.Redis)
	require.NoError(t, client.ScriptFlush(t.Context()).Err())
	require.NoError(t, client.FlushAll(t.Context()).Err())
	client.AddHook(hostedRedis{})
	require.ErrorContains(t, client.Eval(t.Context(), "#!lua\nreturn redis.call('INFO')", nil).Err(), "not allowed")

	require.NoError(t, f.Publisher.Complete(t.Context()))
	incomplete, err := projection.NewWriter(client).Incomplete(t.Context())
	require.NoError(t, err)
	require.Empty(t, incomplete)
	record, err := f.Projected(link.Code)
	require.NoError(t, err)
	require.Equal(t, link.URL, string(record.Location))
}
