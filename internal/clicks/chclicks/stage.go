package chclicks

import (
	"context"
	"encoding/binary"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/klauspost/compress/s2"

	"waypost/internal/clicks"
	"waypost/internal/clicks/rollup"
	"waypost/internal/core/calendar"
	"waypost/internal/core/fault"
	"waypost/internal/platform/clickhouse"
	"waypost/internal/platform/store"
)

const (
	// maxStaged clicks may wait in Postgres. More wait on the nodes.
	maxStaged     = 2 * loadClicks
	usualRowBytes = 280
)

var errBehind = fault.New(fault.Unavailable, "ClickHouse has yet to take in the clicks that are waiting.")

// Add implements clicks.Writer. The rows wait in Postgres for the next load, so that they commit with their offset.
func (s *Store) Add(ctx context.Context, tx *store.Tx, rows []clicks.Row) error {
	if t := s.trouble.Load(); t != nil {
		return fault.New(fault.Unavailable, "%s", t.err)
	}
	var waiting int64
	if err := tx.QueryRow(ctx, `SELECT coalesce(sum(size), 0) FROM staged_clicks`).Scan(&waiting); err != nil {
		return err
	} else if waiting > maxStaged {
		return errBehind
	}
	tx.AfterCommit(func() {
		select {
		case s.staged <- struct{}{}:
		default:
		}
	})
	return s.stage(ctx, tx, rows, false)
}

// AddCounted is Add for clicks that the totals have already.
func (s *Store) AddCounted(ctx context.Context, tx *store.Tx, rows []clicks.Row) error {
	return s.stage(ctx, tx, rows, true)
}

func (s *Store) stage(ctx context.Context, tx *store.Tx, rows []clicks.Row, counted bool) error {
	domains, err := s.domains.of(ctx, tx, rows)
	if err != nil {
		return err
	}
	zones, err := zonesOf(ctx, tx, rows)
	if err != nil {
		return err
	}
	type zoneSlot struct {
		zone *time.Location
		slot int64
	}
	starts, data := map[zoneSlot][]byte{}, make([]byte, 0, len(rows)*usualRowBytes)
	for i := range rows {
		r := &rows[i]
		when := zoneSlot{zones[r.Tenant], rollup.SlotOf(r.At)}
		start := starts[when]
		if start == nil {
			start = clickhouse.AppendSeconds(clickhouse.AppendSeconds(nil, clicks.PeriodOf(r.At, when.zone)),
				calendar.Month.Floor(r.At, when.zone))
			starts[when] = start
		}
		data = appendRow(data, r, domains[i], start)
	}
	tx.Queue(ctx, `INSERT INTO staged_clicks (staged_at, size, counted, rows) VALUES ($1, $2, $3, $4)`,
		s.now(), len(rows), counted, s2.EncodeSnappy(nil, data))
	return nil
}

// appendRow writes clickColumns. The load is left 0, until there is one.
func appendRow(to []byte, r *clicks.Row, domain uuid.UUID, periodAndMonth []byte) []byte {
	to = clickhouse.AppendUUID(clickhouse.AppendUUID(clickhouse.AppendInt(to, 0), r.Tenant), r.Link)
	to = clickhouse.AppendUUID(clickhouse.AppendInt(clickhouse.AppendMicros(to, r.At), int64(r.Visitor)), domain)
	var variant, entry string
	if r.Variant != 0 {
		variant = strconv.Itoa(int(r.Variant))
	}
	if r.Scanned {
		entry = rollup.Scan
	}
	to = binary.LittleEndian.AppendUint32(append(append(to, periodAndMonth...), byte(r.Class)), r.Tiebreak)
	to = appendFields(to, r.Country, r.Region, r.City)
	to = appendFields(to, r.Device, r.Browser, r.OS, r.Language, variant, entry)
	to = clickhouse.AppendString(clickhouse.AppendString(to, r.Referrer), r.UserAgent)
	return clickhouse.AppendString(to, r.UTM)
}

// appendFields joins values that go together with tabs, which no value has. As one column, they are counted and merged
// several times as fast.
func appendFields(to []byte, fields ...string) []byte {
	joined := make([]byte, 0, 128)
	for _, field := range fields {
		joined = append(append(joined, field...), '\t')
	}
	return clickhouse.AppendString(to, joined[:len(joined)-1])
}

// readFields undoes appendFields.
func readFields(r *row, fields ...*string) {
	for i, value := range strings.SplitN(r.Text(), "\t", len(fields)) {
		*fields[i] = value
	}
}

func zonesOf(ctx context.Context, tx *store.Tx, rows []clicks.Row) (map[uuid.UUID]*time.Location, error) {
	zones := map[uuid.UUID]*time.Location{}
	for i := range rows {
		zones[rows[i].Tenant] = time.UTC
	}
	found, _ := tx.Query(ctx, `SELECT id, time_zone FROM tenants WHERE id = ANY($1)`, slices.Collect(maps.Keys(zones)))
	var tenant [16]byte
	var name string
	_, err := pgx.ForEachRow(found, []any{&tenant, &name}, func() error {
		zones[tenant], _ = calendar.Zone(name)
		return nil
	})
	return zones, err
}
