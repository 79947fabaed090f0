package graph

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/99designs/gqlgen/graphql"

	"waypost/internal/core/fault"
	"waypost/internal/platform/fair"
)

var errAnswerTooLarge = fault.New(fault.InvalidInput,
	"The answer is over %d MiB or %d values. Ask for smaller pages or fewer fields.", maxAnswerBytes>>20, maxComplexity)

// meter follows one request as it runs, for what no estimate can know: how long its texts are, how many of its
// fields fail, and whether its client is still there.
type meter struct {
	values, bytes, errors atomic.Int64
	resolvers             chan struct{}
	// stop ends the request. A cause that is a fault becomes its only error.
	stop context.CancelCauseFunc
	// enlarge waits for a turn among the large requests, which it keeps until the request ends.
	enlarge func() error
}

type meterKey struct{}

func startMeter(ctx context.Context, large *fair.Pool) (_ context.Context, m *meter, end func()) {
	m = &meter{resolvers: make(chan struct{}, resolversAtOnce)}
	ctx, m.stop = context.WithCancelCause(context.WithValue(ctx, meterKey{}, m))
	var release func()
	m.enlarge = sync.OnceValue(func() (err error) {
		release, err = large.Take(ctx, fair.Caller(ctx))
		return err
	})
	return ctx, m, func() {
		m.stop(nil)
		if release != nil {
			release()
		}
	}
}

func meterOf(ctx context.Context) *meter {
	m, _ := ctx.Value(meterKey{}).(*meter)
	return m
}

// meterField stands around each field. After the deadline it still lets what has been loaded be shown.
func meterField(ctx context.Context, next graphql.Resolver) (any, error) {
	m, field := meterOf(ctx), graphql.GetFieldContext(ctx)
	if err := ctx.Err(); errors.Is(err, context.Canceled) || err != nil && field.IsResolver {
		return nil, safe(ctx, err)
	}
	// The fields of statistics mostly wait for one reading, and those take turns of their own.
	if field.IsResolver && field.Object != "ClickStats" {
		select {
		case m.resolvers <- struct{}{}:
			defer func() { <-m.resolvers }()
		case <-ctx.Done():
			return nil, safe(ctx, ctx.Err())
		}
	}
	result, err := next(ctx)
	if m.values.Add(1) > maxComplexity || m.bytes.Add(int64(len(field.Field.Alias)+textIn(result))) > maxAnswerBytes {
		m.stop(errAnswerTooLarge)
	}
	return result, err
}

func textIn(result any) (size int) {
	switch result := result.(type) {
	case string:
		return len(result)
	case *string:
		return len(value(result))
	case []string:
		for _, text := range result {
			size += len(text) + len(`"",`)
		}
	}
	return size
}

// meterRootField is the last step before gqlgen copies the texts into the answer, which is what takes the memory.
func meterRootField(ctx context.Context, next graphql.RootResolver) graphql.Marshaler {
	m, answer := meterOf(ctx), next(ctx)
	if m.bytes.Load() > largeAnswerBytes {
		if err := m.enlarge(); err != nil {
			m.stop(safe(ctx, err))
			return graphql.Null
		}
	}
	if errors.Is(ctx.Err(), context.Canceled) {
		return graphql.Null
	}
	return answer
}
