package certificates

import (
	"crypto/x509"
	"time"

	"github.com/mholt/acmez/v3/acme"
)

const (
	day = 24 * time.Hour

	// adviceInterval is how often the authority is asked when to renew, unless it names another.
	adviceInterval = 6 * time.Hour
	// hurriedRetry is as fast as failed validations can repeat within Let's Encrypt's five an hour.
	hurriedRetry = 15 * time.Minute
)

// The waits after each failure in a row. An outage costs nothing to retry; a refusal counts against limits.
var (
	outageWaits = []time.Duration{
		3 * time.Second, 10 * time.Second, time.Minute, 5 * time.Minute, 15 * time.Minute, 30 * time.Minute,
	}
	refusalWaits = []time.Duration{
		time.Minute, 5 * time.Minute, 15 * time.Minute, time.Hour, 3 * time.Hour, 6 * time.Hour, 12 * time.Hour,
	}
)

// plan is when to renew a certificate, and when to look at it next.
type plan struct{ renewAt, overdueAt, dueAt time.Time }

// planFor follows the authority's advice (ARI), if there is any. Planned is the time chosen
// before, and is zero for a certificate that has just been issued.
func planFor(leaf *x509.Certificate, advice acme.RenewalInfo, planned, now time.Time) plan {
	lifetime := leaf.NotAfter.Sub(leaf.NotBefore)
	renewAt, earliest := planned, now
	if planned.IsZero() {
		// Advice to renew every certificate at once must not become a loop of orders.
		renewAt, earliest = leaf.NotBefore.Add(lifetime/3*2), now.Add(min(time.Hour, lifetime/100))
	}
	// A time that is still in the window stays, as choosing again and again would drift to its start.
	if window := advice.SuggestedWindow; advice.HasWindow() &&
		(planned.Before(window.Start) || planned.After(window.End)) {
		renewAt = advice.SelectedTime
	}
	renewAt = later(earlier(renewAt, leaf.NotAfter.Add(-lifetime/10)), earliest)

	wait := adviceInterval
	if advice.RetryAfter != nil {
		wait = min(max(time.Until(*advice.RetryAfter), time.Minute), day)
	}
	return plan{renewAt: renewAt, overdueAt: overdueAt(renewAt, leaf.NotAfter), dueAt: earlier(renewAt, now.Add(wait))}
}

// overdueAt allows a renewal some failures before anyone is told.
func overdueAt(renewAt, expiresAt time.Time) time.Time {
	return renewAt.Add(min(day, expiresAt.Sub(renewAt)/4))
}

func earlier(a, b time.Time) time.Time {
	if a.Before(b) {
		return a
	}
	return b
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
