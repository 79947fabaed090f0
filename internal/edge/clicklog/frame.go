package clicklog

import (
	"bytes"
	"hash/crc32"

	"github.com/google/uuid"
)

// A record is a two-byte marker, the payload's length, a checksum and the payload.
const (
	marker0, marker1 = 0xC1, 0xF5 // neither occurs in UTF-8
	headerBytes      = 2 + 2 + 4
	maxRecord        = headerBytes + maxPayload
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// checksumSeed ties records to their segment. A visitor cannot know it, so a user agent that is
// shaped like a record is not taken for one when a reader searches past damage.
func checksumSeed(segment uuid.UUID) uint32 { return crc32.Checksum(segment[:], castagnoli) }

// appendUnsigned leaves the checksum to sign, which runs off the request's path.
func appendUnsigned(to []byte, e *Event) []byte {
	start := len(to)
	to = e.appendPayload(append(to, marker0, marker1, 0, 0, 0, 0, 0, 0))
	order.PutUint16(to[start+2:], uint16(len(to)-start-headerBytes))
	return to
}

func recordSize(header []byte) int { return headerBytes + int(order.Uint16(header[2:])) }

func sign(records []byte, segment uuid.UUID) {
	seed := checksumSeed(segment)
	for len(records) > 0 {
		size := recordSize(records)
		order.PutUint32(records[4:], crc32.Update(seed, castagnoli, records[headerBytes:size]))
		records = records[size:]
	}
}

// countWhole counts the complete records in undamaged data that may end early.
func countWhole(records []byte) (count int) {
	for len(records) >= headerBytes && recordSize(records) <= len(records) {
		records = records[recordSize(records):]
		count++
	}
	return count
}

// AppendRecord appends the event as it would stand in the given segment.
func AppendRecord(to []byte, segment uuid.UUID, e *Event) []byte {
	start := len(to)
	to = appendUnsigned(to, e)
	sign(to[start:], segment)
	return to
}

// Scan calls visit for each sound record in a stretch of a segment. It returns how many bytes it is
// done with, and how many of those were damaged. A record that the stretch cuts short is left for the
// next call, unless final says that nothing follows. So the events do not depend on where the cuts fall.
func Scan(segment uuid.UUID, data []byte, final bool, visit func(Event)) (used, damaged int) {
	return ScanAt(segment, data, final, func(e Event, _ int) { visit(e) })
}

// ScanAt is Scan for a caller who wants to know where in the data each record begins.
func ScanAt(segment uuid.UUID, data []byte, final bool, visit func(Event, int)) (used, damaged int) {
	seed := checksumSeed(segment)
	for used < len(data) {
		rest := data[used:]
		size, plausible := claimedSize(rest)
		if plausible && size > len(rest) && !final {
			break
		}
		if plausible && size <= len(rest) &&
			crc32.Update(seed, castagnoli, rest[headerBytes:size]) == order.Uint32(rest[4:]) {
			if event, ok := parsePayload(rest[headerBytes:size]); ok {
				visit(event, used)
				used += size
				continue
			}
		}
		skip := len(rest)
		if next := bytes.IndexByte(rest[1:], marker0); next >= 0 {
			skip = 1 + next
		}
		used, damaged = used+skip, damaged+skip
	}
	return used, damaged
}

// claimedSize returns the least size of a record that begins with data, if one can.
func claimedSize(data []byte) (size int, plausible bool) {
	if len(data) < headerBytes {
		return headerBytes, data[0] == marker0
	}
	size = recordSize(data)
	return size, data[0] == marker0 && data[1] == marker1 && size >= headerBytes+minPayload && size <= maxRecord
}
