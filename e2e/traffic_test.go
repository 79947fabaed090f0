package e2e

import (
	"cmp"
	"context"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"waypost/e2e/harness"
)

// noAnswer stands for a visit that failed before it had an answer.
var noAnswer = harness.Answer{}

// traffic is visitors who keep opening one link at one node.
type traffic struct {
	t       *testing.T
	cancel  context.CancelFunc
	running sync.WaitGroup

	mu      sync.Mutex
	answers map[harness.Answer]int64
	visits  int64
	failure error // the first
}

const visitors = 3

func startTraffic(t *testing.T, node string, link harness.Link) *traffic {
	t.Helper()
	return startVisitors(t, func() (harness.Answer, error) {
		return harness.Visit(t.Context(), node, link.ShortURL, nil)
	})
}

func startVisitors(t *testing.T, visit func() (harness.Answer, error)) *traffic {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	tr := &traffic{t: t, cancel: cancel, answers: map[harness.Answer]int64{}}
	for range visitors {
		tr.running.Go(func() {
			// A visit under way is not cancelled, so that each is known to have been served or not.
			for ; ctx.Err() == nil; time.Sleep(5 * time.Millisecond) {
				answer, err := visit()
				tr.mu.Lock()
				tr.answers[answer]++
				tr.visits++
				tr.failure = cmp.Or(tr.failure, err)
				tr.mu.Unlock()
			}
		})
	}
	t.Cleanup(func() { tr.stop() })
	tr.await(10)
	return tr
}

func (tr *traffic) count(answer harness.Answer) int64 {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	return tr.answers[answer]
}

// await waits for so many more visits.
func (tr *traffic) await(more int64) {
	tr.t.Helper()
	visits := func() int64 {
		tr.mu.Lock()
		defer tr.mu.Unlock()
		return tr.visits
	}
	goal := visits() + more
	require.Eventually(tr.t, func() bool { return visits() >= goal }, patience, poll)
}

func (tr *traffic) stop() {
	tr.cancel()
	tr.running.Wait()
}

// end stops the visitors, checks that they got only the answers given, and returns how often they got the first.
func (tr *traffic) end(allowed ...harness.Answer) int64 {
	tr.t.Helper()
	tr.await(10)
	tr.stop()
	for answer, count := range tr.answers {
		require.Contains(tr.t, allowed, answer, "%d of %d visits got it (first error: %v)", count, tr.visits,
			tr.failure)
	}
	return tr.answers[allowed[0]]
}
