package clickhouse

import (
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"time"

	"github.com/google/uuid"
)

// Params are strings, numbers, UUIDs, or slices of those.
type Params map[string]any

var escaped = strings.NewReplacer(`\`, `\\`, `'`, `\'`, "\t", `\t`, "\n", `\n`, "\r", `\r`, "\x00", `\0`)

// param writes a value as ClickHouse reads a parameter: as a field of TabSeparated.
func param(value any) string {
	list := reflect.ValueOf(value)
	if list.Kind() != reflect.Slice {
		return escaped.Replace(fmt.Sprint(value))
	}
	items := make([]string, list.Len())
	for i := range items {
		item := list.Index(i)
		if items[i] = param(item.Interface()); !item.CanInt() && !item.CanUint() {
			items[i] = "'" + items[i] + "'"
		}
	}
	return "[" + strings.Join(items, ",") + "]"
}

var little = binary.LittleEndian

// AppendUUID appends a UUID as RowBinary has it: two halves, each little-endian.
func AppendUUID(to []byte, id uuid.UUID) []byte {
	return little.AppendUint64(little.AppendUint64(to, binary.BigEndian.Uint64(id[:8])),
		binary.BigEndian.Uint64(id[8:]))
}

// AppendString appends a String.
func AppendString[Text string | []byte](to []byte, text Text) []byte {
	return append(binary.AppendUvarint(to, uint64(len(text))), text...)
}

// AppendSeconds appends a DateTime.
func AppendSeconds(to []byte, t time.Time) []byte { return little.AppendUint32(to, uint32(t.Unix())) }

// AppendMicros appends a DateTime64(6).
func AppendMicros(to []byte, t time.Time) []byte {
	return little.AppendUint64(to, uint64(t.UnixMicro()))
}

// AppendInt appends an Int64 or a UInt64.
func AppendInt(to []byte, n int64) []byte { return little.AppendUint64(to, uint64(n)) }

// Row reads RowBinary, a column at a time. Past the end it gives zeros.
type Row struct {
	rest []byte
	cut  bool
}

// EachRow calls read, which must take one whole row, until the data is used up.
func EachRow(data []byte, read func(*Row)) error {
	row := &Row{rest: data}
	for len(row.rest) > 0 {
		read(row)
	}
	if row.cut {
		return errors.New("rows of ClickHouse are cut short")
	}
	return nil
}

// Take returns the next bytes themselves, and no copy.
func (r *Row) Take(size int) []byte {
	if size > len(r.rest) {
		r.rest, r.cut = nil, true
		return make([]byte, size)
	}
	taken := r.rest[:size]
	r.rest = r.rest[size:]
	return taken
}

// Byte reads a UInt8.
func (r *Row) Byte() byte { return r.Take(1)[0] }

// Uint32 reads a UInt32.
func (r *Row) Uint32() uint32 { return little.Uint32(r.Take(4)) }

// Int reads an Int64 or a UInt64.
func (r *Row) Int() int64 { return int64(little.Uint64(r.Take(8))) }

// Seconds reads a DateTime.
func (r *Row) Seconds() time.Time { return time.Unix(int64(r.Uint32()), 0) }

// Micros reads a DateTime64(6).
func (r *Row) Micros() time.Time { return time.UnixMicro(r.Int()) }

// UUID reads a UUID.
func (r *Row) UUID() (id uuid.UUID) {
	binary.BigEndian.PutUint64(id[:8], uint64(r.Int()))
	binary.BigEndian.PutUint64(id[8:], uint64(r.Int()))
	return id
}

// Bytes reads a String, with no copy.
func (r *Row) Bytes() []byte {
	size, used := binary.Uvarint(r.rest)
	if used <= 0 || size > uint64(len(r.rest)-used) {
		r.rest, r.cut = nil, true
		return nil
	}
	return r.Take(used + int(size))[used:]
}

// Text reads a String.
func (r *Row) Text() string { return string(r.Bytes()) }
