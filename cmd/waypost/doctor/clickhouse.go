package doctor

import (
	"context"
	"time"

	"waypost/internal/clicks"
	"waypost/internal/clicks/chclicks"
	"waypost/internal/core/access"
	"waypost/internal/platform/store"
)

// stagedFor is far longer than a batch of clicks should wait in Postgres.
const stagedFor = time.Minute

// checkClickHouse says nothing of an installation that has none.
func (in *Installation) checkClickHouse(ctx context.Context, n *notes) {
	ctx, set := access.AcrossTenants(ctx), in.Settings.ClickHouse
	db, err := store.Open(ctx, in.Settings.DatabaseURL)
	var place clicks.Place
	var stuck bool
	if err == nil {
		defer db.Close()
		err = db.QueryRow(ctx, `SELECT place, EXISTS (SELECT FROM staged_clicks WHERE staged_at < $1) FROM click_store`,
			time.Now().Add(-stagedFor)).Scan(&place, &stuck)
	}
	switch {
	case set.URL == "" && place == clicks.InClickHouse:
		n.fail("The clicks are kept in ClickHouse, and nothing says where that is.", "Set WAYPOST_CLICKHOUSE_URL.")
	case set.URL == "" && place == clicks.Moving:
		n.warn("A move to ClickHouse is not finished.", "Set WAYPOST_CLICKHOUSE_URL, and run `waypost clicks move`.")
	case set.URL == "":
	case err != nil:
		n.warn("Not checked: "+err.Error(), "Mend Postgres first.")
	default:
		in.askClickHouse(ctx, n, db, place, stuck)
	}
}

func (in *Installation) askClickHouse(ctx context.Context, n *notes, db *store.Store, place clicks.Place, stuck bool) {
	database, err := in.Settings.ClickHouse.Open()
	if err == nil {
		err = chclicks.New(chclicks.Options{Database: database, Postgres: db, Now: time.Now}).Check(ctx)
	}
	switch {
	case err != nil:
		n.fail(err.Error(), "Clicks wait on the nodes until it is mended. See docs/clickhouse.md.")
	case place == clicks.Moving:
		n.warn("A move to ClickHouse is not finished, and old clicks are not being deleted.",
			"Run `waypost clicks move`, or give it up with --cancel.")
	case place == clicks.InPostgres:
		n.warn("It answers, but the clicks are still kept in Postgres.", "Run `waypost clicks move`.")
	case stuck:
		n.fail("It answers, but has taken no clicks for over a minute.", "The log of `waypost serve` says why.")
	default:
		n.ok("It answers, and holds this installation's clicks.")
	}
}
