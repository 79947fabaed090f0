package bitly

import (
	"context"

	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/core/ids"
	"waypost/internal/core/paging"
	"waypost/internal/links"
)

// groupOf returns the caller's one group, which is its tenant.
func groupOf(ctx context.Context) string {
	caller, _ := access.Caller(ctx) // It has been admitted.
	return ids.Tenant.Format(caller.TenantID)
}

func (a api) groupURL(guid string) string {
	return a.Settings.APIURL.String() + Prefix + "/groups/" + guid
}

func (a api) user(ctx context.Context, c call) (any, error) {
	tenant, err := a.Tenants.Current(ctx)
	if err != nil {
		return nil, err
	}
	return object{"name": tenant.Name, "is_active": true, "default_group_guid": groupOf(ctx)}, c.Done()
}

func (a api) groups(ctx context.Context, c call) (any, error) {
	tenant, err := a.Tenants.Current(ctx)
	if err != nil {
		return nil, err
	}
	return object{
		"groups": []object{{
			"guid": groupOf(ctx), "name": tenant.Name, "is_active": true,
			"created": tenant.CreatedAt.UTC().Format(timeLayout),
		}},
	}, c.Done()
}

func (a api) list(ctx context.Context, c call) (any, error) {
	size := c.Number("size", paging.DefaultSize, 1, paging.MaxSize)
	request := paging.Request{First: &size, After: c.Optional("search_after")}
	filter := links.Filter{Search: c.Text("query"), Tags: c.List("tags")}
	if archived := c.Choice("archived", "off", "on", "both"); archived != "both" {
		filter.Archived = new(archived == "on")
	}
	for name, standard := range map[string]string{
		"page": "1", "deeplinks": "both", "domain_deeplinks": "both", "custom_bitlink": "both", "has_qr_codes": "both",
	} {
		c.Choice(name, standard)
	}
	if err := c.Done(); err != nil {
		return nil, err
	}
	if c.id != groupOf(ctx) {
		return nil, fault.New(fault.NotFound, "You have no such group. GET %s/groups gives your guid.", Prefix)
	}
	page, err := a.Links.List(ctx, filter, links.Newest, request)
	if err != nil {
		return nil, err
	}
	shown, pagination := []object{}, object{"size": size, "search_after": "", "next": ""}
	for _, l := range page.Items {
		shown = append(shown, a.present(l.Link))
	}
	if page.HasMore {
		cursor := page.Items[size-1].Cursor
		c.query.Set("search_after", cursor)
		pagination["search_after"], pagination["next"] = cursor, a.groupURL(c.id)+"/bitlinks?"+c.query.Encode()
	}
	return object{"links": shown, "pagination": pagination}, nil
}
