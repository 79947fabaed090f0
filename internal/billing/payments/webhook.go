package payments

import (
	"errors"
	"io"
	"net/http"

	"waypost/internal/billing/payments/provider"
)

// WebhookPattern is the route of ServeWebhook.
const WebhookPattern = "POST /webhooks/{provider}"

const maxWebhookBytes = 1 << 20

// ServeWebhook answers 200 only once the event is committed, so that the provider sends it again otherwise.
func (s *Service) ServeWebhook(w http.ResponseWriter, r *http.Request) {
	from, configured := s.providers()[r.PathValue("provider")]
	if !configured {
		http.Error(w, "This payment provider is not set up here.", http.StatusNotFound)
		return
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxWebhookBytes))
	if err != nil {
		http.Error(w, "The body is cut short, or over 1 MiB.", http.StatusRequestEntityTooLarge)
		return
	}
	notice, err := from.ReadWebhook(r.Header, body, s.Now())
	switch {
	case errors.Is(err, provider.ErrSignature):
		http.Error(w, err.Error(), http.StatusUnauthorized)
		return
	case err != nil:
		http.Error(w, "The event cannot be read: "+err.Error(), http.StatusBadRequest)
		return
	case notice.Payment != nil:
		err = s.applyPayment(r.Context(), from.Name(), *notice.Payment)
	case notice.Claim != nil:
		err = s.applyClaim(r.Context(), from.Name(), *notice.Claim)
	}
	if err != nil {
		s.Log.ErrorContext(r.Context(), "a payment event could not be stored", "provider", from.Name(), "error", err)
		http.Error(w, "The event could not be stored. Send it again.", http.StatusServiceUnavailable)
	}
}
