package analytics_test

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/png"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"waypost/internal/analytics"
	"waypost/internal/core/access"
	"waypost/internal/core/brand"
	"waypost/internal/core/fault"
	"waypost/internal/platform/mail"
	"waypost/internal/testkit/apptest"
)

func reportsTo(t *testing.T, f *apptest.Fixture, address string) (reports []mail.Message) {
	t.Helper()
	require.NoError(t, f.Analytics.SendDigests(t.Context()))
	for _, message := range f.Mails(address) {
		if message.Unsubscribe != "" {
			reports = append(reports, message)
		}
	}
	return reports
}

// toMidweek keeps a test from the hours in which a period has ended, and its mail has yet to go.
func toMidweek(f *apptest.Fixture) {
	for f.Now().UTC().Weekday() != time.Wednesday || f.Now().UTC().Day() < 2 || f.Now().UTC().Day() > 20 {
		f.Advance(24 * time.Hour)
	}
}

func TestADigestCoversItsSelectionOnceForEachPeriod(t *testing.T) {
	t.Parallel()
	f := apptest.New(t, "PRICE_PER_LINK=0")
	toMidweek(f)
	owner := f.SignUp()
	sell(t, f, owner, f.Click(f.TrackedLink(owner, "poster", "print")), 4500)
	f.Click(f.TrackedLink(owner, "radio"))
	weekly, err := f.Analytics.Subscribe(owner, analytics.Digest{
		Cadence: analytics.Weekly, Selection: analytics.Selection{Tag: "print"}, WithConversions: true,
	})
	require.NoError(t, err)
	monthly, err := f.Analytics.Subscribe(owner, analytics.Digest{Cadence: analytics.Monthly})
	require.NoError(t, err)
	require.Equal(t, "Mon 07:00", weekly.DueAt.UTC().Format("Mon 15:04"))
	require.Equal(t, 1, monthly.DueAt.UTC().Day())
	require.Empty(t, reportsTo(t, f, owner.Email))

	f.Advance(weekly.DueAt.Sub(f.Now()))
	reportsTo(t, f, owner.Email)
	reports := reportsTo(t, f, owner.Email)
	require.Len(t, reports, 1)
	require.Equal(t, []string{
		"Only tag: print.", "Clicks: 1. Visitors, as an estimate: 1.", "Leads: 0. Sales: 1. Revenue: GHS 45.00.",
	}, reports[0].Paragraphs)
	require.Len(t, reports[0].Chart, 7)
	require.EqualValues(t, 1, reports[0].Chart[2].Value)

	routes, answer := http.NewServeMux(), httptest.NewRecorder()
	routes.HandleFunc(analytics.UnsubscribePattern, f.Analytics.ServeUnsubscribe)
	routes.ServeHTTP(answer, httptest.NewRequestWithContext(t.Context(), http.MethodPost, reports[0].Unsubscribe, nil))
	require.Equal(t, http.StatusOK, answer.Code)
	f.Advance(monthly.DueAt.Sub(f.Now()))
	reports = reportsTo(t, f, owner.Email)
	require.Len(t, reports, 2)
	require.Equal(t, []string{"Clicks: 2. Visitors, as an estimate: 1."}, reports[0].Paragraphs)
	require.GreaterOrEqual(t, len(reports[0].Chart), 28)
}

func TestADigestGoesOnlyToMembersAndThoseWhoConfirmed(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	owner := f.SignUp()
	viewer := f.Invite(owner, access.Viewer)
	subscribe := func(by apptest.Person, address string) error {
		_, err := f.Analytics.Subscribe(by, analytics.Digest{Cadence: analytics.Weekly, Email: address})
		return err
	}
	const client, silent = "client@example.com", "silent@example.com"
	require.Equal(t, fault.Forbidden, fault.CodeOf(subscribe(viewer, client)))
	require.Equal(t, fault.Forbidden, fault.CodeOf(subscribe(viewer, owner.Email)))
	require.Equal(t, fault.InvalidInput, fault.CodeOf(subscribe(owner, "a@b.c\nBcc: d@e.f")))
	require.NoError(t, subscribe(viewer, ""))
	require.NoError(t, subscribe(owner, client))
	require.NoError(t, subscribe(owner, silent))
	own, err := f.Analytics.Digests(viewer)
	require.NoError(t, err)
	require.Len(t, own, 1)
	require.NoError(t, f.Analytics.ConfirmDigest(t.Context(), path.Base(f.Mails(client)[0].Path)))
	counts := func() (each []int) {
		f.Advance(7 * 24 * time.Hour)
		for _, address := range []string{viewer.Email, client, silent} {
			each = append(each, len(reportsTo(t, f, address)))
		}
		return each
	}
	require.Equal(t, []int{1, 1, 0}, counts())
	f.Count(`DELETE FROM memberships WHERE user_id = $1 RETURNING 1`, viewer.UserID)
	require.Equal(t, []int{1, 2, 0}, counts())
}

func TestReportsAndSharedPagesCarryTheWorkspacesLook(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	f := apptest.New(t, "PRICE_PER_LINK=0", "SMTP_URL=", "API_URL=http://localhost", "API_ADDR=127.0.0.1:1",
		"DATA_DIR="+data)
	toMidweek(f)
	owner := f.SignUp()
	var logo bytes.Buffer
	require.NoError(t, png.Encode(&logo, image.NewGray(image.Rect(0, 0, 4, 4))))
	look := brand.Look{Logo: "data:image/png;base64," + base64.StdEncoding.EncodeToString(logo.Bytes())}
	look.Colour = "red;}"
	require.Error(t, f.Tenants.SetLook(owner, look))
	look.Colour = "#b45309"
	require.NoError(t, f.Tenants.SetLook(owner, look))

	share, err := f.Analytics.Share(owner, analytics.Selection{}, analytics.ShareOptions{})
	require.NoError(t, err)
	page, err := f.Analytics.Shared(t.Context(), path.Base(share.URL), "")
	require.NoError(t, err)
	require.Equal(t, look, page.Look)

	f.Visit(f.Link(owner, ""), 1)
	weekly, err := f.Analytics.Subscribe(owner, analytics.Digest{Cadence: analytics.Weekly})
	require.NoError(t, err)
	f.Advance(weekly.DueAt.Sub(f.Now()))
	require.Len(t, reportsTo(t, f, owner.Email), 1)
	var job mail.Job
	require.NoError(t, f.Store.Unscoped.QueryRow(t.Context(), `
		SELECT args FROM river_job WHERE kind = 'mail' ORDER BY id DESC LIMIT 1`).Scan(&job))
	require.NoError(t, f.Mail.Send(t.Context(), job))
	files, err := filepath.Glob(filepath.Join(data, "outbox", "*.eml"))
	require.NoError(t, err)
	sent, err := os.ReadFile(files[0])
	require.NoError(t, err)
	for _, part := range []string{"solid #b45309", "cid:logo", "Content-Id: <logo>", "image/png"} {
		require.Contains(t, strings.ReplaceAll(string(sent), "=\r\n", ""), part)
	}
}
