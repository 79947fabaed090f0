package e2e

import (
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"waypost/e2e/harness"
)

func TestUnderUpAStopArrivesWhileRedisHangs(t *testing.T) {
	t.Parallel()
	up, err := harness.StartUp(t.Context(), t.TempDir(), nil)
	require.NoError(t, err)
	t.Cleanup(up.Close)
	link := createLink(t, up.Tenant(), "https://example.com/doomed")
	require.Equal(t, redirectTo(link.URL), visit(t, up.ShortURL, link))

	require.NoError(t, syscall.Kill(up.PIDs["redis"], syscall.SIGSTOP))
	defer func() { _ = syscall.Kill(up.PIDs["redis"], syscall.SIGCONT) }()
	require.NoError(t, up.Operator().Mutate(t.Context(), "linkBlock", "LinkBlockInput",
		harness.Object{"shortUrl": link.ShortURL, "reason": "PHISHING"}))
	awaitAnswer(t, up.ShortURL, link, blocked)
}
