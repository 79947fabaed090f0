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
	Expired     State = "EXPIRED"
	Scheduled   State = "SCHEDULED"
	Active      State = "ACTIVE"
)

func stateOf(row *ent.Link, now time.Time) State {
	switch {
	case row.BlockReason != nil:
		return Blocked
	case row.Deactivated:
		return Deactivated
	case row.CapReached, row.ExpiresAt != nil && !now.Before(*row.ExpiresAt):
		return Expired
	case row.StartsAt != nil && now.Before(*row.StartsAt):
		return Scheduled
	default:
		return Active
	}
}

// inState is stateOf in SQL. Naming ever_stopped lets it use that index.
func inState(state State, now time.Time) predicate.Link {
	unstopped := link.And(link.BlockReasonIsNil(), link.Deactivated(false))
	unexpired := link.And(link.CapReached(false), link.Or(link.ExpiresAtIsNil(), link.ExpiresAtGT(now)))
	switch state {
	case Blocked:
		return link.And(link.EverStopped(true), link.BlockReasonNotNil())
	case Deactivated:
		return link.And(link.EverStopped(true), link.BlockReasonIsNil(), link.Deactivated(true))
	case Expired:
		return link.And(unstopped, link.Or(link.CapReached(true), link.ExpiresAtLTE(now)))
	case Scheduled:
		return link.And(unstopped, unexpired, link.StartsAtGT(now))
	case Active:
		return link.And(unstopped, unexpired, link.Or(link.StartsAtIsNil(), link.StartsAtLTE(now)))
	default:
		return func(s *sql.Selector) { s.Where(sql.False()) }
	}
}
