package publisher

import (
	"github.com/google/uuid"
	"github.com/riverqueue/river"

	"waypost/internal/edge/projection"
)

// The two River queues. Stops have their own workers, so they never wait behind other work.
const (
	RoutineQueue = "projection"
	StopQueue    = "revocations"
)

// What a change can be to.
const (
	Link   = projection.OfLink
	Tenant = projection.OfTenant
	Host   = projection.OfHost
)

// Change names a row whose record must be written again. It is queued as a job in the transaction
// that changes the row.
type Change struct {
	Subject projection.Subject `json:"subject"`
	ID      uuid.UUID          `json:"id"`
	// Version is the row's, where it is known. It lets the job see that it has nothing left to do.
	Version int `json:"version,omitempty"`
	// More rows of the same kind share the job, in bulk work.
	More []uuid.UUID `json:"more,omitempty"`
	// Stop sends the change down the revocation channel.
	Stop bool `json:"stop,omitempty"`
}

// Kind implements river.JobArgs.
func (Change) Kind() string { return "publish" }

// InsertOpts implements river.JobArgsWithInsertOpts.
func (c Change) InsertOpts() river.InsertOpts { return river.InsertOpts{Queue: c.queue()} }

func (c Change) ids() []uuid.UUID { return append([]uuid.UUID{c.ID}, c.More...) }

// deliveryKey keeps the delivery of one row from being taken for that of a bulk change which begins with it.
func (c Change) deliveryKey() uuid.UUID {
	if len(c.More) == 0 {
		return c.ID
	}
	return uuid.NewSHA1(c.ID, c.More[len(c.More)-1][:])
}

func (c Change) queue() string {
	if c.Stop {
		return StopQueue
	}
	return RoutineQueue
}

func (c Change) stream() projection.Stream {
	if c.Stop {
		return projection.Stops
	}
	return projection.Changes
}
