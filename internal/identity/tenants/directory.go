package tenants

import (
	"context"
	"maps"
	"slices"
	"strings"

	"entgo.io/ent/dialect/sql"
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"waypost/ent"
	"waypost/ent/tenant"
	"waypost/internal/billing/wallet"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/core/ids"
	"waypost/internal/core/paging"
)

// Usage is what a tenant has. Clicks are of all time, as of the last minute's flush, and are never billed.
type Usage struct {
	Links, Domains, Members int64
	Clicks, BotClicks       int64
}

// BotShare is the part of all requests that came from bots, from 0 to 1.
func (u Usage) BotShare() float64 {
	return float64(u.BotClicks) / float64(max(1, u.Clicks+u.BotClicks))
}

// Account is a tenant as an operator sees it.
type Account struct {
	*ent.Tenant
	Wallet wallet.Wallet
	Usage  Usage
	Owners []string
}

// Usage returns the caller's usage.
func (s *Service) Usage(ctx context.Context) (Usage, error) {
	caller, err := access.Require(ctx, access.WalletRead)
	if err != nil {
		return Usage{}, err
	}
	account := &Account{}
	err = s.measure(ctx, map[uuid.UUID]*Account{caller.TenantID: account})
	return account.Usage, err
}

// Directory returns a page of tenants, newest first. The search is a tenant's ID, or text in its name or a member's
// address.
func (s *Service) Directory(
	ctx context.Context, search string, request paging.Request,
) (page paging.Page[Account], err error) {
	if _, err := access.Require(ctx, access.Operate); err != nil {
		return page, err
	}
	ctx = access.AcrossTenants(ctx)
	window, err := request.Window(false)
	if err != nil {
		return page, err
	}
	if err := fault.CheckText("search", search, maxNoteChars); err != nil {
		return page, err
	}
	query := s.Store.Ent.Tenant.Query().Where(tenant.DeletedAtIsNil(), tenant.IDNEQ(access.PlatformTenant),
		tenant.SandboxOfIsNil())
	if search = strings.TrimSpace(search); search != "" {
		query.Where(tenant.Or(tenant.ID(ids.Tenant.Parse(search)), tenant.NameContainsFold(search), hasMember(search)))
	}
	rows, err := query.Modify(window.Apply).All(ctx)
	if err != nil {
		return page, err
	}
	accounts, byID := make([]Account, len(rows)), map[uuid.UUID]*Account{}
	for i, row := range rows {
		accounts[i].Tenant, byID[row.ID] = row, &accounts[i]
	}
	wallets, err := s.Wallets.Of(ctx, s.Store, slices.Collect(maps.Keys(byID))...)
	if err != nil {
		return page, err
	}
	for id, account := range byID {
		account.Wallet = wallets[id]
	}
	return paging.Cut(window, accounts), s.measure(ctx, byID)
}

func hasMember(text string) func(*sql.Selector) {
	return func(s *sql.Selector) {
		s.Where(sql.P(func(b *sql.Builder) {
			b.WriteString(s.C(tenant.FieldID) +
				" IN (SELECT m.tenant_id FROM places m JOIN users u ON u.id = m.user_id WHERE strpos(u.email, ").
				Arg(strings.ToLower(text)).WriteString(") > 0)")
		}))
	}
}

func (s *Service) measure(ctx context.Context, accounts map[uuid.UUID]*Account) error {
	rows, err := s.Store.Query(ctx, `
		SELECT w.tenant_id, w.live_links,
			(SELECT count(*) FROM domains WHERE tenant_id = w.tenant_id AND removed_at IS NULL),
			(SELECT count(*) FROM memberships WHERE tenant_id = w.tenant_id) +
				(SELECT count(*) FROM invitations WHERE tenant_id = w.tenant_id AND NOT closed AND expires_at > $2),
			coalesce(c.clicks, 0), coalesce(c.bot_clicks, 0),
			ARRAY(SELECT u.email FROM places m JOIN users u ON u.id = m.user_id
				WHERE m.tenant_id = w.tenant_id AND m.role = 'owner' ORDER BY 1)
		FROM wallets w, LATERAL (
			SELECT sum(t.clicks)::bigint AS clicks, sum(t.bot_clicks)::bigint AS bot_clicks
			FROM links l JOIN click_totals t ON t.link_id = l.id
			WHERE l.tenant_id = w.tenant_id AND l.deleted_at IS NULL
		) c WHERE w.tenant_id = ANY($1)`, slices.Collect(maps.Keys(accounts)), s.Now())
	if err != nil {
		return err
	}
	var id uuid.UUID
	var usage Usage
	var owners []string
	_, err = pgx.ForEachRow(rows, []any{
		&id, &usage.Links, &usage.Domains, &usage.Members, &usage.Clicks, &usage.BotClicks, &owners,
	}, func() error {
		accounts[id].Usage, accounts[id].Owners = usage, slices.Clone(owners)
		return nil
	})
	return err
}
