package checker

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"waypost/e2e/harness"
)

func at(seconds float64) time.Time {
	return time.Unix(0, 0).Add(time.Duration(seconds * float64(time.Second)))
}

func between(from, to float64) window { return window{at(from), at(to)} }

func kinds(report Report) (all []Kind) {
	for _, v := range report.Violations {
		all = append(all, v.Kind)
	}
	return all
}

var (
	first   = state{url: destination("first")}
	second  = state{url: destination("second")}
	third   = state{url: destination("third")}
	stopped = state{url: third.url, blocked: true}
)

func TestEachAnswerIsHeldAgainstItsLinksHistory(t *testing.T) {
	l := &link{history: []change{
		{first, between(0, 1), time.Second},
		{second, between(10, 11), time.Second},
		{third, between(20, 21), time.Minute},
		{stopped, between(30, 31), time.Second},
	}}
	for name, c := range map[string]struct {
		at      float64
		answer  harness.Answer
		outages []window
		want    []Kind
	}{
		"the present state":             {at: 5, answer: first.answer()},
		"a change not yet acknowledged": {at: 10.5, answer: second.answer()},
		"a change not yet begun":        {at: 9, answer: second.answer(), want: []Kind{WrongAnswer}},
		"a stranger's page, in an outage": {
			at: 5, answer: state{url: "x"}.answer(), outages: []window{between(0, 9)}, want: []Kind{WrongAnswer},
		},
		"a 503 with no Retry-After": {
			at: 5, answer: harness.Answer{Status: http.StatusServiceUnavailable}, want: []Kind{WrongAnswer},
		},
		"404 within the bound": {at: 1.9, answer: notFound},
		"404 past the bound, in an outage": {
			at: 2.1, answer: notFound, outages: []window{between(0, 9)}, want: []Kind{LostLink},
		},
		"the old page within the bound":   {at: 11.9, answer: first.answer()},
		"the old page past the bound":     {at: 12.1, answer: first.answer(), want: []Kind{Stale}},
		"the old page, with a long bound": {at: 29, answer: second.answer()},
		"a stop overtakes a long bound":   {at: 32.1, answer: second.answer(), want: []Kind{ServedStop}},
		"a stop just after an outage":     {at: 35.9, answer: third.answer(), outages: []window{between(30, 35)}},
		"a stop past the bound after it": {
			at: 36.1, answer: third.answer(), outages: []window{between(30, 35)}, want: []Kind{ServedStop},
		},
		"a stop before the outage has come": {
			at: 33, answer: third.answer(), outages: []window{between(34, 35)}, want: []Kind{ServedStop},
		},
	} {
		t.Run(name, func(t *testing.T) {
			var report Report
			r := record{
				outages: c.outages, visits: []visit{{link: l, window: between(c.at, c.at+0.01), answer: c.answer}},
			}
			r.judgeVisits(&report)
			require.Equal(t, c.want, kinds(report))
		})
	}
}

func TestANodesAbsenceExplainsOnlyItsOwn503s(t *testing.T) {
	l := &link{history: []change{{first, between(0, 1), time.Second}, {second, between(2, 3), time.Second}}}
	busy := harness.Answer{Status: http.StatusServiceUnavailable, RetryAfter: "5"}
	r := record{absences: []nodeWindow{{"away", between(5, 6)}}, visits: []visit{
		{link: l, node: "away", window: between(4.9, 6.1), answer: busy},
		{link: l, node: "other", window: between(5.5, 5.6), answer: busy},
		{link: l, node: "away", window: between(6.2, 6.3), answer: busy},
		{link: l, node: "away", window: between(5.5, 6.1), answer: first.answer()},
	}}
	var report Report
	r.judgeVisits(&report)
	r.judgeBudgets(&report, 0)
	require.Equal(t, 2, report.Unexplained)
	require.Equal(t, []Kind{Stale, Unavailable}, kinds(report))
}

func TestTheBooksAreHeldAgainstTheRecord(t *testing.T) {
	l := &link{id: "a", history: []change{{state: first}}}
	r := record{credited: 12, links: []*link{l}, kills: []nodeWindow{{"killed", between(5, 5.01)}}, visits: []visit{
		{link: l, node: "killed", window: between(4.8, 4.85), answer: first.answer()},
		{link: l, node: "killed", window: between(4.9, 4.95), answer: first.answer()},
		{link: l, node: "spared", window: between(4.9, 4.95), answer: first.answer()},
		{link: l, node: "killed", window: between(5, 5.01), unanswered: 1},
	}}
	listing := func(clicks int, balance int64) books {
		return books{
			links: map[string]listedLink{"a": {"a", first.url, "ACTIVE", clicks}}, clicks: clicks, balance: balance,
		}
	}
	twin := listing(3, 7)
	twin.links["b"] = listedLink{}
	for name, c := range map[string]struct {
		books books
		want  []Kind
	}{
		"the last moment lost":      {books: listing(2, 7)},
		"the unanswered one served": {books: listing(4, 7)},
		"a click lost":              {listing(1, 7), []Kind{Clicks, Clicks}},
		"a click doubled":           {listing(5, 7), []Kind{Clicks, Clicks}},
		"a charge doubled":          {listing(3, 2), []Kind{Money}},
		"a link lost":               {books{clicks: 3, balance: 7}, []Kind{LostLink}},
		"a link doubled":            {twin, []Kind{Money}},
	} {
		t.Run(name, func(t *testing.T) {
			var report Report
			r.judgeBooks(&report, c.books, 5)
			require.Equal(t, c.want, kinds(report))
		})
	}
}
