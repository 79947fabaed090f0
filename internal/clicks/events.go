package clicks

import (
	"context"
	"encoding/binary"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"

	"waypost/internal/core/access"
	"waypost/internal/core/ids"
	"waypost/internal/core/metadata"
	"waypost/internal/edge/codes"
	"waypost/internal/edge/routing"
	"waypost/internal/platform/eventlog"
	"waypost/internal/platform/store"
	"waypost/internal/platform/webhooks"
)

const (
	// clicksPerBatch bounds what a reader of the log unpacks for a page, and clicksPerWebhook a payload.
	clicksPerBatch   = 5000
	clicksPerWebhook = 100
)

// Event is a click in the feed, in a webhook or in an export.
type Event = eventlog.Event[Click]

// Click has the link's names as they are when it is read. Empty text is unknown.
type Click struct {
	LinkID     string          `json:"linkId"`
	ExternalID *string         `json:"externalId"`
	Metadata   metadata.Object `json:"metadata"`
	ShortURL   string          `json:"shortUrl"`
	Domain     string          `json:"domain"`
	ShortKey   string          `json:"shortKey"`
	Bot        bool            `json:"bot"`
	QRScan     bool            `json:"qrScan"`
	Variant    int             `json:"variant"`
	Country    string          `json:"country"`
	Region     string          `json:"region"`
	City       string          `json:"city"`
	Referrer   string          `json:"referrer"`
	Language   string          `json:"language"`
	Device     string          `json:"device"`
	Browser    string          `json:"browser"`
	OS         string          `json:"os"`
	UserAgent  string          `json:"userAgent"`
	UTM        routing.UTM     `json:"utm"`
}

// id follows from the click alone, so it is the same in either store, and after a restore.
func (r *Row) id(twin uint32) uuid.UUID {
	key := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint64(nil, uint64(r.At.UnixMicro())), r.Tiebreak)
	if r.Tiebreak == 0 {
		key = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint64(key, r.Visitor), twin)
	}
	return uuid.NewSHA1(r.Link, key)
}

// Describe turns a tenant's rows into events.
func Describe(ctx context.Context, db store.DB, rows []Row) ([]Event, error) {
	type named struct {
		ID                     uuid.UUID
		ExternalID             *string
		Metadata               metadata.Object
		Origin, Hostname, Code string
	}
	links := map[uuid.UUID]named{}
	for i := range rows {
		links[rows[i].Link] = named{}
	}
	found, err := store.Rows[named](ctx, db, `
		SELECT l.id, l.external_id, l.metadata, coalesce(d.origin, ''), l.hostname, l.code
		FROM links l LEFT JOIN domains d ON d.id = l.domain_id WHERE l.id = ANY($1)`, slices.Collect(maps.Keys(links)))
	for _, link := range found {
		links[link.ID] = link
	}
	events, twins := make([]Event, len(rows)), map[uuid.UUID]uint32{}
	for i := range rows {
		r, l := &rows[i], links[rows[i].Link]
		id := r.id(0)
		if r.Tiebreak == 0 {
			twins[id]++
			id = r.id(twins[id])
		}
		events[i] = Event{ID: ids.Event.Format(id), Type: string(webhooks.LinkClicked), Timestamp: r.At.UTC(),
			Data: Click{
				ids.Link.Format(r.Link), l.ExternalID, l.Metadata.OrEmpty(), l.Origin + codes.Path(l.Code), l.Hostname,
				l.Code,
				r.Bot(), r.Scanned, int(r.Variant), r.Country, r.Region, r.City, r.Referrer, r.Language, r.Device,
				r.Browser,
				r.OS, r.UserAgent, SplitUTM(r.UTM),
			}}
	}
	return events, err
}

// logEvents runs in the transaction that stores the rows, whichever the store, so each is logged once.
func logEvents(ctx context.Context, tx *store.Tx, rows []Row, now time.Time) error {
	byTenant := map[uuid.UUID][]*Row{}
	for i := range rows {
		byTenant[rows[i].Tenant] = append(byTenant[rows[i].Tenant], &rows[i])
	}
	var packed []byte
	for tenant, own := range byTenant {
		slices.SortFunc(own, func(a, b *Row) int { return a.At.Compare(b.At) })
		for some := range slices.Chunk(own, clicksPerBatch) {
			packed = pack(packed[:0], some)
			eventlog.Append(ctx, tx, tenant, now, eventlog.Clicks, packed)
		}
	}
	subscribers, err := store.Column[uuid.UUID](ctx, tx, webhooks.SubscribersSQL, slices.Collect(maps.Keys(byTenant)),
		webhooks.LinkClicked)
	for i := 0; i < len(subscribers) && err == nil; i++ {
		err = announceClicks(access.InTenant(ctx, subscribers[i]), tx, byTenant[subscribers[i]], now)
	}
	return err
}

func announceClicks(ctx context.Context, tx *store.Tx, rows []*Row, now time.Time) error {
	var byPeople []Row
	for _, r := range rows {
		if !r.Bot() {
			byPeople = append(byPeople, *r)
		}
	}
	events, err := Describe(ctx, tx, byPeople)
	if err != nil {
		return err
	}
	var batches []webhooks.Event
	for some := range slices.Chunk(events, clicksPerWebhook) {
		batches = append(batches, webhooks.Event{Type: webhooks.LinkClicked, Data: map[string]any{"items": some}})
	}
	return webhooks.Queue(ctx, tx, rows[0].Tenant, now, batches...)
}
