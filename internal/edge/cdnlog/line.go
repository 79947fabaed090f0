// Package cdnlog owns the reading of Cloudflare's and CloudFront's access logs, and the form in which
// their redirects travel to the API. docs/cdn.md describes both.
package cdnlog

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"waypost/internal/edge/routing"
)

const (
	// IngestPath is where the API takes batches.
	IngestPath = "/ingest/cdn"
	// MaxBatchBytes has room for the longest lines, with every byte escaped.
	MaxBatchBytes = 16 << 20

	batchLines = 500
)

// Line is one redirect that a CDN served. It never holds the visitor's address.
type Line struct {
	// Key is the same for each delivery of one request.
	Key    uuid.UUID `json:"key"`
	At     time.Time `json:"at"`
	Host   string    `json:"host"`
	Path   string    `json:"path"`
	Status int       `json:"status"`
	// Visitor is keyed, but not yet a tenant's own: only the API knows whose link it was.
	Visitor   uint64 `json:"visitor,string"`
	Head      bool   `json:"head,omitempty"`
	Prefetch  bool   `json:"prefetch,omitempty"`
	Scanned   bool   `json:"scanned,omitempty"`
	Country   string `json:"country,omitempty"`
	Region    string `json:"region,omitempty"`
	City      string `json:"city,omitempty"`
	Referrer  string `json:"referrer,omitempty"`
	UserAgent string `json:"userAgent,omitempty"`
	Language  string `json:"language,omitempty"`
	// UTM are the parameters in the visitor's own query.
	UTM routing.UTM `json:"utm,omitzero"`
}

// Batch is lines on their way to the API.
type Batch struct {
	Lines []Line `json:"lines"`
}

// Check refuses what no shipper sends.
func (b Batch) Check() error {
	if len(b.Lines) > batchLines {
		return fmt.Errorf("a batch holds at most %d lines", batchLines)
	}
	if slices.ContainsFunc(b.Lines, func(l Line) bool { return l.Key == uuid.Nil }) {
		return errors.New("each line needs a key")
	}
	return nil
}
