package links

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"slices"

	"github.com/google/uuid"

	"waypost/ent"
	"waypost/ent/link"
	"waypost/internal/edge/routing"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/store"
	"waypost/internal/platform/webhooks"
)

// BrokenSQL holds for a row of destinations that is gone, or has failed in some other way for two days.
const BrokenSQL = `(broken_since IS NOT NULL AND (gone OR checked_at >= broken_since + interval '48 hours'))`

var errSameWay = errors.New("the link's detour is as it should be")

// Reroute sends a link's visitors to its backup, or its domain's, in place of each destination that is gone, and no
// longer in place of any other. It is no edit, and makes no version. The context must be the platform's.
func (s *Service) Reroute(ctx context.Context, id uuid.UUID) error {
	_, err := s.change(ctx, id, audit.LinkReroute, func(tx *store.Tx, row *ent.Link) error {
		options := routingOf(row)
		detour, err := s.detourFor(ctx, tx, row)
		if err != nil || row.DeletedAt != nil || reflect.DeepEqual(detour, options.Detour) {
			return cmp.Or(err, errSameWay)
		}
		options.Detour = detour
		if row.Routing = &options; reflect.ValueOf(options).IsZero() {
			row.Routing = nil
		}
		return nil
	})
	if errors.Is(err, errSameWay) {
		return nil
	}
	return err
}

func (s *Service) detourFor(ctx context.Context, tx *store.Tx, row *ent.Link) (detour *routing.Detour, err error) {
	var gone []string
	var ofDomain string
	err = tx.QueryRow(ctx, `
		SELECT ARRAY(SELECT location FROM destinations WHERE subject_id = $1 AND gone ORDER BY 1),
			coalesce((SELECT backup_url FROM domains d WHERE id = $2 AND NOT EXISTS (
				SELECT FROM destinations WHERE subject_id = d.id AND location = backup_url AND gone)), '')`,
		row.ID, row.DomainID).Scan(&gone, &ofDomain)
	options := routingOf(row)
	served := append(options.Served(), &row.URL)
	from := slices.DeleteFunc(slices.Clone(gone), func(location string) bool {
		return !slices.ContainsFunc(served, func(one *string) bool { return *one == location })
	})
	if options.ForwardPath { // Nothing has screened the pages beneath the domain's backup.
		ofDomain = ""
	}
	for _, backup := range []string{options.BackupURL, ofDomain} {
		if len(from) > 0 && backup != "" && !slices.Contains(gone, backup) {
			return &routing.Detour{From: from, To: backup}, err
		}
	}
	return detour, err
}

// AnnounceBroken tells any tenants' webhooks that a destination of each of these links has stayed broken.
func (s *Service) AnnounceBroken(ctx context.Context, tx *store.Tx, ids []uuid.UUID) error {
	rows, err := tx.Ent.Link.Query().Where(link.IDIn(ids...)).All(ctx)
	return cmp.Or(err, s.announce(ctx, tx, news{kind: webhooks.LinkBroken}, rows...))
}
