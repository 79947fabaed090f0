package conversions

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"waypost/internal/billing/wallet"
	"waypost/internal/clicks"
	"waypost/internal/clicks/rollup"
	"waypost/internal/core/access"
	"waypost/internal/platform/store"
)

const day = 24 * time.Hour

// Reading is the conversions that happened in a query's range, and are credited to clicks that it would select.
// The callers of these functions must have checked that the query's tenant is theirs.
type Reading struct {
	Total Results

	db     *store.Store
	tenant uuid.UUID
	// The tallies stand for the UTC days from first until before last. The rest was read event by event.
	first, last time.Time
	raw         [rollup.Dimensions]ByValue
}

// Read sums up conversions. Without shares, By has nothing to say.
func (s *Service) Read(ctx context.Context, q clicks.Query, shares bool) (*Reading, error) {
	ctx, q = access.InTenant(ctx, q.Tenant), q.Closed()
	r := &Reading{db: s.Store, tenant: q.Tenant, first: q.From, last: q.From}
	first, last := q.From.Add(day-time.Nanosecond).Truncate(day), q.To.Truncate(day)
	if first.Before(last) && !q.OfLinks() && q.Hostname == "" && len(q.Where) == 0 {
		r.first, r.last = first, last
	}
	for d := range r.raw {
		r.raw[d] = ByValue{}
	}
	if err := r.addEvents(ctx, q, shares); err != nil {
		return nil, err
	}
	tallied := ByValue{} // Any dimension adds up to the whole, and this one has the fewest values.
	err := r.addTallies(ctx, tallied, rollup.Entry, nil)
	for _, results := range tallied {
		r.Total.Add(*results)
	}
	return r, err
}

func (r *Reading) addEvents(ctx context.Context, q clicks.Query, shares bool) error {
	where, args := `tenant_id = $5 AND link_id IS NOT NULL`, []any{q.From, r.first, r.last, q.To, q.Tenant}
	and := func(condition string, arg any) {
		args = append(args, arg)
		where += fmt.Sprintf(` AND `+condition, len(args))
	}
	if q.OfLinks() {
		and(`link_id = ANY($%d)`, q.Scopes())
	} else if q.Hostname != "" {
		and(`link_id IN (SELECT id FROM links WHERE hostname = $%d)`, q.Hostname)
	}
	for d, values := range q.Where {
		and(fmt.Sprintf(`split_part(traits, E'\t', %d)`, d)+` = ANY($%d)`, values)
	}
	part := `SELECT link_id, traits, kind, amount, currency, converts FROM conversions WHERE ` + where
	rows, _ := r.db.Query(ctx, part+` AND at >= $1 AND at < $2 UNION ALL `+part+` AND at >= $3 AND at < $4`, args...)
	var (
		link     [16]byte
		traits   pgtype.DriverBytes
		kind     Kind
		money    [1]wallet.Money
		converts bool
	)
	_, err := pgx.ForEachRow(rows, []any{&link, &traits, &kind, &money[0].Amount, &money[0].Currency, &converts},
		func() error {
			one := resultsOf(kind, money[:], converts)
			if r.Total.Add(one); !shares {
				return nil
			}
			r.raw[rollup.Link].Add(link[:], one)
			for d, rest := rollup.Link+1, []byte(traits); d < rollup.Dimensions; d++ {
				var value []byte
				value, rest, _ = bytes.Cut(rest, []byte{'\t'})
				r.raw[d].Add(value, one)
			}
			return nil
		})
	return err
}

func resultsOf(kind Kind, money []wallet.Money, converts bool) (one Results) {
	switch kind {
	case Lead:
		one.Leads = 1
	case Sale:
		one.Sales, one.Revenue = 1, money
	case Refund:
		money[0].Amount, one.Revenue = -money[0].Amount, money
	}
	if converts {
		one.Converted = 1
	}
	return one
}

// By returns the results of these values of a dimension, or with nil of all. It is safe for concurrent use.
func (r *Reading) By(ctx context.Context, d rollup.Dimension, values []string) (ByValue, error) {
	found := ByValue{}
	if r.Total.IsZero() {
		return found, nil
	}
	for value, results := range r.raw[d] {
		if values == nil || slices.Contains(values, value) {
			found.Add([]byte(value), *results)
		}
	}
	return found, r.addTallies(access.InTenant(ctx, r.tenant), found, d, values)
}

func (r *Reading) addTallies(ctx context.Context, to ByValue, d rollup.Dimension, values []string) error {
	if !r.first.Before(r.last) {
		return nil
	}
	among, args := ``, []any{r.tenant, int16(d), r.first.UTC(), r.last.UTC()}
	if values = slices.Clone(values); values != nil {
		among, args = `AND value = ANY($5)`, append(args, values)
	}
	for i := 0; i < len(values) && d == rollup.Link; i++ {
		values[i] = uuid.UUID([]byte(values[i])).String()
	}
	rows, _ := r.db.Query(ctx, `
		SELECT value, currency, sum(leads), sum(sales), sum(converted), sum(payments), sum(revenue)::bigint
		FROM conversion_tallies WHERE tenant_id = $1 AND dimension = $2 AND day >= $3 AND day < $4 `+among+`
		GROUP BY 1, 2 HAVING sum(leads + payments) > 0`, args...)
	var (
		value    string
		money    [1]wallet.Money
		sum      Results
		payments int64
	)
	_, err := pgx.ForEachRow(rows,
		[]any{&value, &money[0].Currency, &sum.Leads, &sum.Sales, &sum.Converted, &payments, &money[0].Amount},
		func() error {
			if d == rollup.Link {
				link := uuid.MustParse(value)
				value = string(link[:])
			}
			sum.Revenue = money[:min(payments, 1)]
			to.Add([]byte(value), sum)
			return nil
		})
	return err
}

// ConvertedByVariant returns how many people converted from each of a link's variants, of those who clicked since a
// time. Each person counts once, so that no one buyer can decide a test.
func (s *Service) ConvertedByVariant(ctx context.Context, link uuid.UUID, since time.Time) (map[string]int64, error) {
	rows, _ := s.Store.Query(ctx, `
		SELECT split_part(traits, E'\t', $3), count(DISTINCT coalesce(customer_id, id)) FROM conversions
		WHERE link_id = $1 AND converts AND clicked_at >= $2 GROUP BY 1`, link, since, int(rollup.Variant))
	counts, variant, n := map[string]int64{}, "", int64(0)
	_, err := pgx.ForEachRow(rows, []any{&variant, &n}, func() error {
		counts[variant] = n
		return nil
	})
	return counts, err
}
