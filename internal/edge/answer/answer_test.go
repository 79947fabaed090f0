package answer

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"waypost/internal/edge/projection"
)

func TestWhichStateWins(t *testing.T) {
	type record = projection.Record
	now := time.UnixMicro(1_800_000_000_000_000)
	url, past := []byte("https://example.com/"), now.UnixMicro()
	suspended := record{State: projection.Blocked, Reason: projection.Suspended}
	for name, c := range map[string]struct {
		link, tenant record
		want         Answer
	}{
		"live": {record{Status: 308, Location: url}, record{},
			Answer{Status: 308, Location: url, SharedFor: 30 * time.Second, Counted: true}},
		"a probe about to expire": {record{Status: 302, Location: url, ExpiresAt: past + 1, Uncounted: true}, record{},
			Answer{Status: 302, Location: url, SharedFor: time.Microsecond}},
		"expired": {
			record{Location: url, ExpiresAt: past}, record{}, Answer{State: Expired, Status: 410, Brandable: true},
		},
		"deactivated over expired": {record{State: projection.Deactivated, ExpiresAt: past}, record{}, Answer{
			State: Deactivated, Status: 410, Brandable: true,
		}},
		"deleted over expired": {record{State: projection.Deleted, ExpiresAt: past}, record{}, NoSuchLink},
		"suspended over deleted": {record{State: projection.Deleted}, suspended,
			Answer{State: Blocked, Status: 403, Reason: projection.Suspended}},
		"blocked over suspended": {record{State: projection.Blocked, Reason: projection.Legal}, suspended,
			Answer{State: Blocked, Status: 451, Reason: projection.Legal}},
		"live with nowhere to go": {record{}, record{}, CannotTell},
	} {
		require.Equal(t, c.want, Resolve(&c.link, &c.tenant, &projection.Host{Shared: true}, &Visit{At: now}), name)
	}
}
