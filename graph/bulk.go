package graph

import (
	"context"

	"waypost/graph/generated"
	"waypost/internal/core/ids"
	"waypost/internal/links"
)

func presentBulkChange(c links.BulkChange) *generated.BulkChange {
	return &generated.BulkChange{
		ID: ids.BulkChange.Format(c.ID), Total: c.Total, Done: c.Done, Failed: c.Failed, Failures: c.Failures,
		Finished: c.Finished(),
	}
}

func (r linksAPI) BulkChange(ctx context.Context, id string) (*generated.BulkChange, error) {
	found, err := r.links.BulkChange(ctx, ids.BulkChange.Parse(id))
	if err != nil {
		return nil, nullIfNotFound(err)
	}
	return presentBulkChange(found), nil
}

func bulkRequest(in generated.LinksChangeInput) links.BulkRequest {
	request := links.BulkRequest{
		Action: fromEnum[links.BulkAction](in.Action), Tags: in.Tags, IDs: each(in.Ids, ids.Link.Parse),
		ExpectedCount: value(in.ExpectedCount), Except: each(in.ExceptIds, ids.Link.Parse), Replacement: in.Replacement,
		FolderID: value(in.FolderID),
	}
	if in.Filter != nil {
		request.Filter = new(linkFilter(*in.Filter))
	}
	return request
}

func (r linksAPI) LinksChange(
	ctx context.Context, in generated.LinksChangeInput,
) (*generated.BulkChangePayload, error) {
	change, err := r.links.ChangeMany(ctx, bulkRequest(in))
	return bulkChangePayload(ctx, change, err)
}

func (r linksAPI) ReplacementPreview(
	ctx context.Context, in generated.LinksChangeInput,
) (*generated.ReplacementPreview, error) {
	preview, err := r.links.PreviewReplacement(ctx, bulkRequest(in))
	problems, err := userErrors(ctx, err)
	return &generated.ReplacementPreview{Links: preview.Links, Examples: preview.Examples, UserErrors: problems}, err
}

func (r linksAPI) ReplacementUndo(ctx context.Context, id string) (*generated.BulkChangePayload, error) {
	change, err := r.links.UndoReplacement(ctx, ids.BulkChange.Parse(id))
	return bulkChangePayload(ctx, change, err)
}

func bulkChangePayload(ctx context.Context, change links.BulkChange, err error) (*generated.BulkChangePayload, error) {
	if err != nil {
		problems, err := userErrors(ctx, err)
		return &generated.BulkChangePayload{UserErrors: problems}, err
	}
	return &generated.BulkChangePayload{Change: presentBulkChange(change)}, nil
}
