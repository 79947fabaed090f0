package projection_test

import (
	"encoding/hex"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"waypost/internal/projection"
)

func TestTheStoredFormatIsFixed(t *testing.T) {
	record := projection.Record{
		Version: projection.NewVersion(2, 3), Status: 307, ExpiresAt: 0x0102, Location: []byte("h"),
		LinkID: uuid.UUID{15: 0xaa}, TenantID: uuid.UUID{15: 0xbb},
	}
	require.Equal(t, "01"+"0002"+"00000003"+"000006"+"000000000000000000000000000000aa"+"000000000000000000000000000000bb"+"0000000000000102"+"68",
		hex.EncodeToString(record.Encode()))
	require.Equal(t, "wp{05}a:wp.example/sale", projection.LinkKey("wp.example", "Sale", true).RedisName())
}

func TestRecordsSurviveEncoding(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		record := projection.Record{
			Version:   projection.NewVersion(rapid.IntRange(1, 65535).Draw(t, "epoch"), rapid.IntRange(1, 1<<31-1).Draw(t, "counter")),
			State:     projection.State(rapid.Uint8Max(3).Draw(t, "state")),
			Reason:    projection.Reason(rapid.Uint8Max(5).Draw(t, "reason")),
			Status:    rapid.SampledFrom(projection.Statuses[:]).Draw(t, "status"),
			Uncounted: rapid.Bool().Draw(t, "uncounted"),
			ExpiresAt: rapid.Int64Min(0).Draw(t, "expiry"),
			Location:  rapid.SliceOfN(rapid.Byte(), 1, 50).Draw(t, "location"),
			LinkID:    uuid.UUID{1}, TenantID: uuid.UUID{2},
		}
		encoded := record.Encode()
		var decoded projection.Record
		require.NoError(t, decoded.Decode(encoded))
		require.Equal(t, record, decoded)
		require.NotPanics(t, func() { _ = decoded.Decode(encoded[:rapid.IntRange(0, len(encoded)).Draw(t, "cut")]) })
	})
}
