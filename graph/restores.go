package graph

import (
	"context"

	"waypost/graph/generated"
	"waypost/internal/backups/holds"
	"waypost/internal/core/ids"
)

func (r systemAPI) BackupStatus(ctx context.Context) (*generated.BackupStatus, error) {
	status, err := r.holds.Status(ctx)
	shown := &generated.BackupStatus{Live: status.Live, LastBackupAt: status.LastBackupAt, Alarms: status.Alarms()}
	if status.HasJournal {
		shown.JournalLagSeconds = new(int(status.JournalLag.Seconds()))
	}
	return shown, err
}

func (r systemAPI) HeldCredentials(ctx context.Context) ([]generated.HeldCredential, error) {
	held, err := r.holds.List(ctx)
	return each(held, func(c holds.Credential) generated.HeldCredential {
		return generated.HeldCredential{
			ID: ids.Hold.Format(c.ID), Kind: toEnum[generated.HeldCredentialKind](c.Kind), Name: c.Name,
		}
	}), err
}

func (r systemAPI) HeldCredentialsConfirm(ctx context.Context, held []string) (*generated.Outcome, error) {
	return outcome(ctx, r.holds.Confirm(ctx, each(held, ids.Hold.Parse)))
}
