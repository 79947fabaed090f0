package imports

import (
	"context"
	"errors"
	"io"
	"os"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/klauspost/compress/zstd"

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
