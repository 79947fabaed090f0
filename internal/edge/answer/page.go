package answer

import (
	"net/http"
	"net/url"
	"strconv"

	"waypost/internal/edge/routing"
)

// onPage answers for a link that is a page: with the page, or with what the pressed button leads to.
func (a Answer) onPage(visit *Visit) Answer {
	if a.Personal = true; a.State == Card {
		return a
	}
	query, _ := url.ParseQuery(string(visit.Query)) // It returns the pairs that are sound.
	pressed, _ := strconv.Atoi(query.Get(routing.ButtonParameter))
	page := a.Routing.Page
	for _, button := range page.Buttons {
		if int(button.Number) == pressed {
			// Never a permanent redirect, since the button may change.
			a.Status, a.Number, a.Location = http.StatusFound, button.Number, []byte(button.URL)
			if a.Routing.AppFallbackURL != "" {
				a.handOff(visit)
			}
			return a
		}
	}
	if a.State, a.Status = OwnPage, http.StatusOK; page.Contact != nil && pressed == routing.ContactNumber {
		a.State, a.Number = ContactCard, routing.ContactNumber
	}
	return a
}
