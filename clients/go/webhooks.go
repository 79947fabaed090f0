package client

import (
	"encoding/json"
	"net/http"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

// VerifyWebhook returns the event in a request's body, if it was signed with the secret in the last five minutes.
func VerifyWebhook(secret string, body []byte, header http.Header) (event Event, err error) {
	verifier, err := standardwebhooks.NewWebhook(secret)
	if err == nil {
		err = verifier.Verify(body, header)
	}
	if err == nil {
		err = json.Unmarshal(body, &event)
	}
	return event, err
}
