// Package testenv owns what tests need from outside: private Postgres, Redis and ClickHouse
// servers, free ports and sample inputs.
package testenv

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"waypost/internal/local/localstack"
)

const (
	startTimeout = 2 * time.Minute
	// startAttempts allows for another test binary taking a port between its pick and its use.
	startAttempts = 3
)

// Main runs the tests, stops the servers that they shared and exits. Call it from TestMain.
func Main(m *testing.M) {
	shared.managed = true
	code := m.Run()
	if err := errors.Join(shared.stop(), stopClickHouse()); err != nil {
		fmt.Fprintln(os.Stderr, "testenv:", err)
		code = max(code, 1)
	}
	os.Exit(code)
}

// FreePort returns a loopback port on which nothing listens.
func FreePort(t testing.TB) int {
	t.Helper()
	port, err := localstack.FreePort(localstack.Loopback)
	require.NoError(t, err)
	return port
}

// SharedInput returns the path of a sample in ../shared/inputs, beside the repository.
// It skips the test if the sample is absent.
func SharedInput(t testing.TB, name string) string {
	t.Helper()
	root, err := os.Getwd()
	require.NoError(t, err)
	for !exists(filepath.Join(root, "go.mod")) {
		require.NotEqual(t, root, filepath.Dir(root), "the test is not running inside the module")
		root = filepath.Dir(root)
	}
	path := filepath.Join(root, "..", "shared", "inputs", name)
	if !exists(path) {
		t.Skipf("the sample %s is absent", path)
	}
	return path
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
