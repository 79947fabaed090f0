package certificates

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// State is where a host's certificate stands.
type State string

// A certificate serves in every state from Active to Overdue.
const (
	None     State = "NONE"
	Pending  State = "PENDING"
	Active   State = "ACTIVE"
	Renewing State = "RENEWING"
	Overdue  State = "OVERDUE"
	Expired  State = "EXPIRED"
)

// Status is what a host's owner may know of its certificate.
type Status struct {
	State    State
	Uploaded bool
	Issuer   string
	// RenewAt is when an uploaded certificate should be replaced, and a managed one will be.
	ExpiresAt, RenewAt *time.Time
	// Problem is why the last attempt failed, as a sentence.
	Problem string
}

// Statuses returns an entry for each of the hostnames.
func (s *Service) Statuses(ctx context.Context, hostnames []string) (map[string]Status, error) {
	statuses := make(map[string]Status, len(hostnames))
	for _, hostname := range hostnames {
		statuses[hostname] = Status{State: None}
	}
	rows, _ := s.store.Query(ctx, `
		SELECT hostname, wanted, uploaded, issuer, expires_at, renew_at, overdue_at, problem
		FROM certificates WHERE hostname = ANY($1)`, hostnames)
	var (
		now       = s.now()
		hostname  string
		wanted    bool
		overdueAt *time.Time
		status    Status
	)
	columns := []any{
		&hostname, &wanted, &status.Uploaded, &status.Issuer, &status.ExpiresAt, &status.RenewAt, &overdueAt,
		&status.Problem,
	}
	_, err := pgx.ForEachRow(rows, columns, func() error {
		switch {
		case status.ExpiresAt == nil && wanted && s.Settings.Managed():
			status.State = Pending
		case status.ExpiresAt == nil:
			status.State = None
		case now.After(*status.ExpiresAt):
			status.State = Expired
		case !now.Before(*overdueAt):
			status.State = Overdue
		case !now.Before(*status.RenewAt):
			status.State = Renewing
		default:
			status.State = Active
		}
		statuses[hostname] = status
		return nil
	})
	return statuses, err
}
