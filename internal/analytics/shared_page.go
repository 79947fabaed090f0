package analytics

import (
	"cmp"
	"context"
	"encoding/hex"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/google/uuid"

	"waypost/internal/core/access"
	"waypost/internal/core/brand"
	"waypost/internal/core/fault"
	"waypost/internal/core/keyring"
	"waypost/internal/edge/routing"
	"waypost/internal/identity/authority"
	"waypost/internal/identity/tenants"
	"waypost/internal/platform/fair"
	"waypost/internal/platform/ratelimit"
)

const (
	passPurpose  = "shared page"
	passLifetime = 12 * time.Hour
)

var (
	errNotShared = fault.At("token", fault.NotFound, "This page is not shared.")
	errLocked    = fault.New(fault.Forbidden, "This page needs its password.")

	hashing       = &fair.Pool{Name: "passwords of shared pages", Size: 1, Share: 1, Queue: 32}
	guessesByOne  = ratelimit.Rule{Name: "attempts", Count: 10, Burst: 10, Period: time.Minute}
	guessesAtPage = ratelimit.Rule{Name: "attempts", Count: 600, Burst: 100, Period: time.Hour}
)

// Shared is what a shared page shows. A locked one shows nothing else.
type Shared struct {
	Caption
	TimeZone                        string
	Look                            brand.Look
	Locked, OfLink, WithConversions bool
	subject                         Subject
}

// Subject returns what the page's visitor may read.
func (s Shared) Subject() (Subject, error) {
	if s.Locked {
		return Subject{}, errLocked
	}
	return s.subject, nil
}

// inGoodStandingSQL is a condition on a row of a tenant that is neither deleted nor suspended.
const inGoodStandingSQL = `
	EXISTS (SELECT FROM tenants t WHERE t.id = tenant_id AND deleted_at IS NULL AND suspended_at IS NULL)`

func (s *Service) openShare(ctx context.Context, token string) (storedShare, error) {
	if fault.CheckText("token", token, maxValueChars) != nil {
		return storedShare{}, errNotShared
	}
	found, err := s.findShares(access.AcrossTenants(ctx), `token = $1 AND coalesce(ends_at > $2, true)
		AND NOT EXISTS (SELECT FROM held_credentials WHERE id = subject_id) AND `+inGoodStandingSQL, token, s.Now())
	if len(found) == 0 {
		return storedShare{}, cmp.Or(err, error(errNotShared))
	}
	return found[0], nil
}

// passSubject changes with the password, which so ends every pass.
func (share storedShare) passSubject() string {
	return hex.EncodeToString(keyring.Fingerprint(share.Token + *share.PasswordHash))
}

// Shared opens a page by its token, and by a pass if it has a password. It needs no caller.
func (s *Service) Shared(ctx context.Context, token, pass string) (page Shared, err error) {
	share, err := s.openShare(ctx, token)
	if err != nil {
		return page, err
	}
	var claims jwt.RegisteredClaims
	if share.PasswordHash != nil &&
		(s.Keys.Verify(passPurpose, pass, s.Now(), &claims) != nil || claims.Subject != share.passSubject()) {
		return Shared{Locked: true}, nil
	}
	zone, err := s.zoneOf(ctx, share.Tenant)
	if err != nil {
		return page, err
	}
	page = Shared{
		TimeZone: zone.String(), OfLink: share.Selection.Link != uuid.Nil, WithConversions: share.WithConversions,
		subject: Subject{
			tenant: share.Tenant, selection: *share.Selection, public: true, withoutConversions: !share.WithConversions,
		},
	}
	var failures [3]error
	page.subject.hidden, failures[0] = authority.HiddenFrom(ctx, s.Store, share.Tenant, nil)
	page.Look, failures[1] = tenants.LookOf(ctx, s.Store, share.Tenant)
	page.Caption, failures[2] = s.caption(access.Hiding(ctx, nil), share.Tenant, *share.Selection)
	return page, cmp.Or(failures[:]...)
}

// Unlock exchanges a page's password for a pass.
func (s *Service) Unlock(ctx context.Context, token, password string) (pass string, err error) {
	if err := s.Limits.Take(ctx, guessesByOne, ratelimit.Client(ctx)); err != nil {
		return "", err
	}
	share, err := s.openShare(ctx, token)
	if err != nil || share.PasswordHash == nil {
		return "", err
	}
	if err := s.Limits.Take(ctx, guessesAtPage, token); err != nil {
		return "", err
	}
	err = hashing.Do(ctx, "shared by "+share.Tenant.String(), func() error {
		if fault.CheckText("password", password, routing.MaxPasswordChars) != nil ||
			!routing.PasswordMatches(*share.PasswordHash, password) {
			return fault.At("password", fault.InvalidCredentials, "That password is not right.")
		}
		return nil
	})
	if err != nil {
		return "", err
	}
	return s.Keys.Sign(passPurpose, jwt.RegisteredClaims{
		Subject: share.passSubject(), ExpiresAt: jwt.NewNumericDate(s.Now().Add(passLifetime)),
	})
}
