package rescreening

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/google/uuid"

	"waypost/internal/core/access"
	"waypost/internal/links"
	"waypost/internal/platform/mail"
	"waypost/internal/platform/store"
)

const (
	// goneAfter is how long every check must find a destination missing. That is four checks.
	goneAfter = 2 * time.Hour
	// namedInMail is how many of a tenant's broken links its mail lists.
	namedInMail = 10
)

// restWhileGone is short at first, since visitors go back to the destination only once a check has found it.
func restWhileGone(since time.Duration) time.Duration {
	return min(max(since/8, goneAfter/3), 6*time.Hour)
}

// Broken is a destination that has stayed broken.
type Broken struct {
	Link         uuid.UUID
	URL, Problem string
	Since        time.Time
}

// BrokenOf returns a broken destination for each of the links that has one. The caller must have checked that they are
// its own.
func (s *Service) BrokenOf(ctx context.Context, ids []uuid.UUID) (map[uuid.UUID]*Broken, error) {
	found, err := store.Rows[Broken](ctx, s.Store, `
		SELECT subject_id, location, coalesce(problem, ''), broken_since FROM destinations
		WHERE subject_id = ANY($1) AND `+links.BrokenSQL, ids)
	byLink := map[uuid.UUID]*Broken{}
	for _, broken := range found {
		byLink[broken.Link] = &broken
	}
	return byLink, err
}

// newlyBroken is a link whose owner is being told.
type newlyBroken struct {
	Tenant, Link  uuid.UUID
	Name, Problem string
	Clicks        int64
}

// TellOfBroken sends each tenant one mail about its links that have newly stayed broken, and a webhook for each.
func (s *Service) TellOfBroken(ctx context.Context) error {
	ctx = access.AcrossTenants(ctx)
	return s.Store.InTx(ctx, func(tx *store.Tx) error {
		told, err := store.Rows[newlyBroken](ctx, tx, `
			WITH told AS (
				UPDATE destinations SET owner_told = true WHERE NOT owner_told AND `+links.BrokenSQL+`
				RETURNING subject_id, problem
			)
			SELECT l.tenant_id, l.id, l.hostname || '/' || l.code, coalesce(min(problem), ''),
				coalesce((SELECT clicks FROM click_totals WHERE link_id = l.id), 0)
			FROM told JOIN links l ON l.id = told.subject_id GROUP BY l.id ORDER BY 5 DESC, l.id`)
		byTenant := map[uuid.UUID][]newlyBroken{}
		for _, one := range told {
			byTenant[one.Tenant] = append(byTenant[one.Tenant], one)
		}
		for tenant, own := range byTenant {
			if err == nil {
				err = s.Mail.EnqueueToAdmins(ctx, tx, tenant, brokenMail(own))
			}
		}
		for some := range slices.Chunk(told, 1000) {
			ids := make([]uuid.UUID, len(some))
			for i, one := range some {
				ids[i] = one.Link
			}
			if err == nil {
				err = s.Links.AnnounceBroken(ctx, tx, ids)
			}
		}
		return err
	})
}

// brokenMail is given the links with the busiest first.
func brokenMail(broken []newlyBroken) mail.Message {
	first := broken[0]
	message := mail.Message{
		Subject: "The destination of " + first.Name + " seems broken",
		Paragraphs: []string{
			"The page that " + first.Name + " leads to keeps failing our checks. " + first.Problem,
			"You can point the link somewhere else. While its page is gone, visitors go to its backup, if it or its " +
				"domain has one.",
		},
		Button: "See the link", Path: mail.LinkPath(first.Tenant, first.Link),
	}
	if len(broken) == 1 {
		return message
	}
	busiest := mail.List{Title: "The busiest of them"}
	for _, one := range broken[:min(len(broken), namedInMail)] {
		busiest.Items = append(busiest.Items,
			mail.Item{Name: one.Name, Figure: humanize.Comma(one.Clicks) + " " + english.PluralWord(int(one.Clicks),
				"click", "")})
	}
	message.Subject = fmt.Sprintf("The destinations of %d links seem broken", len(broken))
	message.Lists, message.Button = []mail.List{busiest}, "See the broken links"
	message.Path = mail.LinksPath(first.Tenant) + "?state=BROKEN&sort=MOST_CLICKED"
	return message
}
