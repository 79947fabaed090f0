package rollup

import (
	"encoding/binary"
	"errors"
	"fmt"
	"time"

	"github.com/axiomhq/hyperloglog"
)

const format = 1

var errUnreadable = errors.New("a rollup is damaged, or was written by a newer release")

// Stored is a summary as Postgres holds it. A part that was not read is empty. docs/formats.md describes the bytes.
type Stored struct {
	First, Last             time.Time
	Clicks, BotClicks       int64
	Slots, Visitors, Shares []byte
}

// Store returns the summary's stored form.
func (s *Summary) Store() Stored {
	out := Stored{
		First: s.First, Last: s.Last, Clicks: s.Clicks, BotClicks: s.BotClicks, Slots: []byte{format},
		Shares: []byte{format},
	}
	out.Visitors, _ = s.sketch().MarshalBinary() // Only a sketch with no precision fails.
	for slot, n := range s.Slots {
		out.Slots = binary.AppendVarint(binary.AppendVarint(out.Slots, slot-SlotOf(s.First)), n)
	}
	for d := range s.Shares {
		shares, folded := s.Shares[d].shares, s.Shares[d].Folded
		if len(shares) > MaxValues {
			shares, folded = s.Shares[d].Top(MaxValues)
		}
		out.Shares = binary.AppendVarint(binary.AppendVarint(out.Shares, folded), int64(len(shares)))
		for _, share := range shares {
			out.Shares = append(binary.AppendVarint(binary.AppendVarint(out.Shares, share.Clicks),
				int64(len(share.Value))), share.Value...)
		}
	}
	return out
}

// AddStored merges a stored summary in.
func (s *Summary) AddStored(stored *Stored) error {
	s.cover(stored.First, stored.Last)
	s.Clicks, s.BotClicks = s.Clicks+stored.Clicks, s.BotClicks+stored.BotClicks
	slots, shares := open(stored.Slots), open(stored.Shares)
	for slots.more() {
		slot := SlotOf(stored.First) + slots.number()
		s.addSlot(slot, slots.number())
	}
	for d := Link; d < Dimensions && len(stored.Shares) > 0; d++ {
		if !shares.more() { // It was stored before this dimension was added.
			s.Shares[d].Add(nil, stored.Clicks)
			continue
		}
		s.Shares[d].Folded += shares.number()
		for left := shares.number(); left > 0 && !shares.failed; left-- {
			n := shares.number()
			s.Shares[d].Add(shares.text(), n)
		}
	}
	if slots.failed || shares.failed {
		return errUnreadable
	}
	if len(stored.Visitors) == 0 {
		return nil
	}
	var sketch hyperloglog.Sketch
	if err := sketch.UnmarshalBinary(stored.Visitors); err != nil {
		return fmt.Errorf("%w: %w", errUnreadable, err)
	}
	return s.sketch().Merge(&sketch)
}

// Coarsen puts all of a stored summary's clicks in its first slot, which is all that a month's keeps of a day.
func (stored *Stored) Coarsen() {
	stored.Slots = binary.AppendVarint([]byte{format, 0}, stored.Clicks)
}

type reader struct {
	rest   []byte
	failed bool
}

func open(part []byte) *reader {
	if len(part) == 0 {
		return &reader{}
	}
	return &reader{rest: part[1:], failed: part[0] != format}
}

func (r *reader) more() bool { return len(r.rest) > 0 && !r.failed }

func (r *reader) number() int64 {
	n, size := binary.Varint(r.rest)
	r.rest, r.failed = r.rest[max(size, 0):], r.failed || size <= 0
	return n
}

func (r *reader) text() (text []byte) {
	size := r.number()
	if r.failed = r.failed || size < 0 || size > int64(len(r.rest)); !r.failed {
		text, r.rest = r.rest[:size], r.rest[size:]
	}
	return text
}
