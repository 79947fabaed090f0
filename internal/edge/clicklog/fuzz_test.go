package clicklog

import (
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"
)

// FuzzScan holds that damage hides no sound record after it, and that the events do not depend on where a batch is cut.
func FuzzScan(f *testing.F) {
	segment := uuid.UUID{1}
	last := Event{At: time.Unix(1, 0), LinkID: uuid.UUID{2}, City: "Accra", UserAgent: []byte("curl")}
	sound := AppendRecord(nil, segment, &last)
	f.Add(sound, sound[headerBytes:], uint16(9))
	f.Add(sound[:20], []byte{marker0, marker1}, uint16(70))
	f.Fuzz(func(t *testing.T, damage, payload []byte, cut uint16) {
		// No mutation would find a checksum, so one record is signed here, whatever it holds.
		payload = payload[:min(len(payload), maxPayload)]
		signed := append(order.AppendUint32(order.AppendUint16([]byte{marker0, marker1}, uint16(len(payload))), 0),
			payload...)
		sign(signed, segment)
		data := slices.Concat(damage, signed, sound)

		var whole, inParts []Event
		used, damaged := Scan(segment, data, true, func(e Event) { whole = append(whole, e) })
		require.Equal(t, len(data), used)
		require.NotEmpty(t, whole)
		require.Equal(t, sound, AppendRecord(nil, segment, &whole[len(whole)-1]))

		collect := func(e Event) { inParts = append(inParts, e) }
		used, damagedFirst := Scan(segment, data[:int(cut)%len(data)], false, collect)
		_, damagedLater := Scan(segment, data[used:], true, collect)
		require.Equal(t, whole, inParts)
		require.Equal(t, damaged, damagedFirst+damagedLater)
	})
}
