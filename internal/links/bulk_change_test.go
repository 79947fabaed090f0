package links_test

import (
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"waypost/internal/core/fault"
	"waypost/internal/edge/projection"
	"waypost/internal/links"
	"waypost/internal/testkit/apptest"
)

func TestABulkChangeTakesAllThatMatchAndSaysWhatItLeft(t *testing.T) {
	t.Parallel()
	f := apptest.New(t, "PRICE_PER_LINK=0")
	owner, spared := f.Tenant(0), f.Link(f.Tenant(0), "")
	const many = 110
	var made []links.Link
	for range many {
		made = append(made, f.LinkTo(owner, "shop.example/sale"))
	}
	f.LinkTo(owner, "shop.example/other")
	matching := &links.Filter{Search: "/sale"}
	ask := func(action links.BulkAction) links.BulkChange {
		change, err := f.Links.ChangeMany(owner,
			links.BulkRequest{Action: action, Filter: matching, ExpectedCount: many})
		require.NoError(t, err)
		require.False(t, change.Finished(), "so many are left to the job")
		return change
	}
	finish := func(change links.BulkChange) links.BulkChange {
		for !change.Finished() {
			_, err := f.Links.WorkBulk(t.Context(), links.BulkJob{TenantID: owner.ID, ID: change.ID})
			require.NoError(t, err)
			change, err = f.Links.BulkChange(owner, change.ID)
			require.NoError(t, err)
		}
		return change
	}
	stopped := func() int64 { return f.Count(`SELECT count(*) FROM links WHERE deactivated`) }

	require.Equal(t, fault.InvalidInput, refusal(f.Links.ChangeMany(owner,
		links.BulkRequest{Action: links.BulkDelete, Filter: matching, ExpectedCount: many - 1})))
	require.Equal(t, fault.NotFound, refusal(f.Links.ChangeMany(owner,
		links.BulkRequest{Action: links.BulkDelete, IDs: []uuid.UUID{made[0].ID, spared.ID}})))

	require.Equal(t, many, finish(ask(links.BulkDeactivate)).Done)
	require.EqualValues(t, many, stopped())

	require.Empty(t, refusal(f.Abuse.Block(f.Platform, made[0].ShortURL, projection.Spam, "")))
	change := ask(links.BulkActivate)
	require.Empty(t, refusal(f.Links.Deactivate(owner, made[1].ID)))
	change = finish(change)
	require.Equal(t, []int{many - 2, 2}, []int{change.Done, change.Failed})
	require.ElementsMatch(t, []string{made[0].ShortURL, made[1].ShortURL},
		[]string{change.Failures[0].ShortURL, change.Failures[1].ShortURL})
	require.EqualValues(t, 2, stopped(), "a later stop stands")

	change = ask(links.BulkDelete)
	f.Count(`UPDATE api_keys SET revoked_at = now() WHERE tenant_id = $1 RETURNING 1`, owner.ID)
	require.Equal(t, many, finish(change).Failed, "its asker has lost the right")
	require.Zero(t, f.Count(`SELECT count(*) FROM links WHERE deleted_at IS NOT NULL`))
}

func TestAFilterCanSpareLinks(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	owner := f.Tenant(100)
	stopped, spared := f.Link(owner, ""), f.Link(owner, "")
	_, err := f.Links.ChangeMany(owner, links.BulkRequest{
		Action: links.BulkDeactivate, Filter: &links.Filter{}, ExpectedCount: 2, Except: []uuid.UUID{spared.ID},
	})
	require.NoError(t, err)
	require.EqualValues(t, 2, f.Count(`SELECT count(*) FROM links WHERE deactivated = (id = $1)`, stopped.ID))
}

func TestEachBulkActionHasItsReverse(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	owner := f.Tenant(100)
	l := f.Link(owner, "")
	for pair, changed := range map[[2]links.BulkAction]string{
		{links.BulkTag, links.BulkUntag}:           `tags @> '["print"]'`,
		{links.BulkArchive, links.BulkUnarchive}:   `archived`,
		{links.BulkDeactivate, links.BulkActivate}: `deactivated`,
		{links.BulkDelete, links.BulkUndelete}:     `deleted_at IS NOT NULL`,
	} {
		for place, action := range pair {
			change, err := f.Links.ChangeMany(owner,
				links.BulkRequest{Action: action, Tags: []string{"Print"}, IDs: []uuid.UUID{l.ID, l.ID}})
			require.NoError(t, err)
			require.Equal(t, []int{1, 1}, []int{change.Total, change.Done}, action)
			require.EqualValues(t, 1-place, f.Count(`SELECT count(*) FROM links WHERE `+changed), action)
		}
	}
}
