package company

import (
	"cmp"
	"context"
	"fmt"

	"github.com/google/uuid"

	"waypost/ent"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/identity/accounts"
	"waypost/internal/identity/members"
	"waypost/internal/identity/sessions"
	"waypost/internal/platform/mail"
	"waypost/internal/platform/store"
)

// ErrNoPlace refuses someone whom the provider knows, and the organisation has not let in.
var ErrNoPlace = fault.New(fault.Forbidden, "Your organisation has not given you a place here.")

// familySQL selects the organisation $1 and its workspaces.
const familySQL = `(SELECT id FROM tenants WHERE $1 IN (id, organisation_id))`

// SignIn lets in the person whom an organisation's provider vouches for. Their session opens that organisation and its
// workspaces, and nothing else of their account.
func (s *Service) SignIn(
	ctx context.Context, organisation uuid.UUID, identity accounts.Identity,
) (grant sessions.Grant, err error) {
	ctx = access.As(ctx, access.Principal{TenantID: organisation})
	email, err := mail.Address(identity.Email)
	if err != nil || !identity.EmailVerified {
		return grant, fmt.Errorf("%s: %w", cmp.Or(identity.Doubt, "it gave no address"), accounts.ErrUnverified)
	}
	err = s.Store.InTx(ctx, func(tx *store.Tx) error {
		if err := members.Lock(ctx, tx, organisation); err != nil {
			return err
		}
		if proved, err := answersFor(ctx, tx, email); err != nil || !proved {
			return cmp.Or(err, fmt.Errorf("its domain is not the organisation's: %w", accounts.ErrUnverified))
		}
		role, err := newcomerRole(ctx, tx, email)
		if err != nil {
			return err
		}
		person, err := s.Accounts.Provision(ctx, tx, email, identity.Name)
		if err == nil {
			err = s.giveAPlace(ctx, tx, organisation, person, role)
		}
		if err != nil {
			return err
		}
		grant, err = s.Sessions.Start(ctx, tx, person.ID, sessions.Manner{Organisation: &organisation})
		return err
	})
	return grant, err
}

// newcomerRole is what someone with no place gets. Where there is a directory, it alone says who gets one.
func newcomerRole(ctx context.Context, tx *store.Tx, email string) (access.Role, error) {
	provider, err := findProvider(ctx, tx, `true`)
	active, listErr := store.Column[bool](ctx, tx, `SELECT active FROM directory_people WHERE email = $1`, email)
	switch err := cmp.Or(err, listErr); {
	case err != nil || !provider.UsesSCIM:
		return provider.NewcomerRole, err
	case len(active) == 0:
		return "", nil
	case !active[0]:
		return "", ErrNoPlace
	}
	return cmp.Or(provider.NewcomerRole, access.Viewer), nil
}

// giveAPlace takes up a person's invitations. Only someone who then has no place is made staff, so a client stays one.
func (s *Service) giveAPlace(
	ctx context.Context, tx *store.Tx, organisation uuid.UUID, person *ent.User, role access.Role,
) error {
	everywhere := access.AcrossTenants(ctx)
	open, err := store.Column[uuid.UUID](everywhere, tx, `
		SELECT id FROM invitations i WHERE tenant_id IN `+familySQL+` AND email = $2 AND NOT closed AND expires_at > $3
			AND NOT EXISTS (SELECT FROM memberships m WHERE m.tenant_id = i.tenant_id AND user_id = $4)`,
		organisation, person.Email, s.Now(), person.ID)
	for i := 0; i < len(open) && err == nil; i++ {
		var invitation *ent.Invitation
		if invitation, err = tx.Ent.Invitation.Get(everywhere, open[i]); err == nil {
			_, err = s.Members.Join(ctx, tx, invitation, person.ID)
		}
	}
	if err != nil {
		return err
	}
	places, err := store.Column[int](everywhere, tx, `
		SELECT 1 FROM memberships WHERE tenant_id IN `+familySQL+` AND user_id = $2`, organisation, person.ID)
	if err != nil || len(places) > 0 {
		return err
	} else if role == "" {
		return ErrNoPlace
	}
	_, err = s.Members.Add(ctx, tx, organisation, person.ID, role)
	return err
}
