package eventlog

import (
	"context"
	"encoding/base64"
	"encoding/binary"

	"github.com/google/uuid"
	"github.com/klauspost/compress/s2"

	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/platform/store"
)

const (
	// These bound one reading.
	batchesAtOnce = 1000
	bytesAtOnce   = 1 << 20
)

// Cursor stands after the batch at Position, and after Offset events of the next.
type Cursor struct {
	// Tenant is the end of its ID, and Epoch the installation's, which each restore raises.
	Tenant, Epoch uint32
	Position      int64
	Offset        uint32
}

func (c Cursor) String() string {
	raw, _ := binary.Append(nil, binary.BigEndian, c) // Its size is fixed.
	return base64.RawURLEncoding.EncodeToString(raw)
}

var (
	errNotOurs = fault.At("cursor", fault.InvalidInput, "The cursor is not one that this workspace's events gave.")
	errMissed  = fault.At("cursor", fault.CursorExpired,
		"Events after this cursor are no longer kept. Fill the gap from an export, and start again with no cursor.")
	errRestored = fault.At("cursor", fault.CursorExpired,
		"The service has been restored from a backup. Start again with no cursor: a repeated event keeps its ID.")
)

// Batch is what one call of Append added.
type Batch struct {
	Position int64
	Form     Form
	Data     []byte
}

// Read returns the tenant's next batches after a cursor, or from the oldest if that is empty, and the cursor as read.
func (l *Log) Read(ctx context.Context, tenant uuid.UUID, after string) (from Cursor, batches []Batch, err error) {
	ctx = access.InTenant(ctx, tenant)
	err = l.Store.InTx(ctx, func(tx *store.Tx) error {
		lock(ctx, tx, tenant)
		oldest, last := Cursor{Tenant: binary.BigEndian.Uint32(tenant[12:])}, int64(0)
		err := tx.QueryRow(ctx, `SELECT (SELECT epoch FROM installation), dropped_through, last_position
			FROM event_logs`).
			Scan(&oldest.Epoch, &oldest.Position, &last)
		if err != nil {
			return err
		}
		if from, err = resume(after, oldest, last); err != nil {
			return err
		}
		if last-from.Position < batchesAtOnce {
			number(ctx, tx, tenant, last)
		}
		batches, err = store.Rows[Batch](ctx, tx, `
			SELECT position, form, data FROM (
				SELECT *, sum(octet_length(data)) OVER (ORDER BY position) - octet_length(data) AS before
				FROM event_batches WHERE tenant_id = $1 AND position > $2 ORDER BY position LIMIT $3
			) next WHERE before < $4 ORDER BY position`, tenant, from.Position, batchesAtOnce, bytesAtOnce)
		return err
	})
	return from, batches, err
}

// Open returns what was appended.
func (b Batch) Open() ([]byte, error) { return s2.Decode(nil, b.Data) }

func resume(given string, oldest Cursor, last int64) (c Cursor, _ error) {
	if given == "" {
		return oldest, nil
	}
	raw, err := base64.RawURLEncoding.DecodeString(given)
	if err == nil {
		_, err = binary.Decode(raw, binary.BigEndian, &c)
	}
	switch {
	case err != nil || len(raw) != binary.Size(c) || c.Tenant != oldest.Tenant:
		return c, errNotOurs
	case c.Epoch != oldest.Epoch || c.Position > last:
		return c, errRestored
	case c.Position < oldest.Position:
		return c, errMissed
	}
	return c, nil
}

func number(ctx context.Context, tx *store.Tx, tenant uuid.UUID, last int64) {
	tx.Queue(ctx, `
		WITH numbered AS (
			UPDATE event_batches b SET position = $2 + next.place FROM (
				SELECT ctid, row_number() OVER (ORDER BY id) AS place FROM (
					SELECT ctid, id FROM event_batches WHERE tenant_id = $1 AND position IS NULL
					ORDER BY position, id LIMIT $3
				) waiting
			) next WHERE b.ctid = next.ctid RETURNING b.position
		)
		UPDATE event_logs SET last_position = (SELECT max(position) FROM numbered) WHERE EXISTS (SELECT FROM numbered)`,
		tenant, last, batchesAtOnce)
}
