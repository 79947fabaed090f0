package clickhouse

import (
	"encoding/binary"
	"math"
	"net"
	"slices"
	"strings"
)

// Block gathers rows of RowBinary into one block of the Native format, which ClickHouse reads ten times as fast, and
// never divides.
type Block struct {
	columns []column
	rows    int
}

type column struct {
	name, kind string
	// size is a value's. It is 0 for text, which is kept as places in a dictionary.
	size   int
	data   []byte
	words  map[string]uint32
	places []uint32
}

const text = "LowCardinality(String)"

var sizes = map[string]int{
	"UInt8": 1, "UInt32": 4, "DateTime('UTC')": 4, "UInt64": 8, "DateTime64(6, 'UTC')": 8, "UUID": 16, text: 0,
}

// NewBlock takes each column as its name, a space and its type. It makes room for so many rows.
func NewBlock(columns []string, rows int) *Block {
	b := &Block{}
	for _, definition := range columns {
		name, kind, _ := strings.Cut(definition, " ")
		c := column{name: name, kind: kind, size: sizes[kind], data: make([]byte, 0, rows*sizes[kind])}
		if kind == text {
			c.words, c.places = map[string]uint32{}, make([]uint32, 0, rows)
		}
		b.columns = append(b.columns, c)
	}
	return b
}

// Add takes one row.
func (b *Block) Add(r *Row) {
	b.rows++
	for i := range b.columns {
		c := &b.columns[i]
		if c.words == nil {
			c.data = append(c.data, r.Take(c.size)...)
			continue
		}
		word := r.Bytes()
		place, known := c.words[string(word)]
		if !known {
			place = uint32(len(c.words))
			c.words[string(word)], c.data = place, AppendString(c.data, word)
		}
		c.places = append(c.places, place)
	}
}

// Column returns the values of a column of fixed size themselves, in order.
func (b *Block) Column(name string) *Row {
	return &Row{rest: b.columns[slices.IndexFunc(b.columns, func(c column) bool { return c.name == name })].data}
}

// Native returns the block's bytes, in pieces.
func (b *Block) Native() *Pieces {
	pieces := Pieces{binary.AppendUvarint(binary.AppendUvarint(nil, uint64(len(b.columns))), uint64(b.rows))}
	for _, c := range b.columns {
		head := AppendString(AppendString(nil, c.name), c.kind)
		if c.words == nil {
			pieces = append(pieces, head, c.data)
			continue
		}
		const version, withDictionary, inTwoBytes, inFourBytes = 1, 1<<9 | 1<<10, 1, 2
		width, places := int64(inTwoBytes), AppendInt(make([]byte, 0, 8+2*b.rows), int64(b.rows))
		if len(c.words) > math.MaxUint16 {
			width = inFourBytes
		}
		for _, place := range c.places {
			if width == inTwoBytes {
				places = little.AppendUint16(places, uint16(place))
			} else {
				places = little.AppendUint32(places, place)
			}
		}
		head = AppendInt(AppendInt(AppendInt(head, version), withDictionary|width), int64(len(c.words)))
		pieces = append(pieces, head, c.data, places)
	}
	return &pieces
}

// Pieces are bytes that are sent one after another. They can be a Statement's Data once.
type Pieces [][]byte

func (p *Pieces) Read(into []byte) (int, error) { return (*net.Buffers)(p).Read(into) }

func (p *Pieces) size() (bytes int64) {
	for _, piece := range *p {
		bytes += int64(len(piece))
	}
	return bytes
}
