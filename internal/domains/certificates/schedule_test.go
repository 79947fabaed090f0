package certificates

import (
	"crypto/x509"
	"net/http"
	"testing"
	"time"

	"github.com/mholt/acmez/v3/acme"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

var issuedAt = time.Date(2027, time.March, 1, 0, 0, 0, 0, time.UTC)

func TestWithoutAdviceRenewalIsAtTwoThirds(t *testing.T) {
	leaf := &x509.Certificate{NotBefore: issuedAt, NotAfter: issuedAt.Add(45 * day)}
	require.Equal(t, plan{
		renewAt: issuedAt.Add(30 * day), overdueAt: issuedAt.Add(31 * day), dueAt: issuedAt.Add(adviceInterval),
	},
		planFor(leaf, acme.RenewalInfo{}, time.Time{}, issuedAt))
}

func TestNoAdviceCausesALoopOrALapse(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		hours := func(label string, least, most int) time.Duration {
			return time.Duration(rapid.IntRange(least, most).Draw(t, label)) * time.Hour
		}
		leaf := &x509.Certificate{NotBefore: issuedAt, NotAfter: issuedAt.Add(hours("lifetime", 1, 10_000))}
		advice := acme.RenewalInfo{SelectedTime: issuedAt.Add(hours("advised", -20_000, 20_000))}
		advice.SuggestedWindow.Start, advice.SuggestedWindow.End = advice.SelectedTime.Add(-day),
			advice.SelectedTime.Add(day)
		got := planFor(leaf, advice, time.Time{}, issuedAt)
		require.True(t, issuedAt.Before(got.dueAt) && !got.dueAt.After(got.renewAt), got)
		require.True(t, got.renewAt.Before(got.overdueAt) && got.overdueAt.Before(leaf.NotAfter), got)
	})
}

func TestRetryAfterIsReadInBothForms(t *testing.T) {
	for value, wait := range map[string]time.Duration{
		"120": 2 * time.Minute, "0": time.Second, "4000000000": maxHold, "": defaultHold, "soon": defaultHold,
		time.Now().Add(day).UTC().Format(http.TimeFormat): day,
	} {
		require.InDelta(t, wait, retryAfter(http.Header{"Retry-After": {value}}, defaultHold), float64(wait/100), value)
	}
}
