package certificates

import (
	"context"
	"time"

	"waypost/internal/core/fault"
	"waypost/internal/platform/publisher"
	"waypost/internal/platform/store"
)

// Upload puts the customer's own certificate in place, and stops ordering one for the host.
func (s *Service) Upload(
	ctx context.Context, tx *store.Tx, hostname, chainPEM, keyPEM string,
) (publisher.Change, error) {
	if s.Settings.Key.Empty() {
		return publisher.Change{},
			badKey("This installation cannot keep private keys, as its operator has not set WAYPOST_CERTIFICATE_KEY.")
	}
	now := s.now()
	chain, err := parseChain(chainPEM)
	if err != nil {
		return publisher.Change{}, err
	}
	if err := chain.check(hostname, now); err != nil {
		return publisher.Change{}, err
	}
	key, err := chain.matchKey(keyPEM)
	if err != nil {
		return publisher.Change{}, err
	}
	sealed, err := s.seal(hostPurpose(hostname), key)
	if err != nil {
		return publisher.Change{}, err
	}
	change, err := changeHost(ctx, tx, hostname, `chain = $2, sealed_key = $3, `+noChallenge, chain.encode(), sealed)
	if err != nil {
		return change, err
	}
	return change, tx.Write(ctx, `
		INSERT INTO certificates (hostname, uploaded, issuer, expires_at, renew_at, overdue_at, due_at)
		VALUES ($1, true, $2, $3, $4, $4, $5)
		ON CONFLICT (hostname) DO UPDATE
		SET uploaded = true, issuer = $2, expires_at = $3, renew_at = $4, overdue_at = $4, due_at = $5,
			alarmed_days = NULL, `+noOrder+`, `+noFailure,
		hostname, chain.issuer(), chain.expiry(), chain.expiry().Add(-firstAlarmDays*day), now)
}

// RemoveUpload goes back to a managed certificate, and the uploaded one serves until that is in
// place. Where none can be ordered, the host is left without.
func (s *Service) RemoveUpload(ctx context.Context, tx *store.Tx, hostname string) (publisher.Change, error) {
	change, err := changeHost(ctx, tx, hostname, noChallenge)
	if err != nil {
		return change, err
	}
	var wanted, byDNS bool
	var expiresAt time.Time
	err = tx.QueryRow(ctx, `
		SELECT wanted, by_dns, expires_at FROM certificates WHERE hostname = $1 AND uploaded FOR UPDATE`,
		hostname).Scan(&wanted, &byDNS, &expiresAt)
	if store.NoRows(err) {
		return change, badChain("%s has no uploaded certificate.", hostname)
	}
	if err != nil {
		return change, err
	}
	if now := s.now(); wanted && s.Settings.Managed() {
		err = tx.Write(ctx, `
			UPDATE certificates SET uploaded = false, renew_at = $2, overdue_at = $3, due_at = $2 WHERE hostname = $1`,
			hostname, now, overdueAt(now, expiresAt))
	} else {
		err = s.Forget(ctx, tx, hostname)
	}
	if err != nil || !wanted {
		return change, err
	}
	return change, s.Want(ctx, tx, hostname, byDNS)
}

func badChain(format string, args ...any) error {
	return fault.At("chain", fault.InvalidInput, format, args...)
}

func badKey(format string, args ...any) error {
	return fault.At("privateKey", fault.InvalidInput, format, args...)
}

func errUnproven(hostname string) error {
	return badChain("%s must be verified before it can have a certificate.", hostname)
}
