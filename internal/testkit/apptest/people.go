package apptest

import (
	"context"
	"crypto/rand"
	"strings"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"waypost/internal/core/access"
	"waypost/internal/identity/accounts"
	"waypost/internal/identity/sessions"
	"waypost/internal/platform/mail"
)

// Password is every test person's.
const Password = "correct horse battery"

// At the real cost, hashing is a third of the API tests' time. The tests of the real programs pay it.
func init() { accounts.HashCost.Memory, accounts.HashCost.Iterations = 64, 1 }

// Person is a signed-in user, and a context that acts for them.
type Person struct {
	context.Context // It stands for a caller.
	access.Principal
	sessions.Grant
	Email string
}

// SignUp makes a person who owns a workspace.
func (f *Fixture) SignUp() Person {
	f.t.Helper()
	email := newAddress()
	require.NoError(f.t, f.Accounts.SignUp(f.t.Context(), email))
	return f.finish(email)
}

// Invite makes a person who has only this role, in the inviter's workspace.
func (f *Fixture) Invite(by context.Context, role access.Role) Person {
	f.t.Helper()
	email := newAddress()
	_, err := f.Members.Invite(by, email, role)
	require.NoError(f.t, err)
	return f.finish(email)
}

// Staff makes a person who has a platform role.
func (f *Fixture) Staff(role access.PlatformRole) Person {
	f.t.Helper()
	person := f.SignUp()
	require.NoError(f.t, f.Accounts.SetPlatformRole(f.Platform, person.Email, role))
	return f.Again(person, nil)
}

func (f *Fixture) finish(email string) Person {
	f.t.Helper()
	grant, err := f.Accounts.CompleteSignUp(f.t.Context(), accounts.Newcomer{
		Token: f.MailedToken(email), Name: "Name of " + email, Password: Password,
	})
	require.NoError(f.t, err)
	return f.Again(Person{Grant: grant, Email: email}, nil)
}

// Again is the person's next request, in this tenant or else their first.
func (f *Fixture) Again(person Person, tenant *uuid.UUID) Person {
	f.t.Helper()
	caller, err := f.Sessions.Authenticate(f.t.Context(), person.AccessToken, tenant)
	require.NoError(f.t, err)
	person.Context, person.Principal = access.As(f.t.Context(), caller), caller
	return person
}

// Mails returns what has been queued for an address, newest first.
func (f *Fixture) Mails(to string) (messages []mail.Message) {
	f.t.Helper()
	rows, err := f.Store.Unscoped.Query(f.t.Context(), `
		SELECT args FROM river_job WHERE kind = 'mail' ORDER BY id DESC`)
	require.NoError(f.t, err)
	jobs, err := pgx.CollectRows(rows, pgx.RowTo[mail.Job])
	require.NoError(f.t, err)
	for _, job := range jobs {
		message, err := f.Mail.Unseal(job)
		require.NoError(f.t, err)
		if message.To == to {
			messages = append(messages, message)
		}
	}
	return messages
}

// MailedToken returns the token in the newest mail to an address, if it has one.
func (f *Fixture) MailedToken(to string) string {
	f.t.Helper()
	messages := f.Mails(to)
	require.NotEmpty(f.t, messages)
	_, token, _ := strings.Cut(messages[0].Path, "#")
	return token
}

func newAddress() string { return strings.ToLower(rand.Text()[:10]) + "@example.com" }

// Agency makes an organisation with this balance, and returns its owner acting in it.
func (f *Fixture) Agency(balance int64) Person {
	f.t.Helper()
	owner := f.SignUp()
	organisation, err := f.Tenants.CreateOrganisation(owner, "Agency")
	require.NoError(f.t, err)
	f.Fund(organisation.ID, balance)
	return f.Again(owner, &organisation.ID)
}

// Client makes a workspace in an agency, and returns the agency's owner acting in it.
func (f *Fixture) Client(agency Person, name string) Person {
	f.t.Helper()
	made, err := f.Tenants.CreateIn(agency, agency.TenantID, name)
	require.NoError(f.t, err)
	return f.Again(agency, &made.TenantID)
}
