// Package imports owns bringing links in from a file or an account: the upload, the preview and the run.
package imports

import (
	"context"
	"time"

	"github.com/google/uuid"

	"waypost/internal/billing/wallet"
	"waypost/internal/clicks"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/core/keyring"
	"waypost/internal/domains"
	"waypost/internal/links"
	"waypost/internal/links/linkfile"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/outbound"
	"waypost/internal/platform/store"
	"waypost/internal/safety/trust"
)

// Settings are the operator's choices.
type Settings struct {
	BitlyURL string `env:"BITLY_URL" envDefault:"https://api-ssl.bitly.com"`
}

// Service keeps the imports.
type Service struct {
	Settings
	Store    *store.Store
	Links    *links.Service
	Clicks   *clicks.Service
	Domains  *domains.Service
	Trust    *trust.Service
	Wallets  *wallet.Service
	Outbound *outbound.Client
	Keys     *keyring.Keyring
	Audit    *audit.Log
	Now      func() time.Time
}

// State is where an import stands. The values are stored.
type State string

// The last three are final.
const (
	Reading    State = "READING"
	NeedsInput State = "NEEDS_INPUT"
	Ready      State = "READY"
	Running    State = "RUNNING"
	Paused     State = "PAUSED"
	Done       State = "DONE"
	Cancelled  State = "CANCELLED"
	Failed     State = "FAILED"
)

// Options say how to read the rows and where they go. Their JSON form is stored.
type Options struct {
	Domain    string             `json:"domain,omitempty"`
	Columns   []linkfile.Field   `json:"columns,omitempty"`
	DateOrder linkfile.DateOrder `json:"dateOrder,omitempty"`
	TimeZone  string             `json:"timeZone,omitempty"`
	Encoding  string             `json:"encoding,omitempty"`
	// AcceptLosses lets in the links that would not act as they do at their source.
	AcceptLosses  bool `json:"acceptLosses,omitempty"`
	UpdateChanged bool `json:"updateChanged"`
}

// Progress is what a run has done. Its JSON form is stored.
type Progress struct {
	Created   int `json:"created"`
	Updated   int `json:"updated"`
	Unchanged int `json:"unchanged"`
	Failed    int `json:"failed"`
}

// Rows is how many have been dealt with, and so the number of the next.
func (p Progress) Rows() int { return p.Created + p.Updated + p.Unchanged + p.Failed }

// Import is links on their way in.
type Import struct {
	ID, TenantID  uuid.UUID
	Name          string
	State         State
	Message       string
	Options       Options
	Layout        linkfile.Layout
	Preview       *Preview
	Rows          int
	Progress      Progress
	CreatedAt     time.Time
	UserID, KeyID uuid.NullUUID
	IsFile        bool
	// Charged is in minor units, and nil before the run.
	Charged *int64
	// MadeWithout are the folders that were hidden from whoever began it.
	MadeWithout []uuid.UUID
}

const columns = `id, tenant_id, name, state, message, options, layout, preview, row_count, progress,
	created_at, user_id, key_id, is_file, charged, made_without`

var errNotFound = fault.At("id", fault.NotFound, "There is no such import.")

// Get returns one of the caller's imports.
func (s *Service) Get(ctx context.Context, id uuid.UUID) (Import, error) {
	caller, err := access.Require(ctx, access.LinksRead)
	if err != nil {
		return Import{}, err
	}
	return s.get(ctx, caller.TenantID, id)
}

func (s *Service) get(ctx context.Context, tenant, id uuid.UUID) (Import, error) {
	found, err := store.Rows[Import](ctx, s.Store,
		`SELECT `+columns+` FROM imports WHERE id = $1 AND tenant_id = $2`, id, tenant)
	if err != nil {
		return Import{}, err
	}
	if len(found) == 0 {
		return Import{}, errNotFound
	}
	return found[0], nil
}

// List returns the caller's latest imports.
func (s *Service) List(ctx context.Context) ([]Import, error) {
	caller, err := access.Require(ctx, access.LinksRead)
	if err != nil {
		return nil, err
	}
	return store.Rows[Import](ctx, s.Store,
		`SELECT `+columns+` FROM imports WHERE tenant_id = $1 ORDER BY created_at DESC LIMIT 50`, caller.TenantID)
}
