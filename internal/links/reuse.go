package links

import (
	"context"
	"fmt"
	"strings"

	"github.com/google/uuid"

	"waypost/ent"
	"waypost/internal/edge/codes"
	"waypost/internal/platform/store"
)

const reusableExists = "reusable_link_exists"

// reusableLinks are the tenant's active links that answer visitors as the wanted one would, and that have its alias,
// title, notes, tags, external ID and metadata where it has any. Its arguments come from reuseTerms.
var reusableLinks = `
	SELECT id FROM links
	WHERE tenant_id = $1 AND url_digest = $2 AND url = $3 AND hostname = $4 AND (private OR NOT $8)
		AND (plan, starts_at, expires_at, click_cap, redirect_status)
			IS NOT DISTINCT FROM ($9::jsonb, $10::timestamptz, $5::timestamptz, $11::bigint, $12::integer)
		AND ($13::text IS NULL OR title = $13) AND ($14::text IS NULL OR notes = $14)
		AND (coalesce(cardinality($15::text[]), 0) = 0 OR tags = to_jsonb($15::text[]))
		AND ($17::text IS NULL OR external_id = $17) AND ($18::text = '' OR metadata = nullif($18, '')::jsonb)
		AND ($19::uuid IS NULL OR folder_id = $19)
		AND deleted_at IS NULL AND ` + UnstoppedSQL + ` AND ` + UnexpiredSQL("$16") + `
		AND ($6::text = ''
			OR id IN (SELECT id FROM reservations WHERE hostname = $4 AND folded = $7 AND (any_case OR code = $6)))`

func reuseTerms(wanted *ent.Link, in CreateInput) []any {
	alias := ""
	if strings.TrimSpace(in.Alias) != "" {
		alias = wanted.Code
	}
	return []any{
		wanted.TenantID, digest(wanted.URL), wanted.URL, wanted.Hostname, wanted.ExpiresAt, alias, codes.Fold(alias),
		wanted.Private, wanted.Routing, wanted.StartsAt, wanted.ClickCap, wanted.RedirectStatus,
		wanted.Title, wanted.Notes, wanted.Tags, wanted.CreatedAt, wanted.ExternalID, wanted.Metadata.String(),
		wanted.FolderID,
	}
}

// reuse returns the oldest reusable link, or ent's not-found error.
func (s *Service) reuse(ctx context.Context, wanted *ent.Link, in CreateInput) (*ent.Link, error) {
	var id uuid.NullUUID
	// Sorting afterwards keeps Postgres from walking all of the tenant's links in order.
	oldest := `WITH found AS MATERIALIZED (` + reusableLinks + `) SELECT (SELECT id FROM found ORDER BY id LIMIT 1)`
	if err := s.Store.QueryRow(ctx, oldest, reuseTerms(wanted, in)...).Scan(&id); err != nil {
		return nil, err
	}
	existing, err := s.Store.Ent.Link.Get(ctx, id.UUID)
	if err != nil || in.IdempotencyKey == "" {
		return existing, err
	}
	return existing, s.Store.InTx(ctx, func(tx *store.Tx) error {
		claimKeys(ctx, tx, keyed{in, &ent.Link{ID: existing.ID, TenantID: existing.TenantID,
			CreatedAt: wanted.CreatedAt}})
		return nil
	})
}

// refuseIfReusable makes concurrent requests for one URL agree on one link.
func refuseIfReusable(ctx context.Context, tx *store.Tx, wanted *ent.Link, in CreateInput) {
	tx.Queue(ctx, store.LockSQL, fmt.Sprintf("reuse %s %d", wanted.TenantID, digest(wanted.URL)))
	tx.Queue(ctx, `SELECT refuse('`+reusableExists+`') FROM (`+reusableLinks+`) found`, reuseTerms(wanted, in)...)
}
