package graph

import (
	"context"
	"time"

	"waypost/graph/generated"
	"waypost/internal/analytics"
	"waypost/internal/core/ids"
	"waypost/internal/core/paging"
	"waypost/internal/links"
	"waypost/internal/links/campaigns"
)

func presentCampaign(c campaigns.Campaign) generated.Campaign {
	return generated.Campaign{
		Source: c, ID: ids.Campaign.Format(c.ID), Name: c.Name, Destinations: c.Destinations,
		Channels: each(c.Channels, campaigns.Channel.Name), Schedule: &c.Schedule, CreatedAt: c.CreatedAt,
	}
}

func (r campaignsAPI) Campaigns(ctx context.Context, first *int, after *string) (*generated.CampaignPage, error) {
	page, err := r.campaigns.List(ctx, paging.Request{First: first, After: after})
	return &generated.CampaignPage{
		Nodes:    each(page.Items, presentCampaign),
		PageInfo: pageInfo(page, func(c campaigns.Campaign) string { return paging.Cursor(c.CreatedAt, c.ID) }),
	}, err
}

func (r campaignsAPI) Campaign(ctx context.Context, id string) (*generated.Campaign, error) {
	found, err := r.campaigns.Get(ctx, ids.Campaign.Parse(id))
	if err != nil {
		return nil, nullIfNotFound(err)
	}
	return new(presentCampaign(found)), nil
}

func (r campaignsAPI) CampaignPreview(ctx context.Context, in campaigns.Input) (*generated.CampaignPreview, error) {
	preview, err := r.campaigns.Preview(ctx, in)
	if err != nil {
		problems, err := userErrors(ctx, err)
		return &generated.CampaignPreview{UserErrors: problems}, err
	}
	return &generated.CampaignPreview{Links: preview.Links, Cost: &preview.Cost, Refusal: preview.Refusal}, nil
}

func (r campaignsAPI) CampaignCreate(ctx context.Context, in campaigns.Input) (*generated.CampaignPayload, error) {
	result, err := r.campaigns.Create(ctx, in)
	return campaignPayload(ctx, result, err)
}

func (r campaignsAPI) CampaignSchedule(
	ctx context.Context, id string, schedule campaigns.Schedule,
) (*generated.CampaignPayload, error) {
	result, err := r.campaigns.Reschedule(ctx, ids.Campaign.Parse(id), schedule)
	return campaignPayload(ctx, result, err)
}

func (r campaignsAPI) CampaignDelete(ctx context.Context, id string) (*generated.Outcome, error) {
	return outcome(ctx, r.campaigns.Delete(ctx, ids.Campaign.Parse(id)))
}

func campaignPayload(ctx context.Context, result campaigns.Result, err error) (*generated.CampaignPayload, error) {
	if err != nil {
		problems, err := userErrors(ctx, err)
		return &generated.CampaignPayload{UserErrors: problems}, err
	}
	return &generated.CampaignPayload{
		Campaign: new(presentCampaign(result.Campaign)), ResolvableWithinSeconds: seconds(result.ResolvableWithin),
	}, nil
}

func (r campaignsOfCampaign) Links(ctx context.Context, c *generated.Campaign) ([]generated.CampaignLink, error) {
	members, err := r.campaigns.Members(ctx, c.Source)
	presented := r.presenter.presentLinks(ctx, each(members, func(m campaigns.Member) links.Link { return m.Link })...)
	shown := make([]generated.CampaignLink, len(members))
	for i, m := range members {
		shown[i] = generated.CampaignLink{Link: presented[i], Channel: m.Channel, OnSchedule: m.OnSchedule}
	}
	return shown, err
}

func (r campaignsOfCampaign) Stats(
	ctx context.Context, c *generated.Campaign, from, to *time.Time, days *analytics.Days,
	filter []generated.ClickCondition,
) (*generated.ClickStats, error) {
	subject, err := analytics.OfTenant(ctx, "")
	request := statsRequest(from, to, days, filter)
	request.Campaign = &c.Source.ID
	return openStats(ctx, r.presenter.analytics, subject, err, request)
}

func (r campaignsOfCampaign) Comparison(
	ctx context.Context, c *generated.Campaign, from, to *time.Time, days *analytics.Days,
	filter []generated.ClickCondition,
) ([]generated.ClickShare, error) {
	stats, err := r.Stats(ctx, c, from, to, days, filter)
	if err != nil {
		return nil, err
	}
	stats.Report.WithShares = true
	lines, err := stats.Report.Channels(ctx, c.Source)
	return each(lines, presentLine), err
}
