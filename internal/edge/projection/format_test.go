package projection_test

import (
	"encoding/hex"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"waypost/internal/edge/projection"
)

func TestTheStoredFormatIsFixed(t *testing.T) {
	record := projection.Record{
		Version: projection.NewVersion(2, 3), Status: 307, ExpiresAt: 0x0102, Location: []byte("h"),
		LinkID: uuid.UUID{15: 0xaa}, TenantID: uuid.UUID{15: 0xbb},
	}
	require.Equal(t, "01"+"0002"+"00000003"+"000006"+"000000000000000000000000000000aa"+
		"000000000000000000000000000000bb"+"0000000000000102"+"68",
		hex.EncodeToString(record.Encode()))
	require.Equal(t, "wp{05}a:wp.example/sale", projection.LinkKey("wp.example", "Sale", true).RedisName())
}

func TestRecordsSurviveEncoding(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		record := projection.Record{
			Version: projection.NewVersion(rapid.IntRange(1, 65535).Draw(t, "epoch"),
				rapid.IntRange(1, 1<<31-1).Draw(t, "counter")),
			State:     projection.State(rapid.Uint8Max(3).Draw(t, "state")),
			Reason:    projection.Reason(rapid.Uint8Max(5).Draw(t, "reason")),
			Status:    rapid.SampledFrom(projection.Statuses[:]).Draw(t, "status"),
			Uncounted: rapid.Bool().Draw(t, "uncounted"),
			ExpiresAt: rapid.Int64Min(0).Draw(t, "expiry"),
			Location:  rapid.SliceOfN(rapid.Byte(), 1, 50).Draw(t, "location"),
			ClickCap:  rapid.Int64Min(0).Draw(t, "cap"),
			Routing:   rapid.SampledFrom([][]byte{nil, {1, 0, 0, 0, 0}}).Draw(t, "plan"),
			LinkID:    uuid.UUID{1}, TenantID: uuid.UUID{2},
		}
		if record.State == projection.Blocked {
			record.Credit, record.Location = record.Location, nil
		}
		encoded := record.Encode()
		var decoded projection.Record
		require.NoError(t, decoded.Decode(encoded))
		require.Equal(t, record, decoded)
		require.NotPanics(t, func() { _ = decoded.Decode(encoded[:rapid.IntRange(0, len(encoded)).Draw(t, "cut")]) })
	})
}

func TestAHostsRecordsAreFixedAndShareAPartition(t *testing.T) {
	version := projection.NewVersion(2, 3)
	host := projection.Host{Version: version, Owner: uuid.UUID{15: 0xbb}, Shared: true, HasCertificate: true}
	require.Equal(t, "01000200000003"+"000000000000000000000000000000bb"+"05", hex.EncodeToString(host.Encode()))
	certificate := projection.Certificate{Version: version, SealedKey: []byte{0xaa}, Chain: [][]byte{{1, 2}, {3}}}
	require.Equal(t, "01000200000003"+"01aa"+"020102"+"0103", hex.EncodeToString(certificate.Encode()))

	var q projection.Query
	for _, kind := range []projection.Kind{projection.KindHost, projection.KindSite, projection.KindCertificate} {
		q.SetHost(kind, []byte("wp.example"))
		require.EqualValues(t, q.Exact, projection.HostKey(kind, "wp.example"))
		require.Equal(t, q.Family, projection.HostKey(projection.KindHost, "wp.example").Family())
	}
}

func TestSitesSurviveEncoding(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		page, state := rapid.Make[projection.Page]().
			Draw(t, "page"), rapid.SampledFrom([]string{"unknown", "expired", "deactivated"}).Draw(t, "state")
		site := projection.Site{
			Version: 7, Owner: uuid.UUID{1}, AssetLinks: rapid.SliceOfN(rapid.Byte(), 1, 300).Draw(t, "file"),
		}
		site.SetPages(projection.Pages{state: page})
		encoded := site.Encode()
		var decoded projection.Site
		require.NoError(t, decoded.Decode(encoded))
		require.Equal(t, page, decoded.Page(state))
		require.Equal(t, site.AssetLinks, decoded.AssetLinks)
		require.Equal(t, encoded, decoded.Encode())
		require.ErrorIs(t, decoded.Decode(encoded[:rapid.IntRange(0, len(encoded)-1).Draw(t, "cut")]),
			projection.ErrUnreadable)
	})
}
