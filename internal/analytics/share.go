package analytics

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"strings"
	"time"

	"github.com/google/uuid"

	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/edge/routing"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/store"
)

// maxShares is of selections. Each link can be shared besides.
const maxShares = 200

// Share is a page of figures that needs no account.
type Share struct {
	ID  uuid.UUID
	URL string
	Caption
	HasPassword, WithConversions bool
	EndsAt                       *time.Time
}

// ShareOptions change what is given, and leave the rest.
type ShareOptions struct {
	// Password is removed by an empty one.
	Password        *string
	WithConversions *bool
	EndsAt          *time.Time
	// NeverEnds removes the end.
	NeverEnds bool
}

// storedShare is a row.
type storedShare struct {
	ID, Tenant      uuid.UUID
	Token           string
	Selection       *Selection
	PasswordHash    *string
	EndsAt          *time.Time
	WithConversions bool
}

func (s *Service) findShares(ctx context.Context, condition string, args ...any) ([]storedShare, error) {
	found, err := store.Rows[storedShare](ctx, s.Store, `
		SELECT subject_id, tenant_id, token, selection, password_hash, ends_at, with_conversions FROM stats_shares
		WHERE `+condition, args...)
	for i, share := range found {
		if share.Selection == nil && share.ID != share.Tenant {
			found[i].Selection = &Selection{Link: share.ID}
		} else if share.Selection == nil {
			found[i].Selection = &Selection{}
		}
	}
	return found, err
}

// shareID gives a tidy selection one share. It reports whether the ID says all that the selection does.
func shareID(tenant uuid.UUID, selection Selection) (id uuid.UUID, whole bool) {
	if selection.Campaign == nil && len(selection.tests()) == 0 {
		return cmp.Or(selection.Link, tenant), true
	}
	encoded, _ := json.Marshal(selection) //nolint:errchkjson // It holds only text and numbers.
	return uuid.NewSHA1(tenant, encoded), false
}

func mayShare(ctx context.Context) (tenant uuid.UUID, err error) {
	if _, err := access.Require(ctx, access.AnalyticsRead); err != nil {
		return tenant, err
	}
	caller, err := access.Require(ctx, access.SettingsWrite)
	return caller.TenantID, err
}

// ShareID returns the ID that a selection's share has, or would have.
func (s *Service) ShareID(ctx context.Context, selection Selection) (uuid.UUID, error) {
	tenant, err := mayShare(ctx)
	if err == nil {
		err = s.toKeep(ctx, tenant, &selection)
	}
	id, _ := shareID(tenant, selection)
	return id, err
}

// Shares returns the caller's newest 1,000, or only the one with an ID. It includes those past their end.
func (s *Service) Shares(ctx context.Context, only *uuid.UUID) (shares []Share, err error) {
	if _, err := mayShare(ctx); err != nil {
		return nil, err
	}
	found, err := s.findShares(ctx, `subject_id = coalesce($1, subject_id) ORDER BY created_at DESC LIMIT 1000`, only)
	for i := 0; i < len(found) && err == nil; i++ {
		row := found[i]
		share := Share{
			ID: row.ID, URL: s.App.String() + "/stats/" + row.Token, HasPassword: row.PasswordHash != nil,
			WithConversions: row.WithConversions, EndsAt: row.EndsAt,
		}
		share.Caption, err = s.caption(ctx, row.Tenant, *row.Selection)
		shares = append(shares, share)
	}
	return shares, err
}

// Share makes a selection's page, or changes the one that it has. One that has ended gets a new address.
func (s *Service) Share(ctx context.Context, selection Selection, options ShareOptions) (Share, error) {
	tenant, err := mayShare(ctx)
	if err == nil {
		err = s.toKeep(ctx, tenant, &selection)
	}
	if err == nil {
		err = options.prepare(ctx, tenant, s.Now())
	}
	if err != nil {
		return Share{}, err
	}
	id, whole := shareID(tenant, selection)
	stored := &selection
	if whole {
		stored = nil
	}
	err = s.Store.InTx(ctx, func(tx *store.Tx) error {
		tx.Queue(ctx, store.LockSQL, "shares "+tenant.String())
		var count int
		err := tx.QueryRow(ctx, `
			INSERT INTO stats_shares AS s
				(subject_id, tenant_id, token, created_at, selection, password_hash, ends_at, with_conversions)
			VALUES ($1, $2, $3, $4, $5, nullif($6, ''), $7, coalesce($8, false))
			ON CONFLICT (subject_id) DO UPDATE SET token = CASE WHEN s.ends_at <= $4 THEN $3 ELSE s.token END,
				password_hash = nullif(coalesce($6, s.password_hash), ''),
				ends_at = coalesce($7, CASE WHEN NOT $9 AND s.ends_at > $4 THEN s.ends_at END),
				with_conversions = coalesce($8, s.with_conversions)
			RETURNING (SELECT count(selection) FROM stats_shares WHERE subject_id <> $1)`,
			id, tenant, newToken(), s.Now(), stored, options.Password, options.EndsAt, options.WithConversions,
			options.NeverEnds).Scan(&count)
		if err == nil && !whole && count >= maxShares {
			err = fault.New(fault.QuotaExceeded, "A workspace can share %d selections. Stop sharing one first.",
				maxShares)
		}
		return cmp.Or(err, s.Audit.Record(ctx, tx, audit.Event{Action: audit.StatsShare, Subject: id}))
	})
	if err != nil {
		return Share{}, err
	}
	shares, err := s.Shares(ctx, &id)
	if len(shares) == 0 {
		return Share{}, cmp.Or(err, error(errNotShared))
	}
	return shares[0], err
}

func newToken() string { return strings.ToLower(rand.Text()) }

// prepare checks the options, and puts the password's hash in its place.
func (o *ShareOptions) prepare(ctx context.Context, tenant uuid.UUID, now time.Time) error {
	if o.EndsAt != nil && (!o.EndsAt.After(now) || o.EndsAt.UTC().Year() > 9999) {
		return fault.At("endsAt", fault.InvalidInput, "The end must be in the future.")
	}
	if o.Password == nil || *o.Password == "" {
		return nil
	}
	if err := fault.RequireText("password", *o.Password, routing.MaxPasswordChars); err != nil {
		return err
	}
	return hashing.Do(ctx, tenant.String(), func() error {
		hash, err := routing.HashPassword(*o.Password)
		o.Password = &hash
		return err
	})
}

// Unshare ends a page, if there is one. Its address is never given again.
func (s *Service) Unshare(ctx context.Context, id uuid.UUID) error {
	if _, err := mayShare(ctx); err != nil {
		return err
	}
	return s.Store.InTx(ctx, func(tx *store.Tx) error {
		ended, err := tx.Exec(ctx, `DELETE FROM stats_shares WHERE subject_id = $1`, id)
		if err != nil || ended.RowsAffected() == 0 {
			return err
		}
		return s.Audit.Record(ctx, tx, audit.Event{Action: audit.StatsUnshare, Subject: id})
	})
}

// Erase deletes a deleted tenant's shares and mails.
func (s *Service) Erase(ctx context.Context, tenant uuid.UUID) error {
	_, err := s.Store.Exec(access.InTenant(ctx, tenant), `WITH mails AS (DELETE FROM digests) DELETE FROM stats_shares`)
	return err
}
