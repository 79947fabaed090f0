package rest

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"waypost/internal/core/ids"
	"waypost/internal/core/paging"
	"waypost/internal/links"
	"waypost/internal/links/campaigns"
)

var campaignsTag = []string{"Campaigns"}

func (a api) campaignOperations() {
	register(a, huma.Operation{
		OperationID: "createCampaign", Method: http.MethodPost, Path: "/campaigns", Tags: campaignsTag,
		DefaultStatus: http.StatusCreated, Summary: "Create a campaign",
		Description: "Makes and charges for a link for each destination and channel, or for none. Needs `LINKS_WRITE`.",
	}, func(ctx context.Context, in *struct{ Body NewCampaign }) (*reply[Campaign], error) {
		c := in.Body
		made, err := a.Campaigns.Create(ctx, campaigns.Input{
			Name: c.Name, UTMCampaign: c.UTMCampaign, Domain: c.Domain, Destinations: c.Destinations, Tags: c.Tags,
			Channels: each(c.Channels, func(c Channel) campaigns.Channel { return campaigns.Channel(c) }),
			Schedule: (*campaigns.Schedule)(c.Schedule), TrackConversions: c.TrackConversions, MaxCost: c.MaxCost,
		})
		return &reply[Campaign]{presentCampaign(made.Campaign)}, err
	})
	register(a, huma.Operation{
		OperationID: "listCampaigns", Method: http.MethodGet, Path: "/campaigns", Tags: campaignsTag,
		Summary: "List campaigns", Description: "Newest first. Needs `LINKS_READ`.",
	}, func(ctx context.Context, in *Paging) (*reply[List[Campaign]], error) {
		page, err := a.Campaigns.List(ctx, in.request())
		next := nextCursor(page, func(c campaigns.Campaign) string { return paging.Cursor(c.CreatedAt, c.ID) })
		return &reply[List[Campaign]]{List[Campaign]{each(page.Items, presentCampaign), next}}, err
	})
	register(a, huma.Operation{
		OperationID: "getCampaign", Method: http.MethodGet, Path: "/campaigns/{id}", Tags: campaignsTag,
		Summary: "Read a campaign", Description: "For its figures, pass its ID to `/v1/stats`. Needs `LINKS_READ`.",
	}, func(ctx context.Context, in *Identified) (*reply[Campaign], error) {
		found, err := a.Campaigns.Get(ctx, ids.Campaign.Parse(in.ID))
		return &reply[Campaign]{presentCampaign(found)}, err
	})
	register(a, huma.Operation{
		OperationID: "listCampaignLinks", Method: http.MethodGet, Path: "/campaigns/{id}/links", Tags: campaignsTag,
		Summary: "List a campaign's links", Description: "Each has its channel in `utm`. Needs `LINKS_READ`.",
	}, a.campaignLinks)
	register(a, huma.Operation{
		OperationID: "scheduleCampaign", Method: http.MethodPut, Path: "/campaigns/{id}/schedule", Tags: campaignsTag,
		Summary: "Replace a campaign's schedule", Description: "All of its links follow. Needs `LINKS_WRITE`.",
	}, func(ctx context.Context, in *struct {
		Identified
		Body Schedule
	}) (*reply[Campaign], error) {
		after, err := a.Campaigns.Reschedule(ctx, ids.Campaign.Parse(in.ID), campaigns.Schedule(in.Body))
		return &reply[Campaign]{presentCampaign(after.Campaign)}, err
	})
	register(a, huma.Operation{
		OperationID: "deleteCampaign", Method: http.MethodDelete, Path: "/campaigns/{id}", Tags: campaignsTag,
		Summary: "Delete a campaign", Description: "Its links go on as they are. Needs `LINKS_WRITE`.",
	}, func(ctx context.Context, in *Identified) (*noContent, error) {
		return &noContent{}, a.Campaigns.Delete(ctx, ids.Campaign.Parse(in.ID))
	})
}

// NewCampaign is a campaign to make.
type NewCampaign struct {
	Name             string    `json:"name" doc:"Unique in the workspace."`
	Destinations     []string  `json:"destinations" doc:"At most 20."`
	Channels         []Channel `json:"channels" doc:"At most 20, and 100 links in all."`
	UTMCampaign      string    `json:"utmCampaign,omitempty" doc:"By default, from the name."`
	Domain           string    `json:"domain,omitempty" doc:"Your default when absent."`
	Schedule         *Schedule `json:"schedule,omitempty" doc:"None by default."`
	Tags             []string  `json:"tags,omitempty" doc:"For each link."`
	TrackConversions *bool     `json:"trackConversions,omitempty" doc:"For each link."`
	MaxCost          *int64    `json:"maxCost,omitempty" doc:"Make nothing if it costs more than this, in minor units."`
}

// Channel is one way of reaching people.
type Channel struct {
	Source  string `json:"source" doc:"utm_source."`
	Medium  string `json:"medium,omitempty" doc:"utm_medium."`
	Content string `json:"content,omitempty" doc:"utm_content."`
}

// Schedule is what all of a campaign's links do, and when.
type Schedule struct {
	StartsAt   *time.Time `json:"startsAt,omitempty" doc:"Until then they are answered as unknown."`
	SwitchesAt *time.Time `json:"switchesAt,omitempty" doc:"From then they lead to laterUrls."`
	LaterURLs  []string   `json:"laterUrls,omitempty" doc:"One for each destination. An empty one stays as it is."`
	EndsAt     *time.Time `json:"endsAt,omitempty" doc:"When they expire."`
	EndedURL   string     `json:"endedUrl,omitempty" doc:"Where visitors go after that."`
}

// Campaign is a set of links with one schedule.
type Campaign struct {
	ID           string    `json:"id" doc:"Opaque."`
	Name         string    `json:"name" doc:"Yours."`
	Destinations []string  `json:"destinations" doc:"As they were given."`
	Channels     []Channel `json:"channels" doc:"As they were given."`
	Schedule     Schedule  `json:"schedule" doc:"Empty if it has none."`
	LinkIDs      []string  `json:"linkIds" doc:"For each destination, a link for each channel."`
	CreatedAt    time.Time `json:"createdAt" doc:"When it was made."`
}

func presentCampaign(c campaigns.Campaign) Campaign {
	return Campaign{
		ids.Campaign.Format(c.ID), c.Name, c.Destinations,
		each(c.Channels, func(c campaigns.Channel) Channel { return Channel(c) }), Schedule(c.Schedule),
		each(c.LinkIDs, ids.Link.Format), c.CreatedAt.UTC(),
	}
}

func (a api) campaignLinks(ctx context.Context, in *Identified) (*reply[LinkPage], error) {
	found, err := a.Campaigns.Get(ctx, ids.Campaign.Parse(in.ID))
	if err != nil {
		return nil, err
	}
	members, err := a.Campaigns.Members(ctx, found)
	shown, failure := a.presentLinks(ctx, each(members, func(m campaigns.Member) links.Link { return m.Link })...)
	return &reply[LinkPage]{LinkPage{Items: shown}}, cmp.Or(err, failure)
}
