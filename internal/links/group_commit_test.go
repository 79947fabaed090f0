package links_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"waypost/internal/core/fault"
	"waypost/internal/links"
	"waypost/internal/testkit/apptest"
)

func TestCreationsAtOnceShareTransactions(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	owner := f.Tenant(1000)
	made, codes := race(100, func(i int) (links.Result, error) {
		return f.Links.Create(owner, links.CreateInput{Settings: links.Settings{URL: fmt.Sprint(shop, i)}})
	})
	require.Equal(t, map[fault.Code]int{"": 100}, codes)
	require.EqualValues(t, 500, f.Balance(owner))
	require.EqualValues(t, 100, f.Count(`SELECT count(*) FROM audit_events WHERE action = 'link.create'`))
	require.Less(t, f.Count(`SELECT count(DISTINCT xmin::text) FROM links`), int64(100))
	for _, l := range made {
		record, err := f.Projected(l.Code)
		require.NoError(t, err)
		require.Equal(t, l.URL, string(record.Location))
	}
}

func TestARefusalInAGroupTouchesNoOtherCreation(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	owner := f.Tenant(1000)
	_, codes := race(90, func(i int) (links.Result, error) {
		in := links.CreateInput{Settings: links.Settings{URL: shop}}
		switch i % 3 {
		case 1:
			in.Alias = "wanted"
		case 2:
			in.IdempotencyKey = "once"
		}
		return f.Links.Create(owner, in)
	})
	require.Equal(t, map[fault.Code]int{"": 61, fault.AliasTaken: 29}, codes)
	require.EqualValues(t, 32, f.Count(`SELECT count(*) FROM links`))
	require.EqualValues(t, 1000-32*5, f.Balance(owner))
}
