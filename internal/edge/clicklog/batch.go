package clicklog

import (
	"fmt"
	"net/url"
	"strconv"

	"github.com/google/uuid"
)

const (
	// IngestPath is where the API takes batches.
	IngestPath = "/ingest/clicks"
	// HistoryPath answers with an ID that changes whenever the database is restored.
	HistoryPath = "/ingest/history"
	// MaxBatchBytes is the most that one batch may hold.
	MaxBatchBytes = 1 << 20
)

// Batch is a stretch of a segment on its way to the API. It may begin and end anywhere.
// Data is the request's body, and the rest is its query.
type Batch struct {
	Segment uuid.UUID
	Version int
	Offset  int64
	// Final says that the segment is sealed and ends with Data.
	Final bool
	Data  []byte
}

// Receipt answers a batch.
type Receipt struct {
	// Next is the offset up to which the segment is stored. It may lie before or after the batch.
	Next int64 `json:"next"`
}

// Query returns the batch's URL query.
func (b Batch) Query() url.Values {
	return url.Values{
		"segment": {b.Segment.String()},
		"version": {strconv.Itoa(b.Version)},
		"offset":  {strconv.FormatInt(b.Offset, 10)},
		"final":   {strconv.FormatBool(b.Final)},
	}
}

// ParseBatch reads what Query wrote. It refuses a format that this program cannot read.
func ParseBatch(query url.Values) (b Batch, err error) {
	if b.Segment, err = uuid.Parse(query.Get("segment")); err != nil {
		return b, fmt.Errorf("segment %q is not a UUID", query.Get("segment"))
	}
	if b.Version, err = strconv.Atoi(query.Get("version")); err != nil || b.Version != Version {
		return b, fmt.Errorf("the log's format is version %q, and this release reads version %d",
			query.Get("version"), Version)
	}
	if b.Offset, err = strconv.ParseInt(query.Get("offset"), 10, 64); err != nil || b.Offset < 0 {
		return b, fmt.Errorf("offset %q is not a number of bytes", query.Get("offset"))
	}
	if b.Final, err = strconv.ParseBool(query.Get("final")); err != nil {
		return b, fmt.Errorf("final %q is neither true nor false", query.Get("final"))
	}
	return b, nil
}
