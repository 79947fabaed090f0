package rescreening

import (
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"

	"waypost/internal/core/access"
	"waypost/internal/platform/mail"
	"waypost/internal/platform/store"
)

// brokenFor is how long a destination must fail every check before its owner hears of it.
const brokenFor = 48 * time.Hour

// Broken is a destination that has stayed broken.
type Broken struct {
	Link         uuid.UUID
	URL, Problem string
	Since        time.Time
}

// BrokenOf returns a broken destination for each of the links that has one. The caller must have checked that they are
// its own.
func (s *Service) BrokenOf(ctx context.Context, links []uuid.UUID) (map[uuid.UUID]*Broken, error) {
	found, err := store.Rows[Broken](ctx, s.Store, `
		SELECT subject_id, location, coalesce(problem, ''), broken_since FROM destinations
		WHERE subject_id = ANY($1) AND checked_at >= broken_since + $2`, links, brokenFor)
	byLink := map[uuid.UUID]*Broken{}
	for _, broken := range found {
		byLink[broken.Link] = &broken
	}
	return byLink, err
}

// TellOfBroken sends each tenant one mail about its links that have newly stayed broken.
func (s *Service) TellOfBroken(ctx context.Context) error {
	ctx = access.AcrossTenants(ctx)
	return s.Store.InTx(ctx, func(tx *store.Tx) error {
		rows, err := tx.Query(ctx, `
			WITH told AS (
				UPDATE destinations SET owner_told = true
				WHERE broken_since IS NOT NULL AND NOT owner_told AND checked_at >= broken_since + $1
				RETURNING subject_id, problem
			)
			SELECT DISTINCT ON (l.tenant_id) l.tenant_id, l.id, l.hostname || '/' || l.code, coalesce(problem, ''),
				count(*) OVER (PARTITION BY l.tenant_id)
			FROM told JOIN links l ON l.id = told.subject_id ORDER BY l.tenant_id, l.id`, brokenFor)
		if err != nil {
			return err
		}
		defer rows.Close()
		messages := map[uuid.UUID]mail.Message{}
		for rows.Next() {
			var tenant, link uuid.UUID
			var name, problem string
			var count int
			if err := rows.Scan(&tenant, &link, &name, &problem, &count); err != nil {
				return err
			}
			messages[tenant] = brokenMail(name, problem, count, mail.LinkPath(tenant, link))
		}
		err = rows.Err()
		for tenant, message := range messages {
			if err == nil {
				err = s.Mail.EnqueueToAdmins(ctx, tx, tenant, message)
			}
		}
		return err
	})
}

func brokenMail(link, problem string, count int, path string) mail.Message {
	message := mail.Message{
		Subject: "The destination of " + link + " seems broken",
		Paragraphs: []string{"The page that " + link + " leads to has failed every check for two days. " +
			problem, "The link still redirects. You can point it somewhere else."},
		Button: "See the link", Path: path,
	}
	if count > 1 {
		message.Paragraphs = append(message.Paragraphs,
			fmt.Sprintf("The same is true of %d more of your destinations. Each is marked in your list of links.",
				count-1))
	}
	return message
}
