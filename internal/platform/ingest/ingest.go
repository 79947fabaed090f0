// Package ingest owns what the endpoints for shippers share: who may call them, and how they answer.
package ingest

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"

	"waypost/internal/core/fault"
	"waypost/internal/platform/store"
)

// Guard admits the holders of any of the comma-separated tokens. An empty token admits nobody.
func Guard(tokens string, next http.Handler) http.Handler {
	var admitted [][sha256.Size]byte
	for token := range strings.SplitSeq(tokens, ",") {
		if token = strings.TrimSpace(token); token != "" {
			admitted = append(admitted, sha256.Sum256([]byte("Bearer "+token)))
		}
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		given, matched := sha256.Sum256([]byte(r.Header.Get("Authorization"))), 0
		for i := range admitted {
			matched |= subtle.ConstantTimeCompare(given[:], admitted[i][:])
		}
		if matched == 0 {
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, "send a token from the API's WAYPOST_INGEST_TOKEN as `Authorization: Bearer TOKEN`",
				http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// JSON hands keep a checked body of at most maxBytes, and answers 204 once it is kept.
func JSON[Body interface{ Check() error }](
	maxBytes int64, log *slog.Logger, keep func(context.Context, Body) error,
) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var body Body
		err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxBytes)).Decode(&body)
		if err == nil {
			err = body.Check()
		}
		if err != nil {
			Refuse(w, err)
		} else if err = keep(r.Context(), body); err != nil {
			Fail(w, r, log, err)
		} else {
			w.WriteHeader(http.StatusNoContent)
		}
	})
}

// Refuse answers a request that could not be read.
func Refuse(w http.ResponseWriter, err error) {
	if large, ok := errors.AsType[*http.MaxBytesError](err); ok {
		http.Error(w, fmt.Sprintf("a batch holds at most %d bytes", large.Limit), http.StatusRequestEntityTooLarge)
		return
	}
	http.Error(w, err.Error(), http.StatusBadRequest)
}

// Fail answers a delivery that was not stored. A shipper waits out a 503, and goes on to other work after a 500.
func Fail(w http.ResponseWriter, r *http.Request, log *slog.Logger, err error) {
	if store.Unreachable(err) || r.Context().Err() != nil {
		err = fault.New(fault.Unavailable, "the database cannot be reached")
	}
	if fault.CodeOf(err) == fault.Unavailable {
		w.Header().Set("Retry-After", "1")
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	log.ErrorContext(r.Context(), "a shipper's delivery was not stored", "request", r.URL.RequestURI(), "error", err)
	http.Error(w, "the batch was not stored; the API's log says why", http.StatusInternalServerError)
}
