package demo

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"waypost/internal/app"
	"waypost/internal/conversions"
	"waypost/internal/core/access"
	"waypost/internal/edge/clickid"
	"waypost/internal/edge/clicklog"
	"waypost/internal/edge/projection"
	"waypost/internal/edge/routing"
	"waypost/internal/links"
	"waypost/internal/links/campaigns"
)

const campaignDays = 28

// The channel with the most clicks is not the one that sells.
var channels = []struct {
	campaigns.Channel
	perDay int
	signUp float64
}{
	{campaigns.Channel{Source: "instagram", Medium: "social"}, 60, 0.015},
	{campaigns.Channel{Source: "newsletter", Medium: "email"}, 25, 0.12},
	{campaigns.Channel{Source: "poster", Medium: "print"}, 35, 0.05},
}

// market gives the caller's workspace a campaign, with sign-ups, sales and refunds. It returns the clicks.
func market(ctx context.Context, a *app.App) (total int, err error) {
	in := campaigns.Input{
		Name: "Harvest sale", Destinations: []string{"https://example.com/harvest"}, Tags: []string{"harvest"},
		TrackConversions: new(true),
	}
	for _, c := range channels {
		in.Channels = append(in.Channels, c.Channel)
	}
	made, err := a.Campaigns.Create(ctx, in)
	if err != nil {
		return 0, err
	}
	// The demo contacts no destination.
	for _, id := range made.LinkIDs {
		if _, err := a.Links.Update(ctx, id, links.UpdateInput{Settings: links.Settings{Private: true}}); err != nil {
			return 0, err
		}
	}
	shop := &shop{App: a, Traffic: NewTraffic(2, 40_000)}
	for i, c := range channels {
		utm := &routing.UTM{Source: c.Source, Medium: c.Medium, Campaign: "harvest-sale"}
		clicks, err := shop.visit(ctx, made.LinkIDs[i], c.perDay*campaignDays, func(e *clicklog.Event) float64 {
			e.At = a.Now().Add(-time.Duration(shop.Float64() * campaignDays * float64(day)))
			e.UTM, e.Scanned = utm.Query(), c.Medium == "print"
			return c.signUp
		})
		if total += clicks; err != nil {
			return total, err
		}
	}
	split, err := a.Links.Create(ctx, links.CreateInput{Settings: links.Settings{
		URL: "https://example.com/join", Title: new("Sign-up page, in two versions"), Private: true,
		TrackConversions: new(true), Variants: []routing.Variant{
			{URL: "https://example.com/join", Weight: 50}, {URL: "https://example.com/join-short", Weight: 50},
		},
	}})
	if err != nil {
		return total, err
	}
	// A test counts only the clicks that follow its start.
	clicks, err := shop.visit(ctx, split.ID, 300, func(e *clicklog.Event) float64 {
		e.At, e.Variant = a.Now(), uint8(1+shop.IntN(2))
		return 0.04 * float64(e.Variant)
	})
	return total + clicks, err
}

type shop struct {
	*app.App
	*Traffic
	customers int
}

// visit delivers clicks on a link. shape gives each its time, and returns its chance of a sign-up.
func (s *shop) visit(ctx context.Context, link uuid.UUID, n int, shape func(*clicklog.Event) float64) (int, error) {
	caller, err := access.Caller(ctx)
	rows, rowsErr := projection.Source{DB: s.Store.Unscoped}.Links(ctx, link)
	if err := errors.Join(err, rowsErr); err != nil {
		return 0, err
	}
	var record projection.Record
	if err := record.Decode(rows[0].Record); err != nil {
		return 0, err
	}
	events, signedUp, served := make([]clicklog.Event, n), []clickid.Click{}, map[time.Time]int64{}
	for i := range events {
		e := &events[i]
		*e = s.Click(caller.TenantID, link, time.Time{})
		if chance := shape(e); s.Float64() < chance && !slices.Contains(bots, string(e.UserAgent)) {
			signedUp = append(signedUp,
				clickid.Click{At: e.At, Link: link, Variant: e.Variant, Scanned: e.Scanned, Country: e.Country})
		}
		served[e.At.UTC().Truncate(day)]++
	}
	_, err = s.Clicks.Ingest(ctx, Segment(events))
	for midnight, count := range served {
		err = errors.Join(err, s.Reconciler.Record(ctx, clicklog.Tally{ID: uuid.New(), Day: midnight, Served: count}))
	}
	for i := 0; i < len(signedUp) && err == nil; i++ {
		err = s.convert(ctx, signedUp[i].At, new(clickid.Sealer).Seal(record.ClickKey, &signedUp[i]))
	}
	return n, err
}

// convert reports a sign-up, and perhaps a sale and its refund.
func (s *shop) convert(ctx context.Context, at time.Time, click string) error {
	s.customers++
	event := conversions.Event{CustomerID: fmt.Sprintf("customer-%d", s.customers), ClickID: click, OccurredAt: &at}
	for _, step := range []struct {
		kind conversions.Kind
		next float64
	}{{conversions.Lead, 0.45}, {conversions.Sale, 0.08}, {conversions.Refund, 0}} {
		event.Kind, event.EventID = step.kind, fmt.Sprintf("%s-%d", step.kind, s.customers)
		if step.kind == conversions.Sale {
			event.Amount, event.Currency = new(500*(4+s.Int64N(40))), "GHS"
		}
		_, err := s.Conversions.Record(ctx, event)
		if at = at.Add(time.Duration(s.Float64() * 2 * float64(day))); err != nil || s.Float64() >= step.next ||
			at.After(s.Now()) {
			return err
		}
	}
	return nil
}
