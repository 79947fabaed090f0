package projection_test

import (
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"waypost/internal/edge/projection"
	"waypost/internal/edge/routing"
)

func TestRoutingSurvivesEncodingAndIsRefusedIfCut(t *testing.T) {
	options := &routing.Options{
		Rules: []routing.Rule{{
			Number: 200, Countries: []string{"GH", "KE"}, Platforms: []routing.Platform{routing.IOS},
			Languages: []string{"fr"},
			From:      new(time.Unix(-5, 0).UTC()), QueryName: "a", QueryValue: new(""), URL: "r",
		}, {Until: new(time.Unix(0, 0).UTC())}},
		Variants:   []routing.Variant{{Number: 2, Weight: 1000, URL: "v"}},
		Card:       &routing.Card{Title: "t", ImageURL: "i"},
		ExpiredURL: "e", PasswordHash: "h", ForwardPath: true,
	}
	record := projection.Record{
		Status: 302, TenantID: uuid.UUID{1}, Location: []byte("l"), ExpiresAt: 2, StartsAt: 1, CapReached: true,
		Private: true, Routing: projection.EncodeRouting(options),
	}
	var decoded projection.Record
	require.NoError(t, decoded.Decode(record.Encode()))
	require.Equal(t, record, decoded)
	got, err := projection.DecodeRouting(decoded.Routing)
	require.NoError(t, err)
	require.Equal(t, options, got)
	for size := 1; size < len(record.Routing); size++ {
		_, err := projection.DecodeRouting(record.Routing[:size])
		require.ErrorIs(t, err, projection.ErrUnreadable)
	}
}
