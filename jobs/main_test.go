package jobs_test

import (
	"testing"

	"waypost/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }
