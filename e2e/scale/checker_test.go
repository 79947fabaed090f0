//go:build scale

package scale

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"waypost/e2e/checker"
	"waypost/e2e/harness"
)

func TestTheCheckerPassesASoundInstallationAndCatchesPlantedFaults(t *testing.T) {
	t.Parallel()
	f := startFleet(t, harness.Stores{}, nil)
	f.addServe()
	f.addNode(nil)
	report := f.requirePromisesKept(f.load(checker.Options{Seed: 1}))
	require.Equal(t, report.Redirects, report.Clicks)

	// A node with no shipper loses clicks. The rest is done behind the API's back.
	f.nodes = append(f.nodes, f.start(f.AddNode(nil)))
	load := f.load(checker.Options{Seed: 2, Patience: 5 * time.Second})
	load.Stop()
	runSQL(t.Context(), t, f.DatabaseURL, `UPDATE wallets SET balance = balance + 1;
		UPDATE links SET url = 'https://example.com/stranger', version = version + 1`)
	_, err := harness.Run(t.Context(), f.Serve.Env, "projection", "verify")
	require.NoError(t, err)
	report, err = load.Check(t.Context())
	require.NoError(t, err)
	var found []checker.Kind
	for _, violation := range report.Violations {
		found = append(found, violation.Kind)
	}
	require.Subset(t, found, []checker.Kind{checker.WrongAnswer, checker.Clicks, checker.Money})
}
