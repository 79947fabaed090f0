// Package demo owns synthetic traffic, and the workspace that shows a newcomer the dashboard with it.
package demo

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/google/uuid"

	"waypost/ent/membership"
	"waypost/ent/tenant"
	"waypost/ent/user"
	"waypost/internal/app"
	"waypost/internal/billing/wallet"
	"waypost/internal/core/access"
	"waypost/internal/edge/clicklog"
	"waypost/internal/links"
	"waypost/internal/platform/store"
	"waypost/internal/safety/trust"
)

// Name is the workspace's.
const Name = "Demo (synthetic data)"

const (
	days        = 85
	usualPerDay = 700
	day         = 24 * time.Hour
)

var pages = []struct{ path, title string }{
	{"harvest-sale", "Harvest sale poster"}, {"menu", "Table menu"}, {"app", "Get the app"},
	{"newsletter", "Monthly newsletter"},
	{"jobs", "We are hiring"}, {"podcast", "Latest episode"}, {"tickets", "Festival tickets"},
	{"survey", "Customer survey"},
	{"manual", "Product manual"}, {"support", "Help centre"}, {"webinar", "Webinar sign-up"},
	{"report", "Annual report"},
}

// Result is the workspace, and how many clicks it was given. That is none if it was there already.
type Result struct {
	TenantID uuid.UUID
	Clicks   int
}

// Fill makes the workspace, which the operators own, unless they have one.
func Fill(ctx context.Context, a *app.App) (result Result, err error) {
	ctx = access.AsPlatform(ctx)
	if err := a.Domains.AdoptShared(ctx); err != nil {
		return result, err
	}
	operators, err := a.Store.Ent.User.Query().Where(user.PlatformRoleEQ(access.Operator)).IDs(ctx)
	if err != nil {
		return result, err
	} else if len(operators) == 0 {
		return result, errors.New("there is no operator to own the demo: run `waypost operator add` first")
	}
	var theirs []uuid.UUID
	if err := a.Store.Ent.Membership.Query().Where(membership.UserIDIn(operators...)).Select(membership.FieldTenantID).
		Scan(access.AcrossTenants(ctx), &theirs); err != nil {
		return result, err
	}
	if existing, err := a.Store.Ent.Tenant.Query().Where(tenant.IDIn(theirs...), tenant.Name(Name)).
		IDs(access.AcrossTenants(ctx)); err != nil {
		return result, err
	} else if len(existing) > 0 {
		return Result{TenantID: existing[0]}, nil
	}
	if result.TenantID, err = makeWorkspace(ctx, a, operators); err != nil {
		return result, err
	}
	inside := access.As(ctx, access.Principal{TenantID: result.TenantID, Scopes: access.TenantScopes})
	made := make([]uuid.UUID, len(pages))
	for i := len(pages) - 1; i >= 0; i-- { // so that the busiest is the newest, and heads the list
		link, err := a.Links.Create(inside, links.CreateInput{
			Settings: links.Settings{
				URL: "https://example.com/" + pages[i].path, Title: &pages[i].title, Private: true,
			},
		})
		if err != nil {
			return result, err
		}
		made[i] = link.ID
	}
	result.Clicks, err = visit(ctx, a, result.TenantID, made)
	if err != nil {
		return result, err
	}
	marketed, err := market(inside, a)
	result.Clicks += marketed
	return result, errors.Join(err, a.Clicks.Flush(ctx), a.Clicks.Merge(ctx))
}

func makeWorkspace(ctx context.Context, a *app.App, owners []uuid.UUID) (id uuid.UUID, err error) {
	err = a.Store.InTx(ctx, func(tx *store.Tx) error {
		created, err := a.Tenants.Insert(ctx, tx, Name, wallet.Terms{})
		if err != nil {
			return err
		}
		id = created.ID
		for _, owner := range owners {
			if err := tx.Ent.Membership.Create().SetUserID(owner).SetRole(access.Owner).SetCreatedAt(a.Now()).
				Exec(access.InTenant(ctx, id)); err != nil {
				return err
			}
		}
		return trust.Rule(ctx, tx, id, trust.Granted)
	})
	if err == nil {
		_, err = a.Wallets.SetTerms(ctx, id, wallet.Terms{PricePerLink: new(int64(0))})
	}
	return id, err
}

// visit delivers a segment for each day. Traffic grows, dips at weekends, peaks in the afternoon, and has one campaign.
func visit(ctx context.Context, a *app.App, owner uuid.UUID, made []uuid.UUID) (total int, err error) {
	traffic, now := NewTraffic(1, 40_000), a.Now()
	for ago := days; ago >= 0; ago-- {
		midnight := now.UTC().Truncate(day).Add(-time.Duration(ago) * day)
		weight := (1.4 - float64(ago)/days) * (0.85 + 0.3*traffic.Float64())
		if weekday := midnight.Weekday(); weekday == time.Saturday || weekday == time.Sunday {
			weight *= 0.7
		}
		if since := 12 - ago; since >= 0 {
			weight += 2 * math.Exp(-float64(since)/2)
		}
		var events []clicklog.Event
		for range int(weight * usualPerDay) {
			hour := math.Mod(14+5*traffic.NormFloat64()+48, 24)
			if at := midnight.Add(time.Duration(hour * float64(time.Hour))); at.Before(now) {
				events = append(events, traffic.Click(owner, made[traffic.Skewed(len(made))], at))
			}
		}
		// The tally is a node's too, without which reconciliation would raise its alarm.
		_, err := a.Clicks.Ingest(ctx, Segment(events))
		if err := errors.Join(err, a.Reconciler.Record(ctx,
			clicklog.Tally{ID: uuid.New(), Day: midnight, Served: int64(len(events))})); err != nil {
			return total, err
		}
		total += len(events)
	}
	return total, nil
}
