package shipper

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"waypost/internal/clicks"
	"waypost/internal/clicks/pgclicks"
	"waypost/internal/core/settings"
	"waypost/internal/edge/clicklog"
	"waypost/internal/platform/store"
	"waypost/internal/testkit/testenv"
)

const token = "secret"

var quiet = slog.New(slog.DiscardHandler)

// api is the real ingestion, behind a network that can lose a request or its answer.
type api struct {
	*clicks.Service
	db                      *store.Store
	url                     *url.URL
	requests, restores      atomic.Int64
	loseRequest, loseAnswer atomic.Int64 // which one, by its number
}

func newAPI(t *testing.T) *api {
	t.Helper()
	db, err := store.Open(t.Context(), testenv.Postgres(t))
	require.NoError(t, err)
	t.Cleanup(db.Close)
	counter := clicks.NewCounter(clicks.Options{Store: db, Log: quiet})
	a := &api{db: db, Service: clicks.New(counter, pgclicks.New(db, counter, clicks.Retention{}, time.Now), nil)}
	mux := http.NewServeMux()
	mux.HandleFunc("POST "+clicklog.IngestPath, func(w http.ResponseWriter, r *http.Request) {
		switch a.requests.Add(1) {
		case a.loseRequest.Load():
			w.WriteHeader(http.StatusBadGateway)
		case a.loseAnswer.Load():
			a.IngestHandler(token).ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		default:
			a.IngestHandler(token).ServeHTTP(w, r)
		}
	})
	mux.HandleFunc("POST "+clicklog.HistoryPath, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, a.restores.Load())
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	a.url, err = url.Parse(server.URL)
	require.NoError(t, err)
	return a
}

func (a *api) shipper(dir string) *shipper {
	return newShipper(dir, newClient(a.url, token), quiet, nil)
}

func (a *api) stored(t require.TestingT, link uuid.UUID) int {
	var count int
	require.NoError(t,
		a.db.Unscoped.QueryRow(context.Background(), `SELECT count(*) FROM clicks WHERE link_id = $1`, link).
			Scan(&count))
	return count
}

// writeSegment leaves a sealed segment whose last record is torn, as a crash does.
func writeSegment(t require.TestingT, dir string, link uuid.UUID, whole int) (path string) {
	var data []byte
	id := uuid.New()
	for range whole + 1 {
		data = clicklog.AppendRecord(data, id, &clicklog.Event{At: time.Now(), LinkID: link})
	}
	path = filepath.Join(dir, clicklog.SegmentName(id))
	require.NoError(t, os.WriteFile(path, data[:len(data)-5], 0o600))
	return path
}

func segmentsIn(t require.TestingT, dir string) []clicklog.Segment {
	segments, err := clicklog.List(dir)
	require.NoError(t, err)
	return segments
}

func TestEachClickArrivesOnceThroughLostRequestsLostAnswersAndRestarts(t *testing.T) {
	t.Parallel()
	a, root := newAPI(t), t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		link, want := uuid.New(), 0
		dir := filepath.Join(root, link.String())
		require.NoError(t, os.Mkdir(dir, 0o700))
		for _, whole := range rapid.SliceOfN(rapid.IntRange(0, 30), 1, 3).Draw(t, "segments") {
			writeSegment(t, dir, link, whole)
			want += whole
		}
		s := a.shipper(dir)
		for range rapid.IntRange(0, 5).Draw(t, "failures") {
			if rapid.Bool().Draw(t, "restart") {
				s = a.shipper(dir)
			}
			s.batchBytes = rapid.Int64Range(100, 900).Draw(t, "batchBytes")
			loss := &a.loseRequest
			if rapid.Bool().Draw(t, "afterCommit") {
				loss = &a.loseAnswer
			}
			loss.Store(a.requests.Load() + rapid.Int64Range(1, 4).Draw(t, "request"))
			if err := s.ship(t.Context()); err != nil {
				require.ErrorIs(t, err, errUnavailable)
			}
			loss.Store(0)
		}
		require.NoError(t, s.ship(t.Context()))
		require.Equal(t, want, a.stored(t, link))
		require.Empty(t, segmentsIn(t, dir))
	})
}

func TestDeliveredClicksAreSentAgainAfterARestoreForADay(t *testing.T) {
	t.Parallel()
	a, dir, link, now := newAPI(t), t.TempDir(), uuid.New(), time.Now()
	shipAfter := func(wait time.Duration) int {
		now = now.Add(wait)
		s := a.shipper(dir)
		s.now = func() time.Time { return now }
		require.NoError(t, s.shipNode(t.Context()))
		return a.stored(t, link)
	}
	restore := func() {
		_, err := a.db.Unscoped.Exec(t.Context(), `TRUNCATE clicks, click_segments`)
		require.NoError(t, err)
		a.restores.Add(1)
	}
	writeSegment(t, dir, link, 3)
	require.Equal(t, 3, shipAfter(0))
	require.Equal(t, 3, shipAfter(24*time.Hour))
	restore()
	require.Equal(t, 3, shipAfter(72*time.Hour), "nothing is forgotten while the API is away")
	require.Equal(t, 3, shipAfter(27*time.Hour))
	restore()
	require.Zero(t, shipAfter(time.Minute))
}

func TestARefusedSegmentIsKeptAndHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	a, dir, link := newAPI(t), t.TempDir(), uuid.New()
	newer, earlier := filepath.Join(dir, uuid.NewString()+".v2.clicks"), time.Now().Add(-time.Hour)
	require.NoError(t, os.WriteFile(newer, []byte("from a newer release"), 0o600))
	require.NoError(t, os.Chtimes(newer, earlier, earlier))
	writeSegment(t, dir, link, 3)
	s, now := a.shipper(dir), time.Now()
	s.now = func() time.Time { return now }

	require.NoError(t, s.ship(t.Context()))
	require.Equal(t, 3, a.stored(t, link))
	require.FileExists(t, newer)
	require.EqualValues(t, len("from a newer release"), s.backlog.Load())

	require.NoError(t, s.ship(t.Context()))
	require.EqualValues(t, 2, a.requests.Load(), "the refused segment rests")
	now = now.Add(maxRest)
	require.NoError(t, s.ship(t.Context()))
	require.EqualValues(t, 3, a.requests.Load(), "and is tried again")
}

func TestAWrongTokenOrAddressDeletesNothing(t *testing.T) {
	t.Parallel()
	a, dir := newAPI(t), t.TempDir()
	path := writeSegment(t, dir, uuid.New(), 1)

	s := newShipper(dir, newClient(a.url, "wrong"), quiet, nil)
	s.report(s.ship(t.Context()))
	require.ErrorContains(t, s.ready(t.Context()), "WAYPOST_INGEST_TOKEN")

	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprint(w, "{}")
	}))
	defer other.Close()
	s.api.base.Host = other.Listener.Addr().String()
	require.ErrorContains(t, s.ship(t.Context()), "WAYPOST_INGEST_URL")
	require.FileExists(t, path)
}

func TestRunFollowsALiveLogAndShipsTheRestWhenStopped(t *testing.T) {
	t.Parallel()
	a, dir, link := newAPI(t), t.TempDir(), uuid.New()
	writer, err := clicklog.Open(clicklog.Options{Dir: dir})
	require.NoError(t, err)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	ended := make(chan error, 1)
	go func() {
		ended <- Run(ctx, a.settings(dir, time.Minute))
	}()

	writer.Append(0, &clicklog.Event{At: time.Now(), LinkID: link})
	require.Eventually(t, func() bool { return a.stored(t, link) == 1 }, 30*time.Second, 20*time.Millisecond)
	require.Len(t, segmentsIn(t, dir), 1, "an open segment stays")

	writer.Append(0, &clicklog.Event{At: time.Now(), LinkID: link})
	require.NoError(t, writer.Close())
	stop()
	require.NoError(t, <-ended)
	require.Equal(t, 2, a.stored(t, link))
	require.Empty(t, segmentsIn(t, dir))
}

func TestBadSettingsAreNamed(t *testing.T) {
	_, err := settings.Load[Settings](map[string]string{
		"WAYPOST_CLICK_DIR": "clicks", "WAYPOST_INGEST_URL": "localhost:8080",
	})
	require.ErrorContains(t, err, "WAYPOST_INGEST_TOKEN is not set")
	require.ErrorContains(t, (&Settings{IngestURL: "localhost:8080"}).Check(), "WAYPOST_INGEST_URL must be")
	require.ErrorContains(t, (&Settings{}).Check(), "WAYPOST_CLICK_DIR")
	for _, name := range []string{"WAYPOST_CDN_LOG_DIR", "WAYPOST_VISITOR_KEY", "WAYPOST_INGEST_TOKEN"} {
		require.ErrorContains(t, (&Settings{CachingMode: settings.CDN, IngestToken: "one,two"}).Check(), name)
	}
}
