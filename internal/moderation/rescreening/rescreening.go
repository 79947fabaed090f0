// Package rescreening owns watching destinations for as long as they are served: when each is checked
// again, the sweep of new list entries, and what follows from what is found.
package rescreening

import (
	"errors"
	"log/slog"
	"time"

	"waypost/internal/domains"
	"waypost/internal/links"
	"waypost/internal/moderation/abuse"
	"waypost/internal/platform/mail"
	"waypost/internal/platform/outbound"
	"waypost/internal/platform/store"
	"waypost/internal/safety/screening"
	"waypost/internal/safety/trust"
)

// Settings are the operator's choices.
type Settings struct {
	HoldAtTenants uint `env:"HOLD_AT_TENANTS" envDefault:"5"`
	// A check mostly waits for other people's servers.
	AtOnce int `env:"RESCREEN_AT_ONCE" envDefault:"32"`
}

// Check refuses a number with which nothing would be checked.
func (s Settings) Check() error {
	if s.AtOnce < 1 {
		return errors.New("WAYPOST_RESCREEN_AT_ONCE must be at least 1")
	}
	return nil
}

// Service does the watching. Several processes can share the work.
type Service struct {
	Settings
	Store    *store.Store
	Screener *screening.Screener
	Outbound *outbound.Client
	Abuse    *abuse.Service
	Domains  *domains.Service
	Links    *links.Service
	Trust    *trust.Service
	Mail     *mail.Mailer
	Now      func() time.Time
	Log      *slog.Logger

	untallied untallied
	visits    visits
}
