package conversions

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"net/http"
	"time"

	"github.com/google/uuid"

	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/platform/problem"
	"waypost/internal/platform/ratelimit"
	"waypost/internal/platform/store"
)

// The script finds the second from the first.
const (
	ScriptPath = "/conversions.js"
	LeadsPath  = "/conversions/leads"
)

const maxLeadBytes = 4 << 10

//go:embed script.js
var script []byte

var leadsPerClient = ratelimit.Rule{Name: "leads", Count: 60, Burst: 30, Period: time.Minute}

// ServeScript serves what a shop puts on its pages.
func ServeScript(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/javascript; charset=utf-8")
	w.Header().Set("Cache-Control", "public, max-age=3600")
	w.Header().Set("Access-Control-Allow-Origin", "*")
	w.Header().Set("Cross-Origin-Resource-Policy", "cross-origin")
	_, _ = w.Write(script)
}

// ServeLead takes a lead from any site. Its answer says nothing of the customer. The context must name the client.
func (s *Service) ServeLead(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Access-Control-Allow-Origin", "*")
	if w.Header().Set("Access-Control-Allow-Headers", "Content-Type"); r.Method == http.MethodOptions {
		w.WriteHeader(http.StatusNoContent)
	} else if err := s.takeLead(w, r); err != nil {
		problem.Write(r.Context(), w, err)
	} else {
		w.WriteHeader(http.StatusNoContent)
	}
}

func (s *Service) takeLead(w http.ResponseWriter, r *http.Request) error {
	if err := s.Limits.Take(r.Context(), leadsPerClient, ratelimit.Client(r.Context())); err != nil {
		return err
	}
	var in struct{ Key, ClickID, CustomerID, EventID string }
	body := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxLeadBytes))
	if body.DisallowUnknownFields(); body.Decode(&in) != nil || fault.CheckText("key", in.Key, maxNameChars) != nil {
		return fault.New(fault.InvalidInput,
			"Send JSON with key, clickId, customerId and perhaps eventId, as text. Sales need a secret key.")
	}
	var tenant uuid.UUID
	err := s.Store.QueryRow(access.AcrossTenants(r.Context()), `
		SELECT tenant_id FROM conversion_settings WHERE publishable_key = $1`, in.Key).Scan(&tenant)
	if store.NoRows(err) {
		return fault.New(fault.Unauthenticated, "This is not a workspace's publishable key.")
	} else if err != nil {
		return err
	}
	ctx, err := s.ActFor(r.Context(), tenant)
	if err != nil {
		return err
	}
	// By default a customer is a lead once.
	once := "lead-" + customerKey(tenant, tidyName(in.CustomerID)).String()
	_, err = s.Take(ctx, Report{Source: FromScript, Event: Event{
		Kind: Lead, EventID: cmp.Or(in.EventID, once), CustomerID: in.CustomerID, ClickID: in.ClickID,
	}})
	return err
}

// ActFor returns a context that can report a tenant's events, for a sender who has shown one of its keys.
func (s *Service) ActFor(ctx context.Context, tenant uuid.UUID) (context.Context, error) {
	row, err := s.Store.Ent.Tenant.Get(access.InTenant(ctx, tenant), tenant)
	if err != nil {
		return nil, err
	}
	return access.As(ctx, access.Principal{
		TenantID: tenant, Scopes: []access.Scope{access.ConversionsWrite},
		Suspended: row.SuspendedAt != nil || row.DeletedAt != nil,
	}), nil
}
