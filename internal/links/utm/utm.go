// Package utm owns each tenant's saved UTM parameters.
package utm

import (
	"context"
	"strings"

	"waypost/ent/utmtemplate"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/platform/store"
)

const (
	maxTemplates  = 100
	maxValueChars = 200
)

// Template is a named set of parameters. One that is not set is empty.
type Template struct{ Name, Source, Medium, Campaign, Term, Content string }

// Service keeps the templates.
type Service struct{ Store *store.Store }

// List returns the caller's templates, by name.
func (s *Service) List(ctx context.Context) ([]Template, error) {
	if _, err := access.Require(ctx, access.LinksRead); err != nil {
		return nil, err
	}
	rows, err := s.Store.Ent.UTMTemplate.Query().Order(utmtemplate.ByID()).All(ctx)
	templates := make([]Template, len(rows))
	for i, row := range rows {
		templates[i] = Template{row.ID, row.Source, row.Medium, row.Campaign, row.Term, row.Content}
	}
	return templates, err
}

// Save adds a template, or replaces the one of its name.
func (s *Service) Save(ctx context.Context, t Template) error {
	caller, err := access.Require(ctx, access.LinksWrite)
	if err != nil {
		return err
	}
	t.Name, err = fault.Name("name", t.Name)
	for field, value := range map[string]*string{
		"source": &t.Source, "medium": &t.Medium, "campaign": &t.Campaign, "term": &t.Term, "content": &t.Content,
	} {
		*value = strings.TrimSpace(*value)
		if err == nil {
			err = fault.CheckText(field, *value, maxValueChars)
		}
	}
	if err != nil {
		return err
	} else if t == (Template{Name: t.Name}) {
		return fault.At("source", fault.InvalidInput, "A template needs at least one parameter.")
	}
	return s.Store.InTx(ctx, func(tx *store.Tx) error {
		if err := tx.Lock(ctx, "templates of "+caller.TenantID.String()); err != nil {
			return err
		}
		if _, err := tx.Ent.UTMTemplate.Delete().Where(utmtemplate.ID(t.Name)).Exec(ctx); err != nil {
			return err
		}
		if others, err := tx.Ent.UTMTemplate.Query().Count(ctx); err != nil {
			return err
		} else if others >= maxTemplates {
			return fault.New(fault.QuotaExceeded, "A workspace has at most %d templates. Delete one first.",
				maxTemplates)
		}
		return tx.Ent.UTMTemplate.Create().SetID(t.Name).SetSource(t.Source).SetMedium(t.Medium).
			SetCampaign(t.Campaign).SetTerm(t.Term).SetContent(t.Content).Exec(ctx)
	})
}

// Delete removes a template, if there is one of this name.
func (s *Service) Delete(ctx context.Context, typed string) error {
	if _, err := access.Require(ctx, access.LinksWrite); err != nil {
		return err
	}
	name, err := fault.Name("name", typed)
	if err == nil {
		_, err = s.Store.Ent.UTMTemplate.Delete().Where(utmtemplate.ID(name)).Exec(ctx)
	}
	return err
}
