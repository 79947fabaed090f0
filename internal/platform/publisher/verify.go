package publisher

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"waypost/internal/edge/projection"
)

// Report says what Verify found. All of it has been repaired.
type Report struct {
	Checked int
	// Missing records were absent, Wrong ones differed from their row, and Orphans had no row.
	Missing, Wrong, Orphans int
}

// Verify compares every record with Postgres, and repairs Redis.
func (p *Publisher) Verify(ctx context.Context) (Report, error) {
	var report Report
	for _, table := range []pager{p.source.StoppedTenantsAfter, p.source.HostsAfter, p.source.LinksAfter} {
		if err := eachPage(ctx, table, func(rows []projection.Row) error {
			return p.verifyRows(ctx, rows, &report)
		}); err != nil {
			return report, err
		}
	}
	if err := p.writer.EachKey(ctx, func(keys []projection.Key) error {
		return p.removeOrphans(ctx, keys, &report)
	}); err != nil {
		return report, err
	}
	return report, p.Complete(ctx)
}

func (p *Publisher) verifyRows(ctx context.Context, rows []projection.Row, report *Report) error {
	differences, err := p.compare(ctx, rows)
	if err != nil {
		return err
	}
	report.Checked += len(rows)
	var missing []projection.Entry
	for _, d := range differences {
		if d.found == nil {
			missing = append(missing, d.Entry)
			continue
		}
		report.Wrong++
		if err := p.writer.Overrule(ctx, d.found, d.Entry); err != nil {
			return err
		}
	}
	report.Missing += len(missing)
	return p.writer.Publish(ctx, projection.Changes, missing...)
}

// difference is a row's record, and what Redis holds instead, if anything.
type difference struct {
	projection.Entry
	found []byte
}

// Holds reports whether nodes get these very records. It fails with ErrRedisDown.
func (p *Publisher) Holds(ctx context.Context, entries ...projection.Entry) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, redisTimeout)
	defer cancel()
	differences, err := p.differing(ctx, entries)
	if err != nil {
		return false, fmt.Errorf("%w: %w", ErrRedisDown, err)
	}
	return len(differences) == 0, nil
}

// differing returns the entries that Redis does not hold as they are, but for those that a hot set has left cold.
func (p *Publisher) differing(ctx context.Context, entries []projection.Entry) (differences []difference, err error) {
	keys := make([]projection.Key, len(entries))
	for i, entry := range entries {
		keys[i] = entry.Key
	}
	stored, err := p.writer.Stored(ctx, keys)
	if err != nil {
		return nil, err
	}
	var absent []projection.Entry
	for i, entry := range entries {
		if stored[i] == nil {
			absent = append(absent, entry)
		} else if !bytes.Equal(stored[i], entry.Record) {
			differences = append(differences, difference{entry, stored[i]})
		}
	}
	cold, err := p.writer.LeftCold(ctx, absent)
	for i := range cold {
		if !cold[i] {
			differences = append(differences, difference{Entry: absent[i]})
		}
	}
	return differences, err
}

func (p *Publisher) compare(ctx context.Context, rows []projection.Row) (differences []difference, err error) {
	seen, err := p.differing(ctx, projection.Entries(rows))
	if err != nil {
		return nil, err
	}
	suspects := map[projection.Key][]byte{}
	var suspectKeys []projection.Key
	for _, d := range seen {
		suspects[d.Key], suspectKeys = d.found, append(suspectKeys, d.Key)
	}
	// Postgres is read again, after Redis, so that an edit made meanwhile is not taken for damage.
	current, err := p.source.Find(ctx, suspectKeys...)
	for _, row := range current {
		if found, suspect := suspects[row.Key]; suspect && !bytes.Equal(found, row.Record) {
			differences = append(differences, difference{row.Entry, found})
		}
	}
	return differences, err
}

func (p *Publisher) removeOrphans(ctx context.Context, keys []projection.Key, report *Report) error {
	rows, err := p.source.Find(ctx, keys...)
	if err != nil {
		return err
	}
	known := make(map[projection.Key]bool, len(rows))
	for _, row := range rows {
		known[row.Key] = true
	}
	for _, orphan := range slices.DeleteFunc(keys, func(key projection.Key) bool { return known[key] }) {
		report.Orphans++
		if err := p.writer.Remove(ctx, orphan); err != nil {
			return err
		}
	}
	return nil
}
