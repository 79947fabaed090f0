// Package feed owns reading a tenant's events after a cursor: its clicks, conversions and changes, in one order.
package feed

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/tidwall/gjson"

	"waypost/internal/clicks"
	"waypost/internal/conversions"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/core/ids"
	"waypost/internal/platform/eventlog"
	"waypost/internal/platform/fair"
	"waypost/internal/platform/store"
	"waypost/internal/platform/webhooks"
)

const (
	// MaxPage is the most events in a page.
	MaxPage = 5000
	// searchFor bounds the search for a page's first event, where a filter passes over most.
	searchFor = 10 * time.Second
)

// readings keeps one tenant's readers from taking every connection.
var readings = &fair.Pool{Name: "readings of events", Size: 4, Share: 2, Queue: 64}

// Service reads the feed.
type Service struct {
	Store       *store.Store
	Log         *eventlog.Log
	Conversions *conversions.Service
}

// Request asks for a page. A cursor means the same whatever the filter.
type Request struct {
	Cursor string
	Limit  int
	// Types keeps only those, unless it is empty.
	Types []webhooks.Type
	// Bots adds the requests of crawlers, previews and scanners to the clicks by people.
	Bots bool
}

// Page is some events, and where to go on from.
type Page struct {
	Items      []eventlog.Event[any]
	NextCursor string
	// HasMore is false once the reader has caught up.
	HasMore bool
}

// Types are those that the feed has.
var Types = slices.DeleteFunc(slices.Clone(webhooks.Types), func(t webhooks.Type) bool {
	return t == webhooks.ClicksCounted
})

// Read returns the caller's next events. Those about money need WALLET_READ as well, and are left out without it.
func (s *Service) Read(ctx context.Context, r Request) (page Page, err error) {
	caller, err := access.Require(ctx, access.AnalyticsRead)
	if _, refusal := access.Require(ctx, access.LinksRead); cmp.Or(err, refusal) != nil {
		return page, cmp.Or(err, refusal)
	}
	if i := slices.IndexFunc(r.Types, func(t webhooks.Type) bool { return !slices.Contains(Types, t) }); i >= 0 {
		return page, fault.At("type", fault.InvalidInput, "%.40q is not a type of event. Choose from %v.", r.Types[i],
			Types)
	}
	release, err := readings.Take(ctx, fair.Caller(ctx))
	if err != nil {
		return page, err
	}
	defer release()
	reading := reading{Request: r, seesMoney: caller.Holds(access.WalletRead)}
	page.NextCursor, page.HasMore = r.Cursor, true
	for began := time.Now(); page.HasMore && len(reading.found) < r.Limit && time.Since(began) < searchFor; {
		cursor, batches, err := s.Log.Read(ctx, caller.TenantID, page.NextCursor)
		for i := 0; i < len(batches) && len(reading.found) < r.Limit && err == nil; i++ {
			err = reading.take(batches[i], &cursor)
		}
		if err != nil {
			return Page{}, err
		}
		page.NextCursor, page.HasMore = cursor.String(), len(batches) > 0
	}
	if reading.found, err = s.withoutHidden(ctx, reading.found); err != nil {
		return Page{}, err
	}
	page.Items, err = s.describe(ctx, reading.found)
	return page, err
}

// entry is one of a click, a conversion and a change.
type entry struct {
	click      *clicks.Row
	conversion uuid.UUID
	kind       webhooks.Type
	change     *eventlog.Event[json.RawMessage]
}

// link returns the one that a click or a change is of, if any.
func (e entry) link() uuid.UUID {
	if e.click != nil {
		return e.click.Link
	} else if e.change != nil {
		return ids.Link.Parse(gjson.GetBytes(e.change.Data, "linkId").Str)
	}
	return uuid.Nil
}

// withoutHidden leaves out the events of links that the caller cannot see. Postgres does so for conversions.
func (s *Service) withoutHidden(ctx context.Context, entries []entry) ([]entry, error) {
	if len(access.Hidden(ctx)) == 0 {
		return entries, nil
	}
	var named []uuid.UUID
	for _, e := range entries {
		named = append(named, e.link())
	}
	found, err := store.Column[uuid.UUID](ctx, s.Store, `SELECT id FROM links WHERE id = ANY($1)`, named)
	shown := map[uuid.UUID]bool{uuid.Nil: true}
	for _, id := range found {
		shown[id] = true
	}
	return slices.DeleteFunc(entries, func(e entry) bool { return !shown[e.link()] }), err
}

type reading struct {
	Request
	seesMoney bool
	found     []entry
}

// take moves the cursor through a batch, as far as the page has room.
func (r *reading) take(batch eventlog.Batch, cursor *eventlog.Cursor) error {
	entries, err := r.open(batch)
	for ; int(cursor.Offset) < len(entries); cursor.Offset++ {
		if len(r.found) == r.Limit {
			return err
		}
		if next := entries[cursor.Offset]; r.wants(next) {
			r.found = append(r.found, next)
		}
	}
	cursor.Position, cursor.Offset = batch.Position, 0
	return err
}

func (r *reading) open(batch eventlog.Batch) (entries []entry, err error) {
	data, err := batch.Open()
	switch {
	case err != nil:
		return nil, err
	case batch.Form == eventlog.Conversion:
		return []entry{{conversion: uuid.UUID(data), kind: webhooks.Type(data[len(uuid.Nil):])}}, nil
	case batch.Form == eventlog.Clicks && r.wantsType(webhooks.LinkClicked):
		rows, err := clicks.Unpack(data)
		for i := range rows {
			entries = append(entries, entry{click: &rows[i]})
		}
		return entries, err
	case batch.Form == eventlog.Changes:
		for line := range bytes.Lines(data) {
			entries = append(entries, entry{})
			err = cmp.Or(err, json.Unmarshal(line, &entries[len(entries)-1].change))
		}
	}
	return entries, err
}

func (r *reading) wants(e entry) bool {
	switch {
	case e.click != nil:
		return r.Bots || !e.click.Bot()
	case e.change != nil:
		return r.wantsType(webhooks.Type(e.change.Type)) && (r.seesMoney || !strings.HasPrefix(e.change.Type,
			"wallet."))
	default:
		return r.wantsType(e.kind)
	}
}

func (r *reading) wantsType(t webhooks.Type) bool {
	return len(r.Types) == 0 || slices.Contains(r.Types, t)
}

// describe reads what a page's clicks and conversions need, in one statement for each.
func (s *Service) describe(ctx context.Context, entries []entry) ([]eventlog.Event[any], error) {
	var rows []clicks.Row
	var logged []uuid.UUID
	for _, e := range entries {
		if e.click != nil {
			rows = append(rows, *e.click)
		} else if e.change == nil {
			logged = append(logged, e.conversion)
		}
	}
	clicked, err := clicks.Describe(ctx, s.Store, rows)
	converted, failure := s.Conversions.Events(ctx, logged)
	events := []eventlog.Event[any]{}
	for _, e := range entries {
		if e.click != nil {
			events, clicked = append(events, clicked[0].Untyped()), clicked[1:]
		} else if e.change != nil {
			events = append(events, e.change.Untyped())
		} else if event, kept := converted[e.conversion]; kept {
			events = append(events, event)
		}
	}
	return events, cmp.Or(err, failure)
}
