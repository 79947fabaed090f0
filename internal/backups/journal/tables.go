package journal

import "cmp"

// table says which rows of a table go in the journal, and how they go back.
type table struct {
	name string
	// follows is the table whose changes bring these rows along. By default a table has triggers of its own.
	follows string
	// join finds the rows, t, of a queued key, k. The default is `t.id = k`.
	join string
	// unique is the columns by which a row that is there already is known. The default is `id`.
	unique string
	// deletedBy is the column of the queued key, for a table whose deletions are replayed.
	deletedBy string
	// appendOnly rows are never written over.
	appendOnly bool
	// derived columns are not replayed.
	derived []string
}

func (t table) queue() string { return cmp.Or(t.follows, t.name) }

// section names the table's part of an entry.
func (t table) section() string {
	if t.follows != "" {
		return t.follows + "/" + t.name
	}
	return t.name
}

// tables has each after those that it refers to. The migrations hold the triggers, and a test compares the two.
var tables = []table{
	{name: "tenants"},
	{name: "wallets", unique: "tenant_id", derived: []string{
		"balance", "debt", "live_links", "month", "month_spent", "month_links", "plan_links",
	}},
	{name: "standings", join: "t.tenant_id = k", unique: "tenant_id"},
	{name: "users", deletedBy: "id"},
	{name: "memberships", deletedBy: "id"},
	{name: "sessions", deletedBy: "id"},
	{name: "passkeys", deletedBy: "id"},
	{name: "mail_domains", deletedBy: "id"},
	{name: "company_sign_ins", deletedBy: "id"},
	{name: "directory_people", deletedBy: "id"},
	{name: "brandings", join: "t.tenant_id = k", unique: "tenant_id", deletedBy: "tenant_id"},
	{name: "folders", deletedBy: "id"},
	{name: "mail_tokens", deletedBy: "id"},
	{name: "invitations", deletedBy: "id"},
	{name: "oauth_apps", deletedBy: "id"},
	{name: "api_keys", deletedBy: "id"},
	{name: "webhook_endpoints", deletedBy: "id", derived: []string{"leased_until"}},
	{name: "domains", deletedBy: "id"},
	{name: "hosts"},
	{
		name: "certificates", follows: "hosts", unique: "hostname",
		join: "t.hostname = (SELECT hostname FROM hosts WHERE id = k)",
	},
	{name: "links", join: "t.id = k AND t.code NOT LIKE '~probe-%'"},
	{name: "ledger_transactions", follows: "links", join: "t.link_id = k", appendOnly: true},
	{
		name: "ledger_entries", follows: "links", appendOnly: true,
		join: "t.transaction_id = (SELECT id FROM ledger_transactions WHERE link_id = k)",
	},
	{name: "link_moves", follows: "links", join: "t.link_id = k", unique: "link_id, giver", appendOnly: true},
	{name: "transfers", deletedBy: "id"},
	{name: "idempotency_keys", unique: "tenant_id, key", appendOnly: true},
	{name: "link_expiries", join: "t.link_id = k", unique: "link_id", deletedBy: "link_id"},
	{name: "price_list", deletedBy: "id"},
	{name: "subscriptions", deletedBy: "id", unique: "tenant_id"},
	{name: "promo_codes", deletedBy: "id"},
	{name: "promo_uses", deletedBy: "id"},
	{name: "auto_top_ups", deletedBy: "id", unique: "tenant_id"},
	{name: "two_step_resets", deletedBy: "id"},
	{name: "top_ups", deletedBy: "id"},
	{
		name: "payment_claims", follows: "top_ups", unique: "provider, payment_id, kind, key",
		join: "(t.provider, t.payment_id) = (SELECT provider, payment_id FROM top_ups WHERE id = k)",
	},
	{name: "ledger_transactions", appendOnly: true},
	{name: "ledger_entries", follows: "ledger_transactions", join: "t.transaction_id = k", appendOnly: true},
	{name: "stats_shares", join: "t.subject_id = k", unique: "subject_id", deletedBy: "subject_id"},
	{name: "digests", deletedBy: "id"},
	{name: "campaigns", deletedBy: "id"},
	{name: "conversion_settings", join: "t.tenant_id = k", unique: "tenant_id", deletedBy: "tenant_id"},
	{name: "shop_connections", deletedBy: "id"},
	{name: "customers", deletedBy: "id"},
	{name: "customer_clicks", deletedBy: "id"},
	{name: "conversions", deletedBy: "id"},
	{name: "list_entries", deletedBy: "id"},
	{name: "evidence", appendOnly: true},
	{name: "held_credentials", deletedBy: "id"},
}

const (
	// clicksAnnounced is queued when a webhook is told of clicks. It brings no rows.
	clicksAnnounced = "webhook_deliveries"
	// An entry takes about this many keys of the tables that change by the million, and all keys of the rest.
	// Little refers to the former, so an entry seldom needs a row that only a later one has.
	bulkTables = "('links', 'evidence', 'link_expiries', 'idempotency_keys', " +
		"'customers', 'customer_clicks', 'conversions')"
	bulkKeys = 2000
)
