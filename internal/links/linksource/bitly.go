package linksource

import (
	"cmp"
	"context"
	"net/http"
	"net/url"

	"waypost/internal/links/linkfile"
)

type bitly struct{ api }

type bitlyGroup struct {
	GUID string `json:"guid"`
}

type bitlink struct {
	ID          string     `json:"id"`
	Link        string     `json:"link"`
	LongURL     string     `json:"long_url"`
	Title       string     `json:"title"`
	Tags        []string   `json:"tags"`
	CreatedAt   string     `json:"created_at"`
	ExpiresAt   string     `json:"expiration_at"`
	Archived    bool       `json:"archived"`
	Deleted     bool       `json:"is_deleted"`
	CustomLinks []string   `json:"custom_bitlinks"`
	DeepLinks   []struct{} `json:"deeplinks"`
}

func (b *bitly) check(ctx context.Context) error {
	_, err := b.groups(ctx, once)
	return err
}

func (b *bitly) groups(ctx context.Context, retries patience) ([]bitlyGroup, error) {
	var list struct{ Groups []bitlyGroup }
	if _, err := b.get(ctx, "/groups", retries, &list); err != nil {
		return nil, err
	}
	if list.Groups == nil {
		return nil, b.notTheService()
	}
	return list.Groups, nil
}

func (b *bitly) read(ctx context.Context, each func(...linkfile.Row) error) error {
	groups, err := b.groups(ctx, anHour)
	if err != nil {
		return err
	}
	for _, group := range groups {
		if err := b.readGroup(ctx, group, each); err != nil {
			return err
		}
	}
	return nil
}

func (b *bitly) readGroup(ctx context.Context, group bitlyGroup, each func(...linkfile.Row) error) error {
	query := url.Values{"size": {"100"}, "archived": {"both"}}
	for seen := map[string]bool{}; ; {
		var page struct {
			Links      []bitlink
			Pagination struct {
				SearchAfter string `json:"search_after"`
			}
		}
		if _, err := b.get(ctx, "/groups/"+url.PathEscape(group.GUID)+"/bitlinks?"+query.Encode(), anHour,
			&page); err != nil {
			return err
		}
		for _, link := range page.Links {
			if link.Deleted {
				continue
			}
			if err := each(link.rows()...); err != nil {
				return err
			}
		}
		cursor := page.Pagination.SearchAfter
		if cursor == "" {
			return ctx.Err()
		} else if seen[cursor] {
			return b.notTheService()
		}
		seen[cursor] = true
		query.Set("search_after", cursor)
	}
}

func (link bitlink) rows() []linkfile.Row {
	row := linkfile.Row{URL: link.LongURL, Title: link.Title, Archived: link.Archived, UnreadTotal: link.ID}
	row.Host, row.Code = linkfile.SplitShortLink(cmp.Or(link.Link, link.ID))
	row.CreatedAt, row.ExpiresAt = timeOf(&row, link.CreatedAt), timeOf(&row, link.ExpiresAt)
	if len(link.DeepLinks) > 0 {
		row.Losses = []string{"its deep links into apps"}
	}
	if len(link.Tags) > 0 {
		row.Tags = link.Tags
	}
	return linkfile.WithCustomLinks(row, link.CustomLinks)
}

// total costs a call of the account's monthly quota. more is false once it is of no use to ask for another.
func (b *bitly) total(ctx context.Context, id string) (clicks *int64, more bool) {
	var summary struct {
		Total *int64 `json:"total_clicks"`
	}
	status, err := b.get(ctx, "/bitlinks/"+escapePath(id)+"/clicks/summary?unit=month&units=-1", aMinute, &summary)
	return summary.Total, err == nil || status == http.StatusBadRequest || status == http.StatusForbidden ||
		status == http.StatusNotFound || status == http.StatusGone
}
