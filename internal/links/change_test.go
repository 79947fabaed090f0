package links_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"waypost/internal/core/fault"
	"waypost/internal/core/paging"
	"waypost/internal/edge/projection"
	"waypost/internal/links"
	"waypost/internal/testkit/apptest"
)

func TestAnyHistoryLeavesRowListAndProjectionInAgreement(t *testing.T) {
	t.Parallel()
	f := apptest.New(t, "PRICE_PER_LINK=0")
	rapid.Check(t, func(t *rapid.T) {
		owner := f.Tenant(0)
		l := f.Link(owner, "")
		var blocked, deleted, deactivated, expired bool
		ownerGets := func(err error, refusedIfBlocked bool) bool {
			var want fault.Code
			if deleted {
				want = fault.NotFound
			} else if blocked && refusedIfBlocked {
				want = fault.LinkBlocked
			}
			require.Equal(t, want, fault.CodeOf(err))
			return err == nil
		}
		for _, step := range rapid.SliceOfN(rapid.SampledFrom([]string{
			"off", "on", "expire", "extend", "block", "lift", "delete",
		}), 1, 5).Draw(t, "steps") {
			var err error
			switch step {
			case "off":
				_, err = f.Links.Deactivate(owner, l.ID)
				deactivated = ownerGets(err, false) || deactivated
			case "on":
				_, err = f.Links.Activate(owner, l.ID)
				deactivated = !ownerGets(err, true) && deactivated
			case "expire":
				_, err = f.Links.Update(owner, l.ID, links.UpdateInput{
					Settings: links.Settings{ExpiresAt: new(f.Now())},
				})
				expired = ownerGets(err, true) || expired
			case "extend":
				_, err = f.Links.Update(owner, l.ID, links.UpdateInput{Sent: []string{"expiresAt"}})
				expired = !ownerGets(err, true) && expired
			case "delete":
				_, err = f.Links.Delete(owner, l.ID)
				deleted = ownerGets(err, false) || deleted
			case "block":
				_, err = f.Abuse.Block(f.Platform, l.ShortURL, projection.Spam, "")
				require.NoError(t, err)
				blocked = true
			case "lift":
				_, err = f.Abuse.Reinstate(f.Platform, l.ShortURL, "")
				require.Equal(t, blocked, err == nil, err)
				blocked = false
			}
		}

		wantState, wantRecord := links.Active, projection.Live
		switch {
		case blocked:
			wantState, wantRecord = links.Blocked, projection.Blocked
		case deleted:
			wantRecord = projection.Deleted
		case deactivated:
			wantState, wantRecord = links.Deactivated, projection.Deactivated
		case expired:
			wantState = links.Expired
		}
		record, err := f.Projected(l.Code)
		require.NoError(t, err)
		require.Equal(t, wantRecord, record.State)
		require.Equal(t, wantState == links.Expired, record.Expired(f.Now()))
		for _, state := range []links.State{links.Active, links.Expired, links.Deactivated, links.Blocked} {
			page, err := f.Links.List(owner, links.Filter{State: state}, links.Newest, paging.Request{})
			require.NoError(t, err)
			require.Equal(t, state == wantState && !deleted,
				len(page.Items) == 1 && page.Items[0].State == state, state)
		}
	})
}

func TestStopsTakeTheirOwnQueue(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	owner := f.Tenant(5)
	l := f.Link(owner, "sale")
	queued := func(queue string) int64 { return f.Count(`SELECT count(*) FROM river_job WHERE queue = $1`, queue) }

	_, err := f.Links.Update(owner, l.ID, links.UpdateInput{Settings: links.Settings{Title: new("Unseen")}})
	require.NoError(t, err)
	_, err = f.Links.Update(owner, l.ID, links.UpdateInput{Settings: links.Settings{URL: shop + "new"}})
	require.NoError(t, err)
	require.Equal(t, []int64{2, 0}, []int64{queued("projection"), queued("revocations")})

	_, err = f.Links.Deactivate(owner, l.ID)
	require.NoError(t, err)
	_, err = f.Abuse.SetSuspended(f.Platform, owner.ID, true, "")
	require.NoError(t, err)
	require.Equal(t, []int64{2, 2}, []int64{queued("projection"), queued("revocations")})
}

func TestABlockFindsTheLinkThatAVisitorWouldGet(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	l := f.Link(f.Tenant(5), "Spring-Sale")
	for _, spelling := range []string{
		"wp.example/spring-sale", "HTTP://WP.example.:80/SPRING-SALE/?a=b#c", " https://wp.example/Spring%2DSale). ",
	} {
		reached, err := f.Links.ReachedBy(f.Platform, spelling)
		require.NoError(t, err, spelling)
		require.Equal(t, l.ID, reached)
	}
	for _, miss := range []string{
		"wp.example/spring", "other.example/Spring-Sale", "wp.example", "wp.example/%00", "wp.example/%ff",
	} {
		_, err := f.Abuse.Block(f.Platform, miss, projection.Phishing, "")
		require.Equal(t, fault.NotFound, fault.CodeOf(err), miss)
	}
}

func TestPagesNeitherSkipNorRepeat(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	owner := f.Tenant(100)
	for _, alias := range []string{"one", "two", "three", "four", "five"} {
		f.Link(owner, alias)
	}
	var seen []string
	for request, more := (paging.Request{First: new(2)}), true; more; {
		page, err := f.Links.List(owner, links.Filter{}, links.Newest, request)
		require.NoError(t, err)
		for _, l := range page.Items {
			seen, request.After = append(seen, l.Code), &l.Cursor
			_, err := f.Links.Delete(owner, l.ID)
			require.NoError(t, err)
		}
		f.Link(owner, "")
		more = page.HasMore
	}
	require.Equal(t, []string{"five", "four", "three", "two", "one"}, seen)
}

func TestSearchIsPlainText(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	owner := f.Tenant(100)
	for alias, title := range map[string]string{"half": `50% Off`, "a_b": `C:\Café`, "axb": "500 left"} {
		_, err := f.Links.Create(owner, links.CreateInput{
			Settings: links.Settings{URL: shop, Title: &title}, Alias: alias,
		})
		require.NoError(t, err)
	}
	_, err := f.Links.Create(owner, links.CreateInput{
		Settings: links.Settings{URL: "https://bücher.example/größe 1"}, Alias: "books",
	})
	require.NoError(t, err)
	for search, want := range map[string]int{
		"Bücher": 1, "größe 1": 1, "50%": 1, "A_B": 1, `\`: 1, "CAFÉ": 1, " shop.EXAMPLE ": 3, "' OR 1=1": 0,
		"https://wp.example/HALF": 1,
	} {
		found, err := f.Links.Count(owner, links.Filter{Search: search})
		require.NoError(t, err)
		require.Equal(t, want, found, search)
	}
}

func TestOldProbeLinksLeaveNoTrace(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	probe, err := f.Links.CreateProbe(t.Context(), shop)
	require.NoError(t, err)
	record, err := f.Projected(probe.Code)
	require.NoError(t, err)
	require.True(t, record.Uncounted)

	f.Advance(time.Hour)
	require.NoError(t, f.Links.PurgeProbes(t.Context()))
	require.Zero(t, f.Count(`
		SELECT (SELECT count(*) FROM links) + (SELECT count(*) FROM reservations) + (SELECT count(*)
			FROM ledger_transactions)`))
	record, err = f.Projected(probe.Code)
	require.NoError(t, err)
	require.Zero(t, record.Version)
}

func TestMostClickedPagesThroughTiesAndUnclickedLinks(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	owner := f.Tenant(100)
	for _, alias := range []string{"one", "two", "three", "four"} {
		f.Link(owner, alias)
	}
	_, err := f.Store.Unscoped.Exec(t.Context(), `
		INSERT INTO click_totals (link_id, clicks, bot_clicks) SELECT id, 7, 0 FROM links WHERE length(code) = 3`)
	require.NoError(t, err)
	var seen []string
	for request, more := (paging.Request{First: new(1)}), true; more; {
		page, err := f.Links.List(owner, links.Filter{Search: "shop"}, links.MostClicked, request)
		require.NoError(t, err)
		seen, request.After, more = append(seen, page.Items[0].Code), &page.Items[0].Cursor, page.HasMore
	}
	require.Equal(t, []string{"two", "one", "four", "three"}, seen)
}
