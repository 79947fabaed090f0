package imports

import (
	"cmp"
	"context"

	"waypost/internal/billing/wallet"
	"waypost/internal/core/fault"
	"waypost/internal/links"
)

// Spent is what the run has charged so far.
func (i *Import) Spent() int64 { return *cmp.Or(i.Charged, new(int64)) }

// keepToTheCost pauses a run that would charge more than its preview says, and corrects the preview. Resuming
// agrees to the new cost.
func (w *work) keepToTheCost(ctx context.Context, chunk []*links.Candidate, room wallet.Room) error {
	fresh := 0
	for _, c := range chunk {
		if c.Verdict == links.Fresh {
			fresh++
		}
	}
	agreed, needed := w.Preview.Cost-w.Spent(), room.Cost(max(fresh, w.Preview.New-w.Progress.Created))
	if room.IsFractional() { // Links that others make meanwhile shift a part of a minor unit to or from each chunk.
		agreed += 1 + int64(w.Progress.Created)/1000
	}
	if fresh == 0 || needed <= agreed || w.Preview.Cost >= wallet.MaxAmount {
		return nil
	}
	w.Preview.Cost = w.Spent() + needed
	if err := w.setNow(ctx, `preview = $3`, w.Preview); err != nil {
		return err
	}
	return fault.New(fault.InvalidInput,
		"The remaining links now cost %s, where %s was agreed. Resume to agree to that.",
		w.Wallets.Money(needed), w.Wallets.Money(agreed))
}
