package links_test

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"waypost/internal/analytics"
	"waypost/internal/clicks/rollup"
	"waypost/internal/core/fault"
	"waypost/internal/core/paging"
	"waypost/internal/edge/clicklog"
	"waypost/internal/edge/routing"
	"waypost/internal/links"
	"waypost/internal/links/explain"
	"waypost/internal/safety/screening"
	"waypost/internal/testkit/apptest"
)

func rule(url string, countries ...string) routing.Rule {
	return routing.Rule{URL: url, Countries: countries}
}

func split(urls ...string) (variants []routing.Variant) {
	for _, url := range urls {
		variants = append(variants, routing.Variant{URL: url, Weight: 1})
	}
	return variants
}

func list(t *testing.T, f *apptest.Fixture, entry string) {
	t.Helper()
	require.NoError(t, f.Screener.AddEntry(f.Platform, screening.BlockList, entry, "", ""))
	require.NoError(t, f.Rescreening.Sweep(t.Context()))
}

func TestEveryOptionIsCheckedAndEveryTargetScreened(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	owner := f.Tenant(100)
	list(t, f, "bad.example")
	list(t, f, "shop.example/users/bad")
	soon := f.Now().Add(time.Hour)
	for want, in := range map[string]links.CreateInput{
		"DESTINATION_REFUSED rules.1.url": {
			Settings: links.Settings{Rules: []routing.Rule{rule("a.example", "GH"), rule("bad.example", "NG")}},
		},
		"DESTINATION_REFUSED variants.9.url": {
			Settings: links.Settings{
				Variants: split(append(slices.Repeat([]string{"a.example"}, 9), "x.bad.example")...),
			},
		},
		"DESTINATION_REFUSED expiredUrl":  {Settings: links.Settings{ExpiredURL: "bad.example"}},
		"DESTINATION_REFUSED forwardPath": {Settings: links.Settings{ForwardPath: true}},
		"INVALID_URL rules.0.url": {
			Settings: links.Settings{Rules: []routing.Rule{rule("javascript:alert(1)", "GH")}},
		},
		"INVALID_URL variants.1.url": {
			Settings: links.Settings{Variants: split("a.example", apptest.Host+"/loop")},
		},
		"INVALID_URL card.imageUrl": {
			Settings: links.Settings{Card: &routing.Card{Title: "x", ImageURL: "data:image/png,x"}},
		},
		"INVALID_INPUT rules.0.countries": {Settings: links.Settings{Rules: []routing.Rule{rule("a.example", "UK")}}},
		"INVALID_INPUT rules.1.countries": {
			Settings: links.Settings{Rules: []routing.Rule{rule("a.example", "xk", "GB"), rule("a.example")}},
		},
		"INVALID_INPUT rules.0.languages": {
			Settings: links.Settings{Rules: []routing.Rule{{URL: "a.example", Languages: []string{"french"}}}},
		},
		"INVALID_INPUT rules.0.until": {
			Settings: links.Settings{Rules: []routing.Rule{{URL: "a.example", From: &soon, Until: &soon}}},
		},
		"INVALID_INPUT rules.0.queryName": {
			Settings: links.Settings{Rules: []routing.Rule{{URL: "a.example", QueryName: "\x00"}}},
		},
		"INVALID_INPUT rules": {
			Settings: links.Settings{Rules: slices.Repeat([]routing.Rule{rule("a.example", "GH")}, 21)},
		},
		"INVALID_INPUT variants":          {Settings: links.Settings{Variants: split("a.example")}},
		"INVALID_INPUT variants.0.weight": {Settings: links.Settings{Variants: make([]routing.Variant, 2)}},
		"INVALID_INPUT startsAt":          {Settings: links.Settings{StartsAt: &soon, ExpiresAt: &soon}},
		"INVALID_INPUT clickCap":          {Settings: links.Settings{ClickCap: new(int64(0))}},
		"INVALID_INPUT password":          {Settings: links.Settings{Password: "  "}},
		"INVALID_INPUT tags":              {Settings: links.Settings{Tags: []string{"\x00"}}},
	} {
		in.URL = "shop.example/users"
		_, err := f.Links.Create(owner, in)
		var refusal *fault.Error
		require.ErrorAs(t, err, &refusal, want)
		require.Equal(t, want, string(refusal.Code)+" "+refusal.Field)
	}
	require.EqualValues(t, 100, f.Balance(owner))

	routed, err := f.Links.Create(owner, links.CreateInput{
		Settings: links.Settings{URL: shop, Rules: []routing.Rule{rule("later.example", "GH")}},
	})
	require.NoError(t, err)
	plain, err := f.Links.Create(owner, links.CreateInput{Settings: links.Settings{URL: shop}, ReuseExisting: true})
	require.NoError(t, err)
	require.NotEqual(t, routed.ID, plain.ID, "a link that routes otherwise is not reused")
	list(t, f, "later.example")
	require.Equal(t, []bool{true, false}, []bool{f.Blocked(routed.Link), f.Blocked(plain.Link)})
}

func TestAVariantKeepsItsClicksThroughEdits(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	owner := f.Tenant(100)
	l, err := f.Links.Create(owner, links.CreateInput{
		Settings: links.Settings{URL: shop, Variants: split("a.example", "b.example"), Tags: []string{" Spring  Sale"}},
	})
	require.NoError(t, err)
	l, err = f.Links.Update(owner, l.ID, links.UpdateInput{
		Settings: links.Settings{Variants: split("c.example", "b.example")},
	})
	require.NoError(t, err)
	require.Equal(t, []uint8{3, 2}, []uint8{l.Routing.Variants[0].Number, l.Routing.Variants[1].Number})

	require.Empty(t, refusal(f.Links.Update(owner, l.ID, links.UpdateInput{Settings: links.Settings{Private: true}})))
	l, err = f.Links.Restore(owner, l.ID, 1)
	require.NoError(t, err)
	require.Equal(t, []any{uint8(1), uint8(2), true},
		[]any{l.Routing.Variants[0].Number, l.Routing.Variants[1].Number, l.Private})

	click := clicklog.Event{
		At: f.Now(), TenantID: owner.ID, LinkID: l.ID, UserAgent: []byte(apptest.Browser), Variant: 2,
	}
	scan := click
	scan.Scanned, scan.Variant = true, 3
	f.Deliver(click, click, scan)
	f.Visit(f.Link(owner, ""), 4)
	require.NoError(t, f.Clicks.Flush(t.Context()))
	subject, err := analytics.OfTenant(owner, "")
	require.NoError(t, err)
	for tag, want := range map[string]int64{"": 7, "SPRING sale": 3} {
		report, err := f.Analytics.Report(owner, subject, analytics.Request{Tag: tag})
		require.NoError(t, err)
		report.WithShares = true
		totals, err := report.Totals(owner)
		require.NoError(t, err)
		require.Equal(t, []int64{want, 1}, []int64{totals.Clicks, totals.Scans})
		shares, _, err := report.Breakdown(owner, rollup.Variant, nil, false)
		require.NoError(t, err)
		require.Subset(t, shares, []analytics.Line{
			{Value: "2", Figures: analytics.Figures{Clicks: 2}}, {Value: "3", Figures: analytics.Figures{Clicks: 1}},
		})
	}
}

func TestALinkStartsOnTimeAndEndsAtItsCap(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	owner := f.Tenant(100)
	l, err := f.Links.Create(owner, links.CreateInput{
		Settings: links.Settings{URL: shop, StartsAt: new(f.Now().Add(time.Hour)), ClickCap: new(int64(3))},
	})
	require.NoError(t, err)
	is := func(state links.State, status int) {
		t.Helper()
		page, err := f.Links.List(owner, links.Filter{State: state}, links.Newest, paging.Request{})
		require.NoError(t, err)
		require.Len(t, page.Items, 1)
		require.Equal(t, state, page.Items[0].State)
		answer, err := f.Explainer.Explain(owner, page.Items[0].Link.Link, explain.Question{})
		require.NoError(t, err)
		require.Equal(t, []any{status, explain.ProjectionState("current")}, []any{answer.Status, answer.Projection})
	}
	is(links.Scheduled, http.StatusNotFound)
	f.Advance(time.Hour)
	f.Visit(l.Link, 2)
	f.Deliver(clicklog.Event{At: f.Now(), TenantID: owner.ID, LinkID: l.ID, UserAgent: []byte("curl/8")})
	is(links.Active, http.StatusFound)
	f.Visit(l.Link, 1)
	is(links.Expired, http.StatusGone)

	for limit, state := range map[int64]links.State{3: links.Expired, 4: links.Active} {
		changed, err := f.Links.Update(owner, l.ID, links.UpdateInput{Settings: links.Settings{ClickCap: new(limit)}})
		require.NoError(t, err)
		require.Equal(t, state, changed.State)
	}
	// As after a crash just past the storing of the last click.
	_, err = f.Store.Unscoped.Exec(t.Context(), `UPDATE links SET click_cap = 3, cap_reached = false`)
	require.NoError(t, err)
	require.NoError(t, f.Clicks.Flush(t.Context()))
	require.NoError(t, f.Links.EnforceAllCaps(t.Context()))
	is(links.Expired, http.StatusGone)
}

func TestAPersonsUntitledLinkGetsItsPagesTitle(t *testing.T) {
	t.Parallel()
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/page" {
			http.Redirect(w, r, "/page", http.StatusFound)
			return
		}
		w.Header().Set("Content-Type", "text/html; charset=iso-8859-1")
		_, _ = w.Write([]byte("<title>Caf\xe9</title>"))
	}))
	t.Cleanup(site.Close)
	f := apptest.New(t, "PRICE_PER_LINK=0", "FETCH_DESTINATIONS=on", "OUTBOUND_ALLOW=127.0.0.1/32")
	owner := f.SignUp()
	f.LinkTo(f.Tenant(0), site.URL)
	fresh, edited := f.LinkTo(owner, site.URL), f.LinkTo(owner, site.URL)
	require.EqualValues(t, 2, f.Count(`
		SELECT count(*) FROM river_job WHERE kind = 'fetch_title'`), "a program's links are left alone")
	_, err := f.Links.Update(owner, edited.ID, links.UpdateInput{Settings: links.Settings{Title: new("Mine")}})
	require.NoError(t, err)
	for id, want := range map[uuid.UUID]string{fresh.ID: "Café", edited.ID: "Mine"} {
		require.NoError(t, f.Links.FetchTitle(t.Context(), links.TitleJob{LinkID: id}))
		l, err := f.Links.Get(owner, id)
		require.NoError(t, err)
		require.Equal(t, &want, l.Title)
	}
}

func TestAOneTimeLinkAsksForConfirmationByDefault(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	owner := f.Tenant(100)
	for _, c := range []struct {
		limit  int64
		asked  *bool
		button bool
	}{{1, nil, true}, {1, new(false), false}, {2, nil, false}, {2, new(true), true}} {
		l, err := f.Links.Create(owner, links.CreateInput{
			Settings: links.Settings{URL: shop, ClickCap: &c.limit, ConfirmVisit: c.asked},
		})
		require.NoError(t, err)
		require.Equal(t, c.button, l.Routing != nil && l.Routing.ConfirmVisit, "%+v", c)
	}
}
