package analytics

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"

	"waypost/internal/clicks"
	"waypost/internal/clicks/rollup"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/edge/codes"
	"waypost/internal/links"
	"waypost/internal/links/campaigns"
	"waypost/internal/platform/store"
)

// These two are a link's, as it is now, and no click's own. The values are stored.
const (
	ByTag    rollup.Dimension = 200
	ByDomain rollup.Dimension = 201
)

var errTagsNotShared = fault.New(fault.Forbidden, "A shared page does not show tags.")

// NameOf is a dimension's name in files and APIs.
func NameOf(d rollup.Dimension) string {
	if d >= rollup.Dimensions {
		return [...]string{"tag", "domain"}[d-ByTag]
	}
	return rollup.Names[d]
}

// DimensionNamed undoes NameOf, for any dimension but the link.
func DimensionNamed(name string) (d rollup.Dimension, known bool) {
	all := []rollup.Dimension{ByTag, ByDomain}
	for d := rollup.Link + 1; d < rollup.Dimensions; d++ {
		all = append(all, d)
	}
	if i := slices.IndexFunc(all, func(d rollup.Dimension) bool { return strings.EqualFold(NameOf(d), name) }); i >= 0 {
		return all[i], true
	}
	return d, false
}

// Selection is a part of a tenant's clicks. Its zero value is all of them. Its JSON form is stored.
type Selection struct {
	Link     uuid.UUID   `json:"link,omitzero"`
	Campaign *uuid.UUID  `json:"campaign,omitempty"`
	Domain   string      `json:"domain,omitempty"`
	Tag      string      `json:"tag,omitempty"`
	Filter   []Condition `json:"filter,omitempty"`
}

// Condition keeps the clicks that have a value. The empty value is unknown, or untagged.
type Condition struct {
	By    rollup.Dimension `json:"by"`
	Value string           `json:"value"`
}

// tidy gives selections that mean the same the same form.
func (s *Selection) tidy() (err error) {
	if len(s.Filter) > maxConditions {
		return fault.At("filter", fault.InvalidInput, "A filter has at most %d conditions.", maxConditions)
	}
	var domainErr error
	s.Domain, domainErr = tidyValue("domain", Condition{ByDomain, s.Domain})
	s.Tag, err = tidyValue("tag", Condition{ByTag, s.Tag})
	s.Filter, err = slices.Clone(s.Filter), cmp.Or(domainErr, err)
	for i := 0; i < len(s.Filter) && err == nil; i++ {
		s.Filter[i].Value, err = tidyValue("filter", s.Filter[i])
	}
	slices.SortFunc(s.Filter, func(a, b Condition) int {
		return cmp.Or(cmp.Compare(a.By, b.By), cmp.Compare(a.Value, b.Value))
	})
	s.Filter = slices.Compact(s.Filter)
	return err
}

func tidyValue(field string, c Condition) (string, error) {
	switch err := fault.CheckText(field, c.Value, maxValueChars); {
	case err != nil:
		return "", err
	case c.By == ByDomain:
		return string(codes.CanonicalHost(nil, []byte(c.Value))), nil
	case c.By == ByTag:
		tags, err := links.CheckTags(field, []string{c.Value})
		return strings.Join(tags, ""), err
	}
	return c.Value, nil
}

// test is a dimension, and the values of which a click must have one.
type test struct {
	by     rollup.Dimension
	values []string
}

// tests must all hold. The selection must be tidy.
func (s *Selection) tests() (all []test) {
	for i, c := range s.Filter {
		if i == 0 || s.Filter[i-1].By != c.By {
			all = append(all, test{by: c.By})
		}
		all[len(all)-1].values = append(all[len(all)-1].values, c.Value)
	}
	for _, c := range []Condition{{ByTag, s.Tag}, {ByDomain, s.Domain}} {
		if c.Value != "" {
			all = slices.Insert(all, 0, test{c.By, []string{c.Value}})
		}
	}
	return all
}

// narrowed returns the clicks that are in all of the report's selections, so a visitor's cannot widen a shared page's.
func (r *Report) narrowed(ctx context.Context) (q clicks.Query, err error) {
	q.Tenant, q.Link, q.Where = r.tenant, r.selection.Link, map[rollup.Dimension][]string{}
	var ofLinks linkConditions
	if ctx = access.InTenant(ctx, r.tenant); q.Link != uuid.Nil {
		ctx = access.Hiding(ctx, nil)
	} else {
		ctx = access.Hiding(ctx, r.hidden)
	}
	if hides, err := r.service.Links.AnyHidden(ctx); err != nil {
		return q, err
	} else if hides {
		ofLinks.and(`%s`, true)
	}
	for _, selection := range r.selections {
		if selection.Campaign != nil {
			ofLinks.and(`id IN (SELECT unnest(link_ids) FROM campaigns WHERE id = %s)`, *selection.Campaign)
		}
		for _, t := range selection.tests() {
			switch earlier, tested := q.Where[t.by]; {
			case t.by == ByTag:
				ofLinks.andTagged(t.values)
			case t.by == ByDomain && len(t.values) == 1 && t.values[0] != "" && q.ID() == q.Tenant:
				q.Hostname = t.values[0] // A domain has rollups of its own.
			case t.by == ByDomain:
				ofLinks.and(`hostname = ANY(%s)`, t.values)
			case !tested:
				q.Where[t.by] = t.values
			default:
				q.Where[t.by] = slices.DeleteFunc(earlier, func(value string) bool {
					return !slices.Contains(t.values,
						value)
				})
				if len(q.Where[t.by]) == 0 {
					ofLinks.and(`%s`, false)
				}
			}
		}
	}
	switch {
	case len(ofLinks.args) == 0:
		return q, nil
	case q.Link != uuid.Nil:
		ofLinks.and(`id = %s`, q.Link)
	case q.Hostname != "":
		ofLinks.and(`hostname = %s`, q.Hostname)
	}
	err = readings.Do(ctx, r.share(), func() error {
		among, err := store.Column[uuid.UUID](ctx, r.service.Store,
			`SELECT id FROM `+links.Searchable(ctx)+` WHERE true`+ofLinks.sql, ofLinks.args...)
		q.Among = append([]uuid.UUID{}, among...)
		return err
	})
	return q, err
}

// linkConditions is SQL over links.
type linkConditions struct {
	sql  string
	args []any
}

func (c *linkConditions) place(arg any) string {
	c.args = append(c.args, arg)
	return fmt.Sprintf("$%d", len(c.args))
}

func (c *linkConditions) and(condition string, arg any) {
	c.sql += ` AND ` + fmt.Sprintf(condition, c.place(arg))
}

func (c *linkConditions) andTagged(tags []string) {
	var either []string
	for _, tag := range tags {
		if tag == "" {
			either = append(either, `tags -> `+c.place(0)+`::integer IS NULL`)
		} else {
			either = append(either, `tags @> to_jsonb(`+c.place([]string{tag})+`::text[])`)
		}
	}
	c.sql += ` AND (` + strings.Join(either, ` OR `) + `)`
}

// inWords says what narrows a tidy selection, apart from its link. The context must be in its tenant.
func (s *Service) inWords(ctx context.Context, selection Selection, routes map[string]string) ([]string, error) {
	words := []string{}
	if selection.Campaign != nil {
		campaign, err := campaigns.Find(ctx, s.Store, *selection.Campaign)
		if err != nil {
			return nil, err
		}
		words = append(words, "campaign: "+campaign.Name)
	}
	for _, t := range selection.tests() {
		var names []string
		for _, value := range t.values {
			names = append(names, valueName(t.by, value, routes))
		}
		words = append(words, NameOf(t.by)+": "+strings.Join(names, " or "))
	}
	return words, nil
}

// caption names a selection for people.
func (s *Service) caption(ctx context.Context, tenant uuid.UUID, selection Selection) (c Caption, err error) {
	ctx = access.InTenant(ctx, tenant)
	row, err := s.Store.Ent.Tenant.Get(ctx, tenant)
	if err != nil {
		return c, err
	}
	if c.Title = row.Name; selection.Link != uuid.Nil {
		link, err := s.Links.Get(access.As(ctx,
			access.Principal{TenantID: tenant, Scopes: []access.Scope{access.LinksRead}, Hidden: access.Hidden(ctx)}),
			selection.Link)
		if c.Title = link.ShortURL; err != nil {
			return c, err
		}
	}
	c.Narrowing, err = s.inWords(ctx, selection, nil)
	return c, err
}

// Caption says what some figures are of.
type Caption struct {
	// Title is a link's short URL, or the tenant's name.
	Title     string
	Narrowing []string
}

// toKeep tidies a selection that is to be stored, and checks that what it names is the caller's.
func (s *Service) toKeep(ctx context.Context, tenant uuid.UUID, selection *Selection) error {
	if err := selection.tidy(); err != nil {
		return err
	}
	_, err := s.caption(ctx, tenant, *selection)
	if errors.Is(err, links.ErrNotFound) {
		return fault.At("linkId", fault.NotFound, "%s", err)
	} else if errors.Is(err, campaigns.ErrNotFound) {
		return fault.At("selection.campaignId", fault.NotFound, "%s", err)
	}
	return err
}
