package imports

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"waypost/internal/links"
	"waypost/internal/platform/store"
)

const (
	// chunkRows is what one transaction, and so one debit, covers.
	chunkRows = 500
	// untrustedAtOnce keeps feeds from being asked about rows that the day's limit has no room for.
	untrustedAtOnce = 25
)

// chunk is consecutive rows, assessed for the run.
type chunk struct {
	first int
	rows  []*links.Candidate
	err   error
}

type stagedRow struct {
	Claim, Hostname string
	Verdict         links.Verdict
	Content         []byte
}

func (w *work) assess(ctx context.Context, first int) *chunk {
	rows, open, err := w.rowsFrom(ctx, first)
	if err == nil {
		err = w.Links.Assess(ctx, open, true)
	}
	return &chunk{first, rows, err}
}

// rowsFrom also returns those whose verdict is open. The rest keep the preview's, and so are not made.
func (w *work) rowsFrom(ctx context.Context, first int) (rows, open []*links.Candidate, err error) {
	staged, err := store.Rows[stagedRow](ctx, w.Store, `
		SELECT claim, hostname, verdict, content FROM import_rows
		WHERE import_id = $1 AND number >= $2 AND number < $2 + $3 ORDER BY number`,
		w.ID, first, chunkRows)
	if err != nil {
		return nil, nil, err
	} else if len(staged) == 0 {
		return nil, nil, fmt.Errorf("row %d of %d is missing", first, w.Rows)
	}
	standing, err := w.Trust.Current(ctx)
	if err != nil {
		return nil, nil, err
	}
	for i, untrusted := 0, 0; i < len(staged) && untrusted < untrustedAtOnce; i++ {
		row, c := staged[i], &links.Candidate{Verdict: staged[i].Verdict}
		if rows = append(rows, c); row.Claim == "" {
			continue
		}
		at, known := w.homes[row.Hostname]
		if !known {
			at.on, at.refusal = w.Domains.ForNewLink(ctx, row.Hostname)
			w.homes[row.Hostname] = at
		}
		if err := cmp.Or(at.refusal, json.Unmarshal(row.Content, &c.Source)); err != nil {
			return nil, nil, err
		}
		if c.On, open = at.on, append(open, c); !standing.TrustedOn(at.on.Shared) {
			untrusted++
		}
	}
	return rows, open, nil
}
