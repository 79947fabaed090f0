package links

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/google/uuid"

	"waypost/ent"
	"waypost/internal/clicks"
	"waypost/internal/edge/codes"
	"waypost/internal/platform/publisher"
	"waypost/internal/platform/store"
	"waypost/internal/safety/screening"
)

// ErrRaced means that a code was taken since its candidate was assessed. Nothing was written.
var ErrRaced = errors.New("a code was taken meanwhile")

// Affordable returns the leading candidates that the wallet, the quota and the day's limit have room
// for. If that is none, it says why.
func (s *Service) Affordable(ctx context.Context, candidates []*Candidate) ([]*Candidate, error) {
	paid, err := s.Wallets.Room(ctx)
	standing, standingErr := s.Trust.Current(ctx)
	if err := cmp.Or(err, standingErr); err != nil {
		return nil, err
	}
	var made, untrusted int64
	for i, c := range candidates {
		if c.Verdict != Fresh {
			continue
		}
		var refusal error
		if made++; made > paid.Links {
			refusal = paid.Refusal
		} else if !c.trusted {
			untrusted++
			if room, over := s.Trust.Room(standing, c.On.Shared); untrusted > room {
				refusal = over
			}
		}
		if refusal != nil && i == 0 {
			return nil, refusal
		} else if refusal != nil {
			return candidates[:i], nil
		}
	}
	return candidates, nil
}

// CommitImported adds the Fresh candidates to the batch, charges for them, and commits all or nothing.
// The import has made so many links before them. DeliverImported comes next.
func (s *Service) CommitImported(ctx context.Context, batch *store.Batch, candidates []*Candidate, earlier int) error {
	fresh := without(candidates, Invalid, Conflict, Present, Changed)
	if len(fresh) == 0 {
		return s.Store.Commit(ctx, batch)
	}
	var (
		rows      []*ent.Link
		made      []uuid.UUID
		totals    []int64
		tracked   []screening.Tracked
		untrusted int
	)
	for _, c := range fresh {
		rows, made, totals = append(rows, c.Link), append(made, c.Link.ID),
			append(totals, *cmp.Or(c.Source.Clicks, new(int64)))
		for _, location := range destinationsOf(c.Link) {
			tracked = append(tracked, screening.Tracked{Link: c.Link.ID, Location: location, Urgent: c.doubtful})
		}
		if !c.trusted {
			untrusted++
		}
	}
	err := errors.Join(insertMany(batch, fresh), batch.Enqueue(changeToAll(fresh)),
		s.announceCreation(ctx, batch, rows...))
	if err == nil && slices.ContainsFunc(fresh, func(c *Candidate) bool { return c.doubtful }) {
		err = batch.Enqueue(screening.UrgentJob{})
	}
	if err != nil {
		return err
	}
	s.Screener.TrackMany(batch, earlier, tracked)
	clicks.AddImported(batch, made, totals)
	if untrusted > 0 {
		s.Trust.CountLinks(batch, fresh[0].Link.TenantID, untrusted)
	}
	err = s.Trust.Explain(s.Wallets.CommitWithCharge(ctx, batch, s.now(), made...))
	if store.Violates(err, codeIsTaken) || store.Deadlocked(err) {
		return ErrRaced
	}
	return err
}

func changeToAll(fresh []*Candidate) publisher.Change {
	change := changeTo(fresh[0].Link)
	for _, c := range fresh[1:] {
		change.More = append(change.More, c.Link.ID)
	}
	return change
}

// DeliverImported publishes what was committed. It also catches a list entry that arrived, and was swept, since the
// assessment.
func (s *Service) DeliverImported(ctx context.Context, candidates []*Candidate) error {
	stored := without(candidates, Invalid, Conflict, Present, Changed)
	if len(stored) == 0 {
		return nil
	}
	s.Publisher.Deliver(ctx, changeToAll(stored))
	suspect, err := s.Screener.Suspects(ctx, destinationsOfAll(stored))
	for _, c := range stored {
		locations := destinationsOf(c.Link)
		if err == nil && !c.suspected && slices.ContainsFunc(locations, func(location string) bool {
			return suspect[location]
		}) {
			err = s.Store.InTx(ctx, func(tx *store.Tx) error {
				return s.Screener.Retrack(ctx, tx, c.Link.ID, locations, true)
			})
		}
	}
	return err
}

func insertMany(batch *store.Batch, fresh []*Candidate) error {
	type record struct {
		*ent.Link
		Digest  int64  `json:"url_digest"`
		Folded  string `json:"folded"`
		Variant string `json:"variant"`
	}
	records := make([]record, len(fresh))
	for i, c := range fresh {
		records[i] = record{c.Link, digest(c.Link.URL), codes.Fold(c.Link.Code), c.variant}
	}
	encoded, err := json.Marshal(records)
	// A row's JSON leaves out what is false.
	batch.Add(`
		WITH given AS (
			SELECT * FROM json_to_recordset($1::json) g (
				id uuid, tenant_id uuid, domain_id uuid, hostname text, code text, folded text, variant text,
					any_case boolean, url text, url_digest bigint,
				title text, notes text, tags jsonb, plan jsonb, redirect_status integer, click_cap bigint,
					created_by uuid,
				starts_at timestamptz, expires_at timestamptz, created_at timestamptz, updated_at timestamptz,
				private boolean, archived boolean, deactivated boolean, cap_reached boolean, ever_stopped boolean)
		), reserved AS (
			INSERT INTO reservations (id, hostname, folded, code, any_case, variant)
			SELECT id, hostname, folded, code, any_case IS TRUE, variant FROM given
		)
		INSERT INTO links (id, tenant_id, domain_id, hostname, code, any_case, url, url_digest, title, notes, tags,
			plan, redirect_status, click_cap, created_by,
			starts_at, expires_at, created_at, updated_at, private, archived, deactivated, cap_reached, ever_stopped)
		SELECT id, tenant_id, domain_id, hostname, code, any_case IS TRUE, url, url_digest, title, notes, tags, plan,
			redirect_status, click_cap, created_by,
			starts_at, expires_at, created_at, updated_at, private IS TRUE, archived IS TRUE, deactivated IS TRUE,
				cap_reached IS TRUE, ever_stopped IS TRUE
		FROM given`, string(encoded))
	return err
}
