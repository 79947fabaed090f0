package clicks

import (
	"bytes"
	"encoding/json"
	"net/http"

	"waypost/internal/edge/clicklog"
	"waypost/internal/platform/ingest"
)

// IngestHandler takes batches from shippers that hold one of the comma-separated tokens.
func (s *Service) IngestHandler(tokens string) http.Handler {
	return ingest.Guard(tokens, http.HandlerFunc(s.serveBatch))
}

func (s *Service) serveBatch(w http.ResponseWriter, r *http.Request) {
	batch, err := clicklog.ParseBatch(r.URL.Query())
	if err == nil {
		body := bytes.NewBuffer(make([]byte, 0, min(max(r.ContentLength, 0), clicklog.MaxBatchBytes)+bytes.MinRead))
		_, err = body.ReadFrom(http.MaxBytesReader(w, r.Body, clicklog.MaxBatchBytes))
		batch.Data = body.Bytes()
	}
	if err != nil {
		ingest.Refuse(w, err)
		return
	}
	receipt, err := s.Ingest(r.Context(), batch)
	if err != nil {
		ingest.Fail(w, r, s.log, err)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(receipt) // A shipper that misses it sends the batch again.
}
