package members

import (
	"context"
	"slices"
	"strings"

	"github.com/google/uuid"

	"waypost/ent"
	"waypost/ent/apikey"
	"waypost/ent/invitation"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/core/ids"
	"waypost/internal/identity/apikeys"
	"waypost/internal/identity/authority"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/mail"
	"waypost/internal/platform/store"
)

// Withdraw ends the keys and invitations that a person made, and could not make or use in the role that they have now.
// Either would be a way back in. For an organisation it does so in each workspace too. The tenant's members must be
// locked.
func (s *Service) Withdraw(ctx context.Context, tx *store.Tx, tenant, user uuid.UUID) error {
	affected, err := store.Column[uuid.UUID](access.AcrossTenants(ctx), tx, `
		SELECT id FROM tenants WHERE (id = $1 OR organisation_id = $1) AND deleted_at IS NULL ORDER BY id <> $1, id`,
		tenant)
	caller, _ := access.Caller(ctx)
	for i := 0; i < len(affected) && err == nil; i++ {
		there := access.As(ctx, access.Principal{TenantID: affected[i], UserID: caller.UserID, KeyID: caller.KeyID})
		err = s.withdrawIn(there, tx, &ent.Membership{TenantID: affected[i], UserID: user})
	}
	return err
}

func (s *Service) withdrawIn(ctx context.Context, tx *store.Tx, member *ent.Membership) error {
	if err := Lock(ctx, tx, member.TenantID); err != nil {
		return err
	}
	role, err := authority.RoleOf(ctx, tx, member.TenantID, member.UserID)
	if err != nil {
		return err
	} else if role == "" {
		tx.Queue(ctx, `UPDATE folders SET grantees = array_remove(grantees, $1) WHERE $1 = ANY(grantees)`,
			member.UserID)
	}
	if err := apikeys.Lock(ctx, tx, member.TenantID); err != nil {
		return err
	}
	after := access.Principal{Scopes: role.Scopes()}
	if err := s.closeInvitations(ctx, tx, member, after); err != nil {
		return err
	}
	keys, err := keysOf(ctx, tx, member)
	if err != nil {
		return err
	}
	var names []string
	for _, key := range keys {
		// A grant to an app shrinks with the role.
		if after.Holds(access.Expand(key.Scopes)...) || key.AppID != nil && role != "" {
			continue
		}
		if err := key.Update().SetRevokedAt(s.Now()).Exec(ctx); err != nil {
			return err
		}
		event := audit.Event{Action: audit.KeyRevoke, Subject: key.ID, Detail: "its maker lost access"}
		if err := s.Audit.Record(ctx, tx, event); err != nil {
			return err
		}
		if key.AppID == nil {
			names = append(names, "“"+key.Name+"”")
		}
	}
	if len(names) == 0 {
		return nil
	}
	return s.Mail.EnqueueToAdmins(ctx, tx, member.TenantID, mail.Message{
		Subject: "API keys were revoked",
		Paragraphs: []string{
			"These keys no longer work, since the person who made them has left the workspace or has a lower role: " +
				strings.Join(names, ", ") + ".",
			"Make a new key for each program that you still need.",
		},
		Button: "See the API keys", Path: "/w/" + ids.Tenant.Format(member.TenantID) + "/api-keys",
	})
}

func keysOf(ctx context.Context, tx *store.Tx, member *ent.Membership) ([]*ent.APIKey, error) {
	return tx.Ent.APIKey.Query().Where(apikey.MakerID(member.UserID), apikey.RevokedAtIsNil()).
		Order(apikey.ByCreatedAt()).All(ctx)
}

func (s *Service) closeInvitations(
	ctx context.Context, tx *store.Tx, of *ent.Membership, after access.Principal,
) error {
	sent, err := tx.Ent.Invitation.Query().Where(invitation.MakerID(of.UserID), s.open()).All(ctx)
	if err != nil {
		return err
	}
	for _, row := range sent {
		if after.Holds(append(row.Role.Scopes(), access.MembersWrite)...) {
			continue
		}
		if err := row.Update().SetClosed(true).Exec(ctx); err != nil {
			return err
		}
		event := audit.Event{Action: audit.InvitationRevoke, Subject: row.ID, Detail: "its sender lost access"}
		if err := s.Audit.Record(ctx, tx, event); err != nil {
			return err
		}
	}
	return nil
}

// takeOver makes the caller the maker of some of a member's keys, which then outlast that member.
func (s *Service) takeOver(ctx context.Context, tx *store.Tx, member *ent.Membership, wanted []uuid.UUID) error {
	const field = "takeOverKeys"
	if len(wanted) == 0 {
		return nil
	}
	caller, err := access.Require(ctx, access.KeysWrite)
	if err != nil {
		return err
	}
	inTenant := slices.DeleteFunc(slices.Clone(caller.Scopes), func(scope access.Scope) bool {
		return slices.Contains(access.PlatformScopes, scope)
	})
	heir, err := authority.Confirm(ctx, tx, s.Now(), inTenant...)
	if err != nil {
		return err
	}
	if heir != nil && *heir == member.UserID {
		return fault.At(field, fault.InvalidInput, "Only another admin can take these keys over.")
	}
	keys, err := keysOf(ctx, tx, member)
	if err != nil {
		return err
	}
	for _, id := range wanted {
		if !slices.ContainsFunc(keys, func(key *ent.APIKey) bool { return key.ID == id && key.AppID == nil }) {
			return fault.At(field, fault.NotFound, "This member has no such API key.")
		}
	}
	for _, key := range keys {
		if !slices.Contains(wanted, key.ID) {
			continue
		}
		if !caller.Holds(access.Expand(key.Scopes)...) {
			return fault.New(fault.Forbidden, "You cannot take over “%s”, since it has permissions that you do not.",
				key.Name)
		}
		handOver := tx.Ent.APIKey.UpdateOne(key).SetNillableMakerID(heir)
		if heir == nil {
			handOver.ClearMakerID()
		}
		if err := handOver.Exec(ctx); err != nil {
			return err
		}
		if err := s.Audit.Record(ctx, tx, audit.Event{Action: audit.KeyTakeOver, Subject: key.ID}); err != nil {
			return err
		}
	}
	return nil
}
