package links

import (
	"cmp"
	"strings"
	"time"

	"entgo.io/ent/dialect/sql"

	"waypost/ent"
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

// UnstoppedSQL holds for a row of links that nobody has blocked or switched off.
const UnstoppedSQL = `(block_reason IS NULL AND NOT deactivated)`

// UnexpiredSQL holds for a row of links with time and clicks left. now is an SQL expression.
func UnexpiredSQL(now string) string {
	return `(NOT cap_reached AND (expires_at IS NULL OR expires_at > ` + now + `))`
}

// stateSQL is stateOf in SQL, with ? for the time. Naming ever_stopped lets it use that index.
var stateSQL = map[State]string{
	Blocked:     `ever_stopped AND block_reason IS NOT NULL`,
	Deactivated: `ever_stopped AND block_reason IS NULL AND deactivated`,
	Scheduled:   UnstoppedSQL + ` AND starts_at > ?`,
	Expired:     UnstoppedSQL + ` AND (starts_at IS NULL OR starts_at <= ?) AND NOT ` + UnexpiredSQL("?"),
	Active:      UnstoppedSQL + ` AND (starts_at IS NULL OR starts_at <= ?) AND ` + UnexpiredSQL("?"),
}

func inState(state State, now time.Time) predicate.Link {
	return func(s *sql.Selector) {
		s.Where(sql.P(func(b *sql.Builder) {
			for i, part := range strings.Split("("+cmp.Or(stateSQL[state], "false")+")", "?") {
				if i > 0 {
					b.Arg(now)
				}
				b.WriteString(part)
			}
		}))
	}
}
