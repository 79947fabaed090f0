package links

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"entgo.io/ent/dialect/sql"
	"github.com/google/uuid"

	"waypost/ent"
	"waypost/ent/link"
	"waypost/internal/core/access"
	"waypost/internal/core/paging"
	"waypost/internal/platform/fair"
)

const rankColumn = "rank"

// mostClicked ranks by the figure that the list shows, which has the clicks since the last flush too. It merges three
// lists that each have an index: the links with such clicks, the others that have any, and the rest.
func (s *Service) mostClicked(ctx context.Context, filter Filter, window paging.Window) (rows []*ent.Link, err error) {
	fresh, counts, err := s.unflushed(ctx)
	if err != nil {
		return nil, err
	}
	notFresh := func(b *sql.Builder, id string) {
		b.WriteString(id + " <> ALL(").Arg(append([]uuid.UUID{}, fresh...)).WriteString("::uuid[])")
	}
	joined := func(ranked func(*sql.Builder)) func(*sql.Selector) {
		return func(links *sql.Selector) {
			ranks := sql.Select("*").FromExpr(sql.ExprFunc(ranked)).As("ranks")
			links.Join(ranks).On(links.C(link.FieldID), ranks.C("ranked_id")).AppendSelect(ranks.C(rankColumn))
			window.ApplyRank(links, ranks.C(rankColumn), ranks.C("ranked_id"))
		}
	}
	lately := joined(func(b *sql.Builder) {
		b.WriteString(`(SELECT id, more + coalesce((SELECT clicks FROM click_totals WHERE link_id = id), 0)
			FROM unnest(`).
			Arg(fresh).WriteString("::uuid[], ").Arg(counts).WriteString(`::bigint[]) f (id, more)) r (ranked_id,
				rank)`)
	})
	earlier := joined(func(b *sql.Builder) {
		notFresh(b.WriteString(`(SELECT link_id, clicks FROM click_totals WHERE clicks > 0 AND `), "link_id")
		b.WriteString(`) r (ranked_id, rank)`)
	})
	never := func(links *sql.Selector) {
		id := links.C(link.FieldID)
		links.Where(sql.P(func(b *sql.Builder) {
			notFresh(b.WriteString(`NOT EXISTS (SELECT FROM click_totals WHERE link_id = `+id+` AND clicks > 0) AND `),
				id)
		})).AppendSelectExprAs(sql.Raw("0::bigint"), rankColumn)
		window.ApplyRank(links, "int8(0)", id)
	}
	err = s.filtered(ctx, filter, func(query *ent.LinkQuery) error {
		for i, list := range []func(*sql.Selector){lately, earlier, never} {
			if i == 2 && len(rows) > window.Size() && rankOf(rows[window.Size()]) > 0 {
				break
			}
			found, err := query.Clone().Modify(list).All(ctx)
			if err != nil {
				return err
			}
			rows = append(rows, found...)
			slices.SortFunc(rows, func(a, b *ent.Link) int {
				return cmp.Or(cmp.Compare(rankOf(b), rankOf(a)), bytes.Compare(b.ID[:], a.ID[:]))
			})
		}
		return nil
	})
	return rows, err
}

func (s *Service) unflushed(ctx context.Context) ([]uuid.UUID, []int64, error) {
	if _, err := access.Require(ctx, access.LinksRead); err != nil {
		return nil, nil, err
	}
	release, err := listings.Take(ctx, fair.Caller(ctx))
	if err != nil {
		return nil, nil, err
	}
	defer release()
	return s.Clicks.Unflushed(ctx)
}

func rankOf(row *ent.Link) int64 {
	selected, _ := row.Value(rankColumn)
	rank, _ := selected.(int64)
	return rank
}
