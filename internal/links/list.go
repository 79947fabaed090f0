package links

import (
	"cmp"
	"context"
	"strings"

	"entgo.io/ent/dialect/sql"
	"github.com/google/uuid"

	"waypost/ent"
	"waypost/ent/link"
	"waypost/ent/predicate"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/core/ids"
	"waypost/internal/core/paging"
	"waypost/internal/edge/destination"
	"waypost/internal/platform/fair"
	"waypost/internal/platform/store"
)

// Filter narrows a list. Its zero value keeps every link.
type Filter struct {
	// Search is a short URL, an external ID, or text to find in the code, destinations, title, notes and tags.
	Search string
	State  State
	Domain string
	// Tags must all be on a link.
	Tags     []string
	Archived *bool
	// Deleted asks for the links that can be brought back, in place of the others.
	Deleted bool
	Kind    Kind
	// Broken keeps the links of which a destination has stayed broken.
	Broken     bool
	Origin     Origin `json:",omitempty"`
	ExternalID string `json:",omitempty"`
	// Folder is uuid.Nil for the links that are in none. Creator is a user or a key.
	Folder, Creator *uuid.UUID `json:",omitempty"`
	// Metadata conditions must all hold.
	Metadata []MetadataCondition `json:",omitempty"`
}

// NoFolder is what a filter names for the links that are in none.
const NoFolder = "none"

// By narrows the filter to a folder and a creator as the APIs name them. Either may be empty.
func (f Filter) By(folder, creator string) Filter {
	if folder == NoFolder {
		f.Folder = new(uuid.Nil)
	} else if folder != "" {
		f.Folder = new(cmp.Or(ids.Folder.Parse(folder), uuid.Max))
	}
	if creator != "" {
		f.Creator = new(cmp.Or(ids.User.Parse(creator), ids.APIKey.Parse(creator)))
	}
	return f
}

// Sort is the order of a list.
type Sort string

// Any other value is Newest.
const (
	Newest      Sort = "NEWEST"
	Oldest      Sort = "OLDEST"
	MostClicked Sort = "MOST_CLICKED"
	// HandMadeFirst is Newest, with the links that were made in the app ahead of the rest.
	HandMadeFirst Sort = "HAND_MADE_FIRST"
)

// Listed is a link and its place in a list.
type Listed struct {
	Link
	Cursor string
}

// List returns a page of the caller's links.
func (s *Service) List(
	ctx context.Context, filter Filter, sort Sort, request paging.Request,
) (page paging.Page[Listed], err error) {
	inSecond := sort == HandMadeFirst && request.After != nil && strings.HasPrefix(*request.After, afterHandMade)
	if inSecond {
		request.After = new((*request.After)[len(afterHandMade):])
	}
	window, err := request.Window(sort == Oldest)
	if err != nil {
		return page, err
	}
	var rows []*ent.Link
	switch sort {
	case MostClicked:
		rows, err = s.mostClicked(ctx, filter, window)
	case HandMadeFirst:
		rows, err = s.handMadeFirst(ctx, filter, request, inSecond)
	default:
		err = s.filtered(ctx, filter, func(query *ent.LinkQuery) error {
			rows, err = query.Modify(window.Apply).All(ctx)
			return err
		})
	}
	if err != nil {
		return page, err
	}
	listed := make([]Listed, len(rows))
	for i, row := range rows {
		if listed[i].Link, err = s.Describe(ctx, row); err != nil {
			return page, err
		}
		if listed[i].Cursor = paging.Cursor(row.CreatedAt, row.ID); sort == MostClicked {
			listed[i].Cursor = paging.RankCursor(rankOf(row), row.ID)
		} else if sort == HandMadeFirst && row.Origin != string(FromApp) {
			listed[i].Cursor = afterHandMade + listed[i].Cursor
		}
	}
	return paging.Cut(window, listed), nil
}

// Count returns how many of the caller's links pass the filter.
func (s *Service) Count(ctx context.Context, filter Filter) (count int, err error) {
	err = s.filtered(ctx, filter, func(query *ent.LinkQuery) error {
		count, err = query.Modify(func(links *sql.Selector) { links.Select(sql.Count("*")) }).Int(ctx)
		return err
	})
	return count, err
}

// listings keeps one tenant's searches and counts from taking every connection.
var listings = &fair.Pool{Name: "lists of links", Size: 8, Share: 4, Queue: 1024}

func (s *Service) filtered(ctx context.Context, filter Filter, run func(*ent.LinkQuery) error) error {
	if _, err := access.Require(ctx, access.LinksRead); err != nil {
		return err
	}
	release, err := listings.Take(ctx, fair.Caller(ctx))
	if err != nil {
		return err
	}
	defer release()
	conditions, err := s.conditions(ctx, filter)
	if err != nil {
		return err
	}
	return s.Store.InTx(ctx, func(tx *store.Tx) error {
		// A common word is found soonest newest first, and a rare one through the trigram index. A plan
		// that was kept from an earlier search cannot tell which this is.
		if _, err := tx.Exec(ctx, `
			SELECT set_config('plan_cache_mode', 'force_custom_plan', true),
				set_config('jit', 'off', true)`); err != nil {
			return err
		}
		return run(tx.Ent.Link.Query().Where(conditions...).Modify(func(links *sql.Selector) {
			links.From(sql.Table(Searchable(ctx)).As(link.Table))
		}).LinkQuery)
	})
}

func (s *Service) conditions(ctx context.Context, filter Filter) ([]predicate.Link, error) {
	conditions := []predicate.Link{link.DeletedAtIsNil()}
	if filter.Deleted {
		conditions[0] = s.recoverable()
	}
	if filter.Domain != "" {
		hostname, err := s.Domains.Named(ctx, filter.Domain)
		if err != nil {
			return nil, err
		}
		conditions = append(conditions, link.Hostname(hostname))
	}
	if filter.Folder != nil && *filter.Folder == uuid.Nil {
		conditions = append(conditions, link.FolderIDIsNil())
	} else if filter.Folder != nil {
		conditions = append(conditions, link.FolderID(*filter.Folder))
	}
	if filter.Creator != nil {
		conditions = append(conditions, link.CreatedBy(*filter.Creator))
	}
	if filter.Archived != nil {
		conditions = append(conditions, link.Archived(*filter.Archived))
	}
	if tags, err := CheckTags("tags", filter.Tags); err != nil {
		return nil, err
	} else if len(tags) > 0 {
		conditions = append(conditions, func(links *sql.Selector) {
			links.Where(sql.P(func(b *sql.Builder) {
				b.WriteString("tags @> to_jsonb(").Arg(tags).WriteString("::text[])")
			}))
		})
	}
	if filter.State != "" {
		conditions = append(conditions, inState(filter.State, s.Now()))
	}
	switch filter.Kind {
	case Redirect:
		conditions = append(conditions, link.URLNotIn(destination.Unassigned, destination.OwnPage))
	case Page:
		conditions = append(conditions, link.URLDigest(digest(destination.OwnPage)))
	case Unassigned:
		conditions = append(conditions, link.URLDigest(digest(destination.Unassigned)))
	}
	if filter.Broken {
		conditions = append(conditions, func(links *sql.Selector) {
			links.Where(sql.ExprP(links.C(link.FieldID) + ` IN (SELECT subject_id FROM destinations WHERE ` +
				BrokenSQL + `)`))
		})
	}
	more, err := filter.ofPrograms()
	if err != nil {
		return nil, err
	}
	conditions = append(conditions, more...)
	text := strings.TrimSpace(filter.Search)
	if err := fault.CheckText("search", text, destination.MaxBytes); err != nil || text == "" {
		return conditions, err
	}
	if id, err := s.ReachedBy(ctx, text); err == nil {
		if own, err := s.Store.Ent.Link.Query().Where(link.ID(id)).Exist(ctx); own || err != nil {
			return append(conditions, link.ID(id)), err
		}
	}
	matches := []predicate.Link{tagContains(text), link.ExternalID(text)}
	for _, spelling := range spellingsOf(text) {
		matches = append(matches, contains(searchedText, spelling), contains(hasMore+" AND "+alsoSearched, spelling))
	}
	return append(conditions, link.Or(matches...)), nil
}

const maxMetadataConditions = 10

func (f Filter) ofPrograms() (conditions []predicate.Link, err error) {
	if f.Origin != "" {
		conditions = append(conditions, link.Origin(string(f.Origin)))
	}
	if f.ExternalID != "" {
		conditions = append(conditions, link.ExternalID(f.ExternalID))
	}
	if len(f.Metadata) > maxMetadataConditions {
		return nil, fault.At("metadata", fault.InvalidInput, "A filter has at most %d of these.", maxMetadataConditions)
	}
	for _, one := range f.Metadata {
		condition, err := one.predicate()
		if err != nil {
			return nil, err
		}
		conditions = append(conditions, condition)
	}
	return conditions, fault.CheckText("externalId", f.ExternalID, maxExternalIDChars)
}
