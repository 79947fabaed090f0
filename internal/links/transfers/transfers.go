// Package transfers owns the giving of links, or of a domain with its links, from one workspace to another.
package transfers

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"waypost/ent/link"
	"waypost/internal/billing/wallet"
	"waypost/internal/clicks"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/core/ids"
	"waypost/internal/domains"
	"waypost/internal/identity/authority"
	"waypost/internal/links"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/mail"
	"waypost/internal/platform/store"
)

const (
	offerLifetime = 7 * 24 * time.Hour
	maxOffers     = 50
)

// State is how far a transfer has come. The values are stored.
type State string

// A settling transfer has moved everything, and waits to stop serving the giver's links on its domain.
const (
	Offered   State = "offered"
	Moving    State = "moving"
	settling  State = "settling"
	Done      State = "done"
	Declined  State = "declined"
	Withdrawn State = "withdrawn"
	// Expired is not stored.
	Expired State = "expired"
)

// Service keeps the transfers.
type Service struct {
	Store   *store.Store
	Links   *links.Service
	Domains *domains.Service
	Clicks  *clicks.Service
	Wallets *wallet.Service
	Audit   *audit.Log
	Mail    *mail.Mailer
	Now     func() time.Time
}

// Transfer is one as either side sees it.
type Transfer struct {
	ID       uuid.UUID
	Incoming bool
	// OtherID is the other workspace. A giver learns its name only once it has accepted.
	OtherID      uuid.UUID
	OtherName    *string
	Hostname     *string
	State        State
	Total, Moved int
	// Examples are the first few links' addresses.
	Examples  []string
	CreatedAt time.Time
}

// Offer is a domain, or else some links on shared domains.
type Offer struct {
	Receiver uuid.UUID
	Domain   *uuid.UUID
	Links    links.BulkRequest
}

var (
	errNotFound = fault.At("id", fault.NotFound, "There is no such transfer.")
	adminScopes = []access.Scope{access.SettingsWrite, access.LinksWrite, access.DomainsWrite}
)

func asAdmin(ctx context.Context) (caller access.Principal, err error) {
	for i := 0; i < len(adminScopes) && err == nil; i++ {
		caller, err = access.Require(ctx, adminScopes[i])
	}
	return caller, err
}

// List returns the newest hundred that the caller's workspace gives or gets.
func (s *Service) List(ctx context.Context) ([]Transfer, error) {
	caller, err := asAdmin(ctx)
	if err != nil {
		return nil, err
	}
	return s.find(ctx, caller.TenantID, nil)
}

func (s *Service) find(ctx context.Context, side uuid.UUID, id *uuid.UUID) ([]Transfer, error) {
	return store.Rows[Transfer](access.AcrossTenants(ctx), s.Store, `
		SELECT t.id, receiver_id = $1, other.id,
			CASE WHEN receiver_id = $1 OR state IN ('moving', 'settling', 'done') THEN other.name END, hostname,
			CASE WHEN state = 'settling' THEN 'done' WHEN state = 'offered'
				AND t.created_at < $3 THEN 'expired' ELSE state END,
			greatest(total, moved), moved, ARRAY(SELECT l.hostname || '/' || code FROM links l
				WHERE id = ANY(link_ids[:5])),
			t.created_at
		FROM transfers t JOIN tenants other ON other.id = CASE receiver_id WHEN $1 THEN tenant_id ELSE receiver_id END
		WHERE (tenant_id = $1 OR receiver_id = $1) AND coalesce(t.id = $2, true) ORDER BY t.id DESC LIMIT 100`,
		side, id, s.Now().Add(-offerLifetime))
}

func (s *Service) get(ctx context.Context, side, id uuid.UUID) (Transfer, error) {
	found, err := s.find(ctx, side, &id)
	if len(found) == 0 {
		return Transfer{}, cmp.Or(err, error(errNotFound))
	}
	return found[0], err
}

// Offer asks another workspace's admins to take something. Nothing moves until one accepts.
func (s *Service) Offer(ctx context.Context, offer Offer) (Transfer, error) {
	caller, err := asAdmin(ctx)
	if err != nil {
		return Transfer{}, err
	}
	r := record{ID: uuid.Must(uuid.NewV7()), Giver: caller.TenantID, Receiver: offer.Receiver, Domain: offer.Domain}
	chosen, err := s.choose(ctx, offer, &r)
	if err != nil {
		return Transfer{}, err
	}
	err = s.Store.InTx(ctx, func(tx *store.Tx) error {
		tx.Queue(ctx, store.LockSQL, "transfers of "+r.Giver.String())
		var giverName string
		var known bool
		var open int
		err := tx.QueryRow(access.AcrossTenants(ctx), `
			SELECT name, EXISTS (SELECT FROM tenants WHERE id = $2 AND id NOT IN ($1, $3) AND deleted_at IS NULL
					AND sandbox_of IS NULL AND NOT is_organisation),
				(SELECT count(*) FROM transfers WHERE tenant_id = $1 AND created_at > $4)
			FROM tenants WHERE id = $1`, r.Giver, r.Receiver, access.PlatformTenant,
			s.Now().Add(-24*time.Hour)).Scan(&giverName, &known, &open)
		switch {
		case err != nil:
			return err
		case !known:
			return fault.At("toTenantId", fault.NotFound,
				"No other workspace has this ID. Its Settings screen shows it.")
		case open >= maxOffers: // Each is a mail to others.
			return fault.New(fault.QuotaExceeded, "A workspace can offer %d transfers a day.", maxOffers)
		}
		tx.Queue(ctx, `
			INSERT INTO transfers (id, tenant_id, receiver_id, user_id, key_id, domain_id, hostname, link_ids, state,
				total, created_at)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)`,
			r.ID, r.Giver, r.Receiver, caller.UserID, caller.KeyID, r.Domain, r.Hostname, chosen, Offered, r.Total,
			s.Now())
		return cmp.Or(s.Audit.Record(ctx, tx, r.event(audit.TransferOffer, r.Giver)),
			s.Mail.EnqueueToAdmins(ctx, tx, r.Receiver, mail.Message{
				Subject: "Your workspace is offered " + r.inWords(),
				Paragraphs: []string{fmt.Sprintf(
					"The workspace “%s” offers to transfer %s to yours, with their clicks.",
					giverName, r.inWords())},
				Button: "See the offer", Path: "/w/" + ids.Tenant.Format(r.Receiver) + "/transfers",
				Footnote: "It lasts seven days. If you do nothing, nothing changes.",
			}))
	})
	if err != nil {
		return Transfer{}, err
	}
	return s.get(ctx, r.Giver, r.ID)
}

// choose fills in what an offer comes to.
func (s *Service) choose(ctx context.Context, offer Offer, r *record) (chosen []uuid.UUID, err error) {
	if offer.Domain != nil {
		if len(offer.Links.IDs) > 0 || offer.Links.Filter != nil {
			return nil, fault.At("domainId", fault.InvalidInput, "Give either a domain or links.")
		}
		row, err := domains.Transferable(ctx, s.Store.Ent, r.Giver, *offer.Domain)
		if err != nil {
			return nil, err
		}
		r.Hostname = &row.Hostname
		r.Total, err = s.Store.Ent.Link.Query().Where(link.DomainID(row.ID), link.DeletedAtIsNil()).Count(ctx)
		return nil, err
	}
	if chosen, err = s.Links.Chosen(ctx, offer.Links); err != nil {
		return nil, err
	}
	obstacles, err := store.Column[string](ctx, s.Store, `
		SELECT l.hostname || '/' || code || CASE WHEN deleted_at IS NOT NULL THEN ' is deleted.'
			WHEN block_reason IS NOT NULL THEN ' is blocked.'
			ELSE ' is on your own domain, so it can go only with that domain.' END
		FROM links l WHERE id = ANY($1) AND (deleted_at IS NOT NULL OR block_reason IS NOT NULL
			OR NOT EXISTS (SELECT FROM domains d WHERE d.id = domain_id AND shared)) LIMIT 1`, chosen)
	if r.Total = len(chosen); len(obstacles) > 0 {
		err = fault.At("ids", fault.InvalidInput, "%s", obstacles[0])
	}
	return chosen, err
}

// Accept begins a transfer that is offered to the caller's workspace.
func (s *Service) Accept(ctx context.Context, id uuid.UUID) (Transfer, error) {
	return s.answer(ctx, id, func(tx *store.Tx, r record, side uuid.UUID) error {
		if side != r.Receiver {
			return fault.At("id", fault.InvalidInput, "Only the other workspace can accept this.")
		}
		// In one order, and as a deletion does, which so comes wholly before or is refused.
		for _, tenant := range slices.SortedFunc(slices.Values([]uuid.UUID{r.Giver, r.Receiver}), func(a,
			b uuid.UUID) int {
			return bytes.Compare(a[:], b[:])
		}) {
			tx.Queue(ctx, store.LockSQL, "members "+tenant.String())
		}
		offerer := access.As(ctx, access.Principal{TenantID: r.Giver, UserID: r.UserID, KeyID: r.KeyID})
		if _, err := authority.Confirm(offerer, tx, s.Now(), adminScopes...); errors.Is(err, authority.ErrLapsed) ||
			r.Halted {
			return fault.At("id", fault.InvalidInput,
				"Whoever offered this can no longer give it. Ask for a new offer.")
		} else if err != nil {
			return err
		}
		if err := s.makeRoom(ctx, tx, r); err != nil {
			return err
		}
		tx.Queue(ctx, `UPDATE transfers SET state = $2 WHERE id = $1`, id, Moving)
		return cmp.Or(tx.Enqueue(ctx, Job{ID: id}), s.tellBoth(ctx, tx, r, audit.TransferAccept))
	})
}

func (s *Service) makeRoom(ctx context.Context, tx *store.Tx, r record) error {
	found, err := s.Wallets.Of(ctx, tx, r.Receiver)
	if room := found[r.Receiver].QuotaLeft(); room != nil && *room < int64(r.Total) {
		return fault.New(fault.QuotaExceeded,
			"This workspace's quota has room for %d more links. Ask the operator for more.", *room)
	} else if err != nil || r.Domain == nil {
		return err
	}
	err = s.Domains.BeginHandOver(ctx, tx, *r.Hostname, *r.Domain, r.Giver, r.Receiver)
	if errors.Is(err, domains.ErrNotTransferable) {
		return fault.At("id", fault.InvalidInput, "The other workspace no longer has this domain.")
	}
	return err
}

// Refuse declines an offer, or for its giver withdraws it.
func (s *Service) Refuse(ctx context.Context, id uuid.UUID) (Transfer, error) {
	return s.answer(ctx, id, func(tx *store.Tx, r record, side uuid.UUID) error {
		tx.Queue(ctx, `UPDATE transfers SET state = $2, link_ids = link_ids[:5] WHERE id = $1`, id,
			map[bool]State{true: Declined, false: Withdrawn}[side == r.Receiver])
		return s.tellBoth(ctx, tx, r, audit.TransferEnd)
	})
}

func (s *Service) answer(
	ctx context.Context, id uuid.UUID, work func(*store.Tx, record, uuid.UUID) error,
) (Transfer, error) {
	caller, err := asAdmin(ctx)
	if err != nil {
		return Transfer{}, err
	}
	err = s.Store.InTx(ctx, func(tx *store.Tx) error {
		r, err := lock(ctx, tx, id, &caller.TenantID)
		if err != nil {
			return err
		} else if r.State != Offered || s.Now().Sub(r.CreatedAt) > offerLifetime {
			return fault.At("id", fault.InvalidInput, "This offer is no longer open.")
		}
		return work(tx, r, caller.TenantID)
	})
	if err != nil {
		return Transfer{}, err
	}
	return s.get(ctx, caller.TenantID, id)
}

// tellBoth does not name the caller to the other side.
func (s *Service) tellBoth(ctx context.Context, tx *store.Tx, r record, action audit.Action) error {
	caller, _ := access.Caller(ctx)
	other := map[bool]uuid.UUID{true: r.Giver, false: r.Receiver}[caller.TenantID == r.Receiver]
	return cmp.Or(s.Audit.Record(ctx, tx, r.event(action, caller.TenantID)),
		s.Audit.Record(access.AsPlatform(ctx), tx, r.event(action, other)))
}
