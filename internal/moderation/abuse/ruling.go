package abuse

import (
	"context"
	"time"

	"github.com/google/uuid"

	"waypost/ent/predicate"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/edge/projection"
	"waypost/internal/links"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/publisher"
	"waypost/internal/platform/store"
	"waypost/internal/safety/screening"
)

// chunk is how many links one transaction blocks, so that none holds its locks for long.
const chunk = 1000

// ruling is a block, or with no reason a reinstatement, and what it rests on.
type ruling struct {
	links.Block
	note string
	wave uuid.NullUUID
	// hits are the feeds' words, by link.
	hits map[uuid.UUID]screening.Hit
}

// rule is the one path of every block and reinstatement: the stop, its evidence, the audit log and the owner's mail.
func (s *Service) rule(
	ctx context.Context, tx *store.Tx, ids []uuid.UUID, r ruling, only ...predicate.Link,
) (publisher.Change, error) {
	done, err := s.Links.SetBlock(ctx, tx, ids, r.Block, r.note, only...)
	if err != nil || len(done.Changed) == 0 {
		return done.Change, err
	}
	action := audit.LinkBlock
	if r.Reason == "" {
		action = audit.LinkReinstate
	}
	var tenants, subjects []uuid.UUID
	for _, row := range done.Changed {
		tenants, subjects = append(tenants, row.TenantID), append(subjects, row.ID)
	}
	if err := s.recordEvidence(ctx, tx, done.Changed, r); err != nil {
		return done.Change, err
	}
	if err := s.Audit.RecordOver(ctx, tx, action, tenants, subjects); err != nil {
		return done.Change, err
	}
	return done.Change, s.tellOwners(ctx, tx, done.Changed, r)
}

// Block stops any tenant's link, deleted or not, and closes its case. Only a reinstatement lifts it.
func (s *Service) Block(
	ctx context.Context, shortURL string, reason projection.Reason, note string,
) (time.Duration, error) {
	return s.ruleOn(ctx, shortURL, Block, ruling{
		Block: links.Block{Reason: projection.ReasonNames[reason]}, note: note,
	})
}

// Reinstate lifts a block. The link returns to the state that its owner left it in.
func (s *Service) Reinstate(ctx context.Context, shortURL, note string) (time.Duration, error) {
	return s.ruleOn(ctx, shortURL, Reinstate, ruling{note: note})
}

func (s *Service) ruleOn(ctx context.Context, shortURL string, outcome Action, r ruling) (time.Duration, error) {
	if err := mayRule(ctx, r.note); err != nil {
		return 0, err
	}
	ctx = access.AcrossTenants(ctx)
	id, err := s.Links.ReachedBy(ctx, shortURL)
	if err != nil {
		return 0, err
	}
	return s.stop(ctx, func(tx *store.Tx) (publisher.Change, error) {
		change, err := s.rule(ctx, tx, []uuid.UUID{id}, r)
		if err != nil {
			return change, err
		}
		return change, s.close(ctx, tx, []uuid.UUID{id}, outcome, r.note)
	})
}

func mayRule(ctx context.Context, note string) error {
	_, err := access.Require(ctx, access.Moderate)
	if err != nil {
		return err
	}
	return fault.CheckText("note", note, maxNoteChars)
}

// SetSuspended stops all of a tenant's links and keys, and its owner's new workspaces, or lifts that.
func (s *Service) SetSuspended(
	ctx context.Context, tenant uuid.UUID, suspended bool, note string,
) (time.Duration, error) {
	if err := mayRule(ctx, note); err != nil {
		return 0, err
	}
	ctx = access.AcrossTenants(ctx)
	return s.stop(ctx, func(tx *store.Tx) (publisher.Change, error) {
		change, err := s.suspend(ctx, tx, tenant, suspended, note)
		if err != nil || suspended || !change.Stop {
			return change, err
		}
		return change, s.close(ctx, tx, []uuid.UUID{tenant}, Reinstate, note)
	})
}

func (s *Service) suspend(
	ctx context.Context, tx *store.Tx, tenant uuid.UUID, suspended bool, note string,
) (publisher.Change, error) {
	change, err := s.Tenants.SetSuspended(ctx, tx, tenant, suspended, note)
	if err != nil || !change.Stop {
		return change, err
	}
	action := "unsuspend"
	if suspended {
		action = "suspend"
	}
	err = tx.Write(ctx, `
		INSERT INTO evidence (id, created_at, action, tenant_id, reviewer_id, note) VALUES ($1, $2, $3, $4, $5, $6)`,
		uuid.Must(uuid.NewV7()), s.Now(), action, tenant, access.Actor(ctx), note)
	if err != nil {
		return change, err
	}
	return change, s.Mail.EnqueueToAdmins(ctx, tx, tenant, suspensionMail(tenant, suspended))
}

// SetTrust trusts or distrusts a tenant, or with nil leaves that to its record. It answers any request for trust.
func (s *Service) SetTrust(ctx context.Context, tenant uuid.UUID, trusted *bool) error {
	ctx = access.AcrossTenants(ctx)
	return s.Store.InTx(ctx, func(tx *store.Tx) error {
		if err := s.Trust.Set(ctx, tx, tenant, trusted); err != nil || trusted == nil || !*trusted {
			return err
		}
		if err := s.close(ctx, tx, []uuid.UUID{tenant}, Trust, ""); err != nil {
			return err
		}
		return s.Mail.EnqueueToAdmins(ctx, tx, tenant, trustMail(tenant, true))
	})
}
