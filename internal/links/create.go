package links

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/google/uuid"

	"waypost/ent"
	"waypost/ent/link"
	"waypost/internal/access"
	"waypost/internal/audit"
	"waypost/internal/codes"
	"waypost/internal/fault"
	"waypost/internal/store"
)

// CreateInput is a request for a link. Its JSON form is hashed beside the idempotency key, so a new
// field must be left out of it when unset.
type CreateInput struct {
	URL            string     `json:"url"`
	Alias          string     `json:"alias,omitempty"`
	Domain         string     `json:"domain,omitempty"`
	Title          *string    `json:"title,omitempty"`
	ExpiresAt      *time.Time `json:"expiresAt,omitempty"`
	RedirectStatus *int       `json:"redirectStatus,omitempty"`
	ReuseExisting  bool       `json:"reuseExisting,omitempty"`
	IdempotencyKey string     `json:"-"`
}

// draft is a checked request.
type draft struct {
	id        uuid.UUID
	domain    *ent.Domain
	code      string // empty until one is generated
	anyCase   bool
	url       string
	title     *string
	status    int
	expiresAt *time.Time
	at        time.Time
}

// Create reserves a code, writes the link, queues its publication and charges for it, all or nothing.
func (s *Service) Create(ctx context.Context, in CreateInput) (Result, error) {
	if _, err := access.Require(ctx, access.LinksWrite); err != nil {
		return Result{}, err
	}
	if err := fault.CheckText("idempotencyKey", in.IdempotencyKey, maxKeyChars); err != nil {
		return Result{}, err
	}
	// A repeat is answered before it is checked: what was valid then may not be now.
	row, err := s.replay(ctx, in)
	if errors.Is(err, errFirstUse) {
		row, err = s.create(ctx, in)
	}
	if errors.Is(err, errKeyTaken) {
		row, err = s.replay(ctx, in)
	}
	if err != nil {
		return Result{}, err
	}
	return s.deliver(ctx, row, changeTo(row))
}

func (s *Service) create(ctx context.Context, in CreateInput) (row *ent.Link, err error) {
	d, err := s.check(ctx, in)
	if err != nil {
		return nil, err
	}
	err = s.Store.InTx(ctx, func(tx *store.Tx) error {
		if in.ReuseExisting {
			if row, err = reusable(ctx, tx, d); err == nil {
				return claimKey(ctx, tx, in, row.ID, d.at)
			} else if !ent.IsNotFound(err) {
				return err
			}
		}
		if err := claimKey(ctx, tx, in, d.id, d.at); err != nil {
			return err
		}
		if row, err = s.insert(ctx, tx, d); err != nil {
			return err
		}
		if err := s.Audit.Record(ctx, tx, audit.Event{Action: audit.LinkCreate, Subject: row.ID}); err != nil {
			return err
		}
		return s.Wallets.ChargeForLink(ctx, tx, row.ID, d.at)
	})
	return row, err
}

func (s *Service) check(ctx context.Context, in CreateInput) (d draft, err error) {
	d = draft{id: uuid.Must(uuid.NewV7()), at: s.now()}
	if d.title, err = checkTitle(in.Title); err != nil {
		return d, err
	}
	if d.status, err = checkStatus(in.RedirectStatus); err != nil {
		return d, err
	}
	if d.expiresAt, err = checkExpiry(in.ExpiresAt); err != nil {
		return d, err
	}
	if d.expiresAt != nil && !d.expiresAt.After(d.at) {
		return d, fault.At("expiresAt", fault.InvalidInput, "The expiry is in the past.")
	}
	if d.domain, err = s.Domains.ForNewLink(ctx, in.Domain); err != nil {
		return d, err
	}
	if d.url, err = s.admit(ctx, in.URL); err != nil {
		return d, err
	}
	if d.anyCase = strings.TrimSpace(in.Alias) != ""; d.anyCase {
		d.code, err = checkAlias(in.Alias, d.domain)
	}
	return d, err
}

func (s *Service) insert(ctx context.Context, tx *store.Tx, d draft) (*ent.Link, error) {
	code, err := s.reserve(ctx, tx, d)
	if err != nil {
		return nil, err
	}
	row, err := tx.Ent.Link.Create().SetID(d.id).SetDomainID(d.domain.ID).SetHostname(d.domain.Hostname).
		SetCode(code).SetAnyCase(d.anyCase).SetURL(d.url).SetURLDigest(digest(d.url)).SetNillableTitle(d.title).
		SetRedirectStatus(d.status).SetNillableExpiresAt(d.expiresAt).SetCreatedAt(d.at).SetUpdatedAt(d.at).Save(ctx)
	if err != nil {
		return nil, err
	}
	return row, tx.Enqueue(ctx, changeTo(row))
}

// reusable finds the oldest live link to the same URL on the same domain, and under the same alias
// if one was asked for. Its lock makes concurrent requests agree on one.
func reusable(ctx context.Context, tx *store.Tx, d draft) (*ent.Link, error) {
	tenant, _, err := access.Reach(ctx)
	if err != nil {
		return nil, err
	}
	if err := tx.Lock(ctx, fmt.Sprintf("reuse %s %d", tenant, digest(d.url))); err != nil {
		return nil, err
	}
	query := tx.Ent.Link.Query().Order(link.ByCreatedAt(), link.ByID()).
		Where(link.URLDigest(digest(d.url)), link.URL(d.url), link.DomainID(d.domain.ID), link.DeletedAtIsNil(), inState(Active, d.at))
	if d.anyCase {
		holders, err := holdersOf(ctx, tx.Ent, d.domain.Hostname, codes.Fold(d.code))
		if err != nil {
			return nil, err
		}
		query.Where(link.IDIn(matching(holders, d.code)))
	}
	return query.First(ctx)
}
