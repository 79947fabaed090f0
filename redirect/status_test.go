package redirect

import (
	"testing"

	"waypost/internal/edge/clicklog"

	"github.com/stretchr/testify/require"
)

func TestAnUnbelievedProxyIsLeftForTheShipperUntilARestart(t *testing.T) {
	w := newWorld(t)
	w.create("abc")
	n := w.start(env{"TRUSTED_PROXIES": "none"})
	n.await(302, "/abc", "X-Forwarded-For", "192.0.2.1")
	require.Eventually(t, func() bool { return clicklog.LeftStatus(n.clickDir).Unbelieved != nil }, patience, poll)
	require.Equal(t, "127.0.0.1", clicklog.LeftStatus(n.clickDir).Unbelieved.Peer.String())
	require.NoError(t, n.Close())

	mended := w.start(env{"CLICK_DIR": n.clickDir})
	mended.await(302, "/abc", "X-Forwarded-For", "192.0.2.1")
	require.Nil(t, mended.handler.unbelieved.latest.Load())
	require.Eventually(t, func() bool { return clicklog.LeftStatus(n.clickDir).Unbelieved == nil }, patience, poll)
}

func TestProductionNeedsItsProxiesNamed(t *testing.T) {
	values := env{
		"PRODUCTION": "on", "REDIRECT_REDIS_URL": "redis://node:k3J9vQ2mX8pL5wZ7@127.0.0.1", "CACHING_MODE": "cdn",
	}
	_, err := loadSettings(values)
	require.EqualError(t, err, "WAYPOST_TRUSTED_PROXIES is not set, and production needs it")
	values["TRUSTED_PROXIES"] = "none"
	_, err = loadSettings(values)
	require.NoError(t, err)
}
