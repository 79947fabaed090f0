package rollup

import (
	"cmp"
	"iter"
	"slices"
)

// MaxValues is how many values of one dimension a stored summary keeps: those with the most clicks.
const MaxValues = 500

// Share is the clicks that have one value. The empty value is unknown.
type Share struct {
	Value  string
	Clicks int64
}

// Tally counts clicks by value.
type Tally struct {
	// Folded is the clicks whose values were dropped to keep within MaxValues.
	Folded int64
	shares []Share
	index  map[string]int
}

// Add counts clicks that have a value.
func (t *Tally) Add(value []byte, n int64) {
	if i, known := t.index[string(value)]; known {
		t.shares[i].Clicks += n
	} else {
		t.begin(Share{string(value), n})
	}
}

func (t *Tally) begin(share Share) {
	if t.index == nil {
		t.index = map[string]int{}
	}
	t.index[share.Value] = len(t.shares)
	t.shares = append(t.shares, share)
}

func (t *Tally) merge(other *Tally) {
	t.Folded += other.Folded
	for _, share := range other.shares {
		if i, known := t.index[share.Value]; known {
			t.shares[i].Clicks += share.Clicks
		} else {
			t.begin(share)
		}
	}
}

func (t *Tally) reset() {
	clear(t.index)
	t.Folded, t.shares = 0, t.shares[:0]
}

// Of returns one value's clicks.
func (t *Tally) Of(value string) int64 {
	if i, known := t.index[value]; known {
		return t.shares[i].Clicks
	}
	return 0
}

// All visits the shares, in no order.
func (t *Tally) All() iter.Seq[Share] { return slices.Values(t.shares) }

// Top returns the largest shares, largest first, and the clicks of all the rest.
func (t *Tally) Top(first int) (top []Share, rest int64) {
	all := slices.SortedFunc(slices.Values(t.shares), Largest)
	first = min(first, len(all))
	rest = t.Folded
	for _, share := range all[first:] {
		rest += share.Clicks
	}
	return all[:first], rest
}

// Largest orders shares by their clicks, and then by value with the unknown last.
func Largest(a, b Share) int {
	if a.Clicks != b.Clicks {
		return cmp.Compare(b.Clicks, a.Clicks)
	}
	if a.Value == "" || b.Value == "" {
		return cmp.Compare(len(b.Value), len(a.Value))
	}
	return cmp.Compare(a.Value, b.Value)
}
