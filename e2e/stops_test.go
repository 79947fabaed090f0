package e2e

import (
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"waypost/e2e/harness"
	"waypost/internal/platform/publisher"
)

func TestEachStopReachesThreeBusyNodesAheadOfARoutineBacklog(t *testing.T) {
	t.Parallel()
	c, ctx := startCluster(t), t.Context()
	nodes := []*harness.Service{c.startNode(nil), c.startNode(nil), c.startNode(nil)}
	abuser := c.newTenant("Abuser")
	moderate := func(mutation string) {
		require.NoError(t, c.Operator.Mutate(ctx, mutation, "TenantModerationInput",
			harness.Object{"tenantId": abuser.ID, "note": "Spam"}))
	}
	ownersCall := func(mutation string) func(harness.Link) {
		return func(link harness.Link) { require.NoError(t, c.owner.MutateID(ctx, mutation, link.ID)) }
	}
	stops := []struct {
		link       harness.Link
		stop, lift func(harness.Link)
		answer     harness.Answer
	}{
		{c.link("blocked"), c.block, c.reinstate, blocked},
		{c.link("deactivated"), ownersCall("linkDeactivate"), ownersCall("linkActivate"), deactivated},
		{c.link("deleted"), ownersCall("linkDelete"), nil, unknown},
		{
			createLink(t, abuser.Client, "https://example.com/suspended"),
			func(harness.Link) { moderate("tenantSuspend") }, func(harness.Link) {
				moderate("tenantReinstate")
			}, blocked,
		},
	}
	db := connectPostgres(t, c.DatabaseURL)
	execute(t, db, `INSERT INTO river_job (kind, queue, args, max_attempts)
		SELECT kind, queue, args, max_attempts
		FROM (SELECT * FROM river_job WHERE queue = $1 LIMIT 1) job, generate_series(1, 100000)`,
		publisher.RoutineQueue)

	for _, s := range stops {
		live := redirectTo(s.link.URL)
		var before []*traffic
		for _, node := range nodes {
			before = append(before, startTraffic(t, node.URL, s.link))
		}
		s.stop(s.link)
		for i, node := range nodes {
			awaitAnswer(t, node.URL, s.link, s.answer)
			// No lookup that was in flight brings the link back.
			startTraffic(t, node.URL, s.link).end(s.answer, unavailable)
			require.Positive(t, before[i].end(live, s.answer, unavailable))
		}
		if s.lift != nil {
			s.lift(s.link)
			for _, node := range nodes {
				awaitAnswer(t, node.URL, s.link, live)
			}
		}
	}

	waiting := func(c require.TestingT, queue string) (jobs int) {
		require.NoError(c, db.QueryRow(ctx, `
			SELECT count(*) FROM river_job WHERE queue = $1 AND state <> 'completed'`, queue).Scan(&jobs))
		return jobs
	}
	eventually(t, func(c require.TestingT) { require.Zero(c, waiting(c, publisher.StopQueue)) })
	require.Positive(t, waiting(t, publisher.RoutineQueue), "the stops' own jobs finish first too")
}

func TestANodeThatWasPausedRestartedOrCutOffCatchesUpFirst(t *testing.T) {
	t.Parallel()
	c := startCluster(t)
	link, wire := c.link("doomed"), startWire(t, c.RedirectRedisURL)
	paused, restarted, cutOff := c.startNode(nil), c.startNode(nil),
		c.startNode(harness.Env{"REDIRECT_REDIS_URL": wire.url})
	for _, node := range []*harness.Service{paused, restarted, cutOff} {
		require.Equal(t, redirectTo(link.URL), visit(t, node.URL, link))
	}

	require.NoError(t, paused.Signal(syscall.SIGSTOP))
	restarted.Kill()
	wire.cut()
	c.block(link)
	time.Sleep(publisher.Bound)

	require.NoError(t, paused.Signal(syscall.SIGCONT))
	require.Equal(t, blocked, visit(t, paused.URL, link))
	c.start(restarted)
	require.Equal(t, blocked, visit(t, restarted.URL, link))

	// A node that cannot reach Redis serves what it has. Once it says that it follows again, it knows.
	requireAnswer(t, cutOff.URL, link, redirectTo(link.URL))
	eventually(t, func(t require.TestingT) { require.Contains(t, cutOff.Output.String(), "cannot follow Redis") })
	wire.mend()
	eventually(t, func(t require.TestingT) { require.Contains(t, cutOff.Output.String(), "following Redis again") })
	require.Equal(t, blocked, visit(t, cutOff.URL, link))
}
