package analytics

import (
	"context"
	"crypto/rand"
	"strings"

	"github.com/google/uuid"

	"waypost/internal/clicks"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/links"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/store"
)

// Shared is what a shared page shows.
type Shared struct {
	Subject
	Title, TimeZone string
	OfLink          bool
}

var errNotShared = fault.At("token", fault.NotFound, "This page is not shared.")

// toShare returns the caller's tenant, and the link if one is named or else the tenant again.
func (s *Service) toShare(ctx context.Context, link *uuid.UUID) (tenant, subject uuid.UUID, err error) {
	if _, err := access.Require(ctx, access.AnalyticsRead); err != nil {
		return tenant, subject, err
	}
	caller, err := access.Require(ctx, access.SettingsWrite)
	if err != nil || link == nil {
		return caller.TenantID, caller.TenantID, err
	}
	if _, err = s.Links.Get(ctx, *link); fault.CodeOf(err) == fault.NotFound {
		err = fault.At("linkId", fault.NotFound, "%s", links.ErrNotFound.Message)
	}
	return caller.TenantID, *link, err
}

// ShareAddress returns the address of a link's shared page, or with nil the tenant's. It is empty if there is none.
func (s *Service) ShareAddress(ctx context.Context, link *uuid.UUID) (address string, err error) {
	_, subject, err := s.toShare(ctx, link)
	if err != nil {
		return "", err
	}
	return address, s.Store.QueryRow(ctx, `
		SELECT coalesce((SELECT $2 || token FROM stats_shares WHERE subject_id = $1), '')`,
		subject, s.App.String()+"/stats/").Scan(&address)
}

// SetShared makes that page, or ends it. An address that has been ended is never given again.
func (s *Service) SetShared(ctx context.Context, link *uuid.UUID, shared bool) error {
	tenant, subject, err := s.toShare(ctx, link)
	if err != nil {
		return err
	}
	return s.Store.InTx(ctx, func(tx *store.Tx) error {
		action, statement, args := audit.StatsUnshare, `
			DELETE FROM stats_shares WHERE subject_id = $1 RETURNING 1`, []any{subject}
		if shared {
			action, statement = audit.StatsShare, `
				INSERT INTO stats_shares (subject_id, tenant_id, token, created_at) VALUES ($1, $2, $3, $4)
				ON CONFLICT DO NOTHING RETURNING 1`
			args = append(args, tenant, strings.ToLower(rand.Text()), s.Now())
		}
		if changed, err := store.Column[int](ctx, tx, statement, args...); err != nil || len(changed) == 0 {
			return err
		}
		return s.Audit.Record(ctx, tx, audit.Event{Action: action, Subject: subject})
	})
}

// Shared opens a page by its token. It needs no caller.
func (s *Service) Shared(ctx context.Context, token string) (page Shared, err error) {
	if fault.CheckText("token", token, maxValueChars) != nil {
		return page, errNotShared
	}
	var tenant, subject uuid.UUID
	err = s.Store.QueryRow(access.AcrossTenants(ctx), `
		SELECT t.id, s.subject_id, t.name, t.time_zone FROM stats_shares s JOIN tenants t ON t.id = s.tenant_id
		WHERE s.token = $1 AND t.deleted_at IS NULL AND t.suspended_at IS NULL
			AND NOT EXISTS (SELECT FROM held_credentials WHERE id = s.subject_id)`, token).
		Scan(&tenant, &subject, &page.Title, &page.TimeZone)
	if store.NoRows(err) {
		return page, errNotShared
	}
	page.Subject, page.OfLink = Subject{scope: clicks.Scope{Tenant: tenant}, public: true}, subject != tenant
	if err != nil || !page.OfLink {
		return page, err
	}
	link, err := s.Links.Get(access.As(ctx,
		access.Principal{TenantID: tenant, Scopes: []access.Scope{access.LinksRead}}), subject)
	page.scope.Link, page.Title = subject, link.ShortURL
	return page, err
}
