package recovery

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/google/uuid"

	"waypost/internal/app"
	"waypost/internal/domains"
	"waypost/internal/edge/codes"
	"waypost/internal/edge/projection"
	"waypost/internal/links"
	"waypost/internal/platform/store"
)

// salvage turns the records that are later than the database back into rows. After it, Postgres is
// the only truth again, and nothing else needs to know of the restore.
type salvage struct {
	*app.App
	redis        *projection.Writer
	rows         projection.Source
	report       *Report
	highestEpoch int
	hostsTaken   map[string]bool
}

func (s *salvage) run(ctx context.Context) error {
	s.hostsTaken = map[string]bool{}
	// Links come last, since each needs its domain.
	for _, forLinks := range []bool{false, true} {
		err := s.redis.EachKey(ctx, func(keys []projection.Key) error {
			return s.page(ctx, slices.DeleteFunc(keys, func(key projection.Key) bool {
				return (key.Kind() == projection.KindLink) != forLinks
			}))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *salvage) page(ctx context.Context, keys []projection.Key) error {
	later, err := s.later(ctx, keys)
	if err != nil || len(later) == 0 {
		return err
	}
	return s.Store.InTx(ctx, func(tx *store.Tx) error {
		for _, entry := range later {
			if err := s.take(ctx, tx, entry); errors.Is(err, projection.ErrUnreadable) {
				return fmt.Errorf("%s: %w: finish with the release that wrote it, or delete that key if it is damaged",
					entry.Key.RedisName(), err)
			} else if err != nil {
				return fmt.Errorf("%s: %w", entry.Key, err)
			}
		}
		return nil
	})
}

// later returns the records that say more than the database does.
func (s *salvage) later(ctx context.Context, keys []projection.Key) (later []projection.Entry, err error) {
	if len(keys) == 0 {
		return nil, nil
	}
	stored, err := s.redis.Stored(ctx, keys)
	if err != nil {
		return nil, err
	}
	rows, err := s.rows.Find(ctx, keys...)
	if err != nil {
		return nil, err
	}
	restored := make(map[projection.Key][]byte, len(rows))
	for _, row := range rows {
		restored[row.Key] = row.Record
	}
	for i, key := range keys {
		s.highestEpoch = max(s.highestEpoch, projection.VersionOf(stored[i]).Epoch())
		entry := projection.Entry{Key: key, Record: stored[i]}
		if stored[i] != nil && (entry.Supersedes(restored[key]) || anotherLink(entry, restored[key])) {
			later = append(later, entry)
		}
	}
	return later, nil
}

func anotherLink(entry projection.Entry, restored []byte) bool {
	var stored, row projection.Record
	return entry.Key.Kind() == projection.KindLink && stored.Decode(entry.Record) == nil &&
		row.Decode(restored) == nil && stored.LinkID != row.LinkID
}

func (s *salvage) take(ctx context.Context, tx *store.Tx, entry projection.Entry) error {
	if hostname, ok := entry.Key.Host(); ok {
		return s.takeHost(ctx, tx, hostname)
	}
	var record projection.Record
	if err := record.Decode(entry.Record); err != nil {
		return err
	}
	id, ofTenant := entry.Key.Tenant()
	if !ofTenant {
		return s.takeLink(ctx, tx, entry.Key, &record)
	}
	if err := s.ensureTenant(ctx, tx, id); err != nil {
		return err
	}
	s.report.ChangedTenants++
	return s.Tenants.Recover(ctx, tx, id, &record)
}

func (s *salvage) takeLink(ctx context.Context, tx *store.Tx, key projection.Key, record *projection.Record) error {
	hostname, code, _ := key.Code()
	if codes.IsProbe(code) {
		return s.redis.Remove(ctx, key)
	}
	if record.TenantID == uuid.Nil {
		return projection.ErrUnreadable
	}
	if err := s.ensureTenant(ctx, tx, record.TenantID); err != nil {
		return err
	}
	switch missing, err := s.Links.Recover(ctx, tx, key, record); {
	case errors.Is(err, links.ErrCodeReissued):
		s.report.Reissued = append(s.report.Reissued, hostname+"/"+code)
	case err != nil:
		return err
	case missing:
		s.report.LostLinks++
	default:
		s.report.ChangedLinks++
	}
	return nil
}

// takeHost takes a hostname's three records together, whichever of them is met first.
func (s *salvage) takeHost(ctx context.Context, tx *store.Tx, hostname string) error {
	if s.hostsTaken[hostname] {
		return nil
	}
	stored, err := s.redis.Stored(ctx, []projection.Key{
		projection.HostKey(projection.KindHost, hostname), projection.HostKey(projection.KindSite, hostname),
		projection.HostKey(projection.KindCertificate, hostname),
	})
	if err != nil || stored[0] == nil {
		return err
	}
	var records domains.Records
	if err = records.Host.Decode(stored[0]); err == nil && records.Host.HasSite {
		err = records.Site.Decode(stored[1])
	}
	if err == nil && records.Host.HasCertificate {
		err = records.Certificate.Decode(stored[2])
	}
	if err == nil && records.Host.Owner != uuid.Nil {
		err = s.ensureTenant(ctx, tx, records.Host.Owner)
	}
	if err != nil {
		return err
	}
	s.hostsTaken[hostname] = true
	s.report.Hosts++
	return s.Domains.Recover(ctx, tx, hostname, &records)
}

func (s *salvage) ensureTenant(ctx context.Context, tx *store.Tx, id uuid.UUID) error {
	made, err := s.Tenants.StandIn(ctx, tx, id)
	if made {
		s.report.LostTenants++
	}
	return err
}
