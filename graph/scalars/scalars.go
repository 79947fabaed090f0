// Package scalars owns how the API's own scalars are read and written.
package scalars

import (
	"encoding/json"
	"errors"
	"math"
	"strings"
	"time"

	"github.com/99designs/gqlgen/graphql"

	"waypost/internal/core/calendar"
	"waypost/internal/core/metadata"
)

var (
	errNotTime  = errors.New("expected an RFC 3339 time, such as 2030-01-31T09:00:00Z")
	errNotDate  = errors.New("expected a date, such as 2030-01-31")
	errNotInt64 = errors.New("expected a whole number")
)

// MarshalTime writes UTC, whatever the server's zone.
func MarshalTime(t time.Time) graphql.Marshaler {
	return graphql.MarshalString(t.UTC().Format(time.RFC3339Nano))
}

// UnmarshalTime insists on an offset, so that no time is read in a guessed zone.
func UnmarshalTime(value any) (time.Time, error) {
	text, _ := value.(string)
	t, err := time.Parse(time.RFC3339Nano, strings.ToUpper(text))
	if err != nil {
		return t, errNotTime
	}
	return t, nil
}

// MarshalInt64 writes a JSON number.
func MarshalInt64(n int64) graphql.Marshaler { return graphql.MarshalInt64(n) }

// UnmarshalInt64 reads a number that overflows as the nearest that does not. Every argument has a
// lower limit of its own, so the service then refuses it by name.
func UnmarshalInt64(value any) (int64, error) {
	switch n := value.(type) {
	case int:
		return int64(n), nil
	case int64:
		return n, nil
	case json.Number:
		if exact, err := n.Int64(); err == nil {
			return exact, nil
		}
		rounded, _ := n.Float64()
		return UnmarshalInt64(rounded)
	case float64:
		switch {
		case n >= 1<<53:
			return math.MaxInt64, nil
		case n <= -(1 << 53):
			return math.MinInt64, nil
		case n == math.Trunc(n):
			return int64(n), nil
		}
	}
	return 0, errNotInt64
}

// MarshalDate writes a day.
func MarshalDate(d calendar.Date) graphql.Marshaler {
	return graphql.MarshalString(d.Start(time.UTC).Format(time.DateOnly))
}

// UnmarshalDate reads a day.
func UnmarshalDate(value any) (calendar.Date, error) {
	text, _ := value.(string)
	t, err := time.Parse(time.DateOnly, text)
	if err != nil {
		return calendar.Date{}, errNotDate
	}
	return calendar.DateOf(t, time.UTC), nil
}

// MarshalObject writes metadata.
func MarshalObject(o metadata.Object) graphql.Marshaler { return graphql.MarshalMap(o.OrEmpty()) }

// UnmarshalObject takes an object, as a literal or a variable.
func UnmarshalObject(value any) (metadata.Object, error) {
	object, ok := value.(map[string]any)
	if !ok {
		return nil, errors.New("expected a JSON object")
	}
	return object, nil
}
