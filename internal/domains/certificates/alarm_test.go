package certificates_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"waypost/internal/core/ids"
	"waypost/internal/domains/certificates"
	"waypost/internal/platform/mail"
	"waypost/internal/testkit/apptest"
)

// alarms raises those that are due, and returns all that the person has been sent.
func (f *fixture) alarms(to apptest.Person) []mail.Message {
	f.t.Helper()
	require.NoError(f.t, f.Certificates.Alarm(f.t.Context()))
	return slices.DeleteFunc(f.Mails(to.Email), func(m mail.Message) bool {
		return !strings.Contains(m.Subject, "certificate")
	})
}

// overdue sums the gauge, in which a certificate counts once for each threshold that it has crossed.
func (f *fixture) overdue() (sum int) {
	f.t.Helper()
	families, err := f.Metrics.Gather()
	require.NoError(f.t, err)
	for _, family := range families {
		for _, series := range family.GetMetric() {
			if family.GetName() == "waypost_certificates_overdue" {
				sum += int(series.GetGauge().GetValue())
			}
		}
	}
	return sum
}

func TestAnUploadAlarmsOnceAtEachThreshold(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	operator := f.Staff("operator")
	own := sign(t, nil, nil, nil)
	require.NoError(t, f.upload(own.chain, own.key))

	for raised, left := range []time.Duration{30 * day, 14 * day, 7 * day, 0} {
		f.advanceTo(own.certificate.NotAfter.Add(-left - time.Minute))
		require.Len(t, f.alarms(f.owner), raised)
		f.Advance(2 * time.Minute)
		require.Len(t, f.alarms(f.owner), raised+1)
		require.Len(t, f.alarms(operator), raised+1)
		require.Equal(t, raised+1, f.overdue())
	}
	require.Contains(t, f.alarms(operator)[0].Paragraphs[0], host)
	require.Contains(t, f.alarms(f.owner)[0].Path, ids.Domain.Format(f.domainID))
	require.Equal(t, certificates.Expired, f.status(host).State)

	require.NoError(t, f.forget())
	require.Len(t, f.alarms(f.owner), 4)
	require.Zero(t, f.overdue())
}
