package accounts_test

import (
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/require"

	"waypost/internal/core/fault"
	"waypost/internal/identity/sessions"
	"waypost/internal/testkit/apptest"
)

func TestTwoTabsMayShareATokenButAThiefMayNot(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	first := f.SignUp().RefreshToken
	var current sessions.Grant
	for range 3 {
		var err error
		current, err = f.Sessions.Refresh(t.Context(), first)
		require.NoError(t, err)
		require.NotEqual(t, first, current.RefreshToken)
		refused(t, "")(f.Sessions.Refresh(t.Context(), current.RefreshToken))
	}

	f.Advance(time.Minute)
	refused(t, fault.Unauthenticated)(f.Sessions.Refresh(t.Context(), first))
	refused(t, fault.Unauthenticated)(f.Sessions.Refresh(t.Context(), current.RefreshToken))
	refused(t, fault.Unauthenticated)(f.Sessions.Authenticate(t.Context(), current.AccessToken, nil))
}

func TestTokensExpire(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	grant := f.SignUp().Grant
	f.Advance(sessions.AccessLifetime + time.Second)
	refused(t, fault.Unauthenticated)(f.Sessions.Authenticate(t.Context(), grant.AccessToken, nil))
	grant, err := f.Sessions.Refresh(t.Context(), grant.RefreshToken)
	require.NoError(t, err)
	f.Advance(sessions.IdleLifetime + time.Second)
	refused(t, fault.Unauthenticated)(f.Sessions.Refresh(t.Context(), grant.RefreshToken))
}

func TestOnlyOurOwnAccessTokensPass(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	person := f.SignUp()
	claims := jwt.MapClaims{"sid": person.SessionID, "exp": f.Now().Add(time.Hour).Unix()}
	ourKey := f.Settings.SecretKey.Derive("access token")[0]
	sign := func(method jwt.SigningMethod, key any) string {
		token, err := jwt.NewWithClaims(method, claims).SignedString(key)
		require.NoError(t, err)
		return token
	}
	refused(t, "")(f.Sessions.Authenticate(t.Context(), sign(jwt.SigningMethodHS256, ourKey), nil))
	for _, token := range []string{
		sign(jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType), sign(jwt.SigningMethodHS512, ourKey),
		sign(jwt.SigningMethodHS256, []byte(apptest.SecretKey)), person.RefreshToken,
	} {
		refused(t, fault.Unauthenticated)(f.Sessions.Authenticate(t.Context(), token, nil))
	}
}

func TestASessionSurvivesAKeyRotation(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	old := f.SignUp().Grant
	const newKey = "the key that takes the old one's place"
	require.NoError(t, f.Settings.SecretKey.UnmarshalText([]byte(newKey+", "+apptest.SecretKey)))
	renewed, err := f.Sessions.Refresh(t.Context(), old.RefreshToken)
	require.NoError(t, err)
	require.NoError(t, f.Settings.SecretKey.UnmarshalText([]byte(newKey)))
	refused(t, "")(f.Sessions.Authenticate(t.Context(), renewed.AccessToken, nil))
	refused(t, fault.Unauthenticated)(f.Sessions.Authenticate(t.Context(), old.AccessToken, nil))
}

func TestSigningOut(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	person := f.SignUp()
	signIn := func() sessions.Grant {
		entry, err := f.Accounts.SignIn(t.Context(), person.Email, apptest.Password)
		require.NoError(t, err)
		return entry.Grant
	}
	phone, laptop := signIn(), signIn()
	require.NoError(t, f.Sessions.SignOut(t.Context(), phone.RefreshToken))
	refused(t, fault.Unauthenticated)(f.Sessions.Authenticate(t.Context(), phone.AccessToken, nil))
	refused(t, "")(f.Sessions.Authenticate(t.Context(), laptop.AccessToken, nil))
	require.NoError(t, f.Sessions.SignOutEverywhere(person))
	require.Zero(t, f.Count(`SELECT count(*) FROM sessions`))
}
