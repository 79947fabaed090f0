package holds

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"waypost/internal/core/access"
)

// alarmingLag is well past what a busy journal trails by.
const alarmingLag = 10 * time.Second

// Status is what an operator needs to know of backups and restores.
type Status struct {
	Live, HasJournal, AliasesHeld bool
	Conflicts, HeldCredentials    int
	LastBackupAt                  *time.Time
	JournalLag                    time.Duration
}

// Status is for operators.
func (s *Service) Status(ctx context.Context) (status Status, err error) {
	if _, err := access.Require(ctx, access.Operate); err != nil {
		return status, err
	}
	ctx = access.AcrossTenants(ctx)
	err = s.Store.QueryRow(ctx, `
		SELECT live, place <> '', aliases_held, (SELECT count(*) FROM held_credentials), backed_up_at,
			cardinality(restore_conflicts)
		FROM installation, journal`,
	).Scan(&status.Live, &status.HasJournal, &status.AliasesHeld, &status.HeldCredentials, &status.LastBackupAt,
		&status.Conflicts)
	if err != nil {
		return status, err
	}
	status.JournalLag, err = s.Journal.Lag(ctx)
	return status, err
}

// Warnings say what waits for the operator, and the command that ends the wait.
func (s Status) Warnings() (warnings []string) {
	if !s.Live {
		warnings = append(warnings, "This is a restored copy, so it sends no mail or webhooks. "+
			"If it replaces the original, run `waypost restore --live`.")
	}
	if s.AliasesHeld {
		warnings = append(warnings,
			"The restore could not learn what happened after its backup. Unless Redis survived, links that were "+
				"blocked, edited or deleted since, and erased accounts, are as they were: do those again. "+
				"Keys, passwords, members, webhooks and shared pages wait for their owners, "+
				"and shared domains take no new aliases. "+
				"If nothing happened, as in a planned move, run `waypost restore --nothing-happened`. "+
				"To take aliases again all the same, run `waypost restore --free-aliases`.")
	}
	if s.Conflicts > 0 {
		warnings = append(warnings, fmt.Sprintf("A restore left out %d changes that clashed with later ones. "+
			"`waypost restore --live` lists them, and ends this notice.", s.Conflicts))
	}
	return warnings
}

// Alarms are Warnings, and a journal that has fallen behind.
func (s Status) Alarms() []string {
	if s.HasJournal && s.JournalLag > alarmingLag {
		return append(s.Warnings(),
			"The journal cannot be written, so a restore would not know of the latest changes. "+
				"The log of `serve` says what is wrong with WAYPOST_BACKUP_URL.")
	}
	return s.Warnings()
}

// CopyGauge is 1 until a restored copy is declared the live one.
func (s *Service) CopyGauge() prometheus.Collector {
	return prometheus.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "waypost_restored_copy", Help: "1 while this is a restored copy that sends no mail or webhooks.",
	}, func() (isCopy float64) {
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		if s.Store.QueryRow(ctx, `SELECT (NOT live)::integer FROM installation`).Scan(&isCopy) != nil {
			return math.NaN()
		}
		return isCopy
	})
}
