package recovery_test

import (
	"testing"

	"waypost/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }
