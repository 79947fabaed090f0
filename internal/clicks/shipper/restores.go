package shipper

import (
	"context"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"waypost/internal/edge/clicklog"
)

const (
	askEvery = 3 * time.Second
	// historyFile names the history of the database that the folder's clicks were delivered to.
	historyFile = ".waypost-history"
)

// followRestores calls again if the database has been restored since the folder's clicks were delivered.
// It reports whether it has just seen that the database is the same. An API that cannot say holds up no click.
func (s *shipper) followRestores(ctx context.Context, dir string, again func() error) (unchanged bool, err error) {
	if s.now().Sub(s.historyAt) < askEvery {
		return false, nil
	}
	s.historyAt = s.now()
	history, _ := s.api.post(ctx, s.api.base.JoinPath(clicklog.HistoryPath), "text/plain", nil, http.StatusOK)
	if len(history) == 0 {
		return false, nil
	}
	path := filepath.Join(dir, historyFile)
	if s.history == "" {
		saved, _ := os.ReadFile(path) // Without it, all is offered again, which counts nothing twice.
		s.history = string(saved)
	}
	if s.history == string(history) {
		return true, nil
	}
	if err := again(); err != nil {
		return false, err
	}
	s.history = string(history)
	_ = os.WriteFile(path, history, 0o600)
	return false, nil
}

// recall forgets what the API has confirmed.
func (s *shipper) recall() error {
	s.progress, s.tallied = nil, nil
	return clicklog.RecallDelivered(s.dir)
}
