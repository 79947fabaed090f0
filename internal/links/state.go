package links

import (
	"time"

	"entgo.io/ent/dialect/sql"

	"waypost/ent"
	"waypost/ent/link"
	"waypost/ent/predicate"
)

// State is what a visitor to a link gets.
type State string

// Each state beats those below it.
const (
	Blocked     State = "BLOCKED"
	Deactivated State = "DEACTIVATED"
	Scheduled   State = "SCHEDULED"
	Expired     State = "EXPIRED"
	Active      State = "ACTIVE"
)

func stateOf(row *ent.Link, now time.Time) State {
	switch {
	case row.BlockReason != nil:
		return Blocked
	case row.Deactivated:
		return Deactivated
	case row.StartsAt != nil && now.Before(*row.StartsAt):
		return Scheduled
	case row.CapReached, row.ExpiresAt != nil && !now.Before(*row.ExpiresAt):
		return Expired
	default:
		return Active
	}
}

// inState is stateOf in SQL. Naming ever_stopped lets it use that index.
func inState(state State, now time.Time) predicate.Link {
	unstopped := link.And(link.BlockReasonIsNil(), link.Deactivated(false))
	started := link.Or(link.StartsAtIsNil(), link.StartsAtLTE(now))
	switch state {
	case Blocked:
		return link.And(link.EverStopped(true), link.BlockReasonNotNil())
	case Deactivated:
		return link.And(link.EverStopped(true), link.BlockReasonIsNil(), link.Deactivated(true))
	case Scheduled:
		return link.And(unstopped, link.StartsAtGT(now))
	case Expired:
		return link.And(unstopped, started, link.Or(link.CapReached(true), link.ExpiresAtLTE(now)))
	case Active:
		return link.And(unstopped, started, link.CapReached(false),
			link.Or(link.ExpiresAtIsNil(), link.ExpiresAtGT(now)))
	default:
		return func(s *sql.Selector) { s.Where(sql.False()) }
	}
}
