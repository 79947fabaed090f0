package links_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/core/paging"
	"waypost/internal/edge/projection"
	"waypost/internal/edge/routing"
	"waypost/internal/links"
	"waypost/internal/platform/audit"
	"waypost/internal/testkit/apptest"
)

func TestUTMReachesEveryDestinationAndFollowsAnEdit(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	owner := f.Tenant(100)
	made, err := f.Links.Create(owner, links.CreateInput{Settings: links.Settings{
		URL: "shop.example/?utm_source=own", Rules: []routing.Rule{rule("shop.example/gh", "GH")},
		Variants: split("shop.example/a", "shop.example/b"), ExpiredURL: "shop.example/over",
		UTM: &routing.UTM{Source: " poster "},
	}})
	require.NoError(t, err)
	expect := func(query, ofMain string) {
		t.Helper()
		record, err := f.Projected(made.Code)
		require.NoError(t, err)
		options, err := projection.DecodeRouting(record.Routing)
		require.NoError(t, err)
		const site = "https://shop.example/"
		require.Equal(t,
			[]string{site + "gh" + query, site + "a" + query, site + "b" + query, site + "over" + query, site + ofMain},
			append(options.Destinations(), string(record.Location)))
	}
	edit := func(utm *routing.UTM) fault.Code {
		return refusal(f.Links.Update(owner, made.ID, links.UpdateInput{
			Settings: links.Settings{UTM: utm}, Sent: []string{"utm"},
		}))
	}
	expect("?utm_source=poster", "?utm_source=poster")
	require.Empty(t, edit(&routing.UTM{Campaign: "spring"}))
	expect("?utm_campaign=spring", "?utm_source=own&utm_campaign=spring")
	require.Equal(t, fault.InvalidInput, edit(&routing.UTM{Term: strings.Repeat("x", 201)}))
	require.Empty(t, edit(nil))
	expect("", "?utm_source=own")
}

func TestAnEditCannotPutTheExpiryBeforeTheStart(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	owner := f.Tenant(100)
	l, start := f.Link(owner, ""), f.Now().Add(48*time.Hour)
	edit := func(to links.Settings) fault.Code {
		return refusal(f.Links.Update(owner, l.ID, links.UpdateInput{Settings: to}))
	}
	require.Empty(t, edit(links.Settings{StartsAt: &start}))
	require.Equal(t, fault.InvalidInput, edit(links.Settings{ExpiresAt: new(start.Add(-time.Hour))}))
	require.Empty(t, edit(links.Settings{ExpiresAt: new(start.Add(time.Hour))}))
	require.Equal(t, fault.InvalidInput, edit(links.Settings{StartsAt: new(start.Add(2 * time.Hour))}))
}

func TestARestoreDoesWhatItsPreviewSaysAndTheLogKeepsBothValues(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	owner := f.Tenant(100)
	l := f.Link(owner, "")
	edited, err := f.Links.Update(owner, l.ID, links.UpdateInput{Settings: links.Settings{
		Tags: []string{"print"}, Notes: new("For posters"), Password: "secret", Archived: true,
	}})
	require.NoError(t, err)
	want := audit.Changes{{Field: "notes", From: "For posters"}, {Field: "tags", From: "“print”"}}
	preview, err := f.Links.PreviewRestore(owner, edited.Link.Link, 1)
	require.NoError(t, err)
	require.Equal(t, want, preview)
	require.Empty(t, refusal(f.Links.Restore(owner, l.ID, 1)))

	logged := func(scopes ...access.Scope) audit.Changes {
		reader := access.As(t.Context(), access.Principal{TenantID: owner.ID, Scopes: scopes})
		page, err := f.Audit.List(reader, paging.Request{})
		require.NoError(t, err)
		return page.Items[0].Changes
	}
	require.Equal(t, want, logged(access.AuditRead, access.LinksRead))
	require.Empty(t, logged(access.AuditRead))
	require.NoError(t, f.Audit.Erase(t.Context(), owner.ID))
	require.Empty(t, logged(access.AuditRead, access.LinksRead))
}

func TestSearchLooksInNotesAndEveryDestination(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	owner := f.Tenant(100)
	f.Link(owner, "")
	require.Empty(t, refusal(f.Links.Create(owner, links.CreateInput{Settings: links.Settings{
		URL: "shop.example", Notes: new("Printed in Tamale"), Rules: []routing.Rule{rule("shop.example/accra", "GH")},
		Variants: split("shop.example/kumasi", "shop.example/b"), ExpiredURL: "shop.example/sunyani", Password: "x",
	}})))
	wanted := map[string]int{"TAMALE": 1, "/accra": 1, "kumasi": 1, "sunyani": 1, "argon2": 0, "weight": 0}
	for text, want := range wanted {
		found, err := f.Links.Count(owner, links.Filter{Search: text})
		require.NoError(t, err)
		require.Equal(t, want, found, text)
	}
}

func TestMostClickedCountsClicksThatAreNotFlushedYet(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	owner := f.Tenant(100)
	fresh, flushed, unclicked := f.Link(owner, ""), f.Link(owner, ""), f.Link(owner, "")
	f.Visit(flushed, 2)
	require.NoError(t, f.Clicks.Flush(t.Context()))
	f.Visit(fresh, 3)
	var after *string
	for _, want := range []links.Link{fresh, flushed, unclicked} {
		page, err := f.Links.List(owner, links.Filter{}, links.MostClicked, paging.Request{First: new(1), After: after})
		require.NoError(t, err)
		require.Equal(t, want.ID, page.Items[0].ID)
		after = &page.Items[0].Cursor
	}
}
