// Package answer owns what a visitor gets, given the records. It reads no store and no clock and
// knows nothing of the server, so an answer can be worked out anywhere.
package answer

import (
	"net/http"
	"time"

	"waypost/internal/core/settings"
	"waypost/internal/edge/destination"
	"waypost/internal/edge/projection"
	"waypost/internal/edge/routing"
)

// State is the kind of an answer.
type State uint8

// All but Live are pages.
const (
	Live State = iota
	Unknown
	Expired
	Deactivated
	Blocked
	// Unavailable means that the link may exist, but nothing can say.
	Unavailable
	// Limited means that the client has asked for too many unknown codes.
	Limited
	// Locked asks for the link's password.
	Locked
	// Card is the link's social card, for an unfurler.
	Card
	// Preview says where the link goes.
	Preview
	// Oversized means that there is too much to forward.
	Oversized
	// Confirm asks the visitor to press a button.
	Confirm
	// OwnPage is the link's own page, and ContactCard the file that it offers.
	OwnPage
	ContactCard
	// Handoff is a page that tries an app, and goes on to the fallback.
	Handoff
)

// StateNames is indexed by State.
var StateNames = [...]string{
	"live", "unknown", "expired", "deactivated", "blocked", "unavailable", "limited", "locked", "card",
	"preview", "oversized", "confirm", "page", "contact", "handoff",
}

func (s State) String() string { return StateNames[s] }

// Visit is all of a request that can decide its answer.
type Visit struct {
	At time.Time
	// Query follows the "?", and Path the code. Both are as they were sent.
	Query, Path []byte
	// Preview means that the visitor asks where the link goes.
	Preview bool

	// The rest matter only to a link with routing.
	Country  [2]byte
	Platform routing.Platform
	// Languages is the Accept-Language header.
	Languages string
	// Visitor is the same for each of one visitor's requests.
	Visitor  uint64
	Unfurler bool
	// Unlocked means that the visitor has given the link's password, or pressed its button.
	Unlocked bool
}

// Answer is a redirect or a page.
type Answer struct {
	State  State
	Status int
	// Reason is set when the state is Blocked.
	Reason projection.Reason
	// Credit names the feed behind a block, if there is one. It points into the link's record.
	Credit []byte
	// Location may point into the link's record. A Card has one unless it is a secret,
	// and an Expired link if it leads on.
	Location []byte
	// Targets are a Preview's: where visitors can go now. There are none if that is a secret.
	Targets []string
	// Routing is nil for a plain link, and for one that is not being served.
	Routing *routing.Options
	// Rule is the place of the rule that won, from 1.
	Rule int
	// Number is that of the rule or variant taken.
	Number uint8
	// Personal means that another visitor could get another answer.
	Personal bool
	// SharedFor is how long a shared cache could keep the answer without outliving the link.
	SharedFor time.Duration
	// Counted means that the visit is a click.
	Counted bool
	// Brandable means that the domain's own fallback or page may stand in for the platform's.
	Brandable bool
	// Unassigned keeps the visitor from the domain's fallback, where the code may be a stranger's.
	Unassigned bool
}

// The answers that need no record.
var (
	NoSuchLink = Answer{State: Unknown, Status: http.StatusNotFound, Brandable: true}
	// NotHere is for a code of an earlier owner of the hostname, which the present one may not capture.
	NotHere    = Answer{State: Unknown, Status: http.StatusNotFound}
	CannotTell = Answer{State: Unavailable, Status: http.StatusServiceUnavailable}
	TooMany    = Answer{State: Limited, Status: http.StatusTooManyRequests}
)

// Resolve answers a visit to a link. The zero Record stands for a tenant that was never suspended.
func Resolve(link, tenant *projection.Record, host *projection.Host, visit *Visit) Answer {
	switch {
	case link.State == projection.Blocked:
		return blocked(link)
	case tenant.State == projection.Blocked:
		return blocked(tenant)
	case !host.Serves(link.TenantID):
		return NotHere
	case link.State == projection.Deleted || tenant.State == projection.Deleted:
		return NoSuchLink
	case link.State == projection.Deactivated:
		return Answer{State: Deactivated, Status: http.StatusGone, Brandable: true}
	case !link.Started(visit.At):
		return NoSuchLink
	case link.Expired(visit.At):
		return expired(link, visit)
	case len(link.Location) == 0:
		return CannotTell
	case string(link.Location) == destination.Unassigned:
		return Answer{State: Unknown, Status: http.StatusNotFound, Brandable: true, Unassigned: true}
	}
	sharedFor := settings.CDNLifetime
	if link.ExpiresAt != 0 {
		sharedFor = min(sharedFor, time.UnixMicro(link.ExpiresAt).Sub(visit.At))
	}
	a := Answer{
		State: Live, Status: link.Status, Location: link.Location, SharedFor: sharedFor, Counted: !link.Uncounted,
	}
	if len(link.Routing) > 0 || visit.Preview {
		a = followRouting(link, visit, sharedFor)
	}
	// Even an answer with no click ID must not be shared, or people would get it too.
	a.Personal = a.Personal || len(link.ClickKey) > 0
	return a
}

func expired(link *projection.Record, visit *Visit) Answer {
	if options, err := projection.DecodeRouting(link.Routing); err == nil && options.ExpiredURL != "" {
		location := options.ExpiredURL
		if options.ForwardQuery {
			location = WithQuery(location, visit.Query)
		}
		return Answer{State: Expired, Status: http.StatusFound, Location: []byte(location)}
	}
	return Answer{State: Expired, Status: http.StatusGone, Brandable: true}
}

func blocked(record *projection.Record) Answer {
	status := http.StatusForbidden
	if record.Reason == projection.Legal {
		status = http.StatusUnavailableForLegalReasons
	}
	return Answer{State: Blocked, Status: status, Reason: record.Reason, Credit: record.Credit}
}
