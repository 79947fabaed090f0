package rest

import (
	"context"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"waypost/internal/analytics/feed"
	"waypost/internal/platform/eventlog"
	"waypost/internal/platform/webhooks"
)

func (a api) eventOperations() {
	register(a, huma.Operation{
		OperationID: "listEvents", Method: http.MethodGet, Path: "/events", Tags: []string{"Events"},
		Summary: "Read clicks, conversions and changes",
		Description: "Keep `nextCursor` and you get each event once, in the order in which they were stored. " +
			"A cursor that has missed some gets 410. Needs `LINKS_READ` and `ANALYTICS_READ`.",
	}, func(ctx context.Context, in *eventsRequest) (*reply[EventPage], error) {
		page, err := a.Feed.Read(ctx, feed.Request{
			Cursor: in.Cursor, Limit: in.Limit, Bots: in.Bots,
			Types: each(in.Types, func(name string) webhooks.Type { return webhooks.Type(name) }),
		})
		items := each(page.Items, func(e eventlog.Event[any]) Event { return Event{e.ID, e.Type, e.Timestamp, e.Data} })
		return &reply[EventPage]{EventPage{items, page.NextCursor, page.HasMore}}, err
	})
}

type eventsRequest struct {
	Cursor string   `query:"cursor" doc:"The last nextCursor. Without one, the oldest event that is kept comes first."`
	Limit  int      `query:"limit" default:"1000" minimum:"1" maximum:"5000" doc:"The most events in a page, up to 5,000."`
	Types  []string `query:"type,explode" doc:"Only events of this type, such as link.clicked. It can be repeated."`
	Bots   bool     `query:"bots" doc:"Also give the requests of crawlers, previews and scanners, marked as such."`
}

// EventPage is some events.
type EventPage struct {
	Items      []Event `json:"items" doc:"In the order in which they were stored."`
	NextCursor string  `json:"nextCursor" doc:"Where to go on from, now or later. It is never null."`
	HasMore    bool    `json:"hasMore" doc:"False once you have caught up."`
}

// Event is something that happened.
type Event struct {
	ID        string    `json:"id" doc:"It is the same in webhooks and exports, and never changes."`
	Type      string    `json:"type" doc:"Such as link.clicked or sale.created."`
	Timestamp time.Time `json:"timestamp" doc:"When it happened. A late click has its own time."`
	Data      any       `json:"data" doc:"As in a webhook. An event about a link has its linkId and externalId."`
}

// TransformSchema says that data is an object.
func (Event) TransformSchema(_ huma.Registry, schema *huma.Schema) *huma.Schema {
	schema.Properties["data"].Type, schema.Properties["data"].AdditionalProperties = huma.TypeObject, true
	return schema
}
