package feeds_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"waypost/internal/core/settings"
	"waypost/internal/edge/destination"
	"waypost/internal/safety/feeds"
	"waypost/internal/testkit/dnstest"
	"waypost/internal/testkit/feedstest"
)

func load(pairs ...string) (feeds.Settings, error) {
	variables := map[string]string{}
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		variables[settings.Prefix+name] = value
	}
	return settings.Load[feeds.Settings](variables)
}

func configured(t *testing.T, pairs ...string) feeds.Settings {
	t.Helper()
	s, err := load(pairs...)
	require.NoError(t, err)
	return s
}

func serving(t *testing.T, handler http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

var page = destination.URL{Location: "https://www.bad.co.uk/a?b=c&d", Host: "www.bad.co.uk"}

func TestSettings(t *testing.T) {
	require.Empty(t, configured(t).Lists())
	require.Empty(t, configured(t).Services(""))
	for pairs, want := range map[string]string{
		"WEBRISK_KEY=hunter/2":             "WAYPOST_WEBRISK_KEY",
		"URLHAUS_KEY=k URLHAUS_URL=hunter": "WAYPOST_URLHAUS_URL",
		"WEBRISK_PER_MONTH=-1":             "WAYPOST_WEBRISK_PER_MONTH",
		"PHISHTANK_KEY=hunter":             "WAYPOST_PHISHTANK_USER",
		"DNSBL_KEY=hunter":                 "WAYPOST_DNSBL_ZONE",
		"DNSBL_ZONE=list.test":             "WAYPOST_DNSBL_FORMAT",
	} {
		_, err := load(strings.Fields(pairs)...)
		require.ErrorContains(t, err, want)
		require.NotContains(t, err.Error(), "hunter")
	}
}

func TestWebRisk(t *testing.T) {
	server := feedstest.Start(t)
	service := configured(t, server.Settings("webrisk")...).Services("")[0]
	require.Equal(t, "webrisk", service.Name())
	require.Equal(t, feeds.Limits{PerMinute: 6000, PerMonth: 100_000}, service.Limits())
	expiry := time.Date(2030, 1, 2, 3, 4, 5, 6, time.UTC)
	server.SetExpiry(expiry)
	server.List("webrisk", page.Location)

	listing, listed, err := service.Ask(t.Context(),
		destination.URL{Location: page.Location + "#secret", Host: page.Host})
	require.NoError(t, err)
	require.True(t, listed)
	require.Equal(t, feeds.Listing{
		Threat: feeds.Phishing, Detail: "SOCIAL_ENGINEERING", Score: 95, Until: expiry,
	}, listing)

	server.Fail("webrisk", http.StatusTooManyRequests)
	_, listed, err = service.Ask(t.Context(), page)
	require.EqualError(t, err, "webrisk: answered with status 429 (over quota)")
	require.False(t, listed)

	server.Fail("webrisk", 0)
	server.Unlist("webrisk", page.Location)
	_, listed, err = service.Ask(t.Context(), page)
	require.NoError(t, err)
	require.False(t, listed)
	require.Equal(t, 3, server.Calls("webrisk"))

	server.Delay("webrisk", time.Hour)
	brief, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	_, _, err = service.Ask(brief, page)
	require.ErrorIs(t, err, context.DeadlineExceeded)
	require.NotContains(t, err.Error(), feedstest.Key)
}

func TestAnOddAnswerFromWebRiskIsNoVerdict(t *testing.T) {
	for _, body := range []string{
		"", "null", "[]", "<html>", `{"error":{"code":429}}`, `{"threat":{}}`, `{"threat":{"threatTy`,
		`{"threat":{"expireTime":"hunter2"}}`,
	} {
		url := serving(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) })
		_, listed, err := configured(t, "WEBRISK_KEY=hunter2", "WEBRISK_URL="+url).Services("")[0].Ask(t.Context(),
			page)
		require.Error(t, err, body)
		require.NotContains(t, err.Error(), "hunter2")
		require.False(t, listed)
	}
}

func TestDNSBlocklist(t *testing.T) {
	const failure, clean = "failure", ""
	resolver := dnstest.Start(t)
	for zone, cases := range map[string]map[string]feeds.Threat{
		"dbl.spamhaus.test": {
			"": clean, "127.0.1.2": clean, "127.0.1.103": clean, "127.0.1.104": clean,
			"127.0.1.4": feeds.Phishing, "127.0.1.5": feeds.Malware, "127.0.1.2 127.0.1.6": feeds.Malware,
			"127.0.1.255": failure, "127.255.255.254": failure, "127.0.1.4 127.255.255.255": failure,
			"192.0.2.4": failure,
		},
		"multi.surbl.test": {
			"": clean, "127.0.0.128": clean, "127.0.0.8": feeds.Phishing, "127.0.0.80": feeds.Malware,
			"127.0.0.64": feeds.Spam,
			"127.0.0.1":  failure, "127.0.0.255": failure, "192.0.2.8": failure,
		},
	} {
		service := configured(t, "DNSBL_ZONE="+zone, "DNSBL_KEY=hunter2").Services(resolver.Addr)[0]
		for answers, want := range cases {
			resolver.Set("bad.co.uk.hunter2."+zone, "A", strings.Fields(answers)...)
			listing, listed, err := service.Ask(t.Context(), page)
			require.Equal(t, want != failure && want != clean, listed, answers)
			require.NotContains(t, fmt.Sprint(listing, err), "hunter2")
			if want == failure {
				require.Error(t, err, answers)
				continue
			}
			require.NoError(t, err)
			require.Equal(t, want, listing.Threat, answers)
		}
	}

	resolver.Fail(true)
	service := configured(t, "DNSBL_ZONE=list.test", "DNSBL_FORMAT=surbl").Services(resolver.Addr)[0]
	_, _, err := service.Ask(t.Context(), page)
	require.ErrorContains(t, err, "SERVFAIL")
	for _, host := range []string{"192.0.2.1", "[2001:db8::1]", "localhost"} {
		_, _, err := service.Ask(t.Context(), destination.URL{Location: "http://" + host, Host: host})
		require.NoError(t, err, "%s is not asked about", host)
	}
}
