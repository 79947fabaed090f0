package projection_test

import (
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"waypost/internal/edge/projection"
	"waypost/internal/edge/routing"
)

func TestAPlanSurvivesEncodingAndIsRefusedIfCut(t *testing.T) {
	plan := &routing.Plan{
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
		Private: true, Plan: projection.EncodePlan(plan),
	}
	var decoded projection.Record
	require.NoError(t, decoded.Decode(record.Encode()))
	require.Equal(t, record, decoded)
	got, err := projection.DecodePlan(decoded.Plan)
	require.NoError(t, err)
	require.Equal(t, plan, got)
	for size := 1; size < len(record.Plan); size++ {
		_, err := projection.DecodePlan(record.Plan[:size])
		require.ErrorIs(t, err, projection.ErrUnreadable)
	}
}
