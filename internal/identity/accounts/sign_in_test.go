package accounts_test

import (
	"fmt"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/pquerna/otp/totp"
	"github.com/stretchr/testify/require"

	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/identity/accounts"
	"waypost/internal/platform/ratelimit"
	"waypost/internal/testkit/apptest"
)

func refused(t *testing.T, want fault.Code) func(any, error) {
	t.Helper()
	return func(_ any, err error) {
		t.Helper()
		require.Equal(t, want, fault.CodeOf(err), "%v", err)
	}
}

func TestRepliesDoNotShowWhoHasAnAccount(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	known, unknown := f.SignUp().Email, "nobody@example.com"
	_, knownErr := f.Accounts.SignIn(t.Context(), known, "a wrong password")
	_, unknownErr := f.Accounts.SignIn(t.Context(), unknown, "a wrong password")
	require.Equal(t, fault.InvalidCredentials, fault.CodeOf(knownErr))
	require.Equal(t, knownErr, unknownErr)

	require.NoError(t, f.Accounts.SignUp(t.Context(), " "+strings.ToUpper(known)))
	require.Empty(t, f.MailedToken(known))
	require.NoError(t, f.Accounts.RequestReset(t.Context(), unknown))
	require.Empty(t, f.MailedToken(unknown))
	require.Zero(t, f.Count(`SELECT count(*) FROM river_job WHERE args::text LIKE '%example.com%'`))
}

func TestASignUpLinkWorksOnceForADay(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	const email = "new@example.com"
	require.NoError(t, f.Accounts.SignUp(t.Context(), email))
	in := accounts.Newcomer{Token: f.MailedToken(email), Name: "New", Password: apptest.Password}
	f.Advance(25 * time.Hour)
	refused(t, fault.InvalidToken)(f.Accounts.CompleteSignUp(t.Context(), in))

	require.NoError(t, f.Accounts.SignUp(t.Context(), email))
	in.Token = f.MailedToken(email)
	refused(t, fault.InvalidInput)(f.Accounts.CompleteSignUp(t.Context(),
		accounts.Newcomer{Token: in.Token, Name: "New", Password: "short"}))
	refused(t, "")(f.Accounts.CompleteSignUp(t.Context(), in))
	refused(t, fault.InvalidToken)(f.Accounts.CompleteSignUp(t.Context(), in))
	require.EqualValues(t, 1, f.Count(`SELECT count(*) FROM users WHERE password_hash LIKE '$argon2id$%'`))
}

func TestSignUpModes(t *testing.T) {
	t.Parallel()
	for mode, invited := range map[string]fault.Code{"invite-only": "", "closed": fault.SignUpClosed} {
		f := apptest.New(t, "SIGN_UP="+mode)
		require.Equal(t, fault.SignUpClosed, fault.CodeOf(f.Accounts.SignUp(t.Context(), "new@example.com")))
		stranger := accounts.Identity{
			Issuer: "https://id.example", Subject: "1", Email: "sso@example.com", EmailVerified: true,
		}
		refused(t, fault.SignUpClosed)(f.Accounts.SignInFederated(t.Context(), stranger))

		owner := f.Tenant(0)
		refused(t, "")(f.Members.Invite(owner, "new@example.com", access.Member))
		refused(t, "")(f.Members.Invite(owner, stranger.Email, access.Member))
		refused(t, invited)(f.Accounts.CompleteSignUp(t.Context(), accounts.Newcomer{
			Token: f.MailedToken("new@example.com"), Name: "New", Password: apptest.Password,
		}))
		refused(t, invited)(f.Accounts.SignInFederated(t.Context(), stranger))
	}
}

func TestSingleSignOnBelievesOnlyAVerifiedAddress(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	person := f.SignUp()
	identity := accounts.Identity{Issuer: "https://id.example", Subject: "1", Email: person.Email}
	refused(t, fault.InvalidCredentials)(f.Accounts.SignInFederated(t.Context(), identity))

	identity.EmailVerified = true
	entry, err := f.Accounts.SignInFederated(t.Context(), identity)
	require.NoError(t, err)
	require.Equal(t, person.UserID, f.Again(apptest.Person{Grant: entry.Grant}, nil).UserID)

	identity.Subject = "the next holder of the address"
	refused(t, fault.InvalidCredentials)(f.Accounts.SignInFederated(t.Context(), identity))
}

func TestGuessesAreThrottledWithOrWithoutRedis(t *testing.T) {
	t.Parallel()
	f := apptest.New(t, "RATE_LIMITS=on")
	for _, redisIsUp := range []bool{true, false} {
		person := f.SignUp()
		if !redisIsUp {
			f.RedisServer.Kill()
		}
		stranger := ratelimit.WithClient(t.Context(), netip.MustParseAddr("198.51.100.1"))
		for range 10 {
			refused(t, fault.InvalidCredentials)(f.Accounts.SignIn(stranger, person.Email, "a wrong password"))
		}
		refused(t, fault.RateLimited)(f.Accounts.SignIn(stranger, person.Email, apptest.Password))
		_, err := f.Accounts.SignIn(t.Context(), person.Email, apptest.Password)
		require.NoError(t, err, "one stranger cannot lock the owner out")

		for i := range 30 {
			elsewhere := ratelimit.WithClient(t.Context(), netip.AddrFrom4([4]byte{192, 0, 2, byte(i)}))
			refused(t, fault.InvalidCredentials)(f.Accounts.SignIn(elsewhere, person.Email, "a wrong password"))
		}
		refused(t, fault.RateLimited)(f.Accounts.SignIn(t.Context(), person.Email, apptest.Password))
	}

	tooLongToHash := strings.Repeat("x", 300)
	for i := range 61 {
		sameNetwork := ratelimit.WithClient(t.Context(), netip.MustParseAddr(fmt.Sprintf("2001:db8::%d", i)))
		_, err := f.Accounts.SignIn(sameNetwork, fmt.Sprintf("guess%d@example.com", i), tooLongToHash)
		require.Equal(t, i == 60, fault.CodeOf(err) == fault.RateLimited, i)
	}
}

func TestANewPasswordEndsOtherSessionsAndLinks(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	person := f.SignUp()
	other, err := f.Accounts.SignIn(t.Context(), person.Email, apptest.Password)
	require.NoError(t, err)
	require.NoError(t, f.Accounts.RequestReset(t.Context(), person.Email))
	earlier := f.MailedToken(person.Email)

	require.Equal(t, fault.InvalidCredentials,
		fault.CodeOf(f.Accounts.ChangePassword(person, "a wrong password", "the second password")))
	require.NoError(t, f.Accounts.ChangePassword(person, apptest.Password, "the second password"))
	refused(t, fault.Unauthenticated)(f.Sessions.Authenticate(t.Context(), other.AccessToken, nil))
	f.Again(person, nil)
	require.Equal(t, fault.InvalidToken,
		fault.CodeOf(f.Accounts.ResetPassword(t.Context(), earlier, "the third password")))

	require.NoError(t, f.Accounts.RequestReset(t.Context(), person.Email))
	require.NoError(t, f.Accounts.ResetPassword(t.Context(), f.MailedToken(person.Email), "caf\u00e9 password"))
	refused(t, fault.Unauthenticated)(f.Sessions.Refresh(t.Context(), person.RefreshToken))
	refused(t, "")(f.Accounts.SignIn(t.Context(), person.Email, "cafe\u0301 password"))
}

func TestEachSecondFactorWorksOnce(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	person := f.SignUp()
	enrolment, err := f.Accounts.BeginTOTP(person, apptest.Password)
	require.NoError(t, err)
	code := func() string {
		f.Advance(30 * time.Second)
		current, err := totp.GenerateCode(enrolment.Secret, f.Now())
		require.NoError(t, err)
		return current
	}
	recovery, err := f.Accounts.ConfirmTOTP(person, code())
	require.NoError(t, err)
	require.Len(t, recovery, 10)

	entry, err := f.Accounts.SignIn(t.Context(), person.Email, apptest.Password)
	require.NoError(t, err)
	require.Empty(t, entry.Grant)
	refused(t, fault.Unauthenticated)(f.Sessions.Authenticate(t.Context(), entry.Challenge, nil))
	refused(t, fault.InvalidCredentials)(f.Accounts.SignInSecondFactor(t.Context(), entry.Challenge, ""))
	for _, factor := range []string{code(), " " + strings.ToUpper(recovery[3])} {
		refused(t, "")(f.Accounts.SignInSecondFactor(t.Context(), entry.Challenge, factor))
		refused(t, fault.InvalidCredentials)(f.Accounts.SignInSecondFactor(t.Context(), entry.Challenge, factor))
	}

	federated, err := f.Accounts.SignInFederated(t.Context(), accounts.Identity{
		Issuer: "i", Subject: "s", Email: person.Email, EmailVerified: true,
	})
	require.NoError(t, err)
	require.Empty(t, federated.Grant)

	const newKey = "the key that takes the old one's place"
	require.NoError(t, f.Settings.SecretKey.UnmarshalText([]byte(newKey+","+apptest.SecretKey)))
	require.NoError(t, f.Accounts.Reseal(t.Context()))
	require.NoError(t, f.Settings.SecretKey.UnmarshalText([]byte(newKey)))
	entry, err = f.Accounts.SignIn(t.Context(), person.Email, apptest.Password)
	require.NoError(t, err)
	refused(t, "")(f.Accounts.SignInSecondFactor(t.Context(), entry.Challenge, code()))
	f.Advance(5 * time.Minute)
	refused(t, fault.InvalidToken)(f.Accounts.SignInSecondFactor(t.Context(), entry.Challenge, code()))
}
