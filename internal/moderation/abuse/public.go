package abuse

import (
	"context"
	"strings"
	"time"

	"github.com/google/uuid"

	"waypost/ent"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/edge/projection"
	"waypost/internal/identity/authority"
	"waypost/internal/links"
	"waypost/internal/platform/mail"
	"waypost/internal/platform/ratelimit"
	"waypost/internal/platform/store"
	"waypost/internal/safety/screening"
)

const (
	maxMessageChars = 2000
	// lettersPerCase is for each network, so that none can fill a case.
	lettersPerCase = 10
)

var (
	reportsPerClient  = ratelimit.Rule{Name: "reports and appeals", Count: 20, Burst: 10, Period: time.Hour}
	requestsPerTenant = ratelimit.Rule{Name: "requests for higher limits", Count: 3, Burst: 3, Period: 24 * time.Hour}
)

// Letter is what someone writes to the analysts about a link.
type Letter struct{ ShortURL, Message, Email string }

// Report adds to the link's case. Each network counts once, and no number of reports blocks.
func (s *Service) Report(ctx context.Context, letter Letter, reason projection.Reason) error {
	ctx = access.AcrossTenants(ctx)
	row, f, err := s.receive(ctx, letter, Report)
	if err != nil {
		return err
	}
	if err := s.admitStranger(ctx); err != nil {
		return err
	}
	f.Title, f.Severity = projection.ReasonNames[reason], Medium
	if row.BlockReason != nil { // It harms nobody now, but its block may be appealed or undone.
		f.Severity = Low
	} else if reason == projection.Phishing || reason == projection.Malware {
		f.Severity = High
	}
	if err := s.fileLetter(ctx, f); err != nil {
		return err
	}
	return s.AlertOfSurge(ctx, []uuid.UUID{row.ID})
}

// Appeal contests a link's block, or its tenant's suspension.
func (s *Service) Appeal(ctx context.Context, letter Letter) error {
	ctx = access.AcrossTenants(ctx)
	if err := fault.RequireText("message", letter.Message, maxMessageChars); err != nil {
		return err
	}
	row, f, err := s.receive(ctx, letter, Appeal)
	if err != nil {
		return err
	}
	owner, err := s.Store.Ent.Tenant.Get(ctx, row.TenantID)
	if err != nil {
		return err
	}
	if row.BlockReason == nil && owner.SuspendedAt == nil {
		return fault.At("shortUrl", fault.InvalidInput, "This link is not blocked, so there is nothing to appeal.")
	}
	if row.BlockReason == nil {
		f.Subject = row.TenantID
	}
	return s.appeal(ctx, row.TenantID, f)
}

// AppealSuspension contests the suspension of the caller's tenant.
func (s *Service) AppealSuspension(ctx context.Context, message string) error {
	caller, err := access.Require(ctx, access.LinksRead)
	if err != nil {
		return err
	}
	if err := fault.RequireText("message", message, maxMessageChars); err != nil {
		return err
	}
	if !caller.Suspended {
		return fault.New(fault.InvalidInput, "This workspace is not suspended, so there is nothing to appeal.")
	}
	return s.appeal(ctx, caller.TenantID, finding{
		Subject: caller.TenantID, Source: Appeal, Detail: strings.TrimSpace(message),
	})
}

func (s *Service) appeal(ctx context.Context, tenant uuid.UUID, f finding) error {
	byOwner, err := s.belongsTo(ctx, tenant)
	if f.Title, f.Severity = "Not shown to be from the owner", Low; byOwner {
		f.Key, f.Sender, f.Title, f.Severity = ownersAppeal, uuid.Nil, "From the owner", Medium
		err = s.Limits.Take(ctx, reportsPerClient, tenant.String())
	} else if err == nil {
		err = s.admitStranger(ctx)
	}
	if err != nil {
		return err
	}
	return s.fileLetter(ctx, f)
}

// fileLetter keeps each of a stranger's letters by itself, so that none erases another from the same network.
func (s *Service) fileLetter(ctx context.Context, f finding) error {
	if f.Sender != uuid.Nil {
		f.Key = screening.KeyOf(f.Sender.String(), strings.Join([]string{f.Title, f.Contact, f.Detail}, "\n"))
	}
	return s.Store.InTx(ctx, func(tx *store.Tx) error {
		var earlier int
		err := tx.QueryRow(access.AcrossTenants(ctx), `
			SELECT count(*) FROM cases c JOIN findings f ON f.case_id = c.id
			WHERE c.subject_id = $1 AND c.closed_at IS NULL AND f.sender = $2 AND f.key <> $3`,
			f.Subject, f.Sender, f.Key).Scan(&earlier)
		if err != nil {
			return err
		} else if earlier >= lettersPerCase {
			return fault.New(fault.QuotaExceeded,
				"Your network has written %d times about this link. An analyst will read those first.", earlier)
		}
		return s.file(ctx, tx, f)
	})
}

// A case has at most one finding of each of these kinds.
var ownersAppeal, trustRequest = screening.KeyOf(string(Appeal), "owner"), screening.KeyOf(string(Request), "owner")

func (s *Service) receive(ctx context.Context, letter Letter, source Source) (row *ent.Link, f finding, err error) {
	if err := fault.CheckText("message", letter.Message, maxMessageChars); err != nil {
		return nil, f, err
	}
	// Keyed, so that the sender's network cannot be worked out from the case.
	sender := screening.KeyOf(string(source)+string(s.Keys.Derive("reports")[0]), ratelimit.Client(ctx))
	f = finding{Sender: sender, Source: source, Detail: strings.TrimSpace(letter.Message)}
	if strings.TrimSpace(letter.Email) != "" {
		if f.Contact, err = mail.Address(letter.Email); err != nil {
			return nil, f, err
		}
	}
	if f.Subject, err = s.Links.ReachedBy(ctx, letter.ShortURL); err != nil {
		return nil, f, err
	}
	row, err = s.Store.Ent.Link.Get(access.AcrossTenants(ctx), f.Subject)
	// To a visitor a deleted link is an unknown one, and this must not tell them apart.
	if ent.IsNotFound(err) || (err == nil && row.DeletedAt != nil && row.BlockReason == nil) {
		return nil, f, links.ErrUnknownShortURL
	}
	return row, f, err
}

func (s *Service) admitStranger(ctx context.Context) error {
	if err := s.Challenges.Require(ctx); err != nil {
		return err
	}
	return s.Limits.Take(ctx, reportsPerClient, ratelimit.Client(ctx))
}

func (s *Service) belongsTo(ctx context.Context, tenant uuid.UUID) (bool, error) {
	caller, _ := access.Caller(ctx)
	if caller.UserID == uuid.Nil {
		return caller.TenantID == tenant, nil
	}
	role, err := authority.RoleOf(ctx, s.Store, tenant, caller.UserID)
	return role != "" && (caller.ConfinedTo == uuid.Nil || caller.TenantID == tenant), err
}

// RequestTrust asks the analysts to lift the caller's limits.
func (s *Service) RequestTrust(ctx context.Context, message string) error {
	caller, err := access.Require(ctx, access.LinksWrite)
	if err != nil {
		return err
	}
	if err := fault.RequireText("message", message, maxMessageChars); err != nil {
		return err
	}
	if standing, err := s.Trust.Current(ctx); err != nil {
		return err
	} else if standing.Trusted {
		return fault.New(fault.InvalidInput, "This workspace is trusted already, so it has no daily limit.")
	}
	if err := s.Limits.Take(ctx, requestsPerTenant, caller.TenantID.String()); err != nil {
		return err
	}
	return s.Store.InTx(ctx, func(tx *store.Tx) error {
		return s.file(ctx, tx, finding{
			Subject: caller.TenantID, Key: trustRequest, Source: Request, Severity: Low, Title: "Higher limits",
			Detail: strings.TrimSpace(message),
		})
	})
}

// Appealed reports which of these links or tenants have an owner's appeal waiting. The caller must have checked the
// right to know.
func (s *Service) Appealed(ctx context.Context, subjects []uuid.UUID) (map[uuid.UUID]bool, error) {
	return s.waiting(ctx, subjects, ownersAppeal)
}

// Requested is Appealed for tenants' requests for trust.
func (s *Service) Requested(ctx context.Context, tenants []uuid.UUID) (map[uuid.UUID]bool, error) {
	ctx = access.AcrossTenants(ctx)
	return s.waiting(ctx, tenants, trustRequest)
}

func (s *Service) waiting(ctx context.Context, subjects []uuid.UUID, key uuid.UUID) (map[uuid.UUID]bool, error) {
	var found []uuid.UUID
	err := s.Store.QueryRow(ctx, `
		SELECT array_agg(subject_id) FROM cases c WHERE subject_id = ANY($1) AND closed_at IS NULL
			AND EXISTS (SELECT FROM findings WHERE case_id = c.id AND key = $2)`, subjects, key).Scan(&found)
	waiting := map[uuid.UUID]bool{}
	for _, subject := range found {
		waiting[subject] = true
	}
	return waiting, err
}
