package apptest

import (
	"context"

	"github.com/stretchr/testify/require"

	"waypost/internal/edge/answer"
	"waypost/internal/edge/clickid"
	"waypost/internal/edge/clicklog"
	"waypost/internal/edge/projection"
	"waypost/internal/edge/routing"
	"waypost/internal/links"
)

// TrackedLink creates a link that tracks conversions, with a UTM source.
func (f *Fixture) TrackedLink(owner context.Context, source string, tags ...string) links.Link {
	f.t.Helper()
	created, err := f.Links.Create(owner, links.CreateInput{Settings: links.Settings{
		URL: "https://shop.example/", UTM: &routing.UTM{Source: source}, Tags: tags, TrackConversions: new(true),
	}})
	require.NoError(f.t, err)
	return created.Link
}

// Follow is a person's visit now, as a node answers it from Redis. It returns the click's ID, if it has one, and the
// event that the node would log, which it does not deliver.
func (f *Fixture) Follow(l links.Link, visitor uint64) (id string, event clicklog.Event, given answer.Answer) {
	f.t.Helper()
	record, err := f.Projected(l.Code)
	require.NoError(f.t, err)
	at, ghana := f.Now(), [2]byte{'G', 'H'}
	given = answer.Resolve(&record, &projection.Record{}, &projection.Host{Shared: true},
		&answer.Visit{At: at, Visitor: visitor})
	if record.ClickKey != nil {
		id = new(clickid.Sealer).Seal(record.ClickKey,
			&clickid.Click{At: at, Link: l.ID, Variant: given.Number, Country: ghana})
	}
	return id, clicklog.Event{
		At: at, TenantID: l.TenantID, LinkID: l.ID, Visitor: visitor, Variant: given.Number, Country: ghana,
		Referrer: []byte("https://news.example"), UserAgent: []byte(Browser), UTM: routing.UTMPart(given.Location),
	}, given
}

// Click is Follow for a click that is stored at once.
func (f *Fixture) Click(l links.Link) (id string) {
	f.t.Helper()
	id, event, _ := f.Follow(l, 1)
	f.Deliver(event)
	return id
}
