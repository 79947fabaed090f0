package company

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/miekg/dns"
	"golang.org/x/net/idna"

	"waypost/internal/core/access"
	"waypost/internal/core/dnscheck"
	"waypost/internal/core/fault"
	"waypost/internal/identity/tenants"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/mail"
	"waypost/internal/platform/ratelimit"
	"waypost/internal/platform/store"
)

const maxMailDomains = 50

var (
	dnsChecks       = ratelimit.Rule{Name: "DNS checks", Count: 120, Burst: 120, Period: time.Minute}
	errNoMailDomain = fault.At("id", fault.NotFound, "There is no such mail domain.")
)

// MailDomain is an organisation's claim to the addresses that end in a name.
type MailDomain struct {
	ID          uuid.UUID
	Name, Proof string
	Verified    bool
}

// Record is what proves it.
func (d MailDomain) Record() dnscheck.Record {
	return dnscheck.Record{Type: "TXT", Name: dnscheck.ProofName(d.Name), Value: d.Proof}
}

// MailDomains returns those of the caller's organisation.
func (s *Service) MailDomains(ctx context.Context) ([]MailDomain, error) {
	if _, err := access.Require(ctx, access.KeysRead); err != nil {
		return nil, err
	}
	return store.Rows[MailDomain](ctx, s.Store, `SELECT id, name, proof, verified_at IS NOT NULL FROM mail_domains
		ORDER BY name`)
}

func newProof() string { return "sign-in-verification=" + strings.ToLower(rand.Text()) }

// AddMailDomain answers alike whoever else has claimed the name.
func (s *Service) AddMailDomain(ctx context.Context, typed string) error {
	return s.change(ctx, func(tx *store.Tx, organisation uuid.UUID) (event audit.Event, err error) {
		name, err := idna.Lookup.ToASCII(strings.Trim(typed, "@. \t"))
		if _, notMail := mail.Address("a@" + name); err != nil || notMail != nil || dnscheck.Zone(name) == "" {
			return event, fault.At("name", fault.InvalidInput,
				"Enter what follows the @ in your addresses, such as example.com.")
		}
		var others int
		err = tx.QueryRow(ctx, `
			INSERT INTO mail_domains VALUES ($1, $2, $3, $4) ON CONFLICT (tenant_id, name) DO UPDATE SET name = $3
			RETURNING (SELECT count(*) FROM mail_domains)`, uuid.Must(uuid.NewV7()), organisation, name,
			newProof()).Scan(&others)
		if others >= maxMailDomains {
			err = fault.New(fault.QuotaExceeded, "An organisation has at most %d mail domains.", maxMailDomains)
		}
		return audit.Event{Action: audit.MailDomainAdd, Label: name}, err
	})
}

// VerifyMailDomain asks DNS now. The name passes from any other organisation that had proved it.
func (s *Service) VerifyMailDomain(ctx context.Context, id uuid.UUID) error {
	caller, err := tenants.InOrganisation(ctx, access.OwnershipWrite)
	if err != nil {
		return err
	}
	all, err := s.MailDomains(ctx)
	place := slices.IndexFunc(all, func(d MailDomain) bool { return d.ID == id })
	if place < 0 {
		return cmp.Or(err, error(errNoMailDomain))
	} else if err := s.Limits.Take(ctx, dnsChecks, caller.TenantID.String()); err != nil {
		return err
	}
	claim := all[place]
	answers, err := s.Resolver.Lookup(ctx, claim.Record().Name, dns.TypeTXT)
	if err != nil || !slices.Contains(dnscheck.Values(answers, "TXT"), claim.Proof) {
		return fault.At("id", fault.DomainNotVerified,
			"DNS does not show this TXT record at %s yet. A new record can take some minutes.", claim.Record().Name)
	}
	return s.change(ctx, func(tx *store.Tx, _ uuid.UUID) (event audit.Event, err error) {
		tx.Queue(ctx, store.LockSQL, "mail domain "+claim.Name)
		proved, err := tx.Exec(ctx, `UPDATE mail_domains SET verified_at = $3 WHERE id = $1 AND proof = $2`, id,
			claim.Proof, s.Now())
		if err != nil || proved.RowsAffected() == 0 {
			return event, cmp.Or(err, error(errNoMailDomain))
		}
		// With a new proof, a record that was left behind cannot win the name back.
		losers, err := store.Column[uuid.UUID](access.AcrossTenants(ctx), tx, `
			UPDATE mail_domains SET verified_at = NULL, proof = $3
			WHERE name = $1 AND id <> $2 AND verified_at IS NOT NULL RETURNING tenant_id`, claim.Name, id, newProof())
		for _, loser := range losers {
			endSessions(ctx, tx, loser)
			err = cmp.Or(err, s.Audit.Record(access.AsPlatform(ctx), tx,
				audit.Event{Action: audit.MailDomainLose, Label: claim.Name, Over: loser}))
		}
		return audit.Event{Action: audit.MailDomainVerify, Label: claim.Name}, err
	})
}

// RemoveMailDomain signs out those whom the provider let in.
func (s *Service) RemoveMailDomain(ctx context.Context, id uuid.UUID) error {
	return s.change(ctx, func(tx *store.Tx, organisation uuid.UUID) (event audit.Event, err error) {
		event.Action = audit.MailDomainRemove
		err = tx.QueryRow(ctx, `DELETE FROM mail_domains WHERE id = $1 RETURNING name`, id).Scan(&event.Label)
		if endSessions(ctx, tx, organisation); store.NoRows(err) {
			err = errNoMailDomain
		}
		return event, err
	})
}

// answersFor reports whether the organisation in the context has proved the domain of an address.
func answersFor(ctx context.Context, db store.DB, email string) (proved bool, err error) {
	return proved, db.QueryRow(ctx, `
		SELECT EXISTS (SELECT FROM mail_domains WHERE name = split_part($1, '@', 2) AND verified_at IS NOT NULL)`,
		email).Scan(&proved)
}
