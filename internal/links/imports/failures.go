package imports

import (
	"context"
	"encoding/json"
	"io"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"waypost/internal/core/access"
	"waypost/internal/links/linkfile"
)

// Failure is a row that did not go in, or would not.
type Failure struct {
	linkfile.Row
	Reason string
	number int
	// hostname is the domain that the row was to go on, if it had one.
	hostname string
}

// Failures returns the first hundred of an import that the caller has read.
func (s *Service) Failures(ctx context.Context, of Import) ([]Failure, error) {
	if of.Preview == nil {
		return nil, nil
	}
	return s.failuresAfter(ctx, of.ID, -1, 100)
}

func (s *Service) failuresAfter(ctx context.Context, id uuid.UUID, number, limit int) ([]Failure, error) {
	rows, _ := s.Store.Query(ctx, `
		SELECT number, reason, hostname, content FROM import_rows
		WHERE import_id = $1 AND reason IS NOT NULL AND number > $2 ORDER BY number LIMIT $3`,
		id, number, limit) // CollectRows reports the error.
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (f Failure, err error) {
		var content []byte
		if err = row.Scan(&f.number, &f.Reason, &f.hostname, &content); err == nil {
			err = json.Unmarshal(content, &f.Row)
		}
		if f.Sheet != "" {
			f.Reason = "On the sheet “" + f.Sheet + "”: " + f.Reason
		}
		return f, err
	})
}

// WriteFailures writes all the failed rows as CSV, which can be mended and imported.
func (s *Service) WriteFailures(ctx context.Context, id uuid.UUID, to io.Writer) error {
	of, err := s.Get(ctx, id)
	if err != nil {
		return err
	}
	caller, _ := access.Caller(ctx)
	file := linkfile.NewFailureWriter(to, of.Layout.Source, of.Options.TimeZone)
	for last := -1; ; {
		page, err := s.failuresAfter(ctx, id, last, 1000)
		if err == nil && len(page) == 0 {
			return file.Close()
		}
		for _, f := range page {
			if last = f.number; !caller.Holds(access.OwnershipWrite) {
				f.Routing.WithholdPassword()
			}
			// Where no domain was chosen a row keeps its own, which may have been added by the time that it is mended.
			if of.Options.Domain != "" || f.Host == "" {
				f.Host = f.hostname
			}
			if err == nil {
				err = file.WriteFailure(f.Row, f.Reason)
			}
		}
		if err != nil {
			return err
		}
	}
}
