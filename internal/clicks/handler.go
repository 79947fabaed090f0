package clicks

import (
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"

	"waypost/internal/clicklog"
	"waypost/internal/store"
)

// IngestHandler takes batches from shippers that hold the token. An empty token admits nobody.
func (s *Service) IngestHandler(token string) http.Handler {
	expected := sha256.Sum256([]byte("Bearer " + token))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		given := sha256.Sum256([]byte(r.Header.Get("Authorization")))
		if token == "" || subtle.ConstantTimeCompare(given[:], expected[:]) != 1 {
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, "send the API's WAYPOST_INGEST_TOKEN as `Authorization: Bearer TOKEN`", http.StatusUnauthorized)
			return
		}
		s.serveBatch(w, r)
	})
}

func (s *Service) serveBatch(w http.ResponseWriter, r *http.Request) {
	batch, err := clicklog.ParseBatch(r.URL.Query())
	if err == nil {
		batch.Data, err = io.ReadAll(http.MaxBytesReader(w, r.Body, clicklog.MaxBatchBytes))
	}
	if large, ok := errors.AsType[*http.MaxBytesError](err); ok {
		http.Error(w, fmt.Sprintf("a batch holds at most %d bytes", large.Limit), http.StatusRequestEntityTooLarge)
		return
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}

	receipt, err := s.Ingest(r.Context(), batch)
	switch {
	case err == nil:
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(receipt) // A shipper that misses it sends the batch again.
	case store.Unreachable(err) || r.Context().Err() != nil:
		w.Header().Set("Retry-After", "1")
		http.Error(w, "the database cannot be reached", http.StatusServiceUnavailable)
	default:
		s.log.ErrorContext(r.Context(), "a batch of clicks was not stored", "segment", batch.Segment, "offset", batch.Offset, "error", err)
		http.Error(w, "the batch was not stored; the API's log says why", http.StatusInternalServerError)
	}
}
