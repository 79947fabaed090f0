package links

import (
	"context"

	"github.com/google/uuid"
	"github.com/riverqueue/river"

	"waypost/ent"
	"waypost/ent/link"
	"waypost/internal/core/access"
	"waypost/internal/edge/destination"
	"waypost/internal/links/titles"
	"waypost/internal/platform/store"
	"waypost/internal/platform/webhooks"
)

// TitleQueue is its own, since each job waits for someone else's server.
const TitleQueue = "titles"

// TitleJob gives a link that a person made without a title its page's.
type TitleJob struct {
	LinkID uuid.UUID `json:"linkId"`
}

// Kind implements river.JobArgs.
func (TitleJob) Kind() string { return "fetch_title" }

// InsertOpts implements river.JobArgsWithInsertOpts.
func (TitleJob) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: TitleQueue, MaxAttempts: 2}
}

// FetchTitle is no edit: it leaves alone a link that has been edited, and makes no version.
func (s *Service) FetchTitle(ctx context.Context, job TitleJob) error {
	ctx = access.AcrossTenants(ctx)
	untouched := link.And(link.ID(job.LinkID), link.Revision(1), link.TitleIsNil(), link.DeletedAtIsNil(),
		link.BlockReasonIsNil(), link.Private(false))
	row, err := s.Store.Ent.Link.Query().Where(untouched).Only(ctx)
	if err != nil {
		return ent.MaskNotFound(err)
	}
	title := titles.Fetch(ctx, s.Outbound, row.URL, maxTitleChars, func(hop destination.URL) bool {
		ours, err := s.Domains.IsShort(ctx, hop.Host)
		return !ours && err == nil
	})
	if title == "" {
		return nil
	}
	return s.Store.InTx(ctx, func(tx *store.Tx) error {
		titled, err := tx.Ent.Link.UpdateOneID(row.ID).Where(untouched).SetTitle(title).Save(ctx)
		if err != nil {
			return ent.MaskNotFound(err)
		}
		return s.announce(ctx, tx, news{webhooks.LinkUpdated, "TITLE_FETCHED"}, titled)
	})
}

// queueTitles is for people's links alone: a program would not look at a title.
func (s *Service) queueTitles(ctx context.Context, tx *store.Tx, rows ...*ent.Link) (err error) {
	for i := 0; i < len(rows) && err == nil; i++ {
		if row := rows[i]; row.Origin == string(FromApp) && row.Title == nil && !isTest(row) && s.Outbound.Fetches() &&
			destination.IsWeb(row.URL) {
			err = tx.Enqueue(ctx, TitleJob{LinkID: row.ID})
		}
	}
	return err
}
