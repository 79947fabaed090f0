package links

import (
	"cmp"
	"context"
	"encoding/json"
	"regexp"
	"strings"

	"entgo.io/ent/dialect/sql"

	"waypost/ent"
	"waypost/ent/link"
	"waypost/ent/predicate"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/core/metadata"
	"waypost/internal/edge/codes"
	"waypost/internal/platform/store"
)

const (
	maxExternalIDChars = 255
	externalIDIsTaken  = "links_by_external_id"
)

var (
	errExternalIDTaken = fault.At("externalId", fault.ExternalIDTaken,
		"Another link has this external ID, or had it before it was deleted.")
	errNoExternalID    = fault.At("externalId", fault.InvalidInput, "An upsert needs an external ID.")
	errExternalIDStays = fault.At("externalId", fault.InvalidInput, "A link's external ID never changes.")
)

// checkExternalID changes nothing in it, since it must equal what its owner has stored elsewhere.
func checkExternalID(id *string) (checked *string, err error) {
	switch {
	case id == nil || *id == "":
		return checked, nil
	case strings.TrimSpace(*id) != *id || strings.ContainsAny(*id, "\t\r\n"):
		return nil, fault.At("externalId", fault.InvalidInput, "An external ID is one line, with no space at its ends.")
	case *id == "." || *id == "..": // No URL can have them in its path.
		return nil, fault.At("externalId", fault.InvalidInput, "An external ID cannot be . or .. alone.")
	}
	return id, fault.CheckText("externalId", *id, maxExternalIDChars)
}

func explainExternalID(err error) error {
	if store.Violates(err, externalIDIsTaken) {
		return errExternalIDTaken
	}
	return err
}

// holderOf returns the link that has an external ID, though it be deleted, or nil.
func (s *Service) holderOf(ctx context.Context, externalID string) (*ent.Link, error) {
	if _, err := checkExternalID(&externalID); err != nil {
		return nil, err
	}
	row, err := s.Store.Ent.Link.Query().Where(link.ExternalID(externalID)).Only(ctx)
	return row, ent.MaskNotFound(err)
}

// FindExternal returns the caller's link that has an external ID.
func (s *Service) FindExternal(ctx context.Context, externalID string) (Link, error) {
	if _, err := access.Require(ctx, access.LinksRead); err != nil {
		return Link{}, err
	}
	row, err := s.holderOf(ctx, externalID)
	if row == nil || row.DeletedAt != nil {
		return Link{}, cmp.Or(err, error(ErrUnknownCode))
	}
	return s.Describe(ctx, row)
}

// Upsert makes the link that has the input's external ID, or else edits it as Update would.
// Of callers who race, the unique index lets one make it and pay.
func (s *Service) Upsert(ctx context.Context, in CreateInput, sent []string) (result Result, made bool, err error) {
	if _, err := access.Require(ctx, access.LinksWrite); err != nil {
		return result, false, err
	}
	if in.ExternalID == nil || *in.ExternalID == "" {
		return result, false, errNoExternalID
	}
	in.IdempotencyKey, in.ReuseExisting = "", false
	row, err := s.holderOf(ctx, *in.ExternalID)
	if err == nil && row == nil {
		if result, err = s.Create(ctx, in); err == nil {
			return result, true, nil
		}
		// The winner may also have taken the alias, or the last of the money.
		if row, _ = s.holderOf(ctx, *in.ExternalID); row != nil {
			err = nil
		}
	}
	if err == nil {
		err = s.refuseOtherAddress(ctx, row, in)
	}
	if err != nil {
		return result, false, err
	}
	result, err = s.Update(ctx, row.ID, UpdateInput{Settings: in.Settings, Sent: sent, FolderID: in.FolderID})
	return result, false, err
}

func (s *Service) refuseOtherAddress(ctx context.Context, row *ent.Link, in CreateInput) error {
	alias := strings.TrimSpace(in.Alias)
	switch {
	case row.DeletedAt != nil:
		return errExternalIDTaken
	case alias != "" && codes.Fold(codePrefix(ctx, row.TenantID)+alias) != codes.Fold(row.Code):
		return fault.At("alias", fault.InvalidInput, "This link's code is %s, and never changes.", row.Code)
	case in.Domain == "" || isTest(row):
		return nil
	}
	hostname, err := s.Domains.Named(ctx, in.Domain)
	if err == nil && hostname != row.Hostname {
		return fault.At("domain", fault.InvalidInput, "This link is on %s, and never moves.", row.Hostname)
	}
	return err
}

// MetadataCondition holds for a link whose metadata has the key at its top, with this text, number or truth value.
type MetadataCondition struct{ Key, Value string }

func (c MetadataCondition) predicate() (predicate.Link, error) {
	forms := []any{c.Value}
	if c.Value == "true" || c.Value == "false" {
		forms = append(forms, c.Value == "true")
	} else if plainNumber.MatchString(c.Value) {
		forms = append(forms, json.Number(c.Value))
	}
	var either []predicate.Link
	for _, form := range forms {
		either = append(either, func(links *sql.Selector) {
			links.Where(sql.P(func(b *sql.Builder) {
				b.WriteString("metadata @> ").Arg(metadata.Object{c.Key: form}.String()).WriteString("::jsonb")
			}))
		})
	}
	return link.Or(either...), fault.CheckText("metadata", c.Key+c.Value, metadata.MaxBytes)
}

var plainNumber = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?$`)
