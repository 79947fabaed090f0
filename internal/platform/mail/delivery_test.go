package mail_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/platform/mail"
	"waypost/internal/testkit/apptest"
	"waypost/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestWithNoMailServerAPublicAPISaysSo(t *testing.T) {
	t.Parallel()
	f := apptest.New(t, "SMTP_URL=", "DATA_DIR="+t.TempDir(), "API_URL=http://localhost:8080", "API_ADDR=0.0.0.0:8080")
	_, err := f.Accounts.AddOperator(f.Platform, "known@example.com", "Ama", apptest.Password)
	require.NoError(t, err)
	_, inviting := f.Members.Invite(f.Tenant(0), "new@example.com", access.Viewer)
	for _, err := range []error{
		inviting, f.Accounts.SignUp(t.Context(), "new@example.com"),
		f.Accounts.RequestReset(t.Context(), "known@example.com"),
		f.Accounts.RequestReset(t.Context(), "new@example.com"),
	} {
		require.Equal(t, fault.Unavailable, fault.CodeOf(err))
		require.ErrorContains(t, err, "WAYPOST_SMTP_URL")
	}
	require.Zero(t, f.Count(`SELECT count(*) FROM river_job WHERE kind = 'mail'`))
}

func TestARestoredCopySendsNoMailUntilItIsLive(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	f := apptest.New(t, "SMTP_URL=", "DATA_DIR="+dir, "API_URL=http://localhost:8080")
	require.NoError(t, f.Accounts.SignUp(t.Context(), "new@example.com"))
	var job mail.Job
	require.NoError(t,
		f.Store.Unscoped.QueryRow(t.Context(), `SELECT args FROM river_job WHERE kind = 'mail'`).Scan(&job))
	for _, live := range []bool{false, true} {
		f.Count(`UPDATE installation SET live = $1 RETURNING 1`, live)
		again, err := f.Mail.Work(t.Context(), f.Store, job)
		require.NoError(t, err)
		sent, _ := os.ReadDir(filepath.Join(dir, "outbox"))
		require.Equal(t, []bool{live, !live}, []bool{len(sent) == 1, again > 0})
	}
}
