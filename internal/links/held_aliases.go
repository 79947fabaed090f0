package links

import (
	"context"
	"slices"

	"waypost/ent"
	"waypost/internal/core/fault"
)

// refuseHeldAlias refuses a chosen code on a shared domain after a restore that could not learn which were taken.
func (s *Service) refuseHeldAlias(ctx context.Context, on *ent.Domain) error {
	if !on.Shared {
		return nil
	}
	var held bool
	if err := s.Store.QueryRow(ctx, `SELECT aliases_held FROM installation`).Scan(&held); err != nil || !held {
		return err
	}
	return errAliasesHeld(on)
}

func errAliasesHeld(on *ent.Domain) error {
	return fault.At("alias", fault.CreationPaused, "The service was restored from a backup, so new aliases on %s "+
		"are paused. Leave the alias empty, or use your own domain.", on.Hostname)
}

// refuseHeldImports is refuseHeldAlias for the rows that would take a code.
func (s *Service) refuseHeldImports(ctx context.Context, candidates []*Candidate) error {
	chosen := slices.DeleteFunc(slices.Clone(candidates), func(c *Candidate) bool {
		return c.Verdict != Fresh || c.Source.Code == "" || !c.On.Shared
	})
	if len(chosen) == 0 {
		return nil
	}
	if err := s.refuseHeldAlias(ctx, chosen[0].On); fault.CodeOf(err) != fault.CreationPaused {
		return err
	}
	for _, c := range chosen {
		c.Verdict, c.Reason = Invalid, errAliasesHeld(c.On).Error()
	}
	return nil
}
