// Package rescreening owns watching destinations for as long as they are served: when each is checked
// again, the sweep of new list entries, and what follows from what is found.
package rescreening

import (
	"log/slog"
	"time"

	"waypost/internal/abuse"
	"waypost/internal/domains"
	"waypost/internal/mail"
	"waypost/internal/outbound"
	"waypost/internal/screening"
	"waypost/internal/store"
	"waypost/internal/trust"
)

// Settings are the operator's choices.
type Settings struct {
	HoldAtTenants uint `env:"HOLD_AT_TENANTS" envDefault:"5"`
}

// Service does the watching. Several processes can share the work.
type Service struct {
	Settings
	Store    *store.Store
	Screener *screening.Screener
	Outbound *outbound.Client
	Abuse    *abuse.Service
	Domains  *domains.Service
	Trust    *trust.Service
	Mail     *mail.Mailer
	Now      func() time.Time
	Log      *slog.Logger

	pace pace
}
