package analytics

import (
	"context"
	"crypto/rand"
	"strings"

	"github.com/google/uuid"

	"waypost/ent"
	"waypost/ent/statsshare"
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

// toShare returns the link if one is named, or else the caller's tenant.
func (s *Service) toShare(ctx context.Context, link *uuid.UUID) (subject uuid.UUID, err error) {
	if _, err := access.Require(ctx, access.AnalyticsRead); err != nil {
		return subject, err
	}
	caller, err := access.Require(ctx, access.SettingsWrite)
	if err != nil || link == nil {
		return caller.TenantID, err
	}
	if _, err = s.Links.Get(ctx, *link); fault.CodeOf(err) == fault.NotFound {
		err = fault.At("linkId", fault.NotFound, "%s", links.ErrNotFound.Message)
	}
	return *link, err
}

// ShareAddress returns the address of a link's shared page, or with nil the tenant's. It is empty if there is none.
func (s *Service) ShareAddress(ctx context.Context, link *uuid.UUID) (address string, err error) {
	subject, err := s.toShare(ctx, link)
	if err != nil {
		return "", err
	}
	share, err := s.Store.Ent.StatsShare.Get(ctx, subject)
	if err != nil {
		return "", ent.MaskNotFound(err)
	}
	return s.App.String() + "/stats/" + share.Token, nil
}

// SetShared makes that page, or ends it. An address that has been ended is never given again.
func (s *Service) SetShared(ctx context.Context, link *uuid.UUID, shared bool) error {
	subject, err := s.toShare(ctx, link)
	if err != nil {
		return err
	}
	return s.Store.InTx(ctx, func(tx *store.Tx) error {
		if err := tx.Lock(ctx, "share "+subject.String()); err != nil {
			return err
		}
		was, err := tx.Ent.StatsShare.Query().Where(statsshare.ID(subject)).Exist(ctx)
		if err != nil || was == shared {
			return err
		}
		action := audit.StatsUnshare
		if shared {
			action, err = audit.StatsShare, tx.Ent.StatsShare.Create().SetID(subject).
				SetToken(strings.ToLower(rand.Text())).SetCreatedAt(s.Now()).Exec(ctx)
		} else {
			err = tx.Ent.StatsShare.DeleteOneID(subject).Exec(ctx)
		}
		if err != nil {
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
