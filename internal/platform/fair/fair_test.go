package fair_test

import (
	"context"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	"waypost/internal/core/fault"
	"waypost/internal/platform/fair"
)

func TestALongQueueDelaysAnotherCallerByOneTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool := &fair.Pool{Size: 1, Share: 1, Queue: 10}
		release, err := pool.Take(t.Context(), "a")
		require.NoError(t, err)
		var order string
		for _, who := range "aaaabbc" {
			go func() {
				_ = pool.Do(t.Context(), string(who), func() error {
					order += string(who)
					return nil
				})
			}()
			synctest.Wait()
		}
		release()
		synctest.Wait()
		require.Equal(t, "bcabaaa", order)
	})
}

func TestACallerGetsItsShareAndNoMore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool := &fair.Pool{Name: "exports", Size: 2, Share: 1, Queue: 1}
		release, err := pool.Take(t.Context(), "a")
		require.NoError(t, err)
		waiting, leave := context.WithCancel(t.Context())
		left := make(chan error)
		go func() { left <- pool.Do(waiting, "a", func() error { return nil }) }()
		synctest.Wait()

		_, err = pool.Take(t.Context(), "a")
		require.Equal(t, fault.RateLimited, fault.CodeOf(err))
		require.NoError(t, pool.Do(t.Context(), "b", func() error { return nil }))

		leave()
		require.ErrorIs(t, <-left, context.Canceled)
		release()
		release()
		for _, who := range []string{"a", "b"} {
			_, err = pool.Take(t.Context(), who)
			require.NoError(t, err, "no turn is lost")
		}
	})
}
