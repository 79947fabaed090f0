package abuse

import (
	"context"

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

// Block stops any tenant's link, deleted or not. Only a reinstatement lifts it. An appeal still waits for its answer.
func (s *Service) Block(ctx context.Context, shortURL string, reason projection.Reason, note string) (Ruled, error) {
	return s.ruleOn(ctx, shortURL, links.Block{Reason: projection.ReasonNames[reason]},
		closing{Block, note, []Source{Feed, Signal, Report}})
}

// Reinstate lifts a block. The link returns to the state that its owner left it in. Reports still wait for an analyst.
func (s *Service) Reinstate(ctx context.Context, shortURL, note string) (Ruled, error) {
	return s.ruleOn(ctx, shortURL, links.Block{}, closing{Reinstate, note, []Source{Feed, Signal, Appeal}})
}

func (s *Service) ruleOn(ctx context.Context, shortURL string, block links.Block, c closing) (Ruled, error) {
	if err := mayRule(ctx, c.note); err != nil {
		return Ruled{}, err
	}
	ctx = access.AcrossTenants(ctx)
	id, err := s.Links.ReachedBy(ctx, shortURL)
	if err != nil {
		return Ruled{}, err
	}
	return s.ruled(ctx, id, func(tx *store.Tx) (change publisher.Change, err error) {
		if err := lockLinks(ctx, tx, id); err != nil {
			return change, err
		}
		switch now, err := conditionOf(ctx, tx, id); {
		case err != nil:
			return change, err
		case c.outcome == Reinstate && now.Reason == "" && now.Suspended:
			return change, fault.At("shortUrl", fault.InvalidInput,
				"This link is not blocked: its workspace is suspended. Lift the suspension instead.")
		case c.outcome == Reinstate && now.Reason == "":
			return change, fault.At("shortUrl", fault.InvalidInput, "This link is not blocked, so nothing was changed.")
		}
		if change, err = s.rule(ctx, tx, []uuid.UUID{id}, ruling{Block: block, note: c.note}); err != nil {
			return change, err
		}
		if err := overrule(ctx, tx, id, c.outcome); err != nil {
			return change, err
		}
		return change, s.close(ctx, tx, []uuid.UUID{id}, c)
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
func (s *Service) SetSuspended(ctx context.Context, tenant uuid.UUID, suspended bool, note string) (Ruled, error) {
	if err := mayRule(ctx, note); err != nil {
		return Ruled{}, err
	}
	ctx = access.AcrossTenants(ctx)
	return s.ruled(ctx, tenant, func(tx *store.Tx) (publisher.Change, error) {
		return s.suspend(ctx, tx, tenant, suspended, note)
	})
}

func (s *Service) suspend(
	ctx context.Context, tx *store.Tx, tenant uuid.UUID, suspended bool, note string,
) (change publisher.Change, err error) {
	before, err := conditionOf(ctx, tx, tenant)
	if err != nil {
		return change, err
	}
	if change, err = s.Tenants.SetSuspended(ctx, tx, tenant, suspended, note); err != nil {
		return change, err
	} else if !change.Stop {
		return change, fault.At("tenantId", fault.InvalidInput,
			"This workspace is not suspended, so nothing was changed.")
	} else if suspended && before.Suspended { // It is delivered again, in case it was not.
		return change, nil
	}
	action := "suspend"
	if !suspended {
		action = "unsuspend"
		if err := s.close(ctx, tx, []uuid.UUID{tenant}, closing{Reinstate, note, []Source{Appeal}}); err != nil {
			return change, err
		}
	}
	tx.Queue(ctx, `
		INSERT INTO evidence (id, created_at, action, tenant_id, reviewer_id, note) VALUES ($1, $2, $3, $4, $5, $6)`,
		uuid.Must(uuid.NewV7()), s.Now(), action, tenant, access.Actor(ctx), note)
	return change, s.Mail.EnqueueToAdmins(ctx, tx, tenant, suspensionMail(tenant, suspended))
}

// SetTrust trusts or distrusts a tenant, or with nil leaves that to its record. Trust answers any request for it.
func (s *Service) SetTrust(ctx context.Context, tenant uuid.UUID, trusted *bool) error {
	ctx = access.AcrossTenants(ctx)
	return s.Store.InTx(ctx, func(tx *store.Tx) error { return s.setTrust(ctx, tx, tenant, trusted, "") })
}

func (s *Service) setTrust(ctx context.Context, tx *store.Tx, tenant uuid.UUID, trusted *bool, note string) error {
	if err := s.Trust.Set(ctx, tx, tenant, trusted); err != nil || trusted == nil || !*trusted {
		return err
	}
	if err := s.close(ctx, tx, []uuid.UUID{tenant}, closing{Trust, note, []Source{Request}}); err != nil {
		return err
	}
	return s.Mail.EnqueueToAdmins(ctx, tx, tenant, trustMail(tenant, true))
}
