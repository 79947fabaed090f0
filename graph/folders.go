package graph

import (
	"cmp"
	"context"
	"slices"

	"github.com/google/uuid"

	"waypost/graph/generated"
	"waypost/internal/core/ids"
	"waypost/internal/identity/members"
	"waypost/internal/links/folders"
)

func presentFolder(f folders.Folder) generated.Folder {
	return generated.Folder{
		ID: ids.Folder.Format(f.ID), Name: f.Name, Limited: f.Limited, Links: f.Links,
		GranteeIds: each(f.Grantees, func(id uuid.UUID) string {
			return map[bool]ids.Kind{true: ids.APIKey, false: ids.User}[slices.Contains(f.Keys, id)].Format(id)
		}),
	}
}

func (r linksOfTenant) Folders(ctx context.Context, _ *generated.Tenant) ([]generated.Folder, error) {
	found, err := r.folders.List(ctx)
	return each(found, presentFolder), err
}

func (r identityOfTenant) People(ctx context.Context, _ *generated.Tenant) ([]generated.Person, error) {
	found, err := r.members.People(ctx)
	return each(found, func(p members.Person) generated.Person {
		return generated.Person{ID: ids.User.Format(p.UserID), Name: p.Name, Role: toEnum[generated.Role](p.Role)}
	}), err
}

func (r linksAPI) FolderSave(
	ctx context.Context, id *string, in generated.FolderInput,
) (*generated.FolderPayload, error) {
	saved, err := r.folders.Save(ctx, optionalID(ids.Folder, id), folders.Folder{
		Name: in.Name, Limited: value(in.Limited),
		Grantees: each(in.GranteeIds, func(id string) uuid.UUID {
			return cmp.Or(ids.User.Parse(id),
				ids.APIKey.Parse(id))
		}),
	})
	if err != nil {
		problems, err := userErrors(ctx, err)
		return &generated.FolderPayload{UserErrors: problems}, err
	}
	return &generated.FolderPayload{Folder: new(presentFolder(saved))}, nil
}

func (r linksAPI) FolderDelete(ctx context.Context, id string) (*generated.Outcome, error) {
	return outcome(ctx, r.folders.Delete(ctx, ids.Folder.Parse(id)))
}
