package jobs

import (
	"time"

	"github.com/riverqueue/river"

	"waypost/internal/app"
	"waypost/internal/domains/certificates"
)

// An order mostly waits, and holds a connection to Postgres outside the pool while it does.
var certificateQueue = river.QueueConfig{MaxWorkers: 4, FetchPollInterval: 500 * time.Millisecond}

func certificateWorker(a *app.App) river.Worker[certificates.Job] {
	return worker(certificates.JobTimeout, a.Certificates.Work)
}
