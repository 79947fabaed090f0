// Package campaigns owns sets of links that are made together, one for each destination and channel, and that keep
// to one schedule. The links carry that schedule themselves, so the nodes follow it by their own clocks.
package campaigns

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"entgo.io/ent/dialect/sql"
	"github.com/google/uuid"

	"waypost/ent"
	"waypost/ent/link"
	"waypost/internal/billing/wallet"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/core/paging"
	"waypost/internal/links"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/store"
)

// Service keeps the campaigns.
type Service struct {
	Store   *store.Store
	Links   *links.Service
	Wallets *wallet.Service
	Audit   *audit.Log
	Now     func() time.Time
}

// Campaign is a row.
type Campaign struct {
	ID           uuid.UUID
	Name         string
	Channels     []Channel
	Destinations []string
	Schedule     Schedule
	// LinkIDs has, for each destination, a link for each channel.
	LinkIDs   []uuid.UUID
	CreatedAt time.Time
}

// Result is a campaign after a change.
type Result struct {
	Campaign
	// ResolvableWithin is how soon every visitor gets its links as they now are.
	ResolvableWithin time.Duration
}

var columns = []string{"id", "name", "channels", "destinations", "schedule", "link_ids", "created_at"}

// ErrNotFound answers for a campaign that is unknown or another tenant's.
var ErrNotFound = fault.At("id", fault.NotFound, "There is no such campaign.")

// Preview is what making a campaign would do.
type Preview struct {
	Links []PlannedLink
	Cost  wallet.Money
	// Refusal says why the wallet or the quota would not allow it, if so.
	Refusal *string
}

// PlannedLink is one that a campaign would make. URL has its UTM parameters.
type PlannedLink struct{ Channel, URL string }

// Preview makes nothing, and screens nothing.
func (s *Service) Preview(ctx context.Context, in Input) (preview Preview, err error) {
	if _, err := access.Require(ctx, access.LinksWrite); err != nil {
		return preview, err
	}
	if err := in.check(); err != nil {
		return preview, err
	}
	for i, one := range in.settings() {
		preview.Links = append(preview.Links, PlannedLink{in.Channels[i%len(in.Channels)].Name(), one.UTM.On(one.URL)})
	}
	room, err := s.Wallets.Room(ctx)
	if preview.Cost = s.Wallets.Shown(ctx, room.Quote(len(preview.Links))); err == nil &&
		room.Links < int64(len(preview.Links)) {
		preview.Refusal = new(room.Refusal.Error())
	}
	return preview, err
}

// Create makes the campaign and all of its links, or nothing.
func (s *Service) Create(ctx context.Context, in Input) (c Result, err error) {
	caller, err := access.Require(ctx, access.LinksWrite)
	if err == nil {
		err = in.check()
	}
	if err != nil {
		return c, err
	}
	c.Campaign = Campaign{
		ID: uuid.Must(uuid.NewV7()), Name: in.Name, Channels: in.Channels, Destinations: in.Destinations,
		Schedule: *in.Schedule, CreatedAt: s.Now().Truncate(time.Microsecond),
	}
	keep := func(tx *store.Tx, made []uuid.UUID) error {
		c.LinkIDs = made
		tx.Queue(ctx, `
			INSERT INTO campaigns (id, tenant_id, name, channels, destinations, schedule, link_ids, created_at)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
			c.ID, caller.TenantID, c.Name, c.Channels, c.Destinations, c.Schedule, made, c.CreatedAt)
		return s.Audit.Record(ctx, tx, audit.Event{Action: audit.CampaignCreate, Subject: c.ID, Label: c.Name})
	}
	c.ResolvableWithin, err = s.Links.CreateTogether(ctx, in.Domain, in.settings(), in.MaxCost, keep)
	if store.Violates(err, "campaign_name_is_taken") {
		return c, fault.At("name", fault.InvalidInput, "There is already a campaign with this name.")
	}
	return c, inOwnTerms(err, len(c.Channels))
}

// Get returns one of the caller's.
func (s *Service) Get(ctx context.Context, id uuid.UUID) (Campaign, error) {
	if _, err := access.Require(ctx, access.LinksRead); err != nil {
		return Campaign{}, err
	}
	return Find(ctx, s.Store, id)
}

// Find is Get for a caller whose rights have been checked.
func Find(ctx context.Context, db store.DB, id uuid.UUID) (Campaign, error) {
	found, err := store.Rows[Campaign](ctx, db, `SELECT `+strings.Join(columns, ", ")+` FROM campaigns WHERE id = $1`,
		id)
	if len(found) == 0 {
		return Campaign{}, cmp.Or(err, error(ErrNotFound))
	}
	return found[0], nil
}

// List returns a page of the caller's, newest first.
func (s *Service) List(ctx context.Context, request paging.Request) (page paging.Page[Campaign], err error) {
	caller, err := access.Require(ctx, access.LinksRead)
	if err != nil {
		return page, err
	}
	window, err := request.Window(false)
	if err != nil {
		return page, err
	}
	query, args := window.Query("campaigns", columns, sql.EQ("tenant_id", caller.TenantID))
	found, err := store.Rows[Campaign](ctx, s.Store, query, args...)
	return paging.Cut(window, found), err
}

// Member is one of a campaign's links.
type Member struct {
	Link    links.Link
	Channel string
	// OnSchedule is false where the link's times or later addresses are not the campaign's.
	OnSchedule bool
}

// Members returns the links that are not deleted, of a campaign that the caller has read.
func (s *Service) Members(ctx context.Context, c Campaign) (members []Member, err error) {
	rows, err := s.Store.Ent.Link.Query().Where(link.IDIn(c.LinkIDs...),
		link.DeletedAtIsNil()).Order(link.ByID()).All(ctx)
	for i := 0; i < len(rows) && err == nil; i++ {
		place := slices.Index(c.LinkIDs, rows[i].ID)
		member := Member{
			Channel:    c.Channels[place%len(c.Channels)].Name(),
			OnSchedule: c.Schedule.isFollowedBy(rows[i], place/len(c.Channels)),
		}
		member.Link, err = s.Links.Describe(ctx, rows[i])
		members = append(members, member)
	}
	return members, err
}

// Reschedule replaces the schedule of the campaign and its links, in one transaction.
func (s *Service) Reschedule(ctx context.Context, id uuid.UUID, schedule Schedule) (c Result, err error) {
	if _, err := access.Require(ctx, access.LinksWrite); err != nil {
		return c, err
	}
	c.Campaign, err = Find(ctx, s.Store, id)
	if err == nil {
		err = schedule.check(len(c.Destinations))
	}
	if err != nil {
		return c, err
	}
	c.Schedule = schedule
	c.ResolvableWithin, err = s.Links.UpdateTogether(ctx, c.LinkIDs, func(place int, row *ent.Link) links.UpdateInput {
		own := slices.DeleteFunc(slices.Clone(optionsOf(row).Rules), isSwitch)
		return links.UpdateInput{Settings: schedule.settings(place/len(c.Channels), own), Sent: scheduled}
	}, func(tx *store.Tx) error {
		tx.Queue(ctx, `UPDATE campaigns SET schedule = $2 WHERE id = $1`, id, schedule)
		return s.Audit.Record(ctx, tx, audit.Event{Action: audit.CampaignSchedule, Subject: id, Label: c.Name})
	})
	return c, inOwnTerms(err, len(c.Channels))
}

// Delete forgets the campaign, with its shares and mails. Its links go on as they are.
func (s *Service) Delete(ctx context.Context, id uuid.UUID) error {
	if _, err := access.Require(ctx, access.LinksWrite); err != nil {
		return err
	}
	return s.Store.InTx(ctx, func(tx *store.Tx) error {
		names, err := store.Column[string](ctx, tx, `
			WITH shares AS (DELETE FROM stats_shares WHERE selection ->> 'campaign' = $1::uuid::text),
				mails AS (DELETE FROM digests WHERE selection ->> 'campaign' = $1::uuid::text)
			DELETE FROM campaigns WHERE id = $1 RETURNING name`, id)
		if len(names) == 0 {
			return cmp.Or(err, error(ErrNotFound))
		}
		return s.Audit.Record(ctx, tx, audit.Event{Action: audit.CampaignDelete, Subject: id, Label: names[0]})
	})
}

// Erase deletes a deleted tenant's.
func (s *Service) Erase(ctx context.Context, tenant uuid.UUID) error {
	_, err := s.Store.Exec(access.InTenant(ctx, tenant), `DELETE FROM campaigns`)
	return err
}
