package links_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"waypost/internal/billing/wallet"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/core/paging"
	"waypost/internal/edge/projection"
	"waypost/internal/edge/routing"
	"waypost/internal/links"
	"waypost/internal/links/utm"
	"waypost/internal/platform/audit"
	"waypost/internal/testkit/apptest"
)

func refusal[T any](_ T, err error) fault.Code { return fault.CodeOf(err) }

func TestHistoryNamesEachEditAndARestoreIsScreened(t *testing.T) {
	t.Parallel()
	f := apptest.New(t, "PRICE_PER_LINK=0")
	owner := f.SignUp()
	colleague := f.Invite(owner, access.Member)
	l := f.LinkTo(owner, "https://one.example")
	require.Empty(t, refusal(f.Links.Update(colleague, l.ID, links.UpdateInput{
		Settings: links.Settings{URL: "two.example", Rules: []routing.Rule{rule("gh.example", "gh")}},
	})))
	require.Empty(t, refusal(f.Links.Update(colleague, l.ID, links.UpdateInput{
		Settings: links.Settings{URL: "two.example"},
	})),
		"it changes nothing, so it is no version")
	now, err := f.Links.Update(owner, l.ID, links.UpdateInput{
		Settings: links.Settings{URL: "three.example", Password: "sesame"}, Sent: []string{"rules"},
	})
	require.NoError(t, err)
	versions, err := f.Links.History(owner, now.Link.Link)
	require.NoError(t, err)
	require.Len(t, versions, 3)
	require.Equal(t, []string{"Name of " + colleague.Email, "Name of " + owner.Email},
		[]string{*versions[1].Author, *versions[2].Author})
	require.Equal(t, audit.Changes{{
		Field: "destination", From: "https://one.example", To: "https://two.example",
	}, {Field: "rules", To: "in GH → https://gh.example"}}, versions[1].Changes)
	require.Contains(t, versions[0].Changes, audit.Change{Field: "password", To: "set"})

	list(t, f, "one.example")
	require.Equal(t, fault.DestinationRefused, refusal(f.Links.Restore(owner, l.ID, 1)))
	require.Equal(t, fault.NotFound, refusal(f.Links.Restore(owner, l.ID, 1<<40)))
	now, err = f.Links.Restore(owner, l.ID, 2)
	require.NoError(t, err)
	require.Equal(t, []any{4, "https://two.example", "https://gh.example"},
		[]any{now.Revision, now.URL, now.Routing.Rules[0].URL})
	require.True(t, routing.PasswordMatches(now.Routing.PasswordHash, "sesame"), "the password stays")
	require.Zero(t, f.Count(`SELECT count(*) FROM link_versions WHERE fields::text LIKE '%argon%'`))

	for i := range 101 {
		now, err = f.Links.Update(owner, l.ID, links.UpdateInput{Settings: links.Settings{Title: new(fmt.Sprint(i))}})
		require.NoError(t, err)
	}
	versions, err = f.Links.History(owner, now.Link.Link)
	require.NoError(t, err)
	require.Equal(t, []int{101, 105, 5}, []int{len(versions), versions[0].Revision, versions[100].Revision})
}

func TestTwoEditorsConflictOnlyOverOneField(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	owner := f.Tenant(5)
	l := f.Link(owner, "")
	edit := func(in links.UpdateInput) fault.Code {
		in.ExpectedRevision = new(1)
		return refusal(f.Links.Update(owner, l.ID, in))
	}
	require.Empty(t, edit(links.UpdateInput{Settings: links.Settings{URL: "first.example"}}))
	require.Equal(t, fault.EditConflict, edit(links.UpdateInput{Settings: links.Settings{URL: "second.example"}}))
	require.Equal(t, fault.EditConflict,
		edit(links.UpdateInput{Settings: links.Settings{URL: l.URL, Title: new("A whole stale form")}}))
	require.Empty(t, edit(links.UpdateInput{Settings: links.Settings{URL: "first.example", Title: new("Both stand")}}))
	require.Equal(t, fault.EditConflict,
		refusal(f.Links.Update(owner, l.ID, links.UpdateInput{ExpectedRevision: new(9)})))
}

func TestADeletedLinkComesBackForThirtyDays(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	owner := f.Tenant(20)
	l, listed, late := f.Link(owner, "sale"), f.LinkTo(owner, "bad.example"), f.Link(owner, "")
	f.Visit(l, 2)
	require.Empty(t, refusal(f.Links.Delete(owner, late.ID)))
	f.Advance(2 * 24 * time.Hour)
	require.Empty(t, refusal(f.Links.DeleteEach(owner, []uuid.UUID{l.ID, listed.ID})))
	list(t, f, "bad.example")
	f.Advance(29 * 24 * time.Hour)
	page, err := f.Links.List(owner, links.Filter{Deleted: true}, links.Newest, paging.Request{})
	require.NoError(t, err)
	require.Len(t, page.Items, 2)

	require.Equal(t, fault.NotFound, refusal(f.Links.Undelete(owner, late.ID)))
	require.Equal(t, fault.NotFound, refusal(f.Links.Undelete(f.Tenant(0), l.ID)))
	require.Equal(t, fault.DestinationRefused, refusal(f.Links.Undelete(owner, listed.ID)))
	for quota, want := range []fault.Code{fault.QuotaExceeded, "", ""} {
		require.Empty(t, refusal(f.Wallets.SetTerms(f.Platform, owner.ID, wallet.Terms{LinkQuota: new(int64(quota))})))
		require.Equal(t, want, refusal(f.Links.Undelete(owner, l.ID)))
	}
	record, err := f.Projected("SALE")
	require.NoError(t, err)
	require.Equal(t, []any{projection.Live, l.ID}, []any{record.State, record.LinkID})
	require.Equal(t, []int64{5, 1, 1},
		[]int64{f.Balance(owner), f.Count(`SELECT live_links FROM wallets WHERE tenant_id = $1`,
			owner.ID), f.Count(`SELECT count(*) FROM destinations`)})
}

func TestBulkWorkAnswersForEachItem(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	owner, foreign := f.Tenant(10), f.Link(f.Tenant(5), "")
	codes := func(outcomes []links.Outcome, err error) (all []fault.Code) {
		t.Helper()
		require.NoError(t, err)
		for _, o := range outcomes {
			all = append(all, fault.CodeOf(o.Err))
		}
		return all
	}
	made, charged, err := f.Links.CreateEach(owner, links.Bulk{MaxCost: new(int64(25)), Inputs: []links.CreateInput{{
		Settings: links.Settings{URL: shop, Tags: []string{"old"}}, Alias: "one",
	}, {Settings: links.Settings{URL: shop}, Alias: "ONE"}, {Settings: links.Settings{URL: "not a URL"}}, {
		Settings: links.Settings{URL: shop},
	}, {Settings: links.Settings{URL: shop}}}})
	require.EqualValues(t, 10, charged.Amount)
	require.Equal(t, []fault.Code{"", fault.AliasTaken, fault.InvalidURL, "", fault.InsufficientFunds},
		codes(made, err))
	_, _, err = f.Links.CreateEach(owner, links.Bulk{Inputs: make([]links.CreateInput, 1001)})
	require.Equal(t, fault.InvalidInput, fault.CodeOf(err))
	_, _, err = f.Links.CreateEach(owner, links.Bulk{Inputs: make([]links.CreateInput, 2), MaxCost: new(int64(9))})
	require.ErrorContains(t, err, "now costs GHS 0.10, which is more than the GHS 0.09")

	first, second := made[0].ID, made[3].ID
	require.Equal(t, []fault.Code{"", fault.NotFound, ""},
		codes(f.Links.TagEach(owner, []uuid.UUID{first, foreign.ID, second}, []string{"Print", "a"}, []string{"OLD"})))
	require.Equal(t, []fault.Code{""}, codes(f.Links.TagEach(owner, []uuid.UUID{second}, nil, []string{"a"})))
	require.Equal(t, []fault.Code{""}, codes(f.Links.ArchiveEach(owner, []uuid.UUID{first}, true)))
	tags, err := f.Links.Tags(owner)
	require.NoError(t, err)
	require.Equal(t, []links.Tag{{Name: "a", Links: 1}, {Name: "print", Links: 2}}, tags)
	for want, filter := range []links.Filter{
		{Tags: []string{"a"}, Archived: new(false)}, {Tags: []string{"print", "A"}}, {Tags: []string{"print"}},
	} {
		count, err := f.Links.Count(owner, filter)
		require.NoError(t, err)
		require.Equal(t, want, count)
	}
	record, err := f.Projected("one")
	require.NoError(t, err)
	require.Equal(t, projection.Live, record.State, "an archived link still redirects")
}

func TestTemplatesAreEachTenantsOwn(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	owner, other := f.Tenant(0), f.Tenant(0)
	require.Equal(t, fault.InvalidInput, fault.CodeOf(f.Templates.Save(owner, utm.Template{Name: "Empty", Term: " "})))
	require.NoError(t, f.Templates.Save(owner, utm.Template{Name: "Posters", Source: "wall"}))
	require.NoError(t, f.Templates.Save(owner, utm.Template{Name: " Posters ", Medium: "print"}))
	require.NoError(t, f.Templates.Delete(other, "Posters"))
	saved, err := f.Templates.List(owner)
	require.NoError(t, err)
	require.Equal(t, []utm.Template{{Name: "Posters", Medium: "print"}}, saved)
	require.NoError(t, f.Templates.Delete(owner, "Posters"))
	require.Zero(t, f.Count(`SELECT count(*) FROM utm_templates`))
}
