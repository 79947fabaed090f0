package clicks

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"waypost/internal/core/access"
)

// Visit is one stored request, by a person or a bot. What is unknown is empty.
type Visit struct {
	At                                         time.Time
	Bot                                        bool
	Referrer, UserAgent, Country, Region, City string
}

// VisitRange is a part of a list of visits, newest first.
type VisitRange struct {
	Offset, Limit int
	PeopleOnly    bool
}

// Visits returns a part of the stored requests that a query selects, and how many it selects in all.
func (s *Service) Visits(ctx context.Context, q Query, part VisitRange) (visits []Visit, total int, err error) {
	ctx = access.InTenant(ctx, q.Tenant)
	where := q.closed().condition()
	if part.PeopleOnly {
		where.and(`class = 0`)
	}
	err = s.inSnapshot(ctx, func(now *snapshot) error {
		if err := now.QueryRow(ctx, `SELECT count(*) FROM clicks WHERE `+where.String(), where.args...).
			Scan(&total); err != nil || total <= part.Offset {
			return err
		}
		rows, err := now.Query(ctx, fmt.Sprintf(`
			SELECT at, class <> 0, coalesce(referrer, ''), coalesce(user_agent, ''), coalesce(country, ''),
				coalesce(region, ''), coalesce(city, '')
			FROM clicks WHERE %s ORDER BY at DESC, ctid OFFSET %d
			LIMIT %d`, where, part.Offset, part.Limit), where.args...)
		if err == nil {
			visits, err = pgx.CollectRows(rows, pgx.RowToStructByPos[Visit])
		}
		return err
	})
	return visits, total, err
}
