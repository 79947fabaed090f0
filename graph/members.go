package graph

import (
	"context"
	"slices"

	"waypost/ent"
	"waypost/graph/generated"
	"waypost/internal/core/access"
	"waypost/internal/core/ids"
	"waypost/internal/identity/members"
)

func presentWorkspace(w members.Workspace) generated.Workspace {
	return generated.Workspace{
		ID: ids.Tenant.Format(w.TenantID), Name: w.Name, Role: toEnum[generated.Role](w.Role),
		SandboxID: ids.Tenant.FormatOptional(w.SandboxID), OrganisationID: ids.Tenant.FormatOptional(w.OrganisationID),
		NeedsTwoStep: w.NeedsTwoStep,
	}
}

func presentInvitation(row members.Invitation) generated.Invitation {
	return generated.Invitation{
		ID: ids.Invitation.Format(row.ID), Email: row.Email, Role: toEnum[generated.Role](row.Role),
		ExpiresAt: row.ExpiresAt, InvitedBy: row.Maker, Mail: toEnum[generated.MailProgress](row.Mail),
	}
}

func (r identityOfViewer) Workspaces(ctx context.Context, _ *generated.Viewer) ([]generated.Workspace, error) {
	found, err := r.members.Workspaces(ctx)
	return each(slices.DeleteFunc(found, func(w members.Workspace) bool { return w.IsOrganisation }),
		presentWorkspace), err
}

func (r identityOfTenant) Members(ctx context.Context, _ *generated.Tenant) ([]generated.Member, error) {
	caller, _ := access.Caller(ctx)
	found, err := r.members.List(ctx)
	return each(found, func(m members.Member) generated.Member {
		return generated.Member{
			ID: ids.Member.Format(m.ID), Name: m.Name, Email: m.Email, Role: toEnum[generated.Role](m.Role),
			IsViewer: m.UserID == caller.UserID, JoinedAt: m.JoinedAt,
		}
	}), err
}

func (r identityOfTenant) Invitations(ctx context.Context, _ *generated.Tenant) ([]generated.Invitation, error) {
	found, err := r.members.Invitations(ctx)
	return each(found, presentInvitation), err
}

func (r identityAPI) Staff(ctx context.Context) ([]generated.StaffMember, error) {
	found, err := r.accounts.Staff(ctx)
	return each(found, func(person *ent.User) generated.StaffMember {
		return generated.StaffMember{
			Name: person.Name, Email: person.Email, Role: toEnum[generated.PlatformRole](value(person.PlatformRole)),
		}
	}), err
}

func (r identityAPI) InvitationCreate(
	ctx context.Context, in generated.InvitationCreateInput,
) (*generated.InvitationPayload, error) {
	row, err := r.members.Invite(ctx, in.Email, fromEnum[access.Role](in.Role))
	if err != nil {
		problems, err := userErrors(ctx, err)
		return &generated.InvitationPayload{UserErrors: problems}, err
	}
	return &generated.InvitationPayload{Invitation: new(presentInvitation(*row))}, nil
}

func (r identityAPI) InvitationRevoke(ctx context.Context, id string) (*generated.Outcome, error) {
	return outcome(ctx, r.members.Revoke(ctx, ids.Invitation.Parse(id)))
}

func (r identityAPI) InvitationAccept(
	ctx context.Context, in generated.InvitationAcceptInput,
) (*generated.WorkspacePayload, error) {
	joined, err := r.members.Accept(ctx, in.Token)
	return workspacePayload(ctx, joined, err)
}

func (r identityAPI) MemberUpdate(
	ctx context.Context, id string, in generated.MemberUpdateInput,
) (*generated.Outcome, error) {
	keys := each(in.TakeOverKeys, ids.APIKey.Parse)
	return outcome(ctx, r.members.SetRole(ctx, ids.Member.Parse(id), fromEnum[access.Role](in.Role), keys...))
}

func (r identityAPI) MemberRemove(ctx context.Context, id string, takeOverKeys []string) (*generated.Outcome, error) {
	return outcome(ctx, r.members.Remove(ctx, ids.Member.Parse(id), each(takeOverKeys, ids.APIKey.Parse)...))
}

func (r identityAPI) PlatformRoleSet(ctx context.Context, in generated.PlatformRoleInput) (*generated.Outcome, error) {
	return outcome(ctx, r.accounts.SetPlatformRole(ctx, in.Email, fromEnum[access.PlatformRole](value(in.Role))))
}

func workspacePayload(
	ctx context.Context, workspace members.Workspace, err error,
) (*generated.WorkspacePayload, error) {
	if err != nil {
		problems, err := userErrors(ctx, err)
		return &generated.WorkspacePayload{UserErrors: problems}, err
	}
	return &generated.WorkspacePayload{Workspace: new(presentWorkspace(workspace))}, nil
}
