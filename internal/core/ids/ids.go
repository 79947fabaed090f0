// Package ids owns how a row's ID is written for callers: its kind, then its UUID in hex.
package ids

import (
	"encoding/hex"
	"strings"

	"github.com/google/uuid"
)

// Kind begins an ID, and says which table it is of.
type Kind string

// Every kind.
const (
	APIKey         Kind = "key_"
	App            Kind = "app_"
	Event          Kind = "evt_"
	AuditEvent     Kind = "event_"
	BulkChange     Kind = "change_"
	Campaign       Kind = "campaign_"
	Customer       Kind = "customer_"
	Digest         Kind = "digest_"
	Print          Kind = "print_"
	Share          Kind = "share_"
	Shop           Kind = "shop_"
	Case           Kind = "case_"
	Evidence       Kind = "evidence_"
	ListEntry      Kind = "entry_"
	Wave           Kind = "wave_"
	Domain         Kind = "domain_"
	Folder         Kind = "folder_"
	Transfer       Kind = "transfer_"
	Passkey        Kind = "passkey_"
	MailDomain     Kind = "maildomain_"
	Hold           Kind = "hold_"
	Import         Kind = "import_"
	Invitation     Kind = "invitation_"
	Link           Kind = "link_"
	Member         Kind = "member_"
	PaymentProblem Kind = "problem_"
	PromoCode      Kind = "promo_"
	Tenant         Kind = "tenant_"
	TopUp          Kind = "topup_"
	Transaction    Kind = "transaction_"
	Webhook        Kind = "webhook_"
	Delivery       Kind = "delivery_"
	User           Kind = "user_"
)

// Format writes an ID.
func (k Kind) Format(id uuid.UUID) string { return string(k) + hex.EncodeToString(id[:]) }

// FormatOptional gives nil for nil.
func (k Kind) FormatOptional(id *uuid.UUID) *string {
	if id == nil {
		return nil
	}
	return new(k.Format(*id))
}

// Parse gives uuid.Nil, which no row has, for anything that is not an ID of this kind.
func (k Kind) Parse(id string) uuid.UUID {
	digits, ok := strings.CutPrefix(id, string(k))
	raw, err := hex.DecodeString(digits)
	if !ok || err != nil || len(raw) != len(uuid.Nil) {
		return uuid.Nil
	}
	return uuid.UUID(raw)
}
