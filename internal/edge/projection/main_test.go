package projection_test

import (
	"flag"
	"os"
	"testing"
)

// TestMain makes the property tests repeatable; -rapid.seed overrides the seed.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}
