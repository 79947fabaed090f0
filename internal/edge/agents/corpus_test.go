package agents

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"waypost/internal/testkit/testenv"
)

// Each list has one user agent a line. docs/performance.md says where they come from.
func TestPublicLists(t *testing.T) {
	for name, mostWrong := range map[string]float64{
		"robots-matomo": 0.02, "robots-crawler-user-agents": 0.02, "people-current": 0.005, "people-in-app": 0.005,
	} {
		t.Run(name, func(t *testing.T) {
			text, err := os.ReadFile(testenv.SharedInput(t, "agents/"+name+".txt"))
			require.NoError(t, err)
			list, wrong := strings.Split(strings.TrimSpace(string(text)), "\n"), 0
			for _, agent := range list {
				isPerson := Describe(agent, false, false).Class == Human
				if isPerson != strings.HasPrefix(name, "people") {
					wrong++
				}
			}
			t.Logf("%d of %d are wrong", wrong, len(list))
			require.LessOrEqual(t, float64(wrong)/float64(len(list)), mostWrong)
		})
	}
}
