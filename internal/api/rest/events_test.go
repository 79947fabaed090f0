package rest

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/core/ids"
	"waypost/internal/edge/clicklog"
	"waypost/internal/identity/apikeys"
	"waypost/internal/platform/store"
	"waypost/internal/platform/webhooks"
	"waypost/internal/testkit/apptest"
	"waypost/internal/testkit/testenv"
)

// reader keeps its cursor, as a program would.
type reader struct {
	caller
	cursor string
}

func (r *reader) catchUp(t *testing.T, query string, limit func() int) (events []Event) {
	t.Helper()
	for more := true; more; {
		page := decoded[EventPage](t, 200, r.send(t, fmt.Sprintf("GET /v1/events?cursor=%s&limit=%d&%s", r.cursor,
			limit(), query), ""))
		require.NotEmpty(t, page.NextCursor)
		events, r.cursor, more = append(events, page.Items...), page.NextCursor, page.HasMore
	}
	return events
}

func (r *reader) all(t *testing.T, query string) []Event {
	t.Helper()
	return r.catchUp(t, query, func() int { return 1000 })
}

func typesIn(events []Event) []string { return each(events, func(e Event) string { return e.Type }) }

func TestEachClickIsOneEventWithTheIDOfItsExport(t *testing.T) {
	for name, settings := range map[string][]string{"Postgres": nil,
		"ClickHouse": {"CLICKHOUSE_URL=" + testenv.ClickHouse(t)}} {
		t.Run(name, func(t *testing.T) {
			f := apptest.New(t, settings...)
			owner, random := f.Tenant(100), rand.New(rand.NewPCG(1, 2))
			r := &reader{caller: caller{NewHandler(f.App), owner.Key}}
			require.Equal(t, 201, r.send(t, "PUT /v1/external/m1", `{"url": "shop.example",
				"metadata": {"order": 7}}`).Code)
			require.Equal(t, 201, r.send(t, "POST /v1/webhooks", `{"url": "https://hooks.example/",
				"events": ["link.clicked"]}`).Code)
			found, err := f.Links.FindExternal(owner, "m1")
			require.NoError(t, err)
			_, click, _ := f.Follow(found, 1)
			var writers sync.WaitGroup
			for writer := range 4 {
				writers.Go(func() {
					for range 5 { // They are all alike, but for the last writer's being two days late.
						segment, e := uuid.New(), click
						e.At = e.At.Add(-time.Duration(writer/3) * 48 * time.Hour)
						batch := clicklog.Batch{Segment: segment}
						for range 30 {
							batch.Data = clicklog.AppendRecord(batch.Data, segment, &e)
						}
						for range 2 {
							_, err := f.Clicks.Ingest(t.Context(), batch)
							assert.NoError(t, err)
						}
					}
				})
			}
			var events []Event
			for range 20 {
				events = append(events, r.catchUp(t, "type=link.clicked", func() int { return 1 + random.IntN(70) })...)
			}
			writers.Wait()
			events = append(events, r.all(t, "type=link.clicked")...)
			seen := slices.Sorted(slices.Values(each(events, func(e Event) string { return e.ID })))
			require.Len(t, slices.Compact(slices.Clone(seen)), 600)
			require.Len(t, seen, 600)
			require.Subset(t, events[0].Data, map[string]any{
				"externalId": "m1", "linkId": ids.Link.Format(found.ID), "shortUrl": found.ShortURL, "country": "GH",
				"metadata": map[string]any{"order": 7.0}, "referrer": "news.example", "bot": false,
			})

			require.NoError(t, f.Clicks.Flush(t.Context()))
			type exported struct {
				ID         string    `parquet:"id"`
				ExternalID *string   `parquet:"externalId"`
				At         time.Time `parquet:"at"`
			}
			file := r.send(t, "GET /v1/exports/clicks?format=parquet", "").Body.Bytes()
			rows, err := parquet.Read[exported](bytes.NewReader(file), int64(len(file)))
			require.NoError(t, err)
			require.ElementsMatch(t, seen, each(rows, func(e exported) string { return e.ID }))
			require.Equal(t, "m1", *rows[0].ExternalID)
			require.WithinDuration(t, click.At, rows[0].At, 48*time.Hour)
			sent, err := store.Column[string](owner, f.Store,
				`SELECT jsonb_array_elements(payload::jsonb #> '{data,items}') ->> 'id' FROM webhook_deliveries`)
			require.NoError(t, err)
			require.ElementsMatch(t, seen, sent)
		})
	}
}

func TestTheFeed(t *testing.T) {
	f := apptest.New(t)
	handler := NewHandler(f.App)

	t.Run("a change that commits late comes late, and not never", func(t *testing.T) {
		owner := f.Tenant(0)
		r := &reader{caller: caller{handler, owner.Key}}
		emit := func(tx *store.Tx, kind webhooks.Type) error {
			return errors.Join(webhooks.Emit(owner, tx, owner.ID, f.Now(), webhooks.Event{Type: kind}), tx.Write(owner,
				"SELECT"))
		}
		require.NoError(t, f.Store.InTx(owner, func(slow *store.Tx) error {
			require.NoError(t, emit(slow, webhooks.DomainVerified))
			require.NoError(t, f.Store.InTx(owner, func(quick *store.Tx) error {
				return emit(quick,
					webhooks.DomainLost)
			}))
			require.Equal(t, []string{"domain.lost"}, typesIn(r.all(t, "")))
			return nil
		}))
		require.Equal(t, []string{"domain.verified"}, typesIn(r.all(t, "")))
		require.Empty(t, r.all(t, ""))
	})

	t.Run("it has what the key may see, and nothing of an erased customer", func(t *testing.T) {
		owner := f.Tenant(100)
		c, l := caller{handler, owner.Key}, f.TrackedLink(owner, "sms")
		require.Equal(t, 200, c.send(t, "PATCH /v1/links/"+l.Code, `{"externalId": "m1"}`).Code)
		clickID := f.Click(l)
		_, crawl, _ := f.Follow(l, 2)
		crawl.UserAgent = []byte("Googlebot/2.1")
		f.Deliver(crawl)
		require.Equal(t, 201, c.send(t, "POST /v1/conversions", `{"kind": "LEAD", "eventId": "e", "customerId": "ama",
			"clickId": "`+clickID+`"}`).Code)
		read := func(c caller, query string) []Event { return (&reader{caller: c}).all(t, query) }
		events := read(c, "")
		require.Equal(t, []string{"wallet.credited", "link.created", "link.updated", "link.clicked", "lead.created"},
			typesIn(events))
		for _, e := range events[2:] {
			require.Subset(t, e.Data, map[string]any{"externalId": "m1", "linkId": ids.Link.Format(l.ID)}, e.Type)
		}
		require.Equal(t, events, read(c, ""), "IDs last")
		require.Len(t, read(c, "type=link.clicked&bots=true"), 2)
		keyWith := func(scopes ...access.Scope) caller {
			_, key, err := f.Keys.Create(owner, apikeys.Input{Name: "x", Scopes: scopes})
			require.NoError(t, err)
			return caller{handler, key}
		}
		require.Equal(t, events[1:], read(keyWith(access.LinksRead, access.AnalyticsRead), ""))
		require.Equal(t, 403, keyWith(access.LinksRead).send(t, "GET /v1/events", "").Code)
		requireProblem(t, c.send(t, "GET /v1/events?type=click", ""), 400, fault.InvalidInput, "type")

		var customer uuid.UUID
		require.NoError(t, f.Store.QueryRow(owner, `SELECT id FROM customers`).Scan(&customer))
		require.NoError(t, f.Conversions.EraseCustomer(owner, customer))
		require.NotContains(t, c.send(t, "GET /v1/events", "").Body.String(), `"ama"`)
	})

	t.Run("a cursor that has missed events is refused, and no other", func(t *testing.T) {
		owner := f.Tenant(100)
		c := caller{handler, owner.Key}
		behind, level, idle := &reader{caller: c}, &reader{caller: c}, &reader{caller: caller{handler, f.Tenant(5).Key}}
		behind.all(t, "")
		idle.all(t, "")
		f.Link(owner, "")
		level.all(t, "")
		age := func() {
			f.Advance(f.Events.Kept() + time.Hour)
			require.NoError(t, f.Events.Purge(t.Context()))
		}
		age()
		requireProblem(t, c.send(t, "GET /v1/events?cursor="+behind.cursor, ""), 410, fault.CursorExpired, "cursor")
		require.Empty(t, level.all(t, ""))
		f.Link(owner, "") // Nobody reads this one.
		age()
		requireProblem(t, c.send(t, "GET /v1/events?cursor="+level.cursor, ""), 410, fault.CursorExpired, "cursor")
		f.Link(owner, "")
		require.Equal(t, []string{"link.created"}, typesIn((&reader{caller: c}).all(t, "")))
		require.Empty(t, idle.all(t, ""))
		for _, foreign := range []string{idle.cursor, "nonsense"} {
			requireProblem(t, c.send(t, "GET /v1/events?cursor="+foreign, ""), 400, fault.InvalidInput, "cursor")
		}
		f.Count(`UPDATE installation SET epoch = epoch + 1 RETURNING epoch`) // As a restore does.
		requireProblem(t, idle.send(t, "GET /v1/events?cursor="+idle.cursor, ""), 410, fault.CursorExpired, "cursor")
	})
}
