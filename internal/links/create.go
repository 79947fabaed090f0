package links

import (
	"context"
	"errors"
	"strings"

	"github.com/google/uuid"

	"waypost/ent"
	"waypost/internal/billing/wallet"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/domains"
	"waypost/internal/edge/codes"
	"waypost/internal/links/folders"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/store"
	"waypost/internal/safety/aliases"
)

const createAttempts = 10

// CreateInput is a request for a link. Its JSON form is hashed beside the idempotency key.
type CreateInput struct {
	Settings
	Alias          string `json:"alias,omitempty"`
	Domain         string `json:"domain,omitempty"`
	FolderID       string `json:"folderId,omitempty"`
	ReuseExisting  bool   `json:"reuseExisting,omitempty"`
	IdempotencyKey string `json:"-"`
	// These are set within bulk work.
	bill           *wallet.Bill
	trackByDefault *bool
}

// Create reserves a code, writes the link, queues its publication and charges for it, all or nothing.
func (s *Service) Create(ctx context.Context, in CreateInput) (Result, error) {
	caller, err := access.Require(ctx, access.LinksWrite)
	if err == nil {
		err = in.check()
	}
	if err != nil {
		return Result{}, err
	}
	row, err := s.create(ctx, caller.TenantID, in)
	// A repeat gets its link whatever else is wrong: what was valid the first time may not be now.
	if err != nil && in.IdempotencyKey != "" {
		if earlier, again := s.replay(ctx, in); !errors.Is(again, errFirstUse) {
			row, err = earlier, again
		}
	}
	if err != nil {
		return Result{}, err
	}
	return s.deliver(ctx, row, changeTo(row))
}

func (in *CreateInput) check() error {
	if kindOf(in.URL) == Unassigned {
		return errNoDestination
	}
	return fault.CheckText("idempotencyKey", in.IdempotencyKey, maxKeyChars)
}

func (s *Service) create(ctx context.Context, tenant uuid.UUID, in CreateInput) (*ent.Link, error) {
	on, err := s.Domains.ForNewLink(ctx, in.Domain)
	if err != nil {
		return nil, err
	}
	row := s.draft(tenant, on)
	entry, err := s.fill(ctx, row, on, in)
	if err != nil {
		return nil, err
	}
	chosen := row.AnyCase
	for range createAttempts {
		if in.ReuseExisting {
			if existing, err := s.reuse(ctx, row, in); !ent.IsNotFound(err) {
				return existing, err
			}
		}
		if !chosen && !generate(ctx, row, on) {
			continue
		}
		switch err := s.commit(ctx, row, in, entry); {
		case store.Violates(err, reusableExists):
		case !store.Violates(err, codeIsTaken):
			return row, explainExternalID(err)
		case chosen:
			return nil, errAliasTaken
		default:
			s.collisions.Inc()
		}
	}
	return nil, errExhausted(on)
}

func errExhausted(on *ent.Domain) error {
	return fault.New(fault.Exhausted,
		"%s has too few free codes of %d characters. Choose an alias, or use longer codes.", on.Hostname, on.CodeLength)
}

// generate reports whether the code that it drew is fit to use.
func generate(ctx context.Context, row *ent.Link, on *ent.Domain) bool {
	if row.AnyCase = on.EasyCodes; on.EasyCodes {
		row.Code = codes.GenerateEasy(on.CodeLength)
	} else {
		row.Code = codes.Generate(on.CodeLength)
	}
	fit := !aliases.Unsuitable(row.Code)
	row.Code = codePrefix(ctx, row.TenantID) + row.Code
	return fit
}

func (s *Service) draft(tenant uuid.UUID, on *ent.Domain) *ent.Link {
	now := s.now()
	return &ent.Link{
		ID: uuid.Must(uuid.NewV7()), TenantID: tenant, DomainID: on.ID, Hostname: on.Hostname,
		Origin: string(FromKey), RedirectStatus: defaultStatus, Version: 1, Revision: 1, CreatedAt: now, UpdatedAt: now,
	}
}

func (s *Service) tracksByDefault(ctx context.Context) (*bool, error) {
	var tracks bool
	return &tracks, s.Store.QueryRow(ctx, `SELECT EXISTS (SELECT FROM conversion_settings WHERE track_by_default)`).
		Scan(&tracks)
}

// fill checks the request, the cheapest checks first, and copies it into the row.
func (s *Service) fill(
	ctx context.Context, row *ent.Link, on *ent.Domain, in CreateInput,
) (entry admission, err error) {
	if in.ConfirmVisit == nil && in.Page == nil && in.ClickCap != nil && *in.ClickCap == 1 {
		in.ConfirmVisit = new(true) // A mail scanner would use up the only click.
	}
	if in.TrackConversions == nil && in.trackByDefault != nil {
		in.TrackConversions = in.trackByDefault
	} else if in.TrackConversions == nil {
		in.TrackConversions, err = s.tracksByDefault(ctx)
	}
	if err != nil {
		return entry, err
	}
	edit, err := tidy(in.Settings, everySetting)
	if err != nil {
		return entry, err
	}
	if row.FolderID, err = folders.Named(ctx, s.Store, in.FolderID); err != nil {
		return entry, err
	}
	if expiry := edit.ExpiresAt; expiry != nil && !expiry.After(row.CreatedAt) {
		return entry, fault.At("expiresAt", fault.InvalidInput, "The expiry is in the past.")
	}
	if row.AnyCase = strings.TrimSpace(in.Alias) != ""; row.AnyCase {
		if row.Code, err = checkAlias(in.Alias, on); err != nil {
			return entry, err
		}
		if err := s.refuseHeldAlias(ctx, on); err != nil {
			return entry, err
		}
	}
	row.Code, row.Origin = codePrefix(ctx, row.TenantID)+row.Code, string(originOf(ctx))
	standing, err := s.Trust.ForNewLink(ctx)
	if err == nil {
		err = s.Trust.MayCreate(ctx, standing, on.Shared)
	}
	if err != nil {
		return entry, err
	}
	entry.trusted = standing.TrustedOn(on.Shared)
	if err := s.admit(ctx, row, edit, domains.Applicant{Trusted: entry.trusted, ListsOnly: isTest(row)}); err != nil {
		return entry, err
	}
	if actor := access.Actor(ctx); actor.Valid {
		row.CreatedBy = &actor.UUID
	}
	entry.doubtful = edit.doubtful
	return entry, edit.apply(row)
}

func (s *Service) commit(ctx context.Context, row *ent.Link, in CreateInput, entry admission) error {
	ctx, cancel := store.KeepGoing(ctx) // Other callers may share the transaction.
	defer cancel()
	c := &creation{newLink: newLink{Link: row, admission: entry}}
	c.first = func(tx *store.Tx) error {
		if in.ReuseExisting {
			refuseIfReusable(ctx, tx, row, in)
		}
		claimKeys(ctx, tx, keyed{in, row})
		return nil
	}
	c.also = func(tx *store.Tx) error {
		if err := s.Audit.Record(ctx, tx, audit.Event{Action: audit.LinkCreate, Subject: row.ID}); err != nil {
			return err
		}
		return s.queueTitles(ctx, tx, row)
	}
	// Reuse must see the links that came before it.
	if c.bill = in.bill; in.bill != nil || in.ReuseExisting {
		return s.addAll(ctx, c)
	}
	return s.addInGroup(ctx, c)
}
