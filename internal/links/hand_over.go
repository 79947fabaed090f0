package links

import (
	"cmp"
	"context"

	"github.com/google/uuid"

	"waypost/ent"
	"waypost/ent/link"
	"waypost/ent/predicate"
	"waypost/internal/billing/wallet"
	"waypost/internal/core/access"
	"waypost/internal/edge/codes"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/publisher"
	"waypost/internal/platform/store"
	"waypost/internal/platform/webhooks"
)

var (
	linkGiven    = news{webhooks.LinkDeleted, "TRANSFERRED"}
	linkReceived = news{webhooks.LinkCreated, "TRANSFERRED"}
)

// HandOver gives some of a tenant's links to another, which is the one way in which a code changes hands. What the
// giver wrote for itself stays behind, in its audit log. The caller has checked that both agree, and delivers the
// change.
func (s *Service) HandOver(
	ctx context.Context, tx *store.Tx, giver, receiver uuid.UUID, which predicate.Link, most int,
) (change publisher.Change, moved int, err error) {
	ctx = access.AcrossTenants(access.AsPlatform(ctx))
	rows, err := tx.Ent.Link.Query().Where(which, link.TenantID(giver), link.DeletedAtIsNil()).Limit(most).
		Modify(store.ForNoKeyUpdate).All(ctx)
	if err != nil || len(rows) == 0 {
		return change, 0, err
	}
	if err := s.announce(ctx, tx, linkGiven, rows...); err != nil {
		return change, 0, err
	}
	handed := make([]uuid.UUID, len(rows))
	for i, row := range rows {
		before := snapshotOf(row)
		s.passTo(receiver, row)
		handed[i], err = row.ID, cmp.Or(err, save(ctx, tx, row), s.Audit.Record(ctx, tx, audit.Event{
			Action: audit.LinkGive, Subject: row.ID, Label: row.Hostname + codes.Path(row.Code), Over: giver,
			Changes: changesBetween(before, snapshotOf(row)),
		}))
	}
	leaveBehind(ctx, tx, handed)
	change = changeToAll(rows)
	err = cmp.Or(err, s.announce(ctx, tx, linkReceived, rows...), tx.Enqueue(ctx, change))
	wallet.HandOverLinks(ctx, tx, giver, receiver, len(rows))
	return change, len(rows), err
}

func (s *Service) passTo(receiver uuid.UUID, row *ent.Link) {
	row.TenantID, row.Version, row.Revision, row.UpdatedAt = receiver, row.Version+1, 1, s.now()
	row.Notes, row.Tags, row.ExternalID, row.Metadata, row.FolderID, row.CreatedBy = nil, nil, nil, nil, nil, nil
}

// leaveBehind ends what the giver had of some links: their history, and its shared pages and mails of them.
func leaveBehind(ctx context.Context, tx *store.Tx, handed []uuid.UUID) {
	tx.Queue(ctx, `
		WITH history AS (DELETE FROM link_versions WHERE link_id = ANY($1)),
			mails AS (DELETE FROM digests WHERE (selection ->> 'link')::uuid = ANY($1))
		DELETE FROM stats_shares WHERE subject_id = ANY($1) OR (selection ->> 'link')::uuid = ANY($1)`, handed)
}
