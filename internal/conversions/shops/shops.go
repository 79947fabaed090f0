// Package shops owns a tenant's own Stripe, Paystack and Shopify webhooks, whose signed payments and refunds become
// conversions.
package shops

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/google/uuid"

	"waypost/internal/conversions"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/core/ids"
	"waypost/internal/core/keyring"
	"waypost/internal/core/settings"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/store"
)

const (
	maxConnections = 10
	secretPurpose  = "shop secret"
	minSecretChars = 16
	maxSecretChars = 200
)

// Service keeps the connections.
type Service struct {
	Store       *store.Store
	Conversions *conversions.Service
	Keys        *keyring.Keyring
	Audit       *audit.Log
	App         settings.Origin
	Now         func() time.Time
}

// Connection is one webhook of one account.
type Connection struct {
	ID        uuid.UUID
	Provider  conversions.Source
	URL       string `db:"-"`
	HasSecret bool
	HeardAt   *time.Time
	// Heard is what became of the last event.
	Heard string
}

var errNotFound = fault.At("id", fault.NotFound, "There is no such connection.")

// List returns the caller's, oldest first.
func (s *Service) List(ctx context.Context) ([]Connection, error) {
	if _, err := access.Require(ctx, access.SettingsWrite); err != nil {
		return nil, err
	}
	found, err := store.Rows[Connection](ctx, s.Store, `
		SELECT id, provider, secret IS NOT NULL, heard_at, heard FROM shop_connections ORDER BY created_at`)
	for i := range found {
		found[i].URL = s.address(found[i].ID)
	}
	return found, err
}

func (s *Service) address(id uuid.UUID) string {
	return s.App.String() + pathPrefix + ids.Shop.Format(id)
}

// Connect makes an address. Its secret comes afterwards, since Stripe gives one only for an address.
func (s *Service) Connect(ctx context.Context, provider conversions.Source) (Connection, error) {
	caller, err := mayChange(ctx)
	if _, known := providers[provider]; err != nil || !known {
		return Connection{}, cmp.Or(err, error(fault.At("provider", fault.InvalidInput, "There is no such provider.")))
	}
	c := Connection{ID: uuid.New(), Provider: provider}
	c.URL = s.address(c.ID)
	return c, s.Store.InTx(ctx, func(tx *store.Tx) error {
		tx.Queue(ctx, store.LockSQL, "shops "+caller.TenantID.String())
		added, err := tx.Exec(ctx, `
			INSERT INTO shop_connections (id, tenant_id, provider, created_at) SELECT $1, $2, $3, $4
			WHERE (SELECT count(*) FROM shop_connections) < $5`, c.ID, caller.TenantID, provider, s.Now(),
			maxConnections)
		if err != nil {
			return err
		} else if added.RowsAffected() == 0 {
			return fault.New(fault.QuotaExceeded, "A workspace has at most %d connections.", maxConnections)
		}
		return s.Audit.Record(ctx, tx, audit.Event{Action: audit.ShopConnect, Label: providers[provider].name})
	})
}

// mayChange asks for both rights, since whoever sets a secret can then report sales.
func mayChange(ctx context.Context) (access.Principal, error) {
	if caller, err := access.Require(ctx, access.SettingsWrite); err != nil {
		return caller, err
	}
	return access.Require(ctx, access.ConversionsWrite)
}

// SetSecret stores what the provider signs with. It is never shown again.
func (s *Service) SetSecret(ctx context.Context, id uuid.UUID, secret string) error {
	secret = strings.TrimSpace(secret)
	return s.change(ctx, id, audit.ShopSecretSet, func(tx *store.Tx, from provider) error {
		if len(secret) < minSecretChars || len(secret) > maxSecretChars || !strings.HasPrefix(secret,
			from.secretPrefix) {
			return fault.At("secret", fault.InvalidInput, "%s", from.secretHint)
		}
		sealed, err := s.Keys.Seal(secretPurpose, []byte(secret))
		tx.Queue(ctx, `UPDATE shop_connections SET secret = $2, heard_at = NULL, heard = '' WHERE id = $1`, id, sealed)
		return err
	})
}

// Disconnect ends an address. What it has brought stays.
func (s *Service) Disconnect(ctx context.Context, id uuid.UUID) error {
	return s.change(ctx, id, audit.ShopDisconnect, func(tx *store.Tx, _ provider) error {
		return tx.Write(ctx, `DELETE FROM shop_connections WHERE id = $1`, id)
	})
}

func (s *Service) change(
	ctx context.Context, id uuid.UUID, action audit.Action, edit func(*store.Tx, provider) error,
) error {
	if _, err := mayChange(ctx); err != nil {
		return err
	}
	return s.Store.InTx(ctx, func(tx *store.Tx) error {
		var source conversions.Source
		err := tx.QueryRow(ctx, `SELECT provider FROM shop_connections WHERE id = $1 FOR UPDATE`, id).Scan(&source)
		if store.NoRows(err) {
			return errNotFound
		} else if err == nil {
			err = edit(tx, providers[source])
		}
		if err != nil {
			return err
		}
		return s.Audit.Record(ctx, tx, audit.Event{Action: action, Label: providers[source].name})
	})
}

// Reseal moves the secrets to the newest key, so that an old one can be dropped.
func (s *Service) Reseal(ctx context.Context) error {
	ctx = access.AcrossTenants(ctx)
	rows, err := store.Rows[struct {
		ID     uuid.UUID
		Sealed []byte
	}](ctx, s.Store, `SELECT id, secret FROM shop_connections WHERE secret IS NOT NULL`)
	for _, row := range rows {
		secret, stale, failure := s.Keys.Open(secretPurpose, row.Sealed)
		if failure == nil && stale {
			secret, failure = s.Keys.Seal(secretPurpose, secret)
		}
		if failure == nil && stale {
			_, failure = s.Store.Exec(ctx, `UPDATE shop_connections SET secret = $3 WHERE id = $1 AND secret = $2`,
				row.ID, row.Sealed, secret)
		}
		err = errors.Join(err, failure)
	}
	return err
}
