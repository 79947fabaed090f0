package links

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"waypost/ent"
	"waypost/internal/billing/wallet"
	"waypost/internal/core/access"
	"waypost/internal/edge/destination"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/store"
)

const (
	// MaxBulk is the most links in one call.
	MaxBulk = 1000
	// createdAtOnce links share a transaction.
	createdAtOnce = 250
)

// Bulk is many links to make, each of which succeeds or fails by itself.
type Bulk struct {
	Inputs []CreateInput
	// Upsert edits the link that has an input's external ID, if there is one.
	Upsert bool
	// No link is made if they could cost over MaxCost.
	MaxCost *int64
	// IdempotencyKey is the whole call's. It stands for each input that has none of its own.
	IdempotencyKey string
}

// CreateEach has the outcomes that the inputs would have one by one, in order.
func (s *Service) CreateEach(ctx context.Context, bulk Bulk) (outcomes []Outcome, charged wallet.Money, err error) {
	caller, err := access.Require(ctx, access.LinksWrite)
	if err != nil {
		return nil, charged, err
	}
	if len(bulk.Inputs) > MaxBulk {
		return nil, s.Wallets.Money(0), errTooMany("inputs", MaxBulk, len(bulk.Inputs))
	}
	bulk.Inputs = slices.Clone(bulk.Inputs)
	if err = s.shareKey(ctx, bulk); err == nil && bulk.MaxCost != nil {
		err = s.keepToCost(ctx, bulk)
	}
	var tracks *bool
	if err == nil {
		ctx, err = s.Trust.BeginBulk(ctx)
	}
	if err == nil {
		tracks, err = s.tracksByDefault(ctx)
	}
	if err != nil {
		return nil, s.Wallets.Money(0), err
	}
	b := wallet.NewBill(ctx, bulk.MaxCost)
	for chunk := range slices.Chunk(bulk.Inputs, createdAtOnce) {
		for i := range chunk {
			chunk[i].bill, chunk[i].trackByDefault = b, tracks
		}
		for i, outcome := range s.createAtOnce(ctx, caller, chunk, bulk.Upsert) {
			if outcome == nil {
				outcome = s.createAlone(ctx, chunk[i], bulk.Upsert)
			}
			outcomes = append(outcomes, *outcome)
		}
	}
	return outcomes, s.Wallets.Shown(ctx, b.Total), nil
}

// keepToCost leaves out the links that are there already, which cost nothing.
func (s *Service) keepToCost(ctx context.Context, bulk Bulk) error {
	room, err := s.Wallets.Room(ctx)
	if err != nil {
		return err
	}
	var externalIDs, keys []string
	for _, in := range bulk.Inputs {
		if bulk.Upsert && in.ExternalID != nil {
			externalIDs = append(externalIDs, strings.ToValidUTF8(strings.ReplaceAll(*in.ExternalID, "\x00", ""), ""))
		} else if in.check() == nil {
			keys = append(keys, in.IdempotencyKey)
		}
	}
	var there int
	err = s.Store.QueryRow(ctx, `
		SELECT (SELECT count(*) FROM links WHERE external_id = ANY($1)) +
			(SELECT count(*) FROM idempotency_keys WHERE key = ANY($2))`, externalIDs, keys).Scan(&there)
	return cmp.Or(err, s.Wallets.KeepTo(ctx, bulk.MaxCost, room.Cost(len(bulk.Inputs)-there)))
}

func (s *Service) createAlone(ctx context.Context, in CreateInput, upsert bool) (o *Outcome) {
	o = &Outcome{}
	if upsert {
		o.Result, o.Made, o.Err = s.Upsert(ctx, in, nil)
		return o
	}
	began := s.now()
	o.Result, o.Err = s.Create(ctx, in)
	o.Made = o.Err == nil && !o.CreatedAt.Before(began)
	return o
}

// createAtOnce makes a chunk's links in one transaction. It leaves an outcome nil for an input that must go by itself:
// all of them, if a code, a key or an external ID is taken, or the money runs out.
func (s *Service) createAtOnce(
	ctx context.Context, caller access.Principal, chunk []CreateInput, upsert bool,
) []*Outcome {
	outcomes := make([]*Outcome, len(chunk))
	if slices.ContainsFunc(chunk, func(in CreateInput) bool { return in.ReuseExisting }) {
		return outcomes // It must see the links that came before it.
	}
	var (
		fresh  []newLink
		claims []keyed
		rows   []*ent.Link
		ids    []uuid.UUID
	)
	drafts, refusals := s.draftAll(ctx, caller.TenantID, chunk)
	for i, in := range chunk {
		if upsert && *cmp.Or(in.ExternalID, new("")) == "" {
			refusals[i] = errNoExternalID
		}
		mayExist := in.IdempotencyKey != "" || upsert
		if refusals[i] == nil {
			fresh, claims = append(fresh, drafts[i]), append(claims, keyed{in, drafts[i].Link})
			rows, ids = append(rows, drafts[i].Link), append(ids, drafts[i].ID)
		} else if !mayExist {
			outcomes[i] = &Outcome{Err: refusals[i]}
		}
	}
	if len(fresh) == 0 {
		return outcomes
	}
	err := s.add(ctx, fresh, 0, func(tx *store.Tx) error {
		claimKeys(ctx, tx, claims...)
		return nil
	}, func(tx *store.Tx) error {
		s.Audit.RecordEach(ctx, tx, audit.LinkCreate, ids)
		return s.queueTitles(ctx, tx, rows...)
	})
	if err != nil && !store.Unreachable(err) { // When Postgres is lost they may have been written.
		return outcomes
	}
	var within time.Duration
	if err == nil {
		within = s.Publisher.Deliver(ctx, changeToAll(rows))
	}
	for i := range chunk {
		if refusals[i] == nil && err != nil {
			outcomes[i] = &Outcome{Err: err}
		} else if refusals[i] == nil {
			described, _ := s.Describe(ctx, drafts[i].Link) // add has left its domain in the cache.
			outcomes[i] = &Outcome{Result: Result{described, within}, Made: true}
		}
	}
	return outcomes
}

// draftAll checks and screens several at a time, with one reading of the lists for all.
func (s *Service) draftAll(ctx context.Context, tenant uuid.UUID, chunk []CreateInput) ([]newLink, []error) {
	drafts, refusals := make([]newLink, len(chunk)), make([]error, len(chunk))
	var locations []string
	for _, in := range chunk {
		if parsed, err := destination.Parse(in.URL); err == nil {
			locations = append(locations, parsed.Location)
		}
	}
	ctx = s.Screener.ReadAhead(ctx, locations)
	homes := map[string]func() (*ent.Domain, error){}
	var work errgroup.Group
	work.SetLimit(admissionsAtOnce)
	for i, in := range chunk {
		if homes[in.Domain] == nil {
			homes[in.Domain] = sync.OnceValues(func() (*ent.Domain, error) {
				return s.Domains.ForNewLink(ctx, in.Domain)
			})
		}
		home := homes[in.Domain]
		work.Go(func() error {
			on, err := home()
			if refusals[i] = cmp.Or(in.check(), err); refusals[i] != nil {
				return nil
			}
			row := s.draft(tenant, on)
			drafts[i] = newLink{Link: row, bill: in.bill}
			drafts[i].admission, refusals[i] = s.fill(ctx, row, on, in)
			for fit := row.AnyCase; !fit; {
				fit = generate(ctx, row, on)
			}
			return nil
		})
	}
	_ = work.Wait() // Each keeps its own error.
	inOrder(drafts, s.now())
	return drafts, refusals
}

// inOrder makes links that were drafted side by side list as they were given.
func inOrder(drafts []newLink, now time.Time) {
	for _, draft := range drafts {
		if draft.Link != nil {
			draft.ID, draft.CreatedAt, draft.UpdatedAt = uuid.Must(uuid.NewV7()), now, now
		}
	}
}
