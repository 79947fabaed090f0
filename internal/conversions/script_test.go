package conversions_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"waypost/internal/conversions"
)

func TestTheScriptIsUnder2KB(t *testing.T) {
	answer := httptest.NewRecorder()
	conversions.ServeScript(answer, nil)
	require.Less(t, answer.Body.Len(), 2000)
}

func TestAPublishableKeyReportsOnlyLeadsThatHaveAClick(t *testing.T) {
	s := newShop(t)
	click := s.Click(s.TrackedLink(s.owner, "poster"))
	require.NoError(t, s.Conversions.RenewPublishableKey(s.owner))
	settings, err := s.Conversions.Settings(s.owner)
	require.NoError(t, err)
	post := func(click, customer, more string) int {
		body := fmt.Sprintf(`{"key": %q, "clickId": %q, "customerId": %q%s}`, *settings.PublishableKey, click,
			customer, more)
		answer := httptest.NewRecorder()
		s.Conversions.ServeLead(answer, httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/",
			strings.NewReader(body)))
		require.Equal(t, "*", answer.Header().Get("Access-Control-Allow-Origin"))
		return answer.Code
	}
	require.Equal(t, []int{204, 204, 400, 400, 204, 204}, []int{
		post(click, "ama@example.com", ""), post(click, "AMA@example.com", ""), post("", "kofi", ""),
		post(click, "kofi", `, "kind": "SALE", "amount": 5`), post(click, "kofi", `, "eventId": "order-1"`),
		post(click, "yaw", `, "eventId": "sign-up-3"`),
	})
	require.False(t, s.record(sale("order-1", "kofi", 100, "GHS")).Repeated, "a stranger cannot take a sale's ID")
	require.True(t, s.record(lead("sign-up-3", "yaw", "")).Repeated)
	require.Equal(t, conversions.Results{Leads: 3, Sales: 1, Converted: 1, Revenue: ghs(100)}, s.total())

	for i := range 7 {
		require.Equal(t, 204, post(click, fmt.Sprint(i%2), fmt.Sprintf(`, "eventId": "%d"`, i)))
	}
	require.Equal(t, 403, post(click, "one too many", ""))
	require.NoError(t, s.Conversions.RenewPublishableKey(s.owner))
	require.Equal(t, 401, post(click, "ama@example.com", ""))
}
