// Package mail owns outgoing mail: it is queued with the change that causes it, and sent by a job.
package mail

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/riverqueue/river"
	gomail "github.com/wneessen/go-mail"
	"golang.org/x/oauth2"

	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/core/keyring"
	"waypost/internal/core/settings"
	"waypost/internal/platform/store"
)

const (
	// Queue is mail's own, so that a slow server holds up nothing else.
	Queue = "mail"
	// River's back-off spreads this many attempts over about eleven hours.
	attempts    = 12
	purpose     = "mail"
	outboxSize  = 500
	notLiveRest = 5 * time.Second
)

// Mailer queues and sends.
type Mailer struct {
	settings Settings
	tokens   oauth2.TokenSource
	service  string
	app      settings.Origin
	keys     *keyring.Keyring
	now      func() time.Time
	log      *slog.Logger
}

// New returns a mailer that writes in the service's name, and whose links lead to the web app at this origin.
func New(
	s Settings, service string, app settings.Origin, keys *keyring.Keyring, now func() time.Time, log *slog.Logger,
) *Mailer {
	return &Mailer{settings: s, tokens: s.OAuth.tokens(), service: service, app: app, keys: keys, now: now, log: log}
}

// Job is a queued message. It is sealed, so that the job table holds no address and no usable link.
type Job struct {
	Sealed []byte `json:"sealed"`
	// About is the message's.
	About uuid.UUID `json:"about,omitzero"`
}

// Kind implements river.JobArgs.
func (Job) Kind() string { return "mail" }

// InsertOpts implements river.JobArgsWithInsertOpts.
func (Job) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: Queue, MaxAttempts: attempts}
}

// IsLocal reports whether the log stands in for a mail server. A link in it opens an account, so that is only
// where the API can be reached from this machine alone.
func (m *Mailer) IsLocal() bool {
	listening, _, _ := net.SplitHostPort(m.settings.APIAddr)
	addressed := isLoopback(m.app.Hostname) || strings.HasSuffix(m.app.Hostname, ".localhost")
	return m.settings.SMTPURL == "" && m.settings.DataDir != "" && isLoopback(listening) && addressed
}

// CanDeliver refuses a request whose whole purpose is a mail, where that mail would reach nobody.
func (m *Mailer) CanDeliver() error {
	if m.settings.SMTPURL != "" || m.IsLocal() {
		return nil
	}
	return fault.New(fault.Unavailable,
		"No mail can be sent, since this service has no mail server. Ask its operator to set WAYPOST_SMTP_URL.")
}

// Enqueue sends the message if the transaction commits.
func (m *Mailer) Enqueue(ctx context.Context, tx *store.Tx, message Message) error {
	encoded, err := json.Marshal(message)
	if err != nil {
		return err
	}
	sealed, err := m.keys.Seal(purpose, encoded)
	if err != nil {
		return err
	}
	return tx.Enqueue(ctx, Job{Sealed: sealed, About: message.About})
}

// EnqueueToAdmins sends the message to each of a tenant's owners and admins. The platform's are its operators.
func (m *Mailer) EnqueueToAdmins(ctx context.Context, tx *store.Tx, tenant uuid.UUID, message Message) error {
	return m.enqueueToEach(access.AcrossTenants(ctx), tx, message, `
		SELECT u.email FROM places p JOIN users u ON u.id = p.user_id
		WHERE p.tenant_id = (SELECT coalesce(sandbox_of, id) FROM tenants WHERE id = $1)
			AND p.role IN ('owner', 'admin')
		UNION SELECT email FROM users WHERE platform_role = 'operator' AND $1 = $2`, tenant, access.PlatformTenant)
}

// EnqueueToAnalysts sends the message to everyone who works the review queue, operators included.
func (m *Mailer) EnqueueToAnalysts(ctx context.Context, tx *store.Tx, message Message) error {
	return m.enqueueToEach(ctx, tx, message, `SELECT email FROM users WHERE platform_role IS NOT NULL`)
}

func (m *Mailer) enqueueToEach(ctx context.Context, tx *store.Tx, message Message, emails string, args ...any) error {
	var addresses string
	err := tx.QueryRow(ctx, `SELECT coalesce(string_agg(email, ' '), '') FROM (`+emails+`) people`, args...).
		Scan(&addresses)
	for _, message.To = range strings.Fields(addresses) {
		err = errors.Join(err, m.Enqueue(ctx, tx, message))
	}
	return err
}

// Progress is how far a message has come.
type Progress string

// A Refused message is tried again for about eleven hours.
const (
	Sending Progress = "sending"
	Sent    Progress = "sent"
	Refused Progress = "refused"
)

// ProgressSQL is SQL for the Progress of the message about the ID in a column. River forgets a job that succeeded
// after a day, and one that failed after a week.
func ProgressSQL(column string) string {
	return `coalesce((
		SELECT CASE WHEN cardinality(errors) > 0 THEN 'refused' ELSE 'sending' END FROM river_job
		WHERE kind = 'mail' AND args @> jsonb_build_object('about', ` + column + `) AND state <> 'completed'), 'sent')`
}

// Unseal returns a job's message.
func (m *Mailer) Unseal(job Job) (message Message, err error) {
	encoded, _, err := m.keys.Open(purpose, job.Sealed)
	if err != nil {
		return message, err
	}
	return message, json.Unmarshal(encoded, &message)
}

// Work is Send, unless the database is a restored copy that is not yet live. It then returns how long to wait.
func (m *Mailer) Work(ctx context.Context, db *store.Store, job Job) (again time.Duration, err error) {
	var live bool
	if err := db.QueryRow(ctx, `SELECT live FROM installation`).Scan(&live); err != nil {
		return 0, err
	}
	if !live {
		return notLiveRest, nil
	}
	return 0, m.Send(ctx, job)
}

// Send hands a job's message to the SMTP server, or to the outbox.
func (m *Mailer) Send(ctx context.Context, job Job) error {
	message, err := m.Unseal(job)
	if err != nil {
		return err
	}
	rendered, err := m.render(message)
	if err != nil {
		return err
	}
	if m.settings.SMTPURL == "" {
		return m.keep(ctx, message, rendered)
	}
	client, err := m.settings.signedIn(m.tokens)
	if err != nil {
		return err
	}
	return client.DialAndSendWithContext(ctx, rendered)
}

func (m *Mailer) keep(ctx context.Context, message Message, rendered *gomail.Msg) error {
	if !m.IsLocal() {
		return errors.New("mail cannot be sent: set WAYPOST_SMTP_URL")
	}
	outbox := filepath.Join(m.settings.DataDir, "outbox")
	if err := os.MkdirAll(outbox, 0o700); err != nil {
		return err
	}
	path := filepath.Join(outbox, m.now().UTC().Format("20060102-150405.000000-")+rand.Text()[:4]+".eml")
	if err := errors.Join(rendered.WriteToFile(path+".part"), os.Rename(path+".part", path)); err != nil {
		return err
	}
	m.log.InfoContext(ctx, "mail kept in the outbox", "to", message.To, "subject", message.Subject, "link",
		m.link(message))
	kept, _ := os.ReadDir(outbox)
	for _, old := range kept[:max(0, len(kept)-outboxSize)] {
		_ = os.Remove(filepath.Join(outbox, old.Name())) // Another worker may have been first.
	}
	return nil
}
