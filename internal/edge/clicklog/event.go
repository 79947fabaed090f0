// Package clicklog owns the log of clicks on a redirect node's disk: its format, the writer, and
// the reading of it. docs/formats.md describes the format.
package clicklog

import (
	"encoding/binary"
	"time"

	"github.com/google/uuid"
)

// Event is one served redirect. It never holds the visitor's address.
type Event struct {
	At               time.Time
	TenantID, LinkID uuid.UUID
	Visitor          uint64
	// Variant is the rule or variant taken; 0 is the link's own URL.
	Variant                       uint8
	Scanned, Head, Prefetch       bool
	Country                       [2]byte
	Region, City                  string
	Referrer, UserAgent, Language []byte
	// UTM is the routing.UTMPart of where the visitor was sent.
	UTM []byte
	// Tiebreak is not logged. Its reader works it out from where the click stands in its log, so that it is the same
	// each time.
	Tiebreak uint32
}

// Longer fields are cut to these sizes.
const (
	maxPlace     = 96
	maxReferrer  = 320 // a scheme, the longest hostname and a port
	maxUserAgent = 512
	maxLanguage  = 48
	maxUTM       = 12 << 10 // a destination, and what a visitor may add to it
)

const (
	fixedBytes = 8 + 16 + 16 + 8 + 1 + 1 + 2
	minPayload = fixedBytes + 5*2
	maxPayload = minPayload + 2*maxPlace + maxReferrer + maxUserAgent + maxLanguage + 2 + maxUTM
)

const (
	flagScanned = 1 << iota
	flagHead
	flagPrefetch
)

var order = binary.LittleEndian

func (e *Event) appendPayload(to []byte) []byte {
	var flags byte
	if e.Scanned {
		flags |= flagScanned
	}
	if e.Head {
		flags |= flagHead
	}
	if e.Prefetch {
		flags |= flagPrefetch
	}
	to = order.AppendUint64(to, uint64(e.At.UnixMicro()))
	to = append(to, e.TenantID[:]...)
	to = append(to, e.LinkID[:]...)
	to = order.AppendUint64(to, e.Visitor)
	to = append(to, e.Variant, flags, e.Country[0], e.Country[1])
	to = appendField(to, e.Region, maxPlace)
	to = appendField(to, e.City, maxPlace)
	to = appendField(to, e.Referrer, maxReferrer)
	to = appendField(to, e.UserAgent, maxUserAgent)
	if to = appendField(to, e.Language, maxLanguage); len(e.UTM) > 0 {
		to = appendField(to, e.UTM, maxUTM)
	}
	return to
}

func appendField[T string | []byte](to []byte, field T, limit int) []byte {
	size := min(len(field), limit)
	return append(order.AppendUint16(to, uint16(size)), field[:size]...)
}

// parsePayload needs at least minPayload bytes. The event's slices point into them.
func parsePayload(payload []byte) (e Event, ok bool) {
	var fields [6][]byte
	rest := payload[fixedBytes:]
	for i := range fields {
		if len(rest) == 0 && i == len(fields)-1 { // The last is left out when it is empty.
			break
		} else if len(rest) < 2 {
			return e, false
		}
		end := 2 + int(order.Uint16(rest))
		if len(rest) < end {
			return e, false
		}
		fields[i], rest = rest[2:end], rest[end:]
	}
	flags := payload[49]
	return Event{
		At:       time.UnixMicro(int64(order.Uint64(payload))).UTC(),
		TenantID: uuid.UUID(payload[8:24]),
		LinkID:   uuid.UUID(payload[24:40]),
		Visitor:  order.Uint64(payload[40:]),
		Variant:  payload[48],
		Scanned:  flags&flagScanned != 0, Head: flags&flagHead != 0, Prefetch: flags&flagPrefetch != 0,
		Country: [2]byte(payload[50:52]), Region: string(fields[0]), City: string(fields[1]),
		Referrer: fields[2], UserAgent: fields[3], Language: fields[4], UTM: fields[5],
	}, true
}
