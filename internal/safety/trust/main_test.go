package trust_test

import (
	"flag"
	"testing"

	"waypost/internal/testkit/testenv"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	testenv.Main(m)
}
