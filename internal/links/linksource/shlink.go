package linksource

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"waypost/internal/core/fault"
	"waypost/internal/edge/routing"
	"waypost/internal/links/linkfile"
)

type shlink struct{ api }

type shlinkURL struct {
	ShortCode, ShortURL, LongURL, Domain, DateCreated, Title string

	Tags []string
	Meta struct {
		ValidSince, ValidUntil string
		MaxVisits              *int64
	}
	VisitsSummary struct{ Total *int64 }
	// ForwardQuery is left out by the oldest servers, which always do.
	ForwardQuery *bool
	// HasRedirectRules is left out by older servers.
	HasRedirectRules *bool
	// Shlink 3 has these in place of a summary and of rules.
	VisitsCount    *int64
	DeviceLongURLs map[string]string
}

type shlinkPage struct {
	Data       []shlinkURL
	Pagination struct{ PagesCount, TotalItems int }
}

func (s *shlink) check(ctx context.Context) error {
	_, err := s.page(ctx, 1, pass{passes[0].order, 1}, once)
	return err
}

// pass is one way through the list.
type pass struct {
	order string
	size  int
}

// Shlink orders by one field, and none is unique: a code can be on several domains. Links that tie can change places
// between pages, so what one pass misses is sought by another whose pages end elsewhere.
var passes = []pass{{"shortCode-ASC", 100}, {"shortCode-DESC", 97}, {"dateCreated-ASC", 89}}

func (s *shlink) page(ctx context.Context, number int, of pass, retries patience) (*shlinkPage, error) {
	var list struct{ ShortURLs *shlinkPage }
	if _, err := s.get(ctx, fmt.Sprintf("/short-urls?page=%d&itemsPerPage=%d&orderBy=%s", number, of.size, of.order),
		retries, &list); err != nil {
		return nil, err
	}
	if list.ShortURLs == nil {
		return nil, s.notTheService()
	}
	return list.ShortURLs, nil
}

func (s *shlink) read(ctx context.Context, each func(...linkfile.Row) error) error {
	given, total := map[[sha256.Size]byte]bool{}, 0
	for _, way := range passes {
		// A link that is made or deleted meanwhile shifts the pages, and can hide a miss from the count.
		steady := true
		for number, pages := 1, 1; number <= pages; number++ {
			page, err := s.page(ctx, number, way, anHour)
			if err == nil {
				err = s.giveNew(ctx, page.Data, given, each)
			}
			if err != nil {
				return err
			}
			steady = steady && (number == 1 || page.Pagination.TotalItems == total)
			if pages, total = page.Pagination.PagesCount, page.Pagination.TotalItems; len(page.Data) == 0 {
				break
			}
		}
		if steady && len(given) >= total {
			break
		}
	}
	if len(given) < total {
		return fault.New(fault.InvalidInput, "Shlink says that it has %d. Import again to bring the rest.", total)
	}
	return nil
}

func (s *shlink) giveNew(
	ctx context.Context, page []shlinkURL, given map[[sha256.Size]byte]bool, each func(...linkfile.Row) error,
) error {
	for _, link := range page {
		key := sha256.Sum256([]byte(link.Domain + "/" + link.ShortCode))
		if given[key] {
			continue
		}
		given[key] = true
		rules, err := s.rules(ctx, link)
		row := link.row(rules)
		if errors.Is(err, errRulesMissing) {
			row.Losses = append(row.Losses, "its redirect rules, which Shlink did not give")
		} else if err != nil {
			return err
		}
		if err := each(row); err != nil {
			return err
		}
	}
	return nil
}

var errRulesMissing = errors.New("the rules were not found")

func (s *shlink) rules(ctx context.Context, link shlinkURL) ([]linkfile.ShlinkRule, error) {
	var list struct{ RedirectRules []linkfile.ShlinkRule }
	if link.DeviceLongURLs != nil {
		for _, device := range slices.Sorted(maps.Keys(link.DeviceLongURLs)) {
			if target := link.DeviceLongURLs[device]; target != "" {
				list.RedirectRules = append(list.RedirectRules, linkfile.ShlinkRule{
					LongURL: target, Conditions: []linkfile.ShlinkCondition{{Type: "device", MatchValue: device}},
				})
			}
		}
		return list.RedirectRules, nil
	}
	if link.HasRedirectRules != nil && !*link.HasRedirectRules {
		return nil, nil
	}
	path := "/short-urls/" + escapePath(link.ShortCode) + "/redirect-rules"
	if link.Domain != "" {
		path += "?domain=" + url.QueryEscape(link.Domain)
	}
	status, err := s.get(ctx, path, anHour, &list)
	if status == http.StatusNotFound && link.HasRedirectRules == nil { // The server is from before rules.
		return nil, nil
	} else if status == http.StatusNotFound {
		return nil, errRulesMissing
	}
	return list.RedirectRules, err
}

func (link shlinkURL) row(rules []linkfile.ShlinkRule) linkfile.Row {
	host, _ := linkfile.SplitShortLink(link.ShortURL)
	row := linkfile.Row{
		Host: cmp.Or(strings.ToLower(link.Domain), host), Code: link.ShortCode, URL: link.LongURL, Title: link.Title,
		Clicks: cmp.Or(link.VisitsSummary.Total, link.VisitsCount), ClickCap: link.Meta.MaxVisits,
	}
	row.CreatedAt, row.StartsAt, row.ExpiresAt = timeOf(&row, link.DateCreated), timeOf(&row, link.Meta.ValidSince),
		timeOf(&row, link.Meta.ValidUntil)
	if len(link.Tags) > 0 {
		row.Tags = link.Tags
	}
	if forwards := *cmp.Or(link.ForwardQuery, new(true)); forwards || len(rules) > 0 {
		row.Routing = &routing.Options{ForwardQuery: forwards}
		linkfile.AddShlinkRules(&row, rules)
	}
	return row
}
