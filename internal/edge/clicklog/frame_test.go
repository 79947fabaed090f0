package clicklog

import (
	"bytes"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

var testSegment = uuid.MustParse("0b0e3c52-6f0c-4c55-9d0e-6a1f2f0c7a11")

func drawEvent(t *rapid.T, serial uint64) Event {
	field := func(limit int) []byte {
		return append([]byte{}, rapid.SliceOfN(rapid.Byte(), 0, limit).Draw(t, "field")...)
	}
	return Event{
		At:       time.UnixMicro(rapid.Int64Range(0, 1<<52).Draw(t, "at")).UTC(),
		TenantID: uuid.UUID{1, rapid.Byte().Draw(t, "tenant")}, LinkID: uuid.UUID{2, rapid.Byte().Draw(t, "link")},
		Visitor: serial, Variant: rapid.Byte().Draw(t, "variant"),
		Scanned: rapid.Bool().Draw(t, "scanned"), Head: rapid.Bool().Draw(t, "head"),
		Prefetch: rapid.Bool().Draw(t, "prefetch"),
		Country:  [2]byte{'G', 'H'}, Region: string(field(maxPlace)), City: string(field(maxPlace)),
		Referrer: field(maxReferrer), UserAgent: field(maxUserAgent), Language: field(maxLanguage),
	}
}

func scanAll(segment uuid.UUID, data []byte) (events []Event, damaged int) {
	_, damaged = Scan(segment, data, true, func(e Event) { events = append(events, e) })
	return events, damaged
}

func TestEverySoundRecordIsReadOnceWhateverTheDamageAndTheCuts(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var (
			data        []byte
			want        []Event
			wantDamaged int
		)
		for serial := range rapid.Uint64Range(0, 12).Draw(t, "records") {
			event := drawEvent(t, serial)
			record := AppendRecord(nil, testSegment, &event)
			switch rapid.SampledFrom([]string{"none", "none", "torn", "flipped", "zeroed"}).Draw(t, "damage") {
			case "none":
				data, want = append(data, record...), append(want, event)
				continue
			case "torn": // before its last field, where no chance byte of the next record completes it
				record = record[:rapid.IntRange(1, headerBytes+fixedBytes).Draw(t, "kept")]
			case "flipped":
				record[rapid.IntRange(0, len(record)-1).Draw(t, "byte")] ^= 1 << rapid.IntRange(0, 7).Draw(t, "bit")
			case "zeroed":
				clear(record)
			}
			data, wantDamaged = append(data, record...), wantDamaged+len(record)
		}

		var (
			got             []Event
			offset, damaged int
		)
		cuts := rapid.SliceOfN(rapid.IntRange(0, len(data)), 0, 8).Draw(t, "cuts")
		slices.Sort(cuts)
		for i, end := range append(cuts, len(data)) {
			used, bad := Scan(testSegment, data[offset:end], i == len(cuts), func(e Event) { got = append(got, e) })
			offset, damaged = offset+used, damaged+bad
		}
		require.Equal(t, want, got)
		require.Equal(t, wantDamaged, damaged)
		require.Len(t, data, offset)
	})
}

func TestLongFieldsAreCut(t *testing.T) {
	long := strings.Repeat("x", 70_000)
	record := AppendRecord(nil, testSegment, &Event{
		Region: long, City: long, Referrer: []byte(long), UserAgent: []byte(long), Language: []byte(long),
		UTM: []byte(long),
	})
	require.Len(t, record, maxRecord)
	events, _ := scanAll(testSegment, record)
	require.Len(t, events, 1)
	require.Equal(t, long[:maxUserAgent], string(events[0].UserAgent))
}

func TestAUserAgentShapedLikeARecordIsNotAClick(t *testing.T) {
	record := AppendRecord(nil, testSegment, &Event{UserAgent: AppendRecord(nil, uuid.UUID{9}, &Event{})})
	record[0] = 0
	events, damaged := scanAll(testSegment, record)
	require.Empty(t, events)
	require.Len(t, record, damaged)
}

func TestScanEndsOnAnyBytes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		data := rapid.SliceOf(rapid.SampledFrom([]byte{marker0, marker1, 0, 1, minPayload, 0xFF})).Draw(t, "data")
		data = bytes.Repeat(data, 20)
		used, damaged := Scan(testSegment, data, true, func(Event) { t.Fatal("noise was read as a click") })
		require.Equal(t, []int{len(data), len(data)}, []int{used, damaged})
	})
}

func TestAVisitorDiffersByTenantKeyAddressAndAgent(t *testing.T) {
	hasher, tenant, agent := NewVisitorHasher("key"), uuid.UUID{1}, []byte("Firefox")
	addr := netip.MustParseAddr("192.0.2.1")
	visitor := hasher.Sum(&tenant, addr, agent)

	require.Equal(t, visitor, NewVisitorHasher("key").Sum(&tenant, netip.MustParseAddr("::ffff:192.0.2.1"), agent))
	require.NotContains(t, []uint64{
		hasher.Sum(&uuid.UUID{2}, addr, agent),
		NewVisitorHasher("other").Sum(&tenant, addr, agent),
		hasher.Sum(&tenant, addr.Next(), agent),
		hasher.Sum(&tenant, addr, []byte("Safari")),
	}, visitor)
}
