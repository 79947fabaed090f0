package backup

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"io"
	"mime/multipart"
	"time"

	"waypost/internal/clicks/chclicks"
)

var errNoClickHouse = errors.New("this installation keeps its clicks in ClickHouse: set WAYPOST_CLICKHOUSE_URL")

func (m *Manifest) describeClicks(ctx context.Context, tx *sql.Tx) error {
	var known bool // A database that is yet to be upgraded keeps them in Postgres.
	if err := tx.QueryRowContext(ctx, `SELECT to_regclass('click_store') IS NOT NULL`).Scan(&known); !known {
		return err
	}
	var snapshot []byte
	if err := tx.QueryRowContext(ctx, chclicks.SnapshotSQL).Scan(&snapshot); err != nil || snapshot == nil {
		return err
	}
	m.Boundary = multipart.NewWriter(nil).Boundary()
	return json.Unmarshal(snapshot, &m.Clicks)
}

func openClickHouse(s chclicks.Settings) (*chclicks.Database, error) {
	if s.URL == "" {
		return nil, errNoClickHouse
	}
	return s.Open()
}

// withClicks returns a dump that writes Postgres's, and then the clicks that its snapshot knows of.
func (m *Manifest) withClicks(
	ctx context.Context, from *chclicks.Database, postgres func(io.Writer) error,
) func(io.Writer) error {
	return func(to io.Writer) error {
		pieces := multipart.NewWriter(to)
		if err := pieces.SetBoundary(m.Boundary); err != nil {
			return err
		}
		first, err := pieces.CreateFormField("postgres")
		if err == nil {
			err = postgres(first)
		}
		if err == nil {
			err = from.Dump(ctx, *m.Clicks, pieces.CreateFormField)
		}
		if err != nil {
			return err
		}
		return pieces.Close()
	}
}

// open returns what pg_dump wrote, and the pieces that follow it, if any do.
func (a *Archive) open() (postgres io.Reader, rest *multipart.Reader, err error) {
	if postgres, err = a.dump(); err != nil || a.Clicks == nil {
		return postgres, nil, err
	}
	rest = multipart.NewReader(postgres, a.Boundary)
	postgres, err = rest.NextRawPart()
	return postgres, rest, err
}

func (a *Archive) loadClicks(ctx context.Context, into chclicks.Settings) error {
	database, err := openClickHouse(into)
	if err != nil {
		return err
	}
	_, pieces, err := a.open()
	if err != nil {
		return err
	}
	return database.Restore(ctx, *a.Clicks, time.Now(), func() (string, io.Reader, error) {
		piece, err := pieces.NextRawPart()
		if err != nil {
			return "", nil, err
		}
		return piece.FormName(), piece, nil
	})
}
