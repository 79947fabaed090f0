package imports

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/klauspost/compress/zstd"

	"waypost/internal/core/fault"
	"waypost/internal/links/linkfile"
	"waypost/internal/links/linksource"
	"waypost/internal/platform/store"
)

const partBytes = 1 << 20

// Only bad options fail.
var (
	packer, _   = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest))
	unpacker, _ = zstd.NewReader(nil)
)

// scratchFile has no name, so that no crash leaves it behind.
func scratchFile() (*os.File, error) {
	file, err := os.CreateTemp("", "waypost-import-")
	if err != nil {
		return nil, err
	}
	return file, os.Remove(file.Name())
}

func keepFile(ctx context.Context, tx *store.Tx, id uuid.UUID, file io.ReaderAt) error {
	part := make([]byte, partBytes)
	for number := int64(0); ; number++ {
		size, err := file.ReadAt(part, number*partBytes)
		if size == 0 && errors.Is(err, io.EOF) {
			return nil
		} else if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if err := tx.Write(ctx, `INSERT INTO import_files VALUES ($1, $2, $3)`, id, number,
			packer.EncodeAll(part[:size], nil)); err != nil {
			return err
		}
	}
}

// fetchFile returns a copy that the caller must close.
func (s *Service) fetchFile(ctx context.Context, id uuid.UUID) (*os.File, error) {
	file, err := scratchFile()
	if err != nil {
		return nil, err
	}
	var packed, part []byte
	// ForEachRow reports the error.
	rows, _ := s.Store.Query(ctx, `SELECT data FROM import_files WHERE import_id = $1 ORDER BY number`, id)
	_, err = pgx.ForEachRow(rows, []any{&packed}, func() (err error) {
		if part, err = unpacker.DecodeAll(packed, part[:0]); err == nil {
			_, err = file.Write(part)
		}
		return err
	})
	if err == nil {
		_, err = file.Seek(0, io.SeekStart)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// keepAccount reads an account once into a file of rows, so that its token need not be kept for a second preview.
func (w *work) keepAccount(ctx context.Context) error {
	var sealed []byte
	if err := w.Store.QueryRow(ctx, `SELECT account FROM imports WHERE id = $1`, w.ID).Scan(&sealed); err != nil ||
		sealed == nil {
		return err
	}
	var account linksource.Account
	opened, _, err := w.Keys.Open(accountPurpose, sealed)
	if err != nil || json.Unmarshal(opened, &account) != nil {
		return fault.New(fault.InvalidInput, "The token can no longer be read. Start the import again.")
	}
	file, err := scratchFile()
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	buffered := bufio.NewWriter(file)
	encoder := json.NewEncoder(buffered)
	err = linksource.Read(ctx, w.Outbound, account, func(row linkfile.Row) error {
		if written, _ := file.Seek(0, io.SeekCurrent); written > w.mostBytes || w.read.Add(1) > w.mostRows {
			return w.errTooMany()
		}
		return encoder.Encode(row)
	})
	if err != nil {
		return err
	}
	if err := buffered.Flush(); err != nil {
		return err
	}
	return w.Store.InTx(ctx, func(tx *store.Tx) error {
		if err := keepFile(ctx, tx, w.ID, file); err != nil {
			return err
		}
		w.set(ctx, tx, `account = NULL`)
		return nil
	})
}

// eachKept reads what keepAccount wrote.
func eachKept(file io.Reader, each func(linkfile.Row) error) error {
	for decoder := json.NewDecoder(bufio.NewReader(file)); decoder.More(); {
		var row linkfile.Row
		if err := decoder.Decode(&row); err != nil {
			return err
		}
		if err := each(row); err != nil {
			return err
		}
	}
	return nil
}
