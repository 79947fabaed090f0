package answer

import (
	"encoding/binary"
	"net/http"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/google/uuid"

	"waypost/internal/edge/projection"
	"waypost/internal/edge/routing"
)

// followRouting answers for a link that is being served.
func followRouting(link *projection.Record, visit *Visit, sharedFor time.Duration) Answer {
	options, err := projection.DecodeRouting(link.Routing)
	if err != nil {
		return CannotTell
	}
	if visit.Preview {
		preview := Answer{State: Preview, Status: http.StatusOK}
		if !link.Private && !options.HasForm() {
			preview.Targets = reachable(options, string(link.Location), visit.At)
		}
		return preview
	}
	if refusal, refused := refuseToForward(options, visit); refused {
		return refusal
	}
	a := Answer{State: Live, Status: link.Status, Routing: options, Counted: !link.Uncounted}
	if visit.Unfurler && options.Card != nil && !visit.Unlocked {
		a.State, a.Status = Card, http.StatusOK
	}
	switch {
	case options.Page != nil:
		return a.onPage(visit)
	case !options.HasForm():
	case visit.Unlocked:
		a.Status = http.StatusSeeOther // Any other could post the form on to the destination.
	case a.State == Card:
		return a
	case options.PasswordHash == "":
		return Answer{State: Confirm, Status: http.StatusOK, Routing: options}
	default:
		return Answer{State: Locked, Status: http.StatusOK, Routing: options}
	}
	a.Location = []byte(Forward(options, a.choose(link, visit), visit))
	if options.AppFallbackURL != "" && a.State == Live {
		a.handOff(visit)
	}
	if a.Personal = isPersonal(options); !a.Personal {
		a.SharedFor = untilNextWindow(options.Rules, visit.At, sharedFor)
	}
	return a
}

// choose returns the stored destination for a visit, and notes which it is.
func (a *Answer) choose(link *projection.Record, visit *Visit) string {
	for i, unmet := range Judge(a.Routing, visit) {
		if rule := &a.Routing.Rules[i]; unmet == NoCondition {
			a.Rule, a.Number = i+1, rule.Number
			return rule.URL
		}
	}
	if variant := split(a.Routing.Variants, link.LinkID, visit.Visitor); variant != nil {
		a.Number = variant.Number
		return variant.URL
	}
	return string(link.Location)
}

// split mixes the link in, so that a visitor's side in one test says nothing of another.
func split(variants []routing.Variant, link uuid.UUID, visitor uint64) *routing.Variant {
	total := 0
	for _, variant := range variants {
		total += variant.Weight
	}
	draw := int(xxhash.Sum64(binary.BigEndian.AppendUint64(link[:], visitor)) % uint64(max(total, 1)))
	for i := range variants {
		if draw -= variants[i].Weight; draw < 0 {
			return &variants[i]
		}
	}
	return nil
}

// isPersonal counts the query as the visitor's, since a CDN may leave it out of its cache key.
func isPersonal(options *routing.Options) bool {
	for i := range options.Rules {
		if r := &options.Rules[i]; len(r.Countries)+len(r.Platforms)+len(r.Languages) > 0 || r.QueryName != "" {
			return true
		}
	}
	return len(options.Variants) > 0 || options.ForwardQuery || options.HasForm() || options.Card != nil ||
		options.AppFallbackURL != ""
}

func untilNextWindow(rules []routing.Rule, now time.Time, limit time.Duration) time.Duration {
	for i := range rules {
		for _, boundary := range [...]*time.Time{rules[i].From, rules[i].Until} {
			if boundary != nil && boundary.After(now) {
				limit = min(limit, boundary.Sub(now))
			}
		}
	}
	return limit
}
