package journal

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"waypost/internal/platform/store"
	"waypost/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestTheTriggersAndTheTablesAgree(t *testing.T) {
	db, err := store.Open(t.Context(), testenv.Postgres(t))
	require.NoError(t, err)
	defer db.Close()
	type trigger struct {
		Table   string
		Deletes bool
	}
	triggers, err := store.Rows[trigger](t.Context(), db, `
		SELECT event_object_table::text, bool_or(event_manipulation = 'DELETE') FROM information_schema.triggers
		WHERE action_statement LIKE '%journal_row%' GROUP BY 1`)
	require.NoError(t, err)
	want := []trigger{{clicksAnnounced, false}}
	for _, one := range tables {
		if one.follows == "" {
			want = append(want, trigger{one.name, one.deletedBy != ""})
		} else {
			require.True(t, slices.ContainsFunc(want, func(earlier trigger) bool {
				return earlier.Table == one.follows
			}))
		}
	}
	require.ElementsMatch(t, want, triggers)
}
