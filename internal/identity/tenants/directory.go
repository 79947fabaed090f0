package tenants

import (
	"context"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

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
	"waypost/internal/core/spreadsheet"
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
	if err != nil && (!caller.IsClient() || !caller.Holds(access.WalletRead)) { // It holds no money.
		return Usage{}, err
	}
	account := &Account{}
	err = s.measure(ctx, map[uuid.UUID]*Account{caller.TenantID: account})
	if err == nil && len(caller.Hidden) > 0 {
		err = s.Store.QueryRow(ctx, `SELECT count(*) FROM links WHERE deleted_at IS NULL`).Scan(&account.Usage.Links)
	}
	return account.Usage, err
}

// Listing chooses and orders the tenants of a Directory.
type Listing struct {
	// Search is a tenant's ID, text in its name, a member's address or a domain, or a payment's reference.
	Search string
	// Only and Sort are keys of the tables below, or empty for all and for the newest first.
	Only, Sort string
}

const ofPayer = ` WHERE tenant_id = coalesce(organisation_id, tenants.id)`

var conditions = map[string]string{
	"SUSPENDED": `suspended_at IS NOT NULL`,
	"IN_DEBT":   `(SELECT debt > 0 FROM wallets` + ofPayer + `)`,
	"ON_PLAN":   `EXISTS (SELECT FROM subscriptions` + ofPayer + `)`,
	"HAS_PAID":  `EXISTS (SELECT FROM top_ups` + ofPayer + ` AND status = 'paid')`,
}

// rankSQL is what a sort puts the most of first. Cursor reads the same from an Account.
func (l Listing) rankSQL(now time.Time) string {
	return map[string]string{
		"BALANCE": `(SELECT balance FROM wallets` + ofPayer + `)`,
		"LINKS":   `(SELECT live_links FROM wallets WHERE tenant_id = tenants.id)`,
		"SPENT": `(SELECT CASE WHEN month >= '` + wallet.MonthOf(now).Format(time.DateOnly) +
			`' THEN month_spent ELSE 0 END FROM wallets WHERE tenant_id = tenants.id)`,
	}[l.Sort]
}

// Cursor names an account's place in the listing.
func (l Listing) Cursor(a Account) string {
	rank, ranked := map[string]int64{
		"BALANCE": a.Wallet.Balance.Amount, "LINKS": a.Usage.Links, "SPENT": a.Wallet.SpentThisMonth.Amount,
	}[l.Sort]
	if !ranked {
		rank = a.CreatedAt.UnixMicro()
	}
	return paging.RankCursor(rank, a.ID)
}

// Directory returns a page of tenants.
func (s *Service) Directory(
	ctx context.Context, listing Listing, request paging.Request,
) (page paging.Page[Account], err error) {
	if _, err := access.Require(ctx, access.Operate); err != nil {
		return page, err
	}
	ctx = access.AcrossTenants(ctx)
	window, err := request.Window(false)
	if err != nil {
		return page, err
	}
	if err := fault.CheckText("search", listing.Search, maxNoteChars); err != nil {
		return page, err
	}
	query := s.Store.Ent.Tenant.Query().Where(tenant.DeletedAtIsNil(), tenant.IDNEQ(access.PlatformTenant),
		tenant.SandboxOfIsNil())
	if search := strings.TrimSpace(listing.Search); search != "" {
		query.Where(tenant.Or(tenant.ID(ids.Tenant.Parse(search)), tenant.NameContainsFold(search), holds(search)))
	}
	rows, err := query.Modify(func(selector *sql.Selector) {
		if condition, narrowed := conditions[listing.Only]; narrowed {
			selector.Where(sql.ExprP(condition))
		}
		if rank := listing.rankSQL(s.Now()); rank != "" {
			window.ApplyRank(selector, rank, selector.C(tenant.FieldID))
		} else {
			window.Apply(selector)
		}
	}).All(ctx)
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

// holds finds the tenants that have such a member, domain or payment.
func holds(text string) func(*sql.Selector) {
	return func(s *sql.Selector) {
		s.Where(sql.P(func(b *sql.Builder) {
			b.WriteString(s.C(tenant.FieldID) + ` IN (SELECT tenant_id FROM lower(`).Arg(text).WriteString(`) text,
				LATERAL (
				SELECT tenant_id FROM places JOIN users u ON u.id = user_id WHERE strpos(u.email, text) > 0
				UNION ALL SELECT tenant_id FROM domains WHERE removed_at IS NULL AND strpos(hostname, text) > 0
				UNION ALL SELECT tenant_id FROM top_ups WHERE text IN (lower(payment_id), lower(checkout_id),
					to_char(receipt_number, 'FM9999999000000')) OR replace(text, 'topup_', '') = replace(id::text, '-',
						'')
			) found)`)
		}))
	}
}

// WriteDirectory is all of a listing's pages as CSV.
func (s *Service) WriteDirectory(ctx context.Context, to io.Writer, listing Listing) error {
	out := spreadsheet.NewCSV(to, "ID", "Name", "Owners", "Created", "Suspended", "Paid for by", "Links", "Domains",
		"Members", "Currency", "Balance", "Debt", "Link charges this month")
	for request := (paging.Request{First: new(paging.MaxSize)}); ; {
		page, err := s.Directory(ctx, listing, request)
		if err != nil {
			return err
		}
		for _, a := range page.Items {
			w, payer := a.Wallet, ""
			if w.IsPooled() { // The organisation's own row has the money, so that a column adds up.
				payer, w.Balance.Amount, w.Debt.Amount = ids.Tenant.Format(w.Payer), 0, 0
			}
			count := func(n int64) string { return strconv.FormatInt(n, 10) }
			out.Row(ids.Tenant.Format(a.ID), spreadsheet.Text(a.Name), spreadsheet.Text(strings.Join(a.Owners, " ")),
				a.CreatedAt.UTC().Format(time.DateOnly), strconv.FormatBool(a.SuspendedAt != nil), payer,
				count(a.Usage.Links), count(a.Usage.Domains), count(a.Usage.Members), w.Balance.CurrencyCode(),
				w.Balance.Decimal(), w.Debt.Decimal(), w.SpentThisMonth.Decimal())
			request.After = new(listing.Cursor(a))
		}
		if !page.HasMore {
			return out.Close()
		}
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
