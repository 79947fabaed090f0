package links

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"waypost/ent"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/edge/codes"
	"waypost/internal/platform/store"
)

const (
	testLife = 24 * time.Hour
	// maxTestLinks counts deleted ones too, until they are purged.
	maxTestLinks = 10_000
)

// ErrNotInSandbox refuses work that would give a sandbox's link a real code.
var ErrNotInSandbox = fault.New(fault.Forbidden, "Links cannot be imported into a sandbox.")

func isTest(row *ent.Link) bool { return codes.IsTest(row.Code, row.TenantID) }

// codePrefix begins each of the caller's new codes.
func codePrefix(ctx context.Context, tenant uuid.UUID) string {
	caller, _ := access.Caller(ctx)
	return when(caller.InSandbox, codes.TestPrefix(tenant))
}

func limitTestLife(row *ent.Link) {
	if end := row.CreatedAt.Add(testLife); isTest(row) && (row.ExpiresAt == nil || row.ExpiresAt.After(end)) {
		row.ExpiresAt = &end
	}
}

// limitSandbox is the last guard against a sandbox becoming a free shortener, or a free store.
func limitSandbox(ctx context.Context, tx *store.Tx, rows []*ent.Link) error {
	if caller, _ := access.Caller(ctx); !caller.InSandbox {
		return nil
	}
	if slices.ContainsFunc(rows, func(row *ent.Link) bool { return !isTest(row) }) {
		return ErrNotInSandbox
	}
	var held int
	tx.Queue(ctx, store.LockSQL, "sandbox "+rows[0].TenantID.String())
	err := tx.QueryRow(ctx, `
		SELECT (SELECT count(*) FROM links WHERE deleted_at IS NULL) +
			(SELECT count(*) FROM links WHERE deleted_at IS NOT NULL AND url <> '')`).Scan(&held)
	if err == nil && held+len(rows) > maxTestLinks {
		return fault.New(fault.QuotaExceeded,
			"A sandbox holds %d links. Each is removed about a week after it expires.",
			maxTestLinks)
	}
	return err
}

// PurgeTests removes the test links whose events are no longer kept. Their codes stay reserved, as all do.
func (s *Service) PurgeTests(ctx context.Context, eventsKept time.Duration) error {
	ctx = access.AcrossTenants(ctx)
	old, err := store.Rows[struct {
		ID             uuid.UUID
		Hostname, Code string
		AnyCase        bool
	}](ctx, s.Store, `
		SELECT l.id, l.hostname, l.code, l.any_case FROM tenants t, LATERAL (
			SELECT * FROM links WHERE tenant_id = t.id AND deleted_at IS NULL AND created_at < $1
			UNION ALL SELECT * FROM links WHERE tenant_id = t.id AND deleted_at IS NOT NULL AND url <> ''
				AND created_at < $1
		) l WHERE t.sandbox_of IS NOT NULL AND NOT EXISTS (SELECT FROM cases WHERE link_id = l.id) LIMIT $2`,
		s.Now().Add(-testLife-eventsKept), maxTestLinks)
	for i := 0; i < len(old) && err == nil; i++ {
		err = s.Store.InTx(ctx, func(tx *store.Tx) error {
			err := tx.Write(ctx, `
				WITH gone AS (DELETE FROM links WHERE id = $1 RETURNING tenant_id, deleted_at),
					versions AS (DELETE FROM link_versions WHERE link_id = $1),
					totals AS (DELETE FROM click_totals WHERE link_id = $1)
				UPDATE wallets w SET live_links = greatest(live_links - 1, 0) FROM gone
				WHERE w.tenant_id = gone.tenant_id AND gone.deleted_at IS NULL`, old[i].ID)
			if err != nil {
				return err
			}
			return s.Publisher.Withdraw(ctx, old[i].Hostname, old[i].Code, old[i].AnyCase)
		})
	}
	return err
}
