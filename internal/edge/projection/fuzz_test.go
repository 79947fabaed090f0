package projection_test

import (
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"waypost/internal/edge/projection"
	"waypost/internal/edge/routing"
)

type codec interface {
	Encode() []byte
	Decode(raw []byte) error
}

func sampleRecords() []codec {
	version, id := projection.NewVersion(1, 2), uuid.UUID{1}
	options := projection.EncodeRouting(&routing.Options{
		ForwardPath: true, Card: &routing.Card{Title: "Sale"},
		Variants: []routing.Variant{{Number: 2, Weight: 1, URL: "https://b.example/"}},
		Rules: []routing.Rule{{
			Number: 1, Countries: []string{"GH", "NG"}, From: new(time.Unix(1, 0)), QueryValue: new("x"),
			URL: "https://c.example/",
		}},
	})
	return []codec{
		&projection.Record{Version: version, State: projection.Blocked, Reason: projection.Suspended},
		&projection.Record{
			Version: version, LinkID: id, TenantID: id, ExpiresAt: 2, StartsAt: 1, Routing: options,
			Location: []byte("https://a.example/"),
		},
		&projection.Host{Version: version, Owner: id, HasSite: true},
		&projection.Site{Version: version, Owner: id, RootURL: []byte("https://a.example/")},
		&projection.Certificate{Version: version, SealedKey: []byte("key"), Chain: [][]byte{[]byte("leaf")}},
	}
}

func TestARecordOfANewerFormatIsRefused(t *testing.T) {
	for _, record := range sampleRecords() {
		raw := record.Encode()
		require.NoError(t, record.Decode(raw))
		raw[0]++
		require.ErrorIs(t, record.Decode(raw), projection.ErrUnreadable)
	}
}

// FuzzDecode holds that any bytes are refused by each kind of record, or read as something that survives being written
// again.
func FuzzDecode(f *testing.F) {
	for _, record := range sampleRecords() {
		f.Add(record.Encode())
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		var link projection.Record
		for _, record := range []codec{&link, new(projection.Host), new(projection.Site), new(projection.Certificate)} {
			if err := record.Decode(raw); err != nil {
				require.ErrorIs(t, err, projection.ErrUnreadable)
				continue
			}
			written := record.Encode()
			require.Equal(t, raw[:7], written[:7], "the format and the version")
			require.NoError(t, record.Decode(written))
			require.Equal(t, written, record.Encode())
		}
		options, err := projection.DecodeRouting(link.Routing)
		if err != nil {
			require.ErrorIs(t, err, projection.ErrUnreadable)
			return
		}
		again, err := projection.DecodeRouting(projection.EncodeRouting(options))
		require.NoError(t, err)
		require.Equal(t, options, again)
	})
}
