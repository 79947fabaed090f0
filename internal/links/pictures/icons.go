package pictures

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/riverqueue/river"

	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/core/paging"
	"waypost/internal/platform/store"
)

// Queue is the icons' own, since each job waits for someone else's server.
const Queue = "icons"

const (
	maxIconBytes = 48 << 10
	iconsTried   = 3
	iconLifetime = 30 * 24 * time.Hour
)

// Icon is that of one site. DataURL is nil while it is Pending, and if the site has none.
type Icon struct {
	Origin  string
	DataURL *string
	Pending bool
}

// IconJob looks for one site's icon.
type IconJob struct {
	TenantID uuid.UUID `json:"tenantId"`
	Origin   string    `json:"origin"`
}

// Kind implements river.JobArgs.
func (IconJob) Kind() string { return "fetch_icon" }

// InsertOpts implements river.JobArgsWithInsertOpts.
func (IconJob) InsertOpts() river.InsertOpts { return river.InsertOpts{Queue: Queue, MaxAttempts: 2} }

// Icons returns those of the sites that the caller's links lead to, and has the new ones looked for. The site of a
// private or blocked link is never contacted.
func (s *Service) Icons(ctx context.Context, links []uuid.UUID) (icons []Icon, err error) {
	caller, err := access.Require(ctx, access.LinksRead)
	if err != nil || !s.Outbound.Fetches() {
		return nil, err
	} else if len(links) > paging.MaxSize {
		return nil, fault.At("linkIds", fault.InvalidInput, "Ask for at most %d links at once.", paging.MaxSize)
	}
	const origins = `SELECT DISTINCT substring(url FROM '^https?://[^/?#]+') AS origin FROM links
		WHERE id = ANY($1) AND NOT private AND block_reason IS NULL AND url ~ '^https?://'`
	err = s.Store.InTx(ctx, func(tx *store.Tx) error {
		unknown, err := store.Column[string](ctx, tx, `
			INSERT INTO site_icons (tenant_id, origin, asked_at) SELECT $2, origin, $3 FROM (`+origins+`) sites
			ORDER BY origin ON CONFLICT DO NOTHING RETURNING origin`, links, caller.TenantID, s.Now())
		for i := 0; i < len(unknown) && err == nil; i++ {
			err = tx.Enqueue(ctx, IconJob{TenantID: caller.TenantID, Origin: unknown[i]})
		}
		if err != nil {
			return err
		}
		icons, err = store.Rows[Icon](ctx, tx, `
			SELECT origin, nullif(data_url, ''), data_url IS NULL FROM site_icons
			WHERE origin IN (`+origins+`) ORDER BY origin`, links)
		return err
	})
	return icons, err
}

// FetchIcon asks the site's front page, and never the destination itself.
func (s *Service) FetchIcon(ctx context.Context, job IconJob) error {
	named := iconsNamedBy(s.get(ctx, job.Origin, maxPageBytes))
	var icon string
	for _, address := range append(named[:min(len(named), iconsTried)], job.Origin+"/favicon.ico") {
		if icon = s.picture(ctx, address, maxIconBytes); icon != "" {
			break
		}
	}
	_, err := s.Store.Exec(access.InTenant(ctx, job.TenantID), `
		UPDATE site_icons SET data_url = $2 WHERE origin = $1`, job.Origin, icon)
	return err
}

// Purge forgets old icons and those whose job was lost, so that they are looked for again when next shown.
func (s *Service) Purge(ctx context.Context) error {
	_, err := s.Store.Exec(access.AcrossTenants(ctx), `
		DELETE FROM site_icons WHERE asked_at < $1 OR data_url IS NULL AND asked_at < $2`,
		s.Now().Add(-iconLifetime), s.Now().Add(-time.Hour))
	return err
}

// Erase forgets a deleted tenant's icons.
func (s *Service) Erase(ctx context.Context, tenant uuid.UUID) error {
	_, err := s.Store.Exec(access.InTenant(ctx, tenant), `DELETE FROM site_icons`)
	return err
}
