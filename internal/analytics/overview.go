package analytics

import (
	"cmp"
	"context"
	"time"

	"entgo.io/ent/dialect/sql"
	"github.com/google/uuid"

	"waypost/internal/billing/wallet"
	"waypost/internal/clicks"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/core/paging"
	"waypost/internal/links"
	"waypost/internal/platform/store"
)

const overviewDays = 30

// Client is one of an organisation's workspaces, as its overview shows it.
type Client struct {
	ID        uuid.UUID
	CreatedAt time.Time
	Name      string
	Links     int64
	// These are its problems.
	BlockedLinks, BrokenLinks, FailingDomains, DisabledWebhooks int

	// Clicks are of the last 30 days. They are nil while ClickHouse is down.
	Clicks *int64        `db:"-"`
	Wallet wallet.Wallet `db:"-"`
}

// Overview returns a page of the workspaces of the caller's organisation, oldest first. It counts every folder, so it
// is for admins.
func (s *Service) Overview(ctx context.Context, request paging.Request) (page paging.Page[Client], err error) {
	caller, err := access.Require(ctx, access.WalletRead)
	if err == nil && !caller.Holds(access.SettingsWrite) { // Reading is no change, so a suspended one may.
		_, err = access.Require(ctx, access.SettingsWrite)
	}
	window, windowErr := request.Window(true)
	if err := cmp.Or(err, windowErr); err != nil {
		return page, err
	}
	query, args := window.Query("tenants", []string{
		"id", "created_at", "name", "(SELECT live_links FROM wallets WHERE tenant_id = tenants.id)",
		`(SELECT count(*) FROM links WHERE tenant_id = tenants.id AND ever_stopped AND block_reason IS NOT NULL
			AND deleted_at IS NULL)`,
		`(SELECT count(*) FROM links l WHERE tenant_id = tenants.id AND deleted_at IS NULL
			AND l.id IN (SELECT subject_id FROM destinations WHERE ` + links.BrokenSQL + `))`,
		`(SELECT count(*) FROM domains WHERE tenant_id = tenants.id AND removed_at IS NULL
			AND (verified_at IS NULL OR proof_lost_at IS NOT NULL))`,
		`(SELECT count(*) FROM webhook_endpoints WHERE tenant_id = tenants.id AND deleted_at IS NULL
			AND disabled_for IS NOT NULL)`,
	}, sql.EQ("organisation_id", caller.TenantID), sql.IsNull("deleted_at"))
	err = readings.Do(ctx, caller.TenantID.String(), func() error {
		found, err := store.Rows[Client](access.AcrossTenants(ctx), s.Store, query, args...)
		if page = paging.Cut(window, found); err != nil {
			return err
		}
		return s.addFigures(ctx, page.Items)
	})
	return page, err
}

func (s *Service) addFigures(ctx context.Context, clients []Client) error {
	since := s.Now().UTC().Truncate(24*time.Hour).AddDate(0, 0, 1-overviewDays)
	for i := range clients {
		c := &clients[i]
		wallets, err := s.Links.Wallets.Of(ctx, s.Store, c.ID)
		if c.Wallet = wallets[c.ID]; err != nil {
			return err
		}
		reading, err := s.Clicks.Read(ctx, clicks.Query{Scope: clicks.Scope{Tenant: c.ID}, From: since}, false)
		if err == nil {
			c.Clicks = &reading.Clicks
		} else if fault.CodeOf(err) != fault.Unavailable {
			return err
		}
	}
	return nil
}
