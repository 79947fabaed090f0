package redirect

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestKeysAreHandedOverOnlyOnLoopbackAndForAToken(t *testing.T) {
	for _, addr := range []string{":9093", "0.0.0.0:9093", "192.0.2.1:9093"} {
		err := (&Settings{HandoverAddr: addr, HandoverToken: "short"}).Check()
		for _, name := range []string{"REDIRECT_HANDOVER_ADDR", "REDIRECT_HANDOVER_TOKEN", "CERTIFICATE_KEY"} {
			require.ErrorContains(t, err, "WAYPOST_"+name, addr)
		}
	}
}
