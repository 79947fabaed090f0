package clicks

import (
	"cmp"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"waypost/internal/clicks/rollup"
	"waypost/internal/edge/agents"
	"waypost/internal/edge/clicklog"
	"waypost/internal/edge/routing"
)

// Row is a click as it is stored. Empty text is unknown.
type Row struct {
	At           time.Time
	Visitor      uint64
	Tenant, Link uuid.UUID
	agents.Agent
	Variant                       uint8
	Scanned                       bool
	Country, Region, City         string
	Referrer, Language, UserAgent string
	// UTM is from JoinUTM.
	UTM string
	// Tiebreak tells apart one link's clicks at one instant. It is 0 for those that were stored without one.
	Tiebreak uint32
	// Cursor is set by a list InPages.
	Cursor int64
}

// Rows takes any events that are not too old: what a visitor sent can lose a field, but never the click or its batch.
func Rows(events []clicklog.Event, now time.Time) []Row {
	rows, oldest, latest := make([]Row, 0, len(events)), now.Add(-maxDelay), now.Add(maxSkew)
	client, referrer, language := once(describe), once(referrerHost), once(firstLanguage)
	utm := once(func(query string) string { return JoinUTM(routing.ParseUTM(query)) })
	for i := range events {
		e := &events[i]
		if e.At.Before(oldest) {
			continue
		}
		r := Row{
			At: e.At, Visitor: e.Visitor, Tenant: e.TenantID, Link: e.LinkID, Variant: e.Variant, Scanned: e.Scanned,
			Tiebreak: cmp.Or(e.Tiebreak, rand.Uint32(), 1),
			Country:  cleanCountry(e.Country), Region: cleanText(e.Region), City: cleanText(e.City),
			Referrer: referrer(e.Referrer), Language: language(e.Language), UTM: utm(e.UTM),
		}
		c := client(e.UserAgent)
		if r.UserAgent, r.Agent = c.userAgent, c.Agent; e.Head || e.Prefetch {
			r.Agent = agents.Describe(r.UserAgent, e.Head, e.Prefetch)
		}
		if r.At.After(latest) {
			r.At = now
		}
		rows = append(rows, r)
	}
	return rows
}

type client struct {
	userAgent string
	agents.Agent
}

func describe(header string) client {
	userAgent := cleanText(header)
	return client{userAgent, agents.Describe(userAgent, false, false)}
}

// once cleans each distinct header of a batch one time, since most repeat.
func once[T any](clean func(string) T) func([]byte) T {
	known := map[string]T{}
	return func(header []byte) T {
		cleaned, found := known[string(header)]
		if !found {
			text := string(header)
			cleaned = clean(text)
			known[text] = cleaned
		}
		return cleaned
	}
}

// Bot reports whether a program made the request.
func (r *Row) Bot() bool { return r.Class != agents.Human }

// Counts returns the click as a count of one.
func (r *Row) Counts() Counts {
	if r.Bot() {
		return Counts{BotClicks: 1}
	}
	return Counts{Clicks: 1}
}

// Values returns the click's value in each dimension. Places of one name are told apart by their country.
func (r *Row) Values() [rollup.Dimensions]string {
	values := [rollup.Dimensions]string{
		rollup.Link: string(r.Link[:]), rollup.Country: r.Country, rollup.Referrer: r.Referrer, rollup.Device: r.Device,
		rollup.Browser: r.Browser, rollup.OS: r.OS, rollup.Language: r.Language,
	}
	for d, place := range map[rollup.Dimension]string{rollup.Region: r.Region, rollup.City: r.City} {
		if place != "" && r.Country != "" {
			values[d] = place + ", " + r.Country
		}
	}
	if r.Variant != 0 {
		values[rollup.Variant] = strconv.Itoa(int(r.Variant))
	}
	if r.Scanned {
		values[rollup.Entry] = rollup.Scan
	}
	copy(values[rollup.UTMSource:], strings.Split(r.UTM, "\t"))
	return values
}
