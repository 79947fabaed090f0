package testenv

import (
	"context"
	"crypto/rand"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"waypost/internal/local/localstack"
	"waypost/internal/local/process"
)

// RedisServer is one test's own Redis. Call its methods from the test's goroutine.
type RedisServer struct {
	URL         string
	ReadOnlyURL string
	// Dir is where SAVE writes dump.rdb, and where Start looks for it.
	Dir string

	t       testing.TB
	config  localstack.Redis
	process *process.Process
}

// Redis starts an empty server, which is stopped when the test ends.
func Redis(t testing.TB) *RedisServer {
	t.Helper()
	s := &RedisServer{t: t, Dir: t.TempDir()}
	s.config = localstack.Redis{Dir: s.Dir, Password: rand.Text(), ReadOnlyPassword: rand.Text()}
	t.Cleanup(s.Kill)
	var err error
	for range startAttempts {
		s.config.Port = FreePort(t)
		if err = s.start(); err == nil {
			break
		}
	}
	require.NoError(t, err)
	s.URL, s.ReadOnlyURL = s.config.URL(), s.config.ReadOnlyURL()
	return s
}

// Kill ends the server at once. What was not saved is lost.
func (s *RedisServer) Kill() {
	if s.process != nil {
		s.process.Kill()
		s.process = nil
	}
}

// Start runs a killed server again, on the same port and folder.
func (s *RedisServer) Start() {
	s.t.Helper()
	require.Nil(s.t, s.process, "redis is already running")
	require.NoError(s.t, s.start())
}

// Pause freezes the server: connections stay open and get no answer.
func (s *RedisServer) Pause() {
	s.t.Helper()
	s.signal(syscall.SIGSTOP)
}

// Resume undoes Pause.
func (s *RedisServer) Resume() {
	s.t.Helper()
	s.signal(syscall.SIGCONT)
}

func (s *RedisServer) start() (err error) {
	ctx, cancel := context.WithTimeout(context.Background(), startTimeout)
	defer cancel()
	s.process, err = s.config.Start(ctx)
	return err
}

func (s *RedisServer) signal(sig syscall.Signal) {
	s.t.Helper()
	require.NotNil(s.t, s.process, "redis is not running")
	require.NoError(s.t, s.process.Signal(sig))
}
