package doctor

import (
	"context"
	"log/slog"
	"time"

	"waypost/internal/app"
	"waypost/internal/core/settings"
	"waypost/internal/system/probes"
)

// checkVisit does what a visitor does. Its probe link is the one thing that an examination makes; `serve` purges it.
func (in *Installation) checkVisit(ctx context.Context, n *notes) {
	a, err := app.Open(ctx, in.Settings, time.Now, slog.New(slog.DiscardHandler))
	if err == nil {
		defer a.Close()
		err = a.Domains.FindShared(ctx)
	}
	if err != nil {
		n.fail(err.Error(), "Start `waypost serve` with these settings.")
		return
	}
	const follow = "Check that `serve` and a node are running, and that WAYPOST_SHORT_URL leads to the nodes."
	shortURL, err := a.Probes.Follow(ctx)
	if err != nil {
		n.fail(shortURL+" does not redirect: "+err.Error(), follow)
		return
	}
	faults, err := a.Probes.InspectCDN(ctx)
	if err != nil {
		n.fail(err.Error(), follow)
	}
	for _, fault := range faults {
		if fault.Kind != probes.NotCached {
			n.fail(fault.Problem, probes.Remedies[fault.Kind])
		} else if in.Settings.CachingMode == settings.CDN {
			n.warn(fault.Problem, probes.Remedies[fault.Kind])
		}
	}
	n.ok(shortURL + " was made and followed.")
}
