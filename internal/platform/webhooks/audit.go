package webhooks

import (
	"net/url"
	"strings"

	"waypost/ent"
	"waypost/internal/platform/audit"
)

// hostOf is all of an endpoint's URL that a log or a mail may show, since the rest is often a credential.
func hostOf(location string) string {
	address, err := url.Parse(location)
	if err != nil {
		return ""
	}
	return address.Host
}

func eventOf(action audit.Action, before, after *ent.WebhookEndpoint) audit.Event {
	event := audit.Event{Action: action, Subject: before.ID, Label: hostOf(before.URL)}
	if after.DeletedAt != nil {
		return event
	}
	to := hostOf(after.URL)
	if to == event.Label && after.URL != before.URL {
		to = "another address on " + to
	}
	event.Changes.Note("endpoint", event.Label, to)
	event.Changes.Note("description", before.Description, after.Description)
	event.Changes.Note("events", strings.Join(before.Events, ", "), strings.Join(after.Events, ", "))
	return event
}
