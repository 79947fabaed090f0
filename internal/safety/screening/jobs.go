package screening

import "github.com/riverqueue/river"

// Each has its own River queue, so that neither waits behind the other or behind routine checks.
const (
	SweepQueue  = "sweeps"
	UrgentQueue = "screening"
)

// A schedule picks up what a job that gave up has left.
const jobAttempts = 5

// SweepJob matches the new list entries against the destinations.
type SweepJob struct{}

// Kind implements river.JobArgs.
func (SweepJob) Kind() string { return "sweep_lists" }

// InsertOpts implements river.JobArgsWithInsertOpts.
func (SweepJob) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: SweepQueue, MaxAttempts: jobAttempts}
}

// UrgentJob re-screens the destinations that are urgent and due.
type UrgentJob struct{}

// Kind implements river.JobArgs.
func (UrgentJob) Kind() string { return "rescreen_urgent" }

// InsertOpts implements river.JobArgsWithInsertOpts.
func (UrgentJob) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: UrgentQueue, MaxAttempts: jobAttempts}
}

// HastenJob has what an entry of the allow list covered checked again, now that the entry is gone.
type HastenJob struct {
	Entry string `json:"entry"`
}

// Kind implements river.JobArgs.
func (HastenJob) Kind() string { return "hasten_checks" }
