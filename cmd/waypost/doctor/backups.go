package doctor

import (
	"context"
	"fmt"
	"time"

	"waypost/internal/backups/holds"
	"waypost/internal/backups/journal"
	"waypost/internal/core/access"
	"waypost/internal/platform/store"
)

func (in *Installation) checkBackups(ctx context.Context, n *notes) {
	status, err := in.backupStatus(ctx)
	if err != nil {
		n.warn("Not checked: "+err.Error(), "Mend Postgres first.")
		return
	}
	for _, alarm := range status.Alarms() {
		n.warn(alarm, "See docs/backups.md.")
	}
	every := in.Settings.Backup.Every
	switch {
	case !status.HasJournal:
		n.warn("There is no journal, so a restore would not know what happened after its backup.",
			"Set WAYPOST_BACKUP_URL, and start `waypost serve`.")
	case every == 0:
		n.ok("The journal has a place, and scheduled backups are off.")
	case status.LastBackupAt == nil:
		n.warn("No scheduled backup has been taken yet.", "If this lasts, read the log of `waypost serve`.")
	case time.Since(*status.LastBackupAt) > 2*every:
		n.warn(fmt.Sprintf("The last backup is from %s.", status.LastBackupAt.UTC().Format(time.DateTime)),
			"The log of `waypost serve` says why later ones failed.")
	default:
		n.ok(fmt.Sprintf("The last backup is from %s.", status.LastBackupAt.UTC().Format(time.DateTime)))
	}
}

func (in *Installation) backupStatus(ctx context.Context) (holds.Status, error) {
	db, err := store.Open(ctx, in.Settings.DatabaseURL)
	if err != nil {
		return holds.Status{}, err
	}
	defer db.Close()
	service := holds.Service{Store: db, Journal: &journal.Journal{Store: db}}
	return service.Status(access.AsPlatform(ctx))
}
