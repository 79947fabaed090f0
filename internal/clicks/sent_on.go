package clicks

import (
	"cmp"
	"context"
	"time"

	"github.com/google/uuid"

	"waypost/internal/edge/routing"
	"waypost/internal/platform/store"
)

// PastVisit is a click of which no node's log says where it led.
type PastVisit struct {
	Link    uuid.UUID
	At      time.Time
	Variant uint8
	// Own are the parameters in the visitor's query.
	Own routing.UTM
}

// SentOn returns the UTM parameters that each visitor was sent on with, going by their link as it was then.
func SentOn(ctx context.Context, db store.DB, visits ...PastVisit) ([]routing.UTM, error) {
	links, times := make([]uuid.UUID, len(visits)), make([]time.Time, len(visits))
	for i, visit := range visits {
		links[i], times[i] = visit.Link, visit.At
	}
	versions, err := store.Column[version](ctx, db, `
		SELECT coalesce(
			(SELECT fields FROM link_versions WHERE link_id = link AND replaced_at > at ORDER BY number LIMIT 1),
			(SELECT coalesce(plan, '{}') || jsonb_build_object('url', url) FROM links WHERE id = link), '{}')
		FROM unnest($1::uuid[], $2::timestamptz[]) WITH ORDINALITY visits (link, at, place) ORDER BY place`,
		links, times)
	sent := make([]routing.UTM, len(versions))
	for i, v := range versions {
		sent[i] = routing.ParseUTM(string(routing.UTMPart([]byte(v.UTM.On(v.destination(visits[i]))))))
		for field, own := range visits[i].Own.Fields() {
			if value := sent[i].Fields()[field]; v.ForwardQuery {
				*value = cmp.Or(*value, *own)
			}
		}
	}
	return sent, err
}

// version is a link as its row or its history stores it.
type version struct {
	URL string `json:"url"`
	routing.Options
}

func (v *version) destination(visit PastVisit) string {
	for _, rule := range v.Rules {
		if rule.Number == visit.Variant {
			return rule.URL
		}
	}
	for _, variant := range v.Variants {
		if variant.Number == visit.Variant {
			return variant.URL
		}
	}
	for i := 0; v.Page != nil && i < len(v.Page.Buttons); i++ {
		if button := v.Page.Buttons[i]; button.Number == visit.Variant {
			return button.URL
		}
	}
	return v.URL
}
