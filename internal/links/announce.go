package links

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/google/uuid"

	"waypost/ent"
	"waypost/internal/core/access"
	"waypost/internal/core/ids"
	"waypost/internal/core/metadata"
	"waypost/internal/edge/codes"
	"waypost/internal/platform/store"
	"waypost/internal/platform/webhooks"
)

// announced is a link as webhooks show it. It names each field, so that nothing secret can slip in.
type announced struct {
	ID             string          `json:"id"`
	LinkID         string          `json:"linkId"`
	ExternalID     *string         `json:"externalId"`
	Metadata       metadata.Object `json:"metadata"`
	Origin         string          `json:"origin"`
	ShortKey       string          `json:"shortKey"`
	ShortURL       string          `json:"shortUrl"`
	LongURL        string          `json:"longUrl"`
	Domain         string          `json:"domain"`
	Title          *string         `json:"title"`
	Tags           []string        `json:"tags"`
	State          State           `json:"state"`
	RedirectStatus int             `json:"redirectStatus"`
	Archived       bool            `json:"archived"`
	HasPassword    bool            `json:"hasPassword"`
	ClickCap       *int64          `json:"clickCap"`
	StartsAt       *time.Time      `json:"startsAt"`
	ExpiresAt      *time.Time      `json:"expiresAt"`
	CreatedAt      time.Time       `json:"createdAt"`
	UpdatedAt      time.Time       `json:"updatedAt"`
	Cause          string          `json:"cause,omitempty"`
}

// news is what an event says of a link: its type and, for some types, its cause.
type news struct {
	kind  webhooks.Type
	cause string
}

var (
	linkCreated = news{kind: webhooks.LinkCreated}
	linkEdited  = news{webhooks.LinkUpdated, "EDITED"}
	linkLapsed  = news{webhooks.LinkExpired, "TIME"}
)

// webhookEvent builds a link's event from its row and its domain's origin. It reads nothing.
func (s *Service) webhookEvent(what news, row *ent.Link, origin string) webhooks.Event {
	var key string
	if what.kind == webhooks.LinkExpired { // A restored database finds it again, by itself.
		key = fmt.Sprint(row.ID, what.cause, inUTC(row.ExpiresAt), *cmp.Or(row.ClickCap, new(int64)))
	}
	return webhooks.Event{Type: what.kind, Key: key, Data: announced{
		ID: ids.Link.Format(row.ID), ShortKey: row.Code, ShortURL: origin + codes.Path(row.Code), LongURL: row.URL,
		Domain: row.Hostname, LinkID: ids.Link.Format(row.ID), ExternalID: row.ExternalID,
		Metadata: row.Metadata.OrEmpty(), Origin: strings.ToUpper(row.Origin),
		Title: row.Title, Tags: append([]string{}, row.Tags...), State: stateOf(row, s.Now()),
		RedirectStatus: row.RedirectStatus,
		Archived:       row.Archived, HasPassword: routingOf(row).PasswordHash != "", ClickCap: row.ClickCap,
		StartsAt:  inUTC(row.StartsAt),
		ExpiresAt: inUTC(row.ExpiresAt), CreatedAt: row.CreatedAt.UTC(), UpdatedAt: row.UpdatedAt.UTC(),
		Cause: what.cause,
	}}
}

func inUTC(at *time.Time) *time.Time {
	if at == nil {
		return nil
	}
	return new(at.UTC())
}

// announceCreation costs no round trip: the reply needs the domain's origin too, and finds it cached.
func (s *Service) announceCreation(ctx context.Context, tx *store.Tx, rows ...*ent.Link) error {
	events := make([]webhooks.Event, len(rows))
	for i, row := range rows {
		home, err := s.Domains.Home(ctx, row.DomainID)
		if err != nil {
			return err
		}
		events[i] = s.webhookEvent(linkCreated, row, home.Origin)
	}
	return webhooks.Emit(ctx, tx, rows[0].TenantID, rows[0].UpdatedAt, events...)
}

// announce emits the same news of any tenants' links. It reads through the transaction, since one
// that waits for a second connection can deadlock the pool.
func (s *Service) announce(ctx context.Context, tx *store.Tx, what news, rows ...*ent.Link) error {
	if len(rows) == 0 {
		return nil
	}
	var tenants []uuid.UUID
	owned := map[uuid.UUID][]*ent.Link{}
	for _, row := range rows {
		if owned[row.TenantID] = append(owned[row.TenantID], row); len(owned[row.TenantID]) == 1 {
			tenants = append(tenants, row.TenantID)
		}
	}
	origins := map[uuid.UUID]string{}
	for _, tenant := range tenants {
		var events []webhooks.Event
		for _, row := range owned[tenant] {
			origin, known := origins[row.DomainID]
			if !known {
				if err := tx.QueryRow(access.AcrossTenants(ctx), `SELECT origin FROM domains WHERE id = $1`,
					row.DomainID).
					Scan(&origin); err != nil {
					return err
				}
				origins[row.DomainID] = origin
			}
			events = append(events, s.webhookEvent(what, row, origin))
		}
		if err := webhooks.Emit(ctx, tx, tenant, s.now(), events...); err != nil {
			return err
		}
	}
	return nil
}

// announceChange emits nothing for a change that changed nothing.
func (s *Service) announceChange(ctx context.Context, tx *store.Tx, before, after *ent.Link) error {
	var all []news
	switch {
	case after.DeletedAt != nil && before.DeletedAt == nil:
		all = append(all, news{kind: webhooks.LinkDeleted})
	case after.DeletedAt != nil:
		return nil
	case before.DeletedAt != nil:
		all = append(all, news{webhooks.LinkUpdated, "UNDELETED"})
	case after.Deactivated && !before.Deactivated:
		all = append(all, news{webhooks.LinkUpdated, "DEACTIVATED"})
	case before.Deactivated && !after.Deactivated:
		all = append(all, news{webhooks.LinkUpdated, "ACTIVATED"})
	case after.Revision != before.Revision:
		all = append(all, linkEdited)
	case routingOf(after).Detour != nil && routingOf(before).Detour == nil:
		all = append(all, news{webhooks.LinkUpdated, "BACKUP_BEGAN"})
	case routingOf(after).Detour == nil && routingOf(before).Detour != nil:
		all = append(all, news{webhooks.LinkUpdated, "BACKUP_ENDED"})
	}
	if after.CapReached && !before.CapReached && !hasLapsed(before, after.UpdatedAt) {
		all = append(all, news{webhooks.LinkExpired, "CLICK_CAP"})
	}
	for _, what := range all {
		if err := s.announce(ctx, tx, what, after); err != nil {
			return err
		}
	}
	return nil
}

// announceBlock is given the links as they were. It leaves out the deleted, and those whose block only rests on another
// feed's word now.
func (s *Service) announceBlock(
	ctx context.Context, tx *store.Tx, changed []*ent.Link, block Block, at time.Time,
) error {
	what := news{webhooks.LinkBlocked, strings.ToUpper(strings.ReplaceAll(block.Reason, "-", "_"))}
	if block.Reason == "" {
		what = news{webhooks.LinkUpdated, "REINSTATED"}
	}
	var rows []*ent.Link
	for _, before := range changed {
		if after := *before; before.DeletedAt == nil &&
			(before.BlockReason == nil || *before.BlockReason != block.Reason) {
			after.BlockReason, after.UpdatedAt = orNil(block.Reason), at
			rows = append(rows, &after)
		}
	}
	return s.announce(ctx, tx, what, rows...)
}
