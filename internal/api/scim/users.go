package scim

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	protocol "github.com/elimity-com/scim"
	"github.com/elimity-com/scim/optional"
	"github.com/google/uuid"
	"github.com/tidwall/gjson"

	"waypost/internal/identity/company"
	"waypost/internal/platform/mail"
)

type users struct{ company *company.Service }

func idOf(text string) *uuid.UUID {
	id, _ := uuid.Parse(text) // Nobody has the nil ID.
	return &id
}

func present(l company.Listed) protocol.Resource {
	shown := protocol.Resource{
		ID: l.ID.String(), Attributes: l.Attributes, Meta: protocol.Meta{Created: &l.CreatedAt,
			LastModified: &l.UpdatedAt},
	}
	if external, given := l.Attributes["externalId"].(string); given {
		shown.ExternalID = optional.NewString(external)
	}
	return shown
}

func (u users) Get(r *http.Request, id string) (protocol.Resource, error) {
	found, err := u.company.Listed(r.Context(), idOf(id))
	if err != nil {
		return protocol.Resource{}, refusalOf(r.Context(), err)
	}
	return present(found[0]), nil
}

func (u users) GetAll(r *http.Request, asked protocol.ListRequestParams) (protocol.Page, error) {
	page := protocol.Page{Resources: []protocol.Resource{}}
	all, err := u.company.Listed(r.Context(), nil)
	if err != nil {
		return page, refusalOf(r.Context(), err)
	}
	for _, one := range all {
		if one.Attributes["id"] = one.ID.String(); asked.FilterValidator != nil &&
			asked.FilterValidator.PassesFilter(one.Attributes) != nil {
			continue
		}
		if page.TotalResults++; page.TotalResults >= asked.StartIndex && len(page.Resources) < asked.Count {
			page.Resources = append(page.Resources, present(one))
		}
	}
	return page, nil
}

func (u users) Create(r *http.Request, given protocol.ResourceAttributes) (protocol.Resource, error) {
	return u.save(r, nil, func(attributes map[string]any) { maps.Copy(attributes, given) })
}

func (u users) Replace(r *http.Request, id string, given protocol.ResourceAttributes) (protocol.Resource, error) {
	return u.save(r, idOf(id), func(attributes map[string]any) {
		maps.DeleteFunc(attributes, func(name string, _ any) bool { return name != "active" })
		maps.Copy(attributes, given)
	})
}

func (u users) Patch(r *http.Request, id string, operations []protocol.PatchOperation) (protocol.Resource, error) {
	return u.save(r, idOf(id), func(attributes map[string]any) {
		for _, op := range operations {
			patch(attributes, op)
		}
	})
}

func (u users) Delete(r *http.Request, id string) error {
	if err := u.company.Unlist(r.Context(), *idOf(id)); err != nil {
		return refusalOf(r.Context(), err)
	}
	return nil
}

// kept are the attributes that say who someone is. The rest, a password among them, are not ours to hold.
var kept = []string{"userName", "externalId", "active", "displayName", "name", "emails"}

func (u users) save(r *http.Request, id *uuid.UUID, edit func(map[string]any)) (protocol.Resource, error) {
	saved, err := u.company.List(r.Context(), id, func(l *company.Listed) (err error) {
		edit(l.Attributes)
		maps.DeleteFunc(l.Attributes, func(name string, value any) bool {
			return value == nil || !slices.Contains(kept,
				name)
		})
		l.Active = !strings.EqualFold(fmt.Sprint(l.Attributes["active"]), "false")
		l.Attributes["active"] = l.Active
		encoded, _ := json.Marshal(l.Attributes) //nolint:errchkjson // They came from JSON.
		text := func(path string) string { return gjson.GetBytes(encoded, path).String() }
		l.Name = cmp.Or(text("displayName"), text("name.givenName")+" "+text("name.familyName"))
		if l.Email, err = mail.Address(text("userName")); err != nil {
			l.Email, err = mail.Address(cmp.Or(text("emails.#(primary==true).value"), text("emails.0.value")))
		}
		return err
	})
	if err != nil {
		return protocol.Resource{}, refusalOf(r.Context(), err)
	}
	return present(saved), nil
}

// patch keeps one address for a person, so a path into their addresses replaces them all.
func patch(attributes map[string]any, op protocol.PatchOperation) {
	if strings.EqualFold(op.Op, protocol.PatchOperationRemove) {
		op.Value = nil
	}
	if op.Path == nil {
		several, _ := op.Value.(map[string]any)
		for path, value := range several {
			name, part, _ := strings.Cut(path, ".")
			set(attributes, name, part, value)
		}
		return
	}
	path := op.Path.AttributePath
	if op.Path.SubAttributeName() == "value" && strings.EqualFold(path.AttributeName, "emails") {
		attributes["emails"] = []any{map[string]any{"value": op.Value, "primary": true, "type": "work"}}
	} else if op.Path.ValueExpression == nil {
		set(attributes, path.AttributeName, path.SubAttributeName(), op.Value)
	}
}

// set takes a name in any letter case, as SCIM does.
func set(attributes map[string]any, name, part string, value any) {
	place := slices.IndexFunc(kept, func(known string) bool { return strings.EqualFold(known, name) })
	if place < 0 {
		return
	} else if part == "" {
		attributes[kept[place]] = value
		return
	}
	parts, _ := attributes[kept[place]].(map[string]any)
	if parts == nil {
		parts = map[string]any{}
	}
	parts[part], attributes[kept[place]] = value, parts
}
