package oauth

import (
	"cmp"
	"context"
	"crypto/rand"
	"net/url"
	"strings"

	"github.com/google/uuid"
	"golang.org/x/net/idna"

	"waypost/ent"
	"waypost/ent/apikey"
	"waypost/ent/predicate"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/identity/apikeys"
	"waypost/internal/identity/authority"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/store"
)

const maxGrants = 50

var errRequestOver = fault.At("request", fault.InvalidToken,
	"This request has expired. Go back to the app, and start again.")

// Request is what a person is asked to agree to.
type Request struct {
	// AppName is the app's own word. ReturnsTo is what can be known of it.
	AppName, ReturnsTo string
	Scopes             []access.Scope
}

func returnsTo(uri string) string {
	parsed, _ := url.Parse(uri) // It has been parsed before.
	if !strings.HasPrefix(parsed.Scheme, "http") {
		return parsed.Scheme + ":"
	}
	host, _ := idna.ToASCII(parsed.Hostname()) // So that no other script passes for Latin.
	return host
}

// Request reads a request that the authorization endpoint signed.
func (s *Service) Request(ctx context.Context, request string) (Request, error) {
	asked, from, err := s.open(ctx, request)
	if err != nil {
		return Request{}, err
	}
	return Request{from.name, returnsTo(asked.ReturnTo), asked.Scopes}, nil
}

func (s *Service) open(ctx context.Context, request string) (asked claims, from app, err error) {
	if _, err := access.SignedIn(ctx); err != nil {
		return asked, from, err
	}
	asked, genuine := s.verify(requestPurpose, request)
	if from, err = s.findApp(ctx, asked.App); !genuine || store.NoRows(err) {
		return asked, from, errRequestOver
	}
	return asked, from, err
}

// Answer returns where the browser goes next. If approved, the app gets what it asked for that the caller has, in the
// caller's workspace.
func (s *Service) Answer(ctx context.Context, request string, approved bool) (string, error) {
	asked, from, err := s.open(ctx, request)
	if err != nil {
		return "", err
	}
	back, _ := url.Parse(asked.ReturnTo) // It has been parsed before.
	query := back.Query()
	if query.Set("iss", s.Issuer); asked.State != "" {
		query.Set("state", asked.State)
	}
	if approved {
		code, err := s.grant(ctx, from, asked)
		if err != nil {
			return "", err
		}
		query.Set("code", code)
	} else {
		query.Set("error", "access_denied")
	}
	back.RawQuery = query.Encode()
	return back.String(), nil
}

func (s *Service) grant(ctx context.Context, to app, asked claims) (code string, err error) {
	caller, err := access.InWorkspace(ctx)
	asked.Scopes, asked.State = access.Within(asked.Scopes, caller.Scopes), ""
	switch {
	case err != nil:
		return "", err
	case caller.InSandbox || caller.Suspended:
		return "", fault.New(fault.InvalidInput, "No app can be connected to a sandbox or a suspended workspace.")
	case len(asked.Scopes) == 0:
		return "", fault.New(fault.InvalidInput, "Your role in this workspace allows nothing that the app asks for.")
	}
	err = s.Store.InTx(ctx, func(tx *store.Tx) error {
		if err := apikeys.Lock(ctx, tx, caller.TenantID); err != nil {
			return err
		}
		if _, err := authority.Confirm(ctx, tx, s.Now(), asked.Scopes...); err != nil {
			return err
		}
		if held, err := s.grants(tx.Ent).Where(apikey.MakerID(caller.UserID)).Count(ctx); err != nil {
			return err
		} else if held >= maxGrants {
			return fault.New(fault.QuotaExceeded, "You have %d connected apps here. Disconnect one first.", maxGrants)
		}
		// No secret has this hash.
		row, err := tx.Ent.APIKey.Create().SetName(to.name).SetHint(returnsTo(asked.ReturnTo)).SetAppID(to.id).
			SetSecretHash([]byte(rand.Text())).SetMakerID(caller.UserID).SetScopes(asked.Scopes).
			SetExpiresAt(s.Now().Add(codeLife)).SetCreatedAt(s.Now()).Save(ctx)
		if err != nil {
			return err
		}
		asked.Grant = row.ID
		return s.Audit.Record(ctx, tx, audit.Event{Action: audit.AppConnect, Subject: row.ID})
	})
	if err != nil {
		return "", err
	}
	return s.sign(codePurpose, codeLife, asked)
}

func (s *Service) grants(db *ent.Client) *ent.APIKeyQuery {
	return db.APIKey.Query().Where(apikey.AppIDNotNil(), apikey.RevokedAtIsNil(), apikey.ExpiresAtGT(s.Now()))
}

// Connected returns the caller's own grants, newest first, or all of its tenant's if it may list keys.
func (s *Service) Connected(ctx context.Context) ([]*ent.APIKey, error) {
	caller, err := access.InWorkspace(ctx)
	if err != nil {
		return nil, err
	}
	query := s.grants(s.Store.Ent).Where(apikey.GenerationGT(0)).Order(ent.Desc(apikey.FieldCreatedAt)).Limit(1000)
	if !caller.Holds(access.KeysRead) {
		query.Where(apikey.MakerID(caller.UserID))
	}
	return query.All(ctx)
}

// Disconnect ends one of the caller's own grants, or any of its tenant's if it may revoke keys.
func (s *Service) Disconnect(ctx context.Context, id uuid.UUID) error {
	caller, err := access.InWorkspace(ctx)
	if err != nil {
		return err
	}
	which := []predicate.APIKey{apikey.ID(id)}
	if !caller.Holds(access.KeysWrite) {
		which = append(which, apikey.MakerID(caller.UserID))
	}
	if found, err := s.grants(s.Store.Ent).Where(which...).Exist(ctx); err != nil || !found {
		return cmp.Or(err, error(fault.At("id", fault.NotFound, "There is no such connected app.")))
	}
	return s.end(ctx, id, "")
}

// end revokes a grant. With no caller, it is the app's own doing.
func (s *Service) end(ctx context.Context, id uuid.UUID, why string) error {
	return s.Store.InTx(ctx, func(tx *store.Tx) error {
		tenants, err := store.Column[uuid.UUID](access.AcrossTenants(ctx), tx,
			`UPDATE api_keys SET revoked_at = $2 WHERE id = $1 AND revoked_at IS NULL RETURNING tenant_id`, id, s.Now())
		if len(tenants) == 0 {
			return err
		}
		if _, err := access.Caller(ctx); err != nil {
			ctx = access.As(ctx, access.Principal{TenantID: tenants[0], KeyID: id})
		}
		return s.Audit.Record(ctx, tx, audit.Event{Action: audit.AppDisconnect, Subject: id, Detail: why})
	})
}
