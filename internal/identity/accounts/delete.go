package accounts

import (
	"cmp"
	"context"

	"waypost/ent"
	"waypost/ent/invitation"
	"waypost/ent/membership"
	"waypost/ent/topup"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/identity/members"
	"waypost/internal/identity/tenants"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/store"
)

// Delete erases the viewer, and the workspaces that only they belong to.
func (s *Service) Delete(ctx context.Context, password string) error {
	person, err := s.reauthenticate(ctx, password)
	if err != nil {
		return err
	}
	everywhere := access.AcrossTenants(ctx)
	return s.Store.InTx(ctx, func(tx *store.Tx) error {
		// In one order for everyone, so that two deletions cannot deadlock.
		places, err := tx.Ent.Membership.Query().Where(membership.UserID(person.ID)).Order(membership.ByTenantID()).
			All(everywhere)
		if err != nil {
			return err
		}
		for _, place := range places {
			if err := s.leave(access.As(ctx, access.Principal{TenantID: place.TenantID, UserID: person.ID}), tx,
				place); err != nil {
				return err
			}
		}
		if _, err := tx.Ent.Invitation.Delete().Where(invitation.Email(person.Email)).Exec(everywhere); err != nil {
			return err
		}
		if err := tx.Ent.TopUp.Update().Where(topup.Email(person.Email)).SetEmail("").Exec(everywhere); err != nil {
			return err
		}
		if err := voidTokens(ctx, tx, person.Email); err != nil {
			return err
		}
		return tx.Ent.User.DeleteOne(person).Exec(ctx)
	})
}

func (s *Service) leave(ctx context.Context, tx *store.Tx, place *ent.Membership) error {
	if err := members.Lock(ctx, tx, place.TenantID); err != nil {
		return err
	}
	if err := tx.Ent.Membership.DeleteOne(place).Exec(ctx); err != nil {
		return err
	}
	err := members.KeepAnOwner(ctx, tx, place.TenantID)
	if err == nil || place.Role != access.Owner {
		return cmp.Or(s.Members.Withdraw(ctx, tx, place.TenantID, place.UserID),
			s.Audit.Record(ctx, tx, audit.Event{Action: audit.MemberLeave}))
	} else if fault.CodeOf(err) != fault.LastOwner {
		return err
	}
	if shared, err := tx.Ent.Membership.Query().Exist(ctx); err != nil {
		return err
	} else if !shared {
		if err = tenants.MayDelete(ctx, tx, place.TenantID); err == nil {
			_, err = s.Tenants.DeleteIn(ctx, tx)
		}
		return err
	}
	workspace, err := tx.Ent.Tenant.Get(ctx, place.TenantID)
	if err != nil {
		return err
	}
	return fault.New(fault.LastOwner,
		"You are the only owner of “%s”. Make someone else an owner, or delete that workspace, first.", workspace.Name)
}
