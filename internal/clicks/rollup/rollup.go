// Package rollup owns the summary of a set of clicks: what it holds, how two are merged, and its
// stored form. Its size is bounded, however many clicks it stands for.
package rollup

import (
	"time"

	"github.com/axiomhq/hyperloglog"
)

// Dimension is what a breakdown groups by.
type Dimension uint8

// The order is stored.
const (
	Link Dimension = iota
	Country
	Referrer
	Device
	Browser
	OS
	Region
	City
	Language
	Variant
	Entry
	// The five UTM parameters follow in the order of routing.UTMNames.
	UTMSource
	UTMMedium
	UTMCampaign
	UTMTerm
	UTMContent
	// Dimensions is how many there are.
	Dimensions
)

// Names is indexed by Dimension.
var Names = [Dimensions]string{
	"link", "country", "referrer", "device", "browser", "os", "region", "city", "language", "variant", "entry",
	"utm_source", "utm_medium", "utm_campaign", "utm_term", "utm_content",
}

// Scan is the Entry of a click that came from a QR code.
const Scan = "qr"

// Slot is the finest step of a series. Every time zone's offset is a whole number of them.
const Slot = 15 * time.Minute

const (
	// DenseFrom is the count of clicks past which a sketch's compact form is no longer the quicker.
	DenseFrom = 2048
	// RegisterBits of a visitor choose its place in a sketch.
	RegisterBits = 14
)

// Click is one click. An empty value is unknown; Link's is the 16 bytes of the ID.
type Click struct {
	At      time.Time
	Human   bool
	Visitor uint64
	Values  [Dimensions][]byte
}

// Summary is a set of clicks. All but BotClicks, First and Last are of people alone. Its zero value is empty.
type Summary struct {
	Clicks, BotClicks int64
	First, Last       time.Time
	// Slots are the clicks in each Slot since the epoch.
	Slots  map[int64]int64
	Shares [Dimensions]Tally

	visitors *hyperloglog.Sketch
	dense    bool
}

// SlotOf returns the number of the Slot that holds a time.
func SlotOf(t time.Time) int64 { return t.Unix() / int64(Slot/time.Second) }

// SlotStart undoes SlotOf.
func SlotStart(slot int64) time.Time { return time.Unix(slot*int64(Slot/time.Second), 0) }

// Add counts a click, in the dimensions from the given one on. A link's own summary starts after Link.
func (s *Summary) Add(c *Click, from Dimension) {
	s.cover(c.At, c.At)
	if !c.Human {
		s.BotClicks++
		return
	}
	s.Clicks++
	s.addSlot(SlotOf(c.At), 1)
	s.sketch().InsertHash(c.Visitor)
	for d := from; d < Dimensions; d++ {
		s.Shares[d].Add(c.Values[d], 1)
	}
}

// AddSlot counts clicks that a store has summed up itself. It goes with AddVisitor and Tally.Add.
func (s *Summary) AddSlot(slot, clicks, botClicks int64, first, last time.Time) {
	s.cover(first, last)
	if s.Clicks, s.BotClicks = s.Clicks+clicks, s.BotClicks+botClicks; clicks > 0 {
		s.addSlot(slot, clicks)
	}
}

// AddVisitor follows the summary's AddSlot calls. Below DenseFrom clicks it must be given every visitor.
// From there on it is enough to give the lowest of those that share their first RegisterBits.
func (s *Summary) AddVisitor(visitor uint64) { s.sketch().InsertHash(visitor) }

// Merge adds another set of clicks.
func (s *Summary) Merge(other *Summary) {
	if other.Clicks+other.BotClicks == 0 {
		return
	}
	s.cover(other.First, other.Last)
	s.Clicks, s.BotClicks = s.Clicks+other.Clicks, s.BotClicks+other.BotClicks
	for slot, n := range other.Slots {
		s.addSlot(slot, n)
	}
	_ = s.sketch().Merge(other.visitors) // All sketches made here have one precision.
	for d := range s.Shares {
		s.Shares[d].merge(&other.Shares[d])
	}
}

// Visitors estimates how many different people clicked, with a standard error of 0.81%.
func (s *Summary) Visitors() int64 {
	return min(int64(s.sketch().Estimate()), s.Clicks) //nolint:gosec // It is far below 2^63.
}

// Reset empties the summary, and keeps its memory for the next use.
func (s *Summary) Reset() {
	clear(s.Slots)
	for d := range s.Shares {
		s.Shares[d].reset()
	}
	*s = Summary{Slots: s.Slots, Shares: s.Shares}
}

func (s *Summary) cover(first, last time.Time) {
	if s.First.IsZero() || first.Before(s.First) {
		s.First = first
	}
	if last.After(s.Last) {
		s.Last = last
	}
}

func (s *Summary) addSlot(slot, n int64) {
	if s.Slots == nil {
		s.Slots = map[int64]int64{}
	}
	s.Slots[slot] += n
}

func (s *Summary) sketch() *hyperloglog.Sketch {
	if !s.dense && s.Clicks >= DenseFrom {
		sparse := s.visitors
		s.visitors, s.dense = hyperloglog.NewNoSparse(), true
		_ = s.visitors.Merge(sparse) // As in Merge.
	} else if s.visitors == nil {
		s.visitors = hyperloglog.New14()
	}
	return s.visitors
}
