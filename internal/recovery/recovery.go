// Package recovery owns what must follow any restore of Postgres: taking back from Redis and the
// payment providers what has happened since, and raising the epoch.
package recovery

import (
	"context"
	"fmt"
	"time"

	"waypost/internal/app"
	"waypost/internal/backup"
	"waypost/internal/payments"
	"waypost/internal/projection"
)

// Report says what Finish did.
type Report struct {
	Epoch int
	// Lost links and tenants were known only to Redis. The changed ones had a later state there.
	LostLinks, ChangedLinks, LostTenants, ChangedTenants, Hosts int
	// Reissued names the codes that Redis and the database give to different links. The database's stands.
	Reissued []string
	Payments payments.CatchUp
}

// Finish makes a database that was restored to the given time fit to serve from. No `serve` may be
// running. It can be repeated: the epoch rises only once Redis has nothing more to tell.
func Finish(ctx context.Context, a *app.App, restoredTo time.Time) (report Report, err error) {
	if err := a.Wallets.CheckCurrency(ctx); err != nil {
		return report, err
	}
	s := &salvage{App: a, report: &report, redis: projection.NewWriter(a.Redis), rows: projection.Source{DB: a.Store.Pool}}
	if err := s.run(ctx); err != nil {
		return report, fmt.Errorf("recover what Redis knows: %w", err)
	}
	err = a.Store.Pool.QueryRow(ctx, `UPDATE installation SET epoch = greatest(epoch, $1) + 1 RETURNING epoch`, s.highestEpoch).Scan(&report.Epoch)
	if err != nil {
		return report, fmt.Errorf("raise the epoch: %w", err)
	}
	if err := a.Publisher.Rebuild(ctx, func(int) {}); err != nil {
		return report, fmt.Errorf("write the projection: %w", err)
	}
	// A provider that is down must not keep the product down.
	if err := backup.MarkFinished(ctx, a.Store.SQL); err != nil {
		return report, err
	}
	if report.Payments, err = a.Payments.CatchUp(ctx, restoredTo); err != nil {
		return report, fmt.Errorf("the product can be started, but payments since the backup are missing: %w", err)
	}
	return report, nil
}

// LastActivity is about the time to which a database was restored, unless something has written to it since.
func LastActivity(ctx context.Context, a *app.App) (last time.Time, err error) {
	// A running installation queues jobs every minute.
	err = a.Store.Pool.QueryRow(ctx, `SELECT coalesce((SELECT max(created_at) FROM river_job), (SELECT max(created_at) FROM tenants))`).Scan(&last)
	return last, err
}
