package domains

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"waypost/ent"
	"waypost/ent/domain"
	"waypost/internal/core/fault"
	"waypost/internal/edge/projection"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/publisher"
	"waypost/internal/platform/store"
)

const maxFileBytes = 32 << 10

// Edit is a change to a domain's settings. Nil leaves a field as it is, and an empty text or page clears it.
type Edit struct {
	IsDefault, EasyCodes            *bool
	CodeLength                      *int
	RootURL, FallbackURL, BackupURL *string
	AppSchemes                      []string
	AppleAssociation, AssetLinks    *string
	Pages                           projection.Pages
}

var errUnverified = fault.At("id", fault.DomainNotVerified,
	"This domain is not verified yet. Set its TXT record first.")

// Update changes a verified domain's settings.
func (s *Service) Update(ctx context.Context, id uuid.UUID, edit Edit) (Domain, error) {
	return s.changeVerified(ctx, id, audit.DomainUpdate, func(ctx context.Context) (err error) {
		standing, err := s.Trust.Current(ctx)
		if err != nil {
			return err
		}
		if err := standing.MayEdit(false); err != nil {
			return err
		}
		edit, err = s.checkEdit(ctx, edit)
		return err
	}, func(ctx context.Context, tx *store.Tx, row *ent.Domain) (*publisher.Change, error) {
		if edit.IsDefault != nil && *edit.IsDefault {
			if err := tx.Lock(ctx, "default domain of "+row.TenantID.String()); err != nil {
				return nil, err
			}
			if err := tx.Ent.Domain.Update().Where(domain.IsDefault(true)).SetIsDefault(false).Exec(ctx); err != nil {
				return nil, err
			}
		}
		if row.Shared && (len(edit.AppSchemes) > 0 || *cmp.Or(edit.BackupURL, new("")) != "") {
			return nil, fault.New(fault.InvalidInput, "A shared domain has no backup destination and no app schemes.")
		}
		pages := projection.Pages{}
		maps.Copy(pages, row.Pages)
		maps.Copy(pages, edit.Pages)
		maps.DeleteFunc(pages, func(_ string, page projection.Page) bool { return page == projection.Page{} })
		if edit.BackupURL != nil && *edit.BackupURL != row.BackupURL {
			s.reconsiderDetours(ctx, tx, row.ID)
		}
		if edit.AppSchemes != nil {
			row.AppSchemes = edit.AppSchemes
		}
		row, err := row.Update().SetNillableBackupURL(edit.BackupURL).SetAppSchemes(row.AppSchemes).
			SetNillableIsDefault(edit.IsDefault).SetNillableEasyCodes(edit.EasyCodes).
			SetNillableCodeLength(edit.CodeLength).
			SetNillableRootURL(edit.RootURL).SetNillableFallbackURL(edit.FallbackURL).SetPages(pages).
			SetNillableAppleAssociation(edit.AppleAssociation).SetNillableAssetLinks(edit.AssetLinks).Save(ctx)
		if err == nil {
			err = s.Screener.Retrack(ctx, tx, row.ID, destinationsOf(row), true)
		}
		if err != nil {
			return nil, err
		}
		return republish(ctx, tx, row)
	})
}

// UploadCertificate serves the tenant's own certificate.
func (s *Service) UploadCertificate(ctx context.Context, id uuid.UUID, chain, key string) (Domain, error) {
	return s.changeVerified(ctx, id, audit.CertificateUpload,
		nil, func(ctx context.Context, tx *store.Tx, row *ent.Domain) (*publisher.Change, error) {
			change, err := s.Certificates.Upload(ctx, tx, row.Hostname, chain, key)
			return &change, err
		})
}

// RemoveCertificate undoes UploadCertificate.
func (s *Service) RemoveCertificate(ctx context.Context, id uuid.UUID) (Domain, error) {
	return s.changeVerified(ctx, id, audit.CertificateRemove,
		nil, func(ctx context.Context, tx *store.Tx, row *ent.Domain) (*publisher.Change, error) {
			change, err := s.Certificates.RemoveUpload(ctx, tx, row.Hostname)
			return &change, err
		})
}

// changeVerified runs any check outside the transaction, since screening may be slow.
func (s *Service) changeVerified(ctx context.Context, id uuid.UUID, action audit.Action,
	check func(context.Context) error, change func(context.Context, *store.Tx, *ent.Domain) (*publisher.Change, error),
) (Domain, error) {
	owner, row, err := s.manage(ctx, id)
	if err == nil && check != nil {
		err = check(owner)
	}
	if err != nil {
		return Domain{}, err
	}
	err = s.changing(owner, row, func(tx *store.Tx, row *ent.Domain) (*publisher.Change, error) {
		if row.VerifiedAt == nil {
			return nil, errUnverified
		}
		made, err := change(owner, tx, row)
		if err != nil {
			return nil, err
		}
		after, err := tx.Ent.Domain.Get(owner, row.ID)
		if err != nil {
			return nil, err
		}
		return made, s.record(owner, tx, action, row, changesBetween(row, after)...)
	})
	if err != nil {
		return Domain{}, err
	}
	return s.Get(ctx, id)
}

func changesBetween(before, after *ent.Domain) (changes audit.Changes) {
	changes.Note("default", strconv.FormatBool(before.IsDefault), strconv.FormatBool(after.IsDefault))
	changes.Note("easy codes", strconv.FormatBool(before.EasyCodes), strconv.FormatBool(after.EasyCodes))
	changes.Note("code length", strconv.Itoa(before.CodeLength), strconv.Itoa(after.CodeLength))
	changes.Note("front page", before.RootURL, after.RootURL)
	changes.Note("fallback", before.FallbackURL, after.FallbackURL)
	changes.Note("backup destination", before.BackupURL, after.BackupURL)
	changes.Note("app schemes", strings.Join(before.AppSchemes, ", "), strings.Join(after.AppSchemes, ", "))
	changes.Note("apple-app-site-association", before.AppleAssociation, after.AppleAssociation)
	changes.Note("assetlinks.json", before.AssetLinks, after.AssetLinks)
	for _, state := range projection.PageNames {
		changes.Note(state+" page", pageInWords(before.Pages[state]), pageInWords(after.Pages[state]))
	}
	return changes
}

func pageInWords(page projection.Page) string {
	if page.Logo != "" {
		page.Logo = fmt.Sprintf("a logo of %d bytes", len(page.Logo)*3/4)
	}
	parts := []string{page.Title, page.Message, page.ButtonLabel, page.ButtonURL, page.Colour, page.Logo}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n")
}

func (s *Service) checkEdit(ctx context.Context, edit Edit) (_ Edit, err error) {
	if edit.CodeLength != nil && (*edit.CodeLength < 1 || *edit.CodeLength > maxCodeLength) {
		return edit, fault.At("codeLength", fault.InvalidInput, "The code length must be between 1 and %d.",
			maxCodeLength)
	}
	if err := cmp.Or(checkFile("appleAppSiteAssociation", edit.AppleAssociation, "{"),
		checkFile("assetLinks", edit.AssetLinks, "[")); err != nil {
		return edit, err
	}
	if edit.RootURL != nil {
		if *edit.RootURL, err = s.admitRoot(ctx, *edit.RootURL); err != nil {
			return edit, err
		}
	}
	if edit.FallbackURL != nil {
		if *edit.FallbackURL, err = s.admitFallback(ctx, *edit.FallbackURL); err != nil {
			return edit, err
		}
	}
	if edit.BackupURL != nil {
		backup, err := s.admitRedirect(ctx, "backupUrl", *edit.BackupURL)
		if *edit.BackupURL = backup.Location; err != nil {
			return edit, err
		}
	}
	if edit.AppSchemes, err = checkSchemes(edit.AppSchemes); err != nil {
		return edit, err
	}
	for state, page := range edit.Pages {
		within := state + "Page."
		if state == projection.Look {
			within = "look."
		}
		if edit.Pages[state], err = s.checkPage(ctx, within, page); err != nil {
			return edit, err
		}
	}
	return edit, nil
}

// checkFile trims the text in place.
func checkFile(field string, text *string, opening string) error {
	if text == nil {
		return nil
	}
	*text = strings.TrimSpace(strings.TrimPrefix(*text, "\ufeff"))
	if len(*text) > maxFileBytes {
		return fault.At(field, fault.InvalidInput, "The file may be at most %d KiB.", maxFileBytes>>10)
	}
	if *text != "" && (!strings.HasPrefix(*text, opening) || !json.Valid([]byte(*text))) {
		return fault.At(field, fault.InvalidInput, "The file must be valid JSON that begins with %s.", opening)
	}
	return fault.CheckText(field, *text, maxFileBytes)
}
