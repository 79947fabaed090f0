package chclicks

import (
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"

	"waypost/internal/clicks"
	"waypost/internal/core/fault"
)

const readTimeout = 30 * time.Second

// farFuture is near the last time that a DateTime holds.
var farFuture = time.Date(2105, 1, 1, 0, 0, 0, 0, time.UTC)

var errNotOurs = fault.New(fault.Unavailable,
	"Statistics are unavailable, because ClickHouse does not hold this service's clicks. Links go on working.")

// question is a query, as conditions and the parameters that they are bound to.
type question struct {
	*state
	store  *Store
	query  clicks.Query
	params params
	sets   map[string][]uuid.UUID
	// scope is a condition on any table but `history`, and filter on raw clicks.
	scope, filter string
}

// inRange is a condition on raw clicks. The periods let ClickHouse pass over partitions.
const inRange = `at >= fromUnixTimestamp64Micro({from:Int64}) AND at < fromUnixTimestamp64Micro({to:Int64})
	AND period >= {firstPeriod:UInt32} AND period <= {lastPeriod:UInt32}`

// ask fails at once while ClickHouse is known to be down, so that no screen waits for it.
func (s *Store) ask(ctx context.Context, q clicks.Query) (*question, error) {
	if t := s.trouble.Load(); t != nil && !t.readable && fault.CodeOf(t.err) == fault.Unavailable {
		return nil, errDown
	} else if t != nil && !t.readable {
		return nil, errNotOurs
	}
	st, err := s.state(ctx, s.db)
	if err != nil {
		return nil, err
	}
	q = q.Within(time.Unix(0, 0), farFuture)
	if q.From.After(q.To) {
		q.From, q.To = time.Unix(0, 0), time.Unix(0, 0)
	}
	a := &question{state: st, store: s, query: q, scope: "1", filter: "1", params: params{
		"scope": q.ID(), "from": q.From.UnixMicro(), "to": q.To.UnixMicro(), "lastPeriod": q.To.Unix(),
		"firstPeriod": max(q.From.Truncate(day).Unix(), st.rawFrom.Unix()), "rawFrom": st.rawFrom.Unix(),
	}}
	if q.Link != uuid.Nil {
		a.scope = `link = {scope:UUID}`
	} else if q.Hostname != "" {
		a.scope = `domain = {scope:UUID}`
	}
	for d, values := range q.Where {
		if name := fmt.Sprintf("values%d", d); len(values) > 0 {
			a.filter, a.params[name] = a.filter+` AND `+filterSQL(d)+` IN {`+name+`:Array(String)}`, values
		}
	}
	if q.Among != nil {
		a.among(q.Among)
	}
	return a, nil
}

// among keeps the clicks of these links.
func (a *question) among(links []uuid.UUID) {
	a.scope, a.sets = a.scope+` AND link IN among`, map[string][]uuid.UUID{"among": links}
}

// raw is the condition for the raw clicks that the query selects.
func (a *question) raw() string { return a.scope + ` AND ` + a.filter + ` AND ` + inRange }

func (a *question) each(ctx context.Context, sql string, read func(*row)) error {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	return a.store.query(ctx, statement{
		SQL: sql, Params: a.params, Sets: a.sets,
		Settings: map[string]string{"max_execution_time": fmt.Sprint(readTimeout.Seconds())},
	}, read)
}
