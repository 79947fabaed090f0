package certificates

import (
	"context"
	"time"

	"github.com/google/uuid"

	"waypost/internal/core/ids"
	"waypost/internal/platform/store"
	"waypost/internal/platform/webhooks"
)

// announce tells the webhooks of the host's owner, if it has one, how its certificate now stands.
func (s *Service) announce(ctx context.Context, tx *store.Tx, kind webhooks.Type, hostname string) error {
	var tenant, domain uuid.UUID
	var alarm string
	data := struct {
		DomainID  string     `json:"domainId"`
		Hostname  string     `json:"hostname"`
		Uploaded  bool       `json:"uploaded"`
		Issuer    *string    `json:"issuer"`
		ExpiresAt *time.Time `json:"expiresAt"`
		Problem   *string    `json:"problem"`
	}{Hostname: hostname}
	err := tx.QueryRow(ctx, `
		SELECT d.tenant_id, d.id, c.uploaded, nullif(c.issuer, ''), c.expires_at AT TIME ZONE 'UTC',
			nullif(c.problem, ''),
			concat_ws(' ', c.hostname, extract(epoch FROM c.expires_at), c.alarmed_days)
		FROM certificates c JOIN hosts h USING (hostname) JOIN domains d ON d.id = h.domain_id
		WHERE c.hostname = $1`, hostname,
	).Scan(&tenant, &domain, &data.Uploaded, &data.Issuer, &data.ExpiresAt, &data.Problem, &alarm)
	if store.NoRows(err) {
		return nil
	} else if err != nil {
		return err
	}
	data.DomainID = ids.Domain.Format(domain)
	event := webhooks.Event{Type: kind, Data: data}
	if kind == webhooks.CertificateExpiring {
		event.Key = alarm
	}
	return webhooks.Emit(ctx, tx, tenant, s.now(), event)
}
