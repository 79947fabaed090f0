package screening

import (
	"context"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"waypost/internal/edge/destination"
)

// The operator's own lists. The names are stored, beside those of the feeds.
const (
	BlockList = "block"
	AllowList = "allow"
	FileList  = "blocklist"
)

// Review is an analyst's part in an entry that matched many trusted tenants' links. The values are stored.
type Review string

// An entry that needed no analyst has none of these.
const (
	Held      Review = "held"
	Confirmed Review = "confirmed"
	Dismissed Review = "dismissed"
)

// fileReason is what visitors are told, since the file gives no reason.
const fileReason = "other"

// IsOperators reports whether a list is one of the operator's own block lists, rather than a feed.
func IsOperators(list string) bool { return list == BlockList || list == FileList }

func hitOf(list, entry, reason, location string) Hit {
	hit := Hit{Feed: list, Match: entry, Location: location, Reason: reason, Detail: reason, Score: 90}
	if IsOperators(list) {
		hit.Score = 100
	}
	return hit
}

// activeLists are the block lists that count. A feed that was turned off leaves its rows until the next sync.
func (s *Screener) activeLists() []string {
	names := []string{BlockList}
	if s.file != nil {
		names = append(names, FileList)
	}
	for _, list := range s.Lists {
		names = append(names, list.Name())
	}
	return names
}

// lookUp matches a URL against every list, and our own short domains. The allow list beats the feeds, and the
// operator's block lists beat it.
func (s *Screener) lookUp(ctx context.Context, url destination.URL) (hits []Hit, allowed, short bool, err error) {
	if unlisted, _ := ctx.Value(unlistedKey{}).(map[string]bool); unlisted[url.Location] {
		return nil, false, false, nil
	}
	target := placeOf(url)
	// The file itself decides, since its copy in Postgres may be a moment behind.
	uncopied := map[string]bool{}
	for _, p := range s.file.current().covering(target) {
		uncopied[p.text] = true
	}
	// Each creation runs this, so it is one statement, and the sub-select lets Postgres keep its plan.
	rows, err := s.Store.Query(ctx, `
		SELECT list, entry, reason, coalesce(review, ''), EXISTS (SELECT FROM unswept_entries WHERE entry_id = e.id)
		FROM unnest((SELECT $1::bytea[])) k,
			LATERAL (SELECT * FROM list_entries WHERE key = k AND params <@ $2 OFFSET 0) e
		UNION ALL SELECT '', '', '', '', false FROM hosts WHERE hostname = $3 AND domain_id IS NOT NULL`,
		asBytes(target.coveringKeys()), asBytes(target.params), url.Host)
	if err != nil {
		return nil, false, false, err
	}
	var list, entry, reason string
	var review Review
	var unswept bool
	_, err = pgx.ForEachRow(rows, []any{&list, &entry, &reason, &review, &unswept}, func() error {
		if list == FileList {
			if !uncopied[entry] {
				return nil
			}
			delete(uncopied, entry)
		}
		switch {
		case list == "":
			short = true
		case review == Dismissed || !storedPattern(entry).covers(target):
		case list == AllowList:
			allowed = true
		case slices.Contains(s.activeLists(), list):
			hit := hitOf(list, entry, reason, url.Location)
			hit.Held, hit.Unswept = review == Held, unswept
			hits = append(hits, hit)
		}
		return nil
	})
	for entry := range uncopied {
		hit := hitOf(FileList, entry, fileReason, url.Location)
		hit.Unswept = true
		hits = append(hits, hit)
	}
	return slices.DeleteFunc(hits, func(h Hit) bool { return allowed && !IsOperators(h.Feed) }), allowed, short, err
}

func (s *Screener) opinionsOfLists(ctx context.Context, hits []Hit, allowed bool) (opinions []Opinion) {
	if allowed {
		opinions = append(opinions, Opinion{Feed: AllowList, Result: Clean, Detail: "no feed was asked"})
	}
	for _, list := range s.activeLists() {
		if i := slices.IndexFunc(hits, func(h Hit) bool { return h.Feed == list }); i >= 0 {
			opinions = append(opinions, Opinion{Feed: list, Result: Listed, Detail: hits[i].Match})
		} else if IsOperators(list) || (!allowed && s.hasArrived(ctx, list)) {
			opinions = append(opinions, Opinion{Feed: list, Result: Clean})
		} else if !allowed {
			opinions = append(opinions, Opinion{Feed: list, Result: Unknown, Detail: "it has never been downloaded"})
		}
	}
	return opinions
}

// hasArrived reports whether a feed's list has ever been read whole. Until then a miss proves nothing.
func (s *Screener) hasArrived(ctx context.Context, list string) bool {
	_, arrived := s.arrived.Load(list)
	if !arrived && s.Store.QueryRow(ctx, `
		SELECT FROM list_syncs WHERE list = $1 AND synced_at IS NOT NULL`, list).Scan() == nil {
		s.arrived.Store(list, nil)
		return true
	}
	return arrived
}

// ListsBeneath reports whether the operator's lists have a page whose path begins as this URL's does.
// A fallback could reach such a page, since the visitor writes the rest of its URL.
func (s *Screener) ListsBeneath(ctx context.Context, start destination.URL) (listed bool, err error) {
	prefix := startKey(placeOf(start))
	if s.file.current().hasKeyBeginning(prefix) {
		return true, nil
	}
	return listed, s.Store.QueryRow(ctx, `
		SELECT EXISTS (SELECT FROM list_entries WHERE key >= $1 AND key < $2 AND list = $3)`,
		[]byte(prefix), beyond(prefix), BlockList).Scan(&listed)
}

// startKey begins the key of every place whose path begins as this one's does, even within a segment.
func startKey(p place) string {
	if key := p.key(); key != p.hostKey()+"/" {
		return strings.TrimSuffix(key, "/")
	}
	return p.key()
}
