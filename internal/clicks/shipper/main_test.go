package shipper

import (
	"flag"
	"testing"

	"waypost/internal/testkit/testenv"
)

// TestMain makes the property tests repeatable and quick; -rapid.seed and -rapid.checks override it.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "40"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	testenv.Main(m)
}
