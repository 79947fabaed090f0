package checker

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"waypost/e2e/harness"
)

func TestEachBudgetHoldsToItsEdge(t *testing.T) {
	visitAt := func(second float64, answer harness.Answer) []visit {
		return []visit{{node: "a", window: between(second, second+0.1), answer: answer}}
	}
	busy := harness.Answer{Status: http.StatusServiceUnavailable, RetryAfter: "5"}
	silent, refused := visitAt(50, harness.Answer{}), visitAt(50, busy)
	served := slices.Repeat(visitAt(1, first.answer()), visitsPerUnanswered)
	repeated := visitAt(50, first.answer())
	repeated[0].unanswered = 1
	around := between(49, 51)
	for name, c := range map[string]struct {
		record      *record
		allowed503s int
		want        []Kind
	}{
		"no answer":            {record: &record{visits: silent}, want: []Kind{NoAnswer}},
		"an answer on a retry": {record: &record{visits: repeated}, want: []Kind{NoAnswer}},
		"one in ten thousand":  {record: &record{visits: slices.Concat(served, silent)}},
		"two in ten thousand": {
			record: &record{visits: slices.Concat(served, silent, silent)}, want: []Kind{NoAnswer},
		},
		"no answer while away": {record: &record{visits: silent, absences: []nodeWindow{{"a", around}}}},
		"no answer, another away": {
			record: &record{visits: silent, absences: []nodeWindow{{"b", around}}}, want: []Kind{NoAnswer},
		},
		"no answer in an outage": {
			record: &record{visits: silent, outages: []window{around}}, want: []Kind{NoAnswer},
		},

		"a 503":                 {record: &record{visits: refused}, want: []Kind{Unavailable}},
		"a 503 that is allowed": {record: &record{visits: refused}, allowed503s: 1},
		"a 503 while away":      {record: &record{visits: refused, absences: []nodeWindow{{"a", around}}}},
		"a 503 in an outage":    {record: &record{visits: refused, outages: []window{between(6, 49)}}},
		"a 503 after an outage": {
			record: &record{visits: refused, outages: []window{between(6, 47)}}, want: []Kind{Unavailable},
		},
		"a 503 late in one": {
			record: &record{visits: refused, outages: []window{between(4, 60)}}, want: []Kind{Unavailable},
		},

		"INTERNAL":   {record: &record{internalErrors: []time.Time{at(1)}}, want: []Kind{Internal}},
		"few stalls": {record: &record{stalls: []window{between(0, 3), between(5, 8)}}},
		"too many stalls": {
			record: &record{stalls: []window{between(0, 3), between(5, 8.1)}}, want: []Kind{Stalled},
		},
	} {
		var report Report
		c.record.load = between(0, 100)
		c.record.judgeBudgets(&report, c.allowed503s)
		assert.Equal(t, c.want, kinds(report), name)
	}
}
