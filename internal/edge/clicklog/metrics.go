package clicklog

import (
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"
)

// Why clicks were dropped.
const (
	bufferFull = iota
	diskError
	tooLarge
	tooOld
)

var reasons = [...]string{
	bufferFull: "buffer_full", diskError: "disk_error", tooLarge: "size_limit", tooOld: "age_limit",
}

type counts struct {
	written, syncErrors, backlog atomic.Int64
	dropped                      [len(reasons)]atomic.Int64
}

var (
	writtenDesc = prometheus.NewDesc("waypost_clicklog_written_total", "Clicks written to the log.", nil, nil)
	droppedDesc = prometheus.NewDesc("waypost_clicklog_dropped_total",
		"Clicks that were not written, or were deleted to keep the log within its limits.", []string{"reason"}, nil)
	syncErrorsDesc = prometheus.NewDesc("waypost_clicklog_sync_errors_total",
		"Failed attempts to make the log durable.", nil, nil)
	backlogDesc = prometheus.NewDesc("waypost_clicklog_backlog_bytes",
		"Size of the segments that the shipper has not yet deleted, open ones included.", nil, nil)
)

// Describe implements prometheus.Collector.
func (w *Writer) Describe(to chan<- *prometheus.Desc) { prometheus.DescribeByCollect(w, to) }

// Collect implements prometheus.Collector. It does not touch the disk.
func (w *Writer) Collect(to chan<- prometheus.Metric) {
	to <- prometheus.MustNewConstMetric(writtenDesc, prometheus.CounterValue, float64(w.counts.written.Load()))
	to <- prometheus.MustNewConstMetric(syncErrorsDesc, prometheus.CounterValue, float64(w.counts.syncErrors.Load()))
	to <- prometheus.MustNewConstMetric(backlogDesc, prometheus.GaugeValue, float64(w.counts.backlog.Load()))
	for i, reason := range reasons {
		to <- prometheus.MustNewConstMetric(droppedDesc, prometheus.CounterValue,
			float64(w.counts.dropped[i].Load()), reason)
	}
}
