package rescreening_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"waypost/internal/domains"
	"waypost/internal/links"
	"waypost/internal/platform/mail"
	"waypost/internal/platform/webhooks"
	"waypost/internal/testkit/apptest"
)

func TestVisitorsGoToTheBackupOnlyWhileThePageIsReallyGone(t *testing.T) {
	t.Parallel()
	f := apptest.New(t, append(fetching, "PRICE_PER_LINK=0")...)
	owner, site, backup := f.SignUp(), newPage(t), newPage(t)
	shy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusForbidden)
	}))
	defer shy.Close()
	_, _, err := f.Webhooks.Create(owner, "https://hooks.example", "", []webhooks.Type{webhooks.LinkBroken}, "")
	require.NoError(t, err)
	create := func(url, backup string) links.Link {
		made, err := f.Links.Create(owner, links.CreateInput{Settings: links.Settings{URL: url, BackupURL: backup}})
		require.NoError(t, err)
		return made.Link
	}
	backed, busy, turnedAway := create(site.URL, backup.URL), create(site.URL+"/busy", ""), create(shy.URL, backup.URL)
	f.Visit(busy, 3)
	require.NoError(t, f.Clicks.Flush(t.Context()))
	leadTo := func(checks int) (locations []string) {
		for range checks {
			after(t, f, 41*time.Minute)
		}
		for _, l := range []links.Link{backed, turnedAway} {
			record, err := f.Projected(l.Code)
			require.NoError(t, err)
			locations = append(locations, string(record.Location))
		}
		return locations
	}
	site.gone.Store(true)
	require.Equal(t, []string{site.URL, shy.URL}, leadTo(3))
	require.Equal(t, []string{backup.URL, shy.URL}, leadTo(1))

	require.NoError(t, f.Rescreening.TellOfBroken(t.Context()))
	mails := slices.DeleteFunc(f.Mails(owner.Email), func(m mail.Message) bool { return len(m.Lists) == 0 })
	require.Len(t, mails, 1)
	require.True(t, strings.HasSuffix(busy.ShortURL, mails[0].Lists[0].Items[0].Name))
	require.EqualValues(t, 2, f.Count(`SELECT count(*) FROM webhook_deliveries WHERE payload LIKE '%link.broken%'`))
	listed, err := f.Links.Count(owner, links.Filter{Broken: true})
	require.NoError(t, err)
	require.Equal(t, 2, listed)

	site.gone.Store(false)
	require.Equal(t, []string{site.URL, shy.URL}, leadTo(1))
	require.Zero(t, f.Count(`SELECT count(*) FROM links WHERE revision > 1 OR plan ? 'detour'`))
}

func TestADomainsBackupServesItsLinks(t *testing.T) {
	t.Parallel()
	f := apptest.New(t, append(fetching, "PRICE_PER_LINK=0")...)
	owner, site, backup := f.Tenant(0), newPage(t), newPage(t)
	d, err := f.Domains.Add(owner, "go.acme.example", false)
	require.NoError(t, err)
	f.DNS.Set(d.Records[0].Name, "TXT", d.Records[0].Value)
	_, err = f.Domains.Verify(owner, d.ID)
	require.NoError(t, err)
	_, err = f.Links.Create(owner, links.CreateInput{Settings: links.Settings{URL: site.URL}, Domain: d.Hostname})
	require.NoError(t, err)
	site.gone.Store(true)
	for range 4 {
		after(t, f, 41*time.Minute)
	}
	for _, url := range []string{backup.URL, ""} {
		_, err = f.Domains.Update(owner, d.ID, domains.Edit{BackupURL: &url})
		require.NoError(t, err)
		after(t, f, time.Second)
		require.EqualValues(t, 1, f.Count(`SELECT count(*) FROM links WHERE coalesce(plan #>> '{detour,to}', '') = $1`,
			url))
	}
}

func TestOneHostGetsFewFetchesAtOnce(t *testing.T) {
	t.Parallel()
	f := apptest.New(t, append(fetching, "PRICE_PER_LINK=0")...)
	var open, crowded, fetched atomic.Int64
	site := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		if fetched.Add(1); open.Add(1) > 4 {
			crowded.Add(1)
		}
		time.Sleep(50 * time.Millisecond)
		open.Add(-1)
	}))
	defer site.Close()
	owner := f.Tenant(0)
	for i := range 16 {
		f.LinkTo(owner, fmt.Sprint(site.URL, "/", i))
	}
	f.Count(`WITH routine AS (UPDATE destinations SET urgent = false) SELECT 1`)
	after(t, f, time.Hour)
	after(t, f, 12*time.Minute)
	require.GreaterOrEqual(t, fetched.Load(), int64(16))
	require.Zero(t, crowded.Load())
}
