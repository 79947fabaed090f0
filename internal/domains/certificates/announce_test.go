package certificates_test

import (
	"net/http"
	"slices"
	"testing"

	"github.com/mholt/acmez/v3/acme"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"waypost/internal/core/ids"
	"waypost/internal/core/paging"
	"waypost/internal/platform/webhooks"
	"waypost/internal/testkit/pebbletest"
)

func TestTheOwnersWebhooksHearOfItsCertificate(t *testing.T) {
	t.Parallel()
	f := newManaged(t)
	endpoint, _, err := f.Webhooks.Create(f.owner, "https://hooks.example", "", webhooks.Types, "")
	require.NoError(t, err)

	f.want(host, false)
	issued := f.issue()
	f.ca.Handle(pebbletest.NewOrder,
		problem(http.StatusForbidden, acme.ProblemTypeRejectedIdentifier, "Not this name", ""))
	f.advanceTo(issued.ExpiresAt.Add(-day))
	f.work(host)
	f.alarms(f.owner)
	f.alarms(f.owner)

	log, err := f.Webhooks.Deliveries(f.owner, endpoint.ID, "", paging.Request{})
	require.NoError(t, err)
	var types []webhooks.Type
	for _, delivery := range slices.Backward(log.Items) {
		types = append(types, delivery.Type)
		data := gjson.Get(delivery.Payload, "data")
		require.Equal(t, ids.Domain.Format(f.domainID), data.Get("domainId").Str)
		require.WithinDuration(t, *issued.ExpiresAt, data.Get("expiresAt").Time(), 0)
	}
	require.Equal(t,
		[]webhooks.Type{webhooks.CertificateIssued, webhooks.CertificateFailed, webhooks.CertificateExpiring}, types)
	require.Contains(t, gjson.Get(log.Items[1].Payload, "data.problem").Str, "Not this name")
}
