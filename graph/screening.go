package graph

import (
	"context"

	"waypost/graph/generated"
	"waypost/internal/core/ids"
	"waypost/internal/core/paging"
	"waypost/internal/moderation/rescreening"
	"waypost/internal/safety/screening"
)

func (r moderationAPI) ListEntries(
	ctx context.Context, first *int, after *string, list generated.ListKind, search *string,
) (*generated.ListEntryConnection, error) {
	page, err := r.screener.Entries(ctx, fromEnum[string](list), value(search),
		paging.Request{First: first, After: after})
	return &generated.ListEntryConnection{
		PageInfo: pageInfo(page, func(e screening.Entry) string { return paging.Cursor(e.CreatedAt, e.ID) }),
		Nodes: each(page.Items, func(e screening.Entry) generated.ListEntry {
			shown := generated.ListEntry{
				ID: ids.ListEntry.Format(e.ID), Entry: screening.Defang(e.Entry), Note: e.Note, CreatedAt: e.CreatedAt,
			}
			if list == generated.ListKindBlock {
				shown.Reason = toOptionalEnum[generated.BlockReason](&e.Reason)
			}
			return shown
		}),
	}, err
}

func (r moderationAPI) Feeds(ctx context.Context) ([]screening.Feed, error) {
	return r.screener.Feeds(ctx)
}

func (r moderationAPI) ListEntryAdd(ctx context.Context, in generated.ListEntryInput) (*generated.Outcome, error) {
	return outcome(ctx, r.screener.AddEntry(ctx, fromEnum[string](in.List), in.Entry,
		fromEnum[string](value(in.Reason)), value(in.Note)))
}

func (r moderationAPI) ListEntryRemove(ctx context.Context, id string) (*generated.Outcome, error) {
	return outcome(ctx, r.abuse.RemoveEntry(ctx, ids.ListEntry.Parse(id)))
}

func (moderationOfLink) Block(_ context.Context, l *generated.Link) (block *generated.LinkBlock, err error) {
	if l.Source.BlockReason == nil {
		return block, nil
	}
	appealed, err := l.Relations.Appealed()
	return &generated.LinkBlock{
		Reason: toEnum[generated.BlockReason](*l.Source.BlockReason), Appealed: appealed[l.Source.ID],
	}, err
}

func (moderationOfLink) Broken(_ context.Context, l *generated.Link) (*rescreening.Broken, error) {
	broken, err := l.Relations.Broken()
	return broken[l.Source.ID], err
}
