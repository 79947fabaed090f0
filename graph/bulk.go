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

func (r linksAPI) LinksChange(
	ctx context.Context, in generated.LinksChangeInput,
) (*generated.BulkChangePayload, error) {
	request := links.BulkRequest{
		Action: fromEnum[links.BulkAction](in.Action), Tags: in.Tags, IDs: each(in.Ids, ids.Link.Parse),
		ExpectedCount: value(in.ExpectedCount), Except: each(in.ExceptIds, ids.Link.Parse),
	}
	if in.Filter != nil {
		request.Filter = new(linkFilter(*in.Filter))
	}
	change, err := r.links.ChangeMany(ctx, request)
	if err != nil {
		problems, err := userErrors(ctx, err)
		return &generated.BulkChangePayload{UserErrors: problems}, err
	}
	return &generated.BulkChangePayload{Change: presentBulkChange(change)}, nil
}
