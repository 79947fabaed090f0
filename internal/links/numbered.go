package links

import (
	"context"
	"time"

	"entgo.io/ent/dialect/sql"

	"waypost/ent"
	"waypost/ent/link"
)

// Order is what a Selection is sorted by.
type Order int

// Ties are broken by ID, which follows creation.
const (
	ByCreation Order = iota
	ByCode
	ByURL
	ByTitle
	ByClicks
	// ByRequests counts bots too.
	ByRequests
)

var orderSQL = map[Order]string{
	ByCreation: `"links"."created_at"`, ByCode: `"links"."code"`, ByURL: `"links"."url"`,
	ByTitle:  `coalesce("links"."title", '')`,
	ByClicks: `coalesce(totals.clicks, 0)`, ByRequests: `coalesce("totals"."clicks" + "totals"."bot_clicks", 0)`,
}

// Selection is a part of a list, for the APIs that number their pages. Its caller bounds Limit.
type Selection struct {
	Filter
	Hostname string
	// AnyTags keeps the links that have at least one of them.
	AnyTags []string
	// Since and Until bound the time of creation, and are included.
	Since, Until  *time.Time
	Order         Order
	Descending    bool
	Offset, Limit int
}

// Select returns the caller's links in a selection, and how many there are on all of its pages.
func (s *Service) Select(ctx context.Context, in Selection) (page []Link, total int, err error) {
	anyTags, err := CheckTags("tags", in.AnyTags)
	if err != nil {
		return nil, 0, err
	}
	var rows []*ent.Link
	err = s.filtered(ctx, in.Filter, func(query *ent.LinkQuery) error {
		in.narrow(query, anyTags)
		total, err = query.Clone().Modify(func(links *sql.Selector) { links.Select(sql.Count("*")) }).Int(ctx)
		if err == nil && in.Offset < total && in.Limit > 0 {
			rows, err = query.Modify(in.arrange).All(ctx)
		}
		return err
	})
	page = make([]Link, len(rows))
	for i := 0; i < len(rows) && err == nil; i++ {
		page[i], err = s.Describe(ctx, rows[i])
	}
	return page, total, err
}

func (in Selection) narrow(query *ent.LinkQuery, anyTags []string) {
	if in.Hostname != "" {
		query.Where(link.Hostname(in.Hostname))
	}
	if in.Since != nil {
		query.Where(link.CreatedAtGTE(*in.Since))
	}
	if in.Until != nil {
		query.Where(link.CreatedAtLTE(*in.Until))
	}
	if len(anyTags) > 0 {
		query.Where(func(links *sql.Selector) {
			links.Where(sql.P(func(b *sql.Builder) {
				b.WriteString("jsonb_exists_any(tags, ").Arg(anyTags).WriteString("::text[])")
			}))
		})
	}
}

func (in Selection) arrange(links *sql.Selector) {
	if in.Order == ByClicks || in.Order == ByRequests {
		totals := sql.Table("click_totals").As("totals")
		links.LeftJoin(totals).On(links.C(link.FieldID), totals.C("link_id"))
	}
	direction := when(in.Descending, " DESC")
	links.OrderExpr(sql.Expr(orderSQL[in.Order]+direction), sql.Expr(links.C(link.FieldID)+direction)).
		Offset(in.Offset).Limit(in.Limit)
}
