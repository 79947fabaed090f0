// Package prints owns a tenant's QR styles, and the files of many codes that it sends to a printer.
package prints

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"time"

	"github.com/google/uuid"
	"github.com/riverqueue/river"

	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/links"
	"waypost/internal/platform/store"
)

const (
	// Queue is the prints' own. A tenant takes one of its workers at a time.
	Queue = "prints"
	// Timeout bounds the making of one file.
	Timeout = 5 * time.Minute

	// givenUpAfter covers a tenant's whole line of prints, and a process that died over one.
	givenUpAfter = 30 * time.Minute
	keptFor      = 24 * time.Hour
	mostKept     = 10
	mostWaiting  = 3
	maxFileBytes = 200 << 20
	sliceBytes   = 4 << 20
)

// Service makes the prints.
type Service struct {
	Store *store.Store
	Links *links.Service
	Now   func() time.Time
}

// Print is a file that has been asked for. It is ready once it has a size.
type Print struct {
	ID        uuid.UUID
	Format    Format
	Codes     int
	Warnings  []string
	Bytes     *int
	Problem   *string
	CreatedAt time.Time
}

// Finished reports whether it is ready, or has failed.
func (p Print) Finished() bool { return p.Bytes != nil || p.Problem != nil }

// File returns its name and content type.
func (p Print) File() (name, contentType string) {
	if p.Format == PDF {
		return "codes.pdf", "application/pdf"
	}
	return "codes.zip", "application/zip"
}

var errNotFound = fault.At("id", fault.NotFound, "There is no such print. The last ten are kept for a day.")

// Start checks a request, and has a job make its file.
func (s *Service) Start(ctx context.Context, in Request) (Print, error) {
	caller, err := access.Require(ctx, access.LinksRead)
	if err != nil {
		return Print{}, err
	}
	plan, err := s.Plan(ctx, in)
	if err != nil {
		return Print{}, err
	}
	job, now := Job{TenantID: caller.TenantID, ID: uuid.Must(uuid.NewV7())}, s.Now()
	err = s.Store.InTx(ctx, func(tx *store.Tx) error {
		tx.Queue(ctx, store.LockSQL, "prints of "+caller.TenantID.String())
		tx.Queue(ctx, `DELETE FROM prints WHERE id IN (SELECT id FROM prints ORDER BY id DESC OFFSET $1)`, mostKept-1)
		var waiting int
		err := tx.QueryRow(ctx, `
			INSERT INTO prints (id, tenant_id, format, codes, warnings, plan, created_at)
			VALUES ($1, $2, $3, $4, $5, $6, $7)
			RETURNING (SELECT count(*) FROM prints WHERE finished_at IS NULL AND created_at > $8)`,
			job.ID, job.TenantID, plan.Format, len(plan.Entries), plan.Warnings, plan, now, now.Add(-givenUpAfter)).
			Scan(&waiting)
		if err == nil && waiting >= mostWaiting {
			refusal := fault.New(fault.RateLimited, "Three of your files are being made. Wait for one of them.")
			refusal.RetryAfter = 10 * time.Second
			return refusal
		}
		return cmp.Or(err, tx.Enqueue(ctx, job))
	})
	if err != nil {
		return Print{}, err
	}
	return s.Get(ctx, job.ID)
}

func (s *Service) find(ctx context.Context, only *uuid.UUID) ([]Print, error) {
	if _, err := access.Require(ctx, access.LinksRead); err != nil {
		return nil, err
	}
	return store.Rows[Print](ctx, s.Store, `
		SELECT id, format, codes, warnings, octet_length(file),
			CASE WHEN finished_at IS NULL AND created_at <= $2 THEN $3 ELSE problem END, created_at
		FROM prints WHERE coalesce(id = $1, true) ORDER BY id DESC`,
		only, s.Now().Add(-givenUpAfter), "The file could not be made in time. Try again, perhaps with fewer codes.")
}

// List returns the caller's prints, newest first.
func (s *Service) List(ctx context.Context) ([]Print, error) { return s.find(ctx, nil) }

// Get returns one of them.
func (s *Service) Get(ctx context.Context, id uuid.UUID) (Print, error) {
	found, err := s.find(ctx, &id)
	if len(found) == 0 {
		return Print{}, cmp.Or(err, error(errNotFound))
	}
	return found[0], nil
}

// Write sends the file of a print that the caller has read, a slice at a time, so a slow reader holds no connection.
func (s *Service) Write(ctx context.Context, to io.Writer, p Print) (err error) {
	if p.Bytes == nil {
		return fault.New(fault.EditConflict, "%s", *cmp.Or(p.Problem, new("The file is still being made.")))
	}
	for sent := 0; sent < *p.Bytes && err == nil; sent += sliceBytes {
		var slice []byte
		err = s.Store.QueryRow(ctx, `SELECT substr(file, $2, $3) FROM prints WHERE id = $1`, p.ID, sent+1, sliceBytes).
			Scan(&slice)
		if err == nil {
			_, err = to.Write(slice)
		}
	}
	return err
}

// Job makes one print's file.
type Job struct {
	TenantID uuid.UUID `json:"tenantId"`
	ID       uuid.UUID `json:"id"`
}

// Kind implements river.JobArgs.
func (Job) Kind() string { return "print" }

// InsertOpts implements river.JobArgsWithInsertOpts.
func (Job) InsertOpts() river.InsertOpts { return river.InsertOpts{Queue: Queue, MaxAttempts: 3} }

// Work returns how soon to call it again, while an earlier print of the tenant's is being made.
func (s *Service) Work(ctx context.Context, job Job) (again time.Duration, err error) {
	ctx = access.InTenant(ctx, job.TenantID)
	var plan *Plan
	err = s.Store.QueryRow(ctx, `
		WITH waiting AS (SELECT id FROM prints WHERE finished_at IS NULL AND created_at > $2)
		SELECT CASE WHEN NOT EXISTS (SELECT FROM waiting WHERE id < $1) THEN plan END
		FROM prints WHERE id = $1 AND id IN (TABLE waiting)`, job.ID, s.Now().Add(-givenUpAfter)).Scan(&plan)
	switch {
	case store.NoRows(err):
		return 0, nil
	case err != nil:
		return 0, err
	case plan == nil:
		return time.Second, nil
	}
	file, err := plan.render(ctx, s.Now())
	var problem *string
	if err != nil && !fault.CodeOf(err).Fixable() {
		return 0, err
	} else if err != nil {
		file, problem = nil, new(err.Error())
	}
	_, err = s.Store.Exec(ctx, `UPDATE prints SET file = $2, problem = $3, finished_at = $4, plan = '{}' WHERE id = $1`,
		job.ID, file, problem, s.Now())
	return 0, err
}

func (p *Plan) render(ctx context.Context, now time.Time) ([]byte, error) {
	painter, err := p.Style.NewPainter()
	if err != nil {
		return nil, err
	}
	var file boundedFile
	if p.Format == PDF {
		err = p.writePDF(ctx, &file, painter)
	} else {
		err = p.writeArchive(ctx, &file, painter, now)
	}
	return file.content.Bytes(), err
}

type boundedFile struct{ content bytes.Buffer }

func (f *boundedFile) Write(data []byte) (int, error) {
	if f.content.Len()+len(data) > maxFileBytes {
		return 0, fault.New(fault.InvalidInput,
			"The file would be over %d MB. Choose fewer codes, a smaller logo or a PDF.", maxFileBytes>>20)
	}
	return f.content.Write(data)
}

// Purge deletes the old prints.
func (s *Service) Purge(ctx context.Context) error {
	_, err := s.Store.Exec(access.AcrossTenants(ctx), `DELETE FROM prints WHERE created_at < $1`, s.Now().Add(-keptFor))
	return err
}

// Erase removes a deleted tenant's styles and prints.
func (s *Service) Erase(ctx context.Context, tenant uuid.UUID) error {
	_, err := s.Store.Exec(access.InTenant(ctx, tenant), `WITH styles AS (DELETE FROM qr_styles) DELETE FROM prints`)
	return err
}
