package graph

import (
	"context"

	"waypost/graph/generated"
	"waypost/internal/core/ids"
	"waypost/internal/links"
	"waypost/internal/links/utm"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/problem"
)

func (r linksOfLink) History(ctx context.Context, link *generated.Link) ([]generated.LinkVersion, error) {
	versions, err := r.links.History(ctx, link.Source.Link)
	return each(versions, func(v links.Version) generated.LinkVersion {
		return generated.LinkVersion{
			Revision: v.Revision, At: v.At, Author: v.Author, URL: v.URL, Changes: each(v.Changes, presentChange),
		}
	}), err
}

func presentChange(c audit.Change) generated.FieldChange {
	return generated.FieldChange{Field: c.Field, From: orNull(c.From), To: orNull(c.To)}
}

func (r linksOfLink) RestorePreview(
	ctx context.Context, link *generated.Link, revision int,
) ([]generated.FieldChange, error) {
	changes, err := r.links.PreviewRestore(ctx, link.Source.Link, revision)
	return each(changes, presentChange), err
}

func (r linksOfTenant) Tags(ctx context.Context, _ *generated.Tenant) ([]links.Tag, error) {
	return r.links.Tags(ctx)
}

func (r linksOfTenant) UtmTemplates(ctx context.Context, _ *generated.Tenant) ([]utm.Template, error) {
	return r.templates.List(ctx)
}

func (r linksAPI) UtmTemplateSave(ctx context.Context, in generated.UtmTemplateInput) (*generated.Outcome, error) {
	return outcome(ctx, r.templates.Save(ctx, utm.Template{
		Name: in.Name, Source: value(in.Source), Medium: value(in.Medium), Campaign: value(in.Campaign),
		Term: value(in.Term), Content: value(in.Content),
	}))
}

func (r linksAPI) UtmTemplateDelete(ctx context.Context, name string) (*generated.Outcome, error) {
	return outcome(ctx, r.templates.Delete(ctx, name))
}

func (r linksAPI) LinkRestore(ctx context.Context, id string, revision int) (*generated.LinkPayload, error) {
	result, err := r.links.Restore(ctx, ids.Link.Parse(id), revision)
	return r.linkPayload(ctx, result, err)
}

func (r linksAPI) LinkUndelete(ctx context.Context, id string) (*generated.LinkPayload, error) {
	result, err := r.links.Undelete(ctx, ids.Link.Parse(id))
	return r.linkPayload(ctx, result, err)
}

func (r linksAPI) LinksCreate(
	ctx context.Context, inputs []links.CreateInput, maxCost *int64,
) (*generated.BulkPayload, error) {
	outcomes, charged, err := r.links.CreateEach(ctx, links.Bulk{Inputs: inputs, MaxCost: maxCost})
	payload, err := r.bulkPayload(ctx, outcomes, err)
	payload.Charged = &charged
	return payload, err
}

func (r linksAPI) LinksTag(ctx context.Context, named, add, remove []string) (*generated.BulkPayload, error) {
	outcomes, err := r.links.TagEach(ctx, each(named, ids.Link.Parse), add, remove)
	return r.bulkPayload(ctx, outcomes, err)
}

func (r linksAPI) LinksArchive(ctx context.Context, named []string, archived bool) (*generated.BulkPayload, error) {
	outcomes, err := r.links.ArchiveEach(ctx, each(named, ids.Link.Parse), archived)
	return r.bulkPayload(ctx, outcomes, err)
}

func (r linksAPI) LinksDeactivate(ctx context.Context, named []string) (*generated.BulkPayload, error) {
	outcomes, err := r.links.DeactivateEach(ctx, each(named, ids.Link.Parse))
	return r.bulkPayload(ctx, outcomes, err)
}

func (r linksAPI) LinksDelete(ctx context.Context, named []string) (*generated.BulkPayload, error) {
	outcomes, err := r.links.DeleteEach(ctx, each(named, ids.Link.Parse))
	return r.bulkPayload(ctx, outcomes, err)
}

func (r linksAPI) bulkPayload(
	ctx context.Context, outcomes []links.Outcome, err error,
) (*generated.BulkPayload, error) {
	problems, err := userErrors(ctx, err)
	var done []links.Link
	for _, o := range outcomes {
		if o.Err == nil {
			done = append(done, o.Link)
		}
	}
	shown := r.presentLinks(ctx, done...)
	return &generated.BulkPayload{UserErrors: problems, Results: each(outcomes,
		func(o links.Outcome) (result generated.BulkResult) {
			if o.Err != nil {
				failure := problem.Safe(ctx, o.Err)
				return generated.BulkResult{Code: new(string(failure.Code)), Message: &failure.Message}
			}
			result.Link, shown = shown[0], shown[1:]
			return result
		})}, err
}
