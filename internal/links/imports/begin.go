package imports

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/google/uuid"

	"waypost/internal/core/access"
	"waypost/internal/core/calendar"
	"waypost/internal/core/fault"
	"waypost/internal/links"
	"waypost/internal/links/linkfile"
	"waypost/internal/links/linksource"
	"waypost/internal/platform/store"
)

const (
	// mostWaiting bounds what one tenant keeps in the database.
	mostWaiting = 10
	// An untrusted tenant makes a few links a day, so it has no use for more.
	untrustedBytes = 10 << 20
	untrustedRows  = 100_000
	accountPurpose = "import account"
)

// Upload stores a file, and queues its preview. Size is negative if it is not known.
func (s *Service) Upload(
	ctx context.Context, name string, body io.Reader, size int64, options Options,
) (Import, error) {
	name, nameErr := fault.Name("name", cmp.Or(shortened(name), "Upload"))
	if err := cmp.Or(s.check(ctx, options), nameErr); err != nil {
		return Import{}, err
	}
	standing, err := s.Trust.Current(ctx)
	if err != nil {
		return Import{}, err
	}
	limit, tooBig := int64(linkfile.MaxBytes), fault.New(fault.InvalidInput,
		"The file is larger than 1 GB. Split it, and import each part.")
	if !standing.TrustedOnOwnDomains {
		limit, tooBig = untrustedBytes, fault.New(fault.QuotaExceeded,
			"A new workspace can import files of up to 10 MB. Add funds, or ask for more in its settings.")
	}
	if size > limit {
		return Import{}, tooBig
	}
	file, err := scratchFile()
	if err != nil {
		return Import{}, err
	}
	defer func() { _ = file.Close() }()
	switch size, err := io.Copy(file, io.LimitReader(body, limit+1)); {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return Import{}, fault.New(fault.InvalidInput, "The upload was cut short. Try again.")
	case err != nil:
		return Import{}, err
	case size == 0:
		return Import{}, fault.New(fault.InvalidInput, "The file is empty.")
	case size > limit:
		return Import{}, tooBig
	}
	if err := linkfile.CheckSize(ctx, file, options.Encoding); err != nil {
		return Import{}, err
	}
	return s.begin(ctx, name, options, nil, func(tx *store.Tx, id uuid.UUID) error {
		return keepFile(ctx, tx, id, file)
	})
}

// shortened keeps the end of a long file name, where its kind is.
func shortened(name string) string {
	letters := []rune(strings.TrimSpace(name))
	return string(letters[max(0, len(letters)-100):])
}

// FromAccount queues the preview of all the links in an account.
func (s *Service) FromAccount(ctx context.Context, account linksource.Account, options Options) (Import, error) {
	account.Token, account.URL = strings.TrimSpace(account.Token), strings.TrimSpace(account.URL)
	if err := s.check(ctx, options); err != nil {
		return Import{}, err
	}
	if err := fault.RequireText("token", account.Token, 500); err != nil {
		return Import{}, err
	}
	if err := fault.CheckText("url", account.URL, 2000); err != nil {
		return Import{}, err
	}
	name, known := map[string]string{linksource.Bitly: "Bitly", linksource.Shlink: "Shlink"}[account.Service]
	switch {
	case !known:
		return Import{}, fault.At("service", fault.InvalidInput, "Links can be read from Bitly or Shlink.")
	case account.Service == linksource.Shlink && account.URL == "":
		return Import{}, fault.At("url", fault.InvalidInput, "Enter the address of your Shlink server.")
	case account.Service == linksource.Bitly && account.URL != "":
		return Import{}, fault.At("url", fault.InvalidInput, "Bitly needs no address.")
	case account.Service == linksource.Bitly:
		account.URL = s.BitlyURL
	}
	if err := linksource.Check(ctx, s.Outbound, account); err != nil {
		return Import{}, err
	}
	sealed, err := json.Marshal(account)
	if err == nil {
		sealed, err = s.Keys.Seal(accountPurpose, sealed)
	}
	if err != nil {
		return Import{}, err
	}
	return s.begin(ctx, name, options, sealed, func(tx *store.Tx, id uuid.UUID) error {
		return tx.Write(ctx, `UPDATE imports SET layout = $2 WHERE id = $1`, id, linkfile.Layout{Source: name})
	})
}

func (s *Service) begin(
	ctx context.Context, name string, options Options, account []byte, keep func(*store.Tx, uuid.UUID) error,
) (Import, error) {
	caller, _ := access.Caller(ctx)
	id := uuid.Must(uuid.NewV7())
	err := s.Store.InTx(ctx, func(tx *store.Tx) error {
		err := tx.Write(ctx, `
			INSERT INTO imports (id, tenant_id, name, state, options, created_at, touched_at, is_file, account)
			VALUES ($1, $2, $3, $4, $5, $6, $6, $7, $8)`,
			id, caller.TenantID, name, Reading, options, s.Now(), account == nil, account)
		if err == nil {
			err = keep(tx, id)
		}
		if err != nil {
			return err
		}
		if err := s.makeRoom(ctx, tx, caller.TenantID); err != nil {
			return err
		}
		return tx.Enqueue(ctx, Job{ID: id})
	})
	if err != nil {
		return Import{}, err
	}
	return s.get(ctx, caller.TenantID, id)
}

// makeRoom gives up the oldest previews that nobody has started, and refuses if that is not enough.
func (s *Service) makeRoom(ctx context.Context, tx *store.Tx, tenant uuid.UUID) error {
	if err := tx.Lock(ctx, "imports of "+tenant.String()); err != nil {
		return err
	}
	surplus, err := store.Column[uuid.UUID](ctx, tx, `
		SELECT id FROM imports WHERE tenant_id = $1 AND state = ANY($2)
		ORDER BY state IN ('NEEDS_INPUT', 'READY'), created_at DESC OFFSET $3`,
		tenant, unfinished, mostWaiting)
	if err != nil || len(surplus) == 0 {
		return err
	}
	given, err := store.Column[int](ctx, tx, `
		UPDATE imports SET state = 'CANCELLED', message = 'It was never started, and made room for a newer one.'
		WHERE id = ANY($1) AND state IN ('NEEDS_INPUT', 'READY') RETURNING 1`, surplus)
	if err == nil && len(given) < len(surplus) {
		return fault.New(fault.QuotaExceeded, "%d imports are under way or paused. Finish or cancel one first.",
			mostWaiting)
	}
	return err
}

// check refuses a caller who may not import, and options that cannot work.
func (s *Service) check(ctx context.Context, o Options) error {
	if caller, err := access.Require(ctx, access.LinksWrite); err != nil {
		return err
	} else if caller.InSandbox {
		return links.ErrNotInSandbox
	}
	if err := linkfile.CheckEncoding(o.Encoding); err != nil {
		return err
	}
	_, known := calendar.Zone(cmp.Or(o.TimeZone, "UTC"))
	unknown := slices.IndexFunc(o.Columns, func(f linkfile.Field) bool { return !slices.Contains(linkfile.Fields, f) })
	switch {
	case !known:
		return fault.At("timeZone", fault.InvalidInput, "%.60q is not a time zone's IANA name, such as Africa/Accra.",
			o.TimeZone)
	case !slices.Contains([]linkfile.DateOrder{"", linkfile.DayFirst, linkfile.MonthFirst}, o.DateOrder):
		return fault.At("dateOrder", fault.InvalidInput, "The date order is DAY_FIRST or MONTH_FIRST.")
	case unknown >= 0:
		return fault.At("columns", fault.InvalidInput, "%.40q is not something that a column can hold. Choose from %v.",
			o.Columns[unknown], linkfile.Fields)
	case len(o.Columns) > 0 && !slices.Contains(o.Columns, linkfile.FieldURL):
		return fault.At("columns", fault.InvalidInput, "Say which column holds the destination (URL).")
	}
	_, err := s.Domains.ForNewLink(ctx, o.Domain)
	return err
}
