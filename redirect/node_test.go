package redirect

import (
	"net"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/valyala/fasthttp"
)

func TestTheBinaryHoldsNothingOfTheManagementPlane(t *testing.T) {
	imports, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "waypost/cmd/waypost-redirect").Output()
	require.NoError(t, err)
	require.Contains(t, string(imports), "waypost/redirect/lookup")
	// A template package would keep the linker from dropping unused methods.
	for _, unwanted := range []string{
		"entgo.io", "waypost/ent", "gqlgen", "riverqueue", "opentelemetry", "text/template",
	} {
		require.NotContains(t, string(imports), unwanted)
	}
}

func TestACachedLinkAllocatesNothing(t *testing.T) {
	w := newWorld(t)
	w.brand(furnished)
	w.create("abc")
	w.create("sale", alias("sale"))
	n := w.start(env{"GEOIP_DB": geoIPFile(t), "TRUSTED_PROXIES": "127.0.0.1", "RATE_LIMITS": "on"})
	for _, path := range []string{"/abc", "/SALE?utm_source=poster"} {
		n.warm(path)
		var request fasthttp.Request
		request.Header.SetRequestURI(path)
		request.Header.SetHost(hostname)
		request.Header.SetUserAgent("Browser/1")
		request.Header.Set("X-Forwarded-For", "192.0.2.1")
		var ctx fasthttp.RequestCtx
		ctx.Init(&request, &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}, nil)
		// The feeds allocate meanwhile, but far less than once a run.
		require.Zero(t, testing.AllocsPerRun(5000, func() {
			ctx.Response.Reset()
			n.handler.serve(&ctx)
		}))
		require.Equal(t, 302, ctx.Response.StatusCode())
	}
}

func TestABadSettingIsNamed(t *testing.T) {
	w := newWorld(t)
	taken := w.start(nil)
	for name, value := range (env{
		"REDIRECT_REDIS_URL":   "http://user:hunter2@127.0.0.1",
		"REDIRECT_REPLICA_URL": "postgres://user:hunter2@127.0.0.1:port",
		"REDIRECT_ADDR":        taken.Addr().String(), "ADMIN_ADDR": taken.AdminAddr().String(),
		"CLICK_DIR": "", "VISITOR_KEY": "hunter2", "CLICK_LOG_MAX_BYTES": "0", "CLICK_LOG_MAX_AGE": "a week",
		"TRUSTED_PROXIES": "everyone", "RATE_LIMITS": "maybe", "CACHING_MODE": "both", "REFERRER_POLICY": "none",
		"APPEAL_CONTACT": "javascript:alert(1)", "DRAIN_DELAY": "-1s", "CDN": "any", "CERTIFICATE_KEY": "hunter2",
	}) {
		values := env{
			"REDIRECT_ADDR": "127.0.0.1:0", "ADMIN_ADDR": "127.0.0.1:0", "CLICK_DIR": t.TempDir(),
			"REDIRECT_REDIS_URL": w.redis.ReadOnlyURL, "VISITOR_KEY": "a secret for the tests",
		}
		values[name] = value
		loaded, err := loadSettings(values)
		if err == nil {
			_, err = Start(t.Context(), loaded, Options{})
		}
		require.ErrorContains(t, err, "WAYPOST_"+name)
		require.NotContains(t, err.Error(), "hunter2")
	}
}
