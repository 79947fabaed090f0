// Package scim owns the SCIM 2.0 endpoint, through which an organisation's directory adds and removes its people.
package scim

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	protocol "github.com/elimity-com/scim"
	refusals "github.com/elimity-com/scim/errors"
	"github.com/elimity-com/scim/optional"
	"github.com/elimity-com/scim/schema"

	"waypost/internal/app"
	"waypost/internal/core/fault"
	"waypost/internal/identity/company"
	"waypost/internal/platform/problem"
)

// Prefix begins every path.
const Prefix = "/scim/v2"

const maxBodyBytes = 64 << 10

// Entra sends true and false as text.
func init() { schema.SetAllowStringValues(true) }

// NewHandler serves everything beneath Prefix.
func NewHandler(a *app.App) http.Handler {
	server, _ := protocol.NewServer(&protocol.ServerArgs{ // Only missing arguments fail.
		ServiceProviderConfig: &protocol.ServiceProviderConfig{
			SupportFiltering: true, SupportPatch: true, MaxResults: 200,
			AuthenticationSchemes: []protocol.AuthenticationScheme{{
				Type: protocol.AuthenticationTypeOauthBearerToken, Name: "Bearer token",
				Description: "The organisation's SCIM token.",
			}},
		},
		ResourceTypes: []protocol.ResourceType{{
			ID: optional.NewString("User"), Name: "User", Endpoint: "/Users", Schema: schema.CoreUserSchema(),
			SchemaExtensions: []protocol.SchemaExtension{{Schema: schema.ExtensionEnterpriseUser()}},
			Handler:          users{a.Company},
		}},
	}, protocol.WithBaseURL(a.Settings.APIURL.String()+Prefix))
	admitted := http.StripPrefix(Prefix, http.MaxBytesHandler(server, maxBodyBytes))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		ctx, err := a.Company.AsDirectory(r.Context(), strings.TrimSpace(token))
		if err == nil {
			admitted.ServeHTTP(w, r.WithContext(ctx))
			return
		}
		_, limited := a.Gate.AdmitAnyone(r)
		refusal := refusalOf(ctx, cmp.Or(limited, err))
		w.Header().Set("Content-Type", "application/scim+json")
		w.WriteHeader(refusal.Status)
		_ = json.NewEncoder(w).Encode(refusal) // The status has been sent.
	})
}

func refusalOf(ctx context.Context, err error) refusals.ScimError {
	details := problem.Of(ctx, err)
	refusal := refusals.ScimError{Status: details.Status, Detail: details.Detail}
	if errors.Is(err, company.ErrListed) {
		refusal.Status, refusal.ScimType = http.StatusConflict, refusals.ScimTypeUniqueness
	} else if fault.CodeOf(err).Fixable() && refusal.Status != http.StatusNotFound {
		refusal.Status = http.StatusBadRequest
	}
	return refusal
}
