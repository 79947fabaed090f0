package agents

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"waypost/internal/testkit/testenv"
)

// Each corpus has one user agent a line. Markers may be chosen by looking at the tuning ones only.
func TestPublicCorpora(t *testing.T) {
	const missedCrawlers, mistakenBrowsers = 0.02, 0.005
	for name, bound := range map[string]float64{
		"crawlers-tuning": missedCrawlers, "crawlers-held-out": missedCrawlers,
		"browsers-tuning": mistakenBrowsers, "browsers-held-out": mistakenBrowsers,
		"browsers-current-held-out": mistakenBrowsers,
		"browsers-in-app-tuning":    mistakenBrowsers, "browsers-in-app-held-out": mistakenBrowsers,
	} {
		t.Run(name, func(t *testing.T) {
			text, err := os.ReadFile(testenv.SharedInput(t, "agents/"+name+".txt"))
			require.NoError(t, err)
			list, wrong := strings.Split(strings.TrimSpace(string(text)), "\n"), 0
			for _, agent := range list {
				if isPerson := Describe(agent, false, false).Class == Human; isPerson == strings.HasPrefix(name,
					"browsers") {
					continue
				}
				if wrong++; strings.HasSuffix(name, "tuning") {
					t.Log(agent)
				}
			}
			t.Logf("%d of %d are wrong", wrong, len(list))
			require.LessOrEqual(t, float64(wrong)/float64(len(list)), bound)
		})
	}
}
