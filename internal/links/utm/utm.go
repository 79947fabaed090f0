// Package utm owns each tenant's saved UTM parameters.
package utm

import (
	"cmp"
	"context"
	"strings"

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
	caller, err := access.Require(ctx, access.LinksRead)
	if err != nil {
		return nil, err
	}
	return store.Rows[Template](ctx, s.Store, `
		SELECT name, source, medium, campaign, term, content FROM utm_templates WHERE tenant_id = $1 ORDER BY name`,
		caller.TenantID)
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
		saved, err := store.Column[int](ctx, tx, `
			INSERT INTO utm_templates (tenant_id, name, source, medium, campaign, term, content)
			SELECT $1, $2, $3, $4, $5, $6, $7
			WHERE (SELECT count(*) FROM utm_templates WHERE tenant_id = $1 AND name <> $2) < $8
			ON CONFLICT (tenant_id, name) DO UPDATE SET source = $3, medium = $4, campaign = $5, term = $6, content = $7
			RETURNING 1`,
			caller.TenantID, t.Name, t.Source, t.Medium, t.Campaign, t.Term, t.Content, maxTemplates)
		if err == nil && len(saved) == 0 {
			return fault.New(fault.QuotaExceeded, "A workspace has at most %d templates. Delete one first.",
				maxTemplates)
		}
		return err
	})
}

// Delete removes a template, if there is one of this name.
func (s *Service) Delete(ctx context.Context, typed string) error {
	caller, err := access.Require(ctx, access.LinksWrite)
	name, nameErr := fault.Name("name", typed)
	if err = cmp.Or(err, nameErr); err == nil {
		_, err = s.Store.Exec(ctx, `
			DELETE FROM utm_templates WHERE tenant_id = $1 AND name = $2`, caller.TenantID, name)
	}
	return err
}
