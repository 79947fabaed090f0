package prints

import (
	"cmp"
	"context"

	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/links"
	"waypost/internal/links/qr"
	"waypost/internal/platform/store"
)

const maxStyles = 50

// SavedStyle is one of a tenant's.
type SavedStyle struct {
	Name      string
	IsDefault bool
	Style     qr.Style
}

// Choice is a saved style, and what differs from it. An empty logo or caption removes the style's.
type Choice struct {
	// Saved is nil for the tenant's default, and empty for none.
	Saved                                 *string
	PNG                                   bool
	Size, Margin                          *int
	Foreground, Background, Logo, Caption *string
	Frame                                 *bool
}

// Styles returns the caller's, by name.
func (s *Service) Styles(ctx context.Context) ([]SavedStyle, error) {
	if _, err := access.Require(ctx, access.LinksRead); err != nil {
		return nil, err
	}
	return store.Rows[SavedStyle](ctx, s.Store, `SELECT name, is_default, style FROM qr_styles ORDER BY name`)
}

func (s *Service) resolve(ctx context.Context, c Choice) (style qr.Style, err error) {
	name := *cmp.Or(c.Saved, new(""))
	if err := fault.CheckText("saved", name, 100); err != nil {
		return style, err
	}
	err = s.Store.QueryRow(ctx, `SELECT style FROM qr_styles WHERE coalesce(name = $1, is_default)`, c.Saved).
		Scan(&style)
	if store.NoRows(err) {
		if err = nil; name != "" {
			err = fault.At("saved", fault.NotFound, "You have no style of that name.")
		}
	}
	return qr.Style{
		PNG: c.PNG, Size: cmp.Or(c.Size, style.Size), Margin: cmp.Or(c.Margin, style.Margin),
		Foreground: *cmp.Or(c.Foreground, &style.Foreground), Background: *cmp.Or(c.Background, &style.Background),
		Logo: *cmp.Or(c.Logo, &style.Logo), Caption: *cmp.Or(c.Caption, &style.Caption),
		Frame: *cmp.Or(c.Frame, &style.Frame),
	}, err
}

func subjectOf(l links.Link) qr.Subject {
	return qr.Subject{ShortURL: l.ShortURL, Title: *cmp.Or(l.Title, new(""))}
}

// Draw draws the code of a link that the caller has read.
func (s *Service) Draw(ctx context.Context, l links.Link, choice Choice) (*qr.Code, error) {
	style, err := s.resolve(ctx, choice)
	if err != nil {
		return nil, err
	}
	return qr.Draw(ctx, subjectOf(l), style)
}

// SaveStyle adds a style, or replaces the one of its name.
func (s *Service) SaveStyle(ctx context.Context, name string, choice Choice, isDefault bool) error {
	caller, err := access.Require(ctx, access.LinksWrite)
	if err != nil {
		return err
	}
	if name, err = fault.Name("name", name); err != nil {
		return err
	}
	choice.Saved, choice.PNG = cmp.Or(choice.Saved, new("")), false
	style, err := s.resolve(ctx, choice)
	if err == nil {
		_, err = style.NewPainter()
	}
	if err != nil {
		return err
	}
	return s.Store.InTx(ctx, func(tx *store.Tx) error {
		tx.Queue(ctx, store.LockSQL, "styles of "+caller.TenantID.String())
		tx.Queue(ctx, `DELETE FROM qr_styles WHERE name = $1`, name)
		tx.Queue(ctx, `UPDATE qr_styles SET is_default = false WHERE is_default AND $1`, isDefault)
		var others int
		err := tx.QueryRow(ctx, `
			INSERT INTO qr_styles VALUES ($1, $2, $3, $4) RETURNING (SELECT count(*) FROM qr_styles)`,
			caller.TenantID, name, style, isDefault).Scan(&others)
		if err == nil && others >= maxStyles {
			return fault.New(fault.QuotaExceeded, "A workspace has at most %d styles. Delete one first.", maxStyles)
		}
		return err
	})
}

// DeleteStyle removes a style, if there is one of this name.
func (s *Service) DeleteStyle(ctx context.Context, typed string) error {
	if _, err := access.Require(ctx, access.LinksWrite); err != nil {
		return err
	}
	name, err := fault.Name("name", typed)
	if err == nil {
		_, err = s.Store.Exec(ctx, `DELETE FROM qr_styles WHERE name = $1`, name)
	}
	return err
}
