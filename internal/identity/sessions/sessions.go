// Package sessions owns a browser's sign-in: a short-lived access token, and a refresh token that
// is replaced at each use.
package sessions

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"waypost/ent"
	"waypost/ent/session"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/core/keyring"
	"waypost/internal/identity/authority"
	"waypost/internal/platform/store"
)

const (
	// AccessLifetime is how long an access token lasts.
	AccessLifetime = 10 * time.Minute
	// IdleLifetime is how long a session lasts without a refresh.
	IdleLifetime = 30 * 24 * time.Hour
	// companyLifetime is how long one from an organisation's provider lasts at all, so that the provider is asked
	// daily.
	companyLifetime = 24 * time.Hour
	// Within this time of a rotation, the old token and the new both get the new one. Two tabs that
	// refresh together are then not taken for a thief.
	rotationGrace = 20 * time.Second

	accessPurpose  = "access token"
	refreshPurpose = "refresh token"
)

// Service keeps the sessions.
type Service struct {
	Store *store.Store
	Keys  *keyring.Keyring
	Now   func() time.Time
}

// Grant is a session's current tokens.
type Grant struct{ AccessToken, RefreshToken string }

type claims struct {
	jwt.RegisteredClaims
	Session    uuid.UUID `json:"sid"`
	Generation int64     `json:"gen,omitempty"`
}

// ErrEnded answers for a token that is forged, expired or of a session that is over.
var ErrEnded = fault.New(fault.Unauthenticated,
	"This credential is not valid, or its session has ended. Sign in again.")

// Manner is how a person signed in, where that decides what the session opens.
type Manner struct {
	// Organisation is the one whose provider vouched for them.
	Organisation *uuid.UUID
	Passkey      bool
}

// Start signs a user in. The caller must have checked who they are.
func (s *Service) Start(ctx context.Context, tx *store.Tx, user uuid.UUID, how Manner) (Grant, error) {
	lifetime := IdleLifetime
	if how.Organisation != nil {
		lifetime = companyLifetime
	}
	row, err := tx.Ent.Session.Create().SetUserID(user).SetExpiresAt(s.Now().Add(lifetime)).
		SetNillableOrganisationID(how.Organisation).SetByPasskey(how.Passkey).Save(ctx)
	if err != nil {
		return Grant{}, err
	}
	return s.grant(row)
}

func (s *Service) grant(row *ent.Session) (grant Grant, err error) {
	now := s.Now()
	registered := jwt.RegisteredClaims{
		Subject: row.UserID.String(), IssuedAt: jwt.NewNumericDate(now),
		ExpiresAt: jwt.NewNumericDate(now.Add(AccessLifetime)),
	}
	grant.AccessToken, err = s.Keys.Sign(accessPurpose, claims{RegisteredClaims: registered, Session: row.ID})
	if err != nil {
		return grant, err
	}
	registered = jwt.RegisteredClaims{ExpiresAt: jwt.NewNumericDate(row.ExpiresAt)}
	grant.RefreshToken, err = s.Keys.Sign(refreshPurpose, claims{
		RegisteredClaims: registered, Session: row.ID, Generation: row.Generation,
	})
	return grant, err
}

// Refresh trades a refresh token for new tokens. One that was already traded has been copied, so
// it ends the session for both of its holders.
func (s *Service) Refresh(ctx context.Context, token string) (grant Grant, err error) {
	var shown claims
	now := s.Now()
	if s.Keys.Verify(refreshPurpose, token, now, &shown) != nil {
		return grant, ErrEnded
	}
	err = s.Store.InTx(ctx, func(tx *store.Tx) error {
		row, err := tx.Ent.Session.Query().Where(session.ID(shown.Session), session.ExpiresAtGT(now)).
			ForUpdate().Only(ctx)
		if err != nil {
			return ent.MaskNotFound(err)
		}
		justRotated := row.RotatedAt != nil && now.Sub(*row.RotatedAt) < rotationGrace
		switch {
		case justRotated && shown.Generation >= row.Generation-1:
		case shown.Generation == row.Generation:
			if row.OrganisationID == nil {
				row.ExpiresAt = now.Add(IdleLifetime)
			}
			row, err = row.Update().AddGeneration(1).SetRotatedAt(now).SetExpiresAt(row.ExpiresAt).Save(ctx)
			if err != nil {
				return err
			}
		default:
			return tx.Ent.Session.DeleteOne(row).Exec(ctx)
		}
		grant, err = s.grant(row)
		return err
	})
	if err == nil && grant == (Grant{}) {
		err = ErrEnded
	}
	return grant, err
}

// Authenticate returns who holds an access token, acting in the named tenant or else their first.
// The session and the role are read each time, so a change to either applies to the next request.
func (s *Service) Authenticate(ctx context.Context, token string, tenant *uuid.UUID) (p access.Principal, err error) {
	ctx = access.AcrossTenants(ctx)
	var shown claims
	if s.Keys.Verify(accessPurpose, token, s.Now(), &shown) != nil {
		return p, ErrEnded
	}
	var role access.Role
	var platformRole access.PlatformRole
	var member, confinedTo uuid.NullUUID
	var limits authority.Limits
	named := `$2::uuid IS NULL`
	if tenant != nil {
		named = `p.tenant_id = (SELECT coalesce(sandbox_of, id) FROM tenants WHERE id = $2)`
	}
	err = s.Store.QueryRow(ctx, `
		SELECT s.id, u.id, coalesce(u.platform_role, ''), s.organisation_id, t.id, coalesce(t.usable_role, ''),
			t.suspended_at IS NOT NULL, `+authority.NeedsTwoStepSQL+`, `+authority.LimitsSQL("u.id", "u.id")+`
		FROM sessions s JOIN users u ON u.id = s.user_id LEFT JOIN LATERAL (
			SELECT t.*, p.usable_role FROM places p JOIN tenants t ON t.id = p.tenant_id
			WHERE p.user_id = u.id AND `+named+` AND p.usable_role IS NOT NULL AND `+authority.OpenToSessionSQL+`
			ORDER BY t.is_organisation, p.since, t.id LIMIT 1
		) t ON true WHERE s.id = $1`, shown.Session, tenant,
	).Scan(append([]any{
		&p.SessionID, &p.UserID, &platformRole, &confinedTo, &member, &role, &p.Suspended, &p.NeedsTwoStep,
	}, limits.Targets()...)...)
	if errors.Is(err, pgx.ErrNoRows) {
		return p, ErrEnded
	}
	if member.Valid && !p.NeedsTwoStep {
		p.TenantID, p.Scopes = member.UUID, role.Scopes()
		if limits.Apply(&p, p.Holds(access.SettingsWrite)); tenant != nil && *tenant != member.UUID {
			p = p.Entering(*tenant)
		}
	}
	if p.ConfinedTo = confinedTo.UUID; !confinedTo.Valid {
		p.Scopes = slices.Concat(p.Scopes, platformRole.Scopes())
	}
	if err == nil && !member.Valid && tenant != nil && p.Holds(access.Operate) {
		return s.viewIfBegun(ctx, p, *tenant)
	}
	return p, err
}

func (s *Service) viewIfBegun(ctx context.Context, p access.Principal, tenant uuid.UUID) (access.Principal, error) {
	open, err := store.Column[bool](ctx, s.Store, `
		SELECT is_organisation FROM support_views JOIN tenants ON id = tenant_id
		WHERE session_id = $1 AND tenant_id = $2 AND expires_at > $3`, p.SessionID, tenant, s.Now())
	if len(open) > 0 {
		p = p.AsViewer(tenant)
		p.IsOrganisation = open[0]
	}
	return p, err
}

// SignOut ends the caller's session, and that of the refresh token. Either may be absent.
func (s *Service) SignOut(ctx context.Context, refreshToken string) error {
	caller, _ := access.Caller(ctx)
	var shown claims
	if s.Keys.Verify(refreshPurpose, refreshToken, s.Now(), &shown) != nil {
		shown.Session = uuid.Nil
	}
	_, err := s.Store.Ent.Session.Delete().Where(session.IDIn(caller.SessionID, shown.Session)).Exec(ctx)
	return err
}

// SignOutEverywhere ends all of the caller's sessions.
func (s *Service) SignOutEverywhere(ctx context.Context) error {
	caller, err := access.SignedIn(ctx)
	if err == nil && caller.ConfinedTo != uuid.Nil {
		_, err = s.Store.Ent.Session.Delete().Where(session.UserID(caller.UserID),
			session.OrganisationID(caller.ConfinedTo)).Exec(ctx)
		return err
	} else if err != nil {
		return err
	}
	return EndAll(ctx, s.Store.Ent, caller.UserID, uuid.Nil)
}

// EndAll ends a user's sessions, but for one.
func EndAll(ctx context.Context, db *ent.Client, user, except uuid.UUID) error {
	_, err := db.Session.Delete().Where(session.UserID(user), session.IDNEQ(except)).Exec(ctx)
	return err
}

// Purge deletes expired sessions.
func (s *Service) Purge(ctx context.Context) error {
	_, err := s.Store.Ent.Session.Delete().Where(session.ExpiresAtLT(s.Now())).Exec(ctx)
	return err
}
