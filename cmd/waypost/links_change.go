package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"reflect"
	"slices"
	"time"

	"github.com/oapi-codegen/nullable"

	"waypost/client"
	"waypost/internal/api/apiclient"
	"waypost/internal/api/rest"
	"waypost/internal/platform/publisher"
)

type linksEditCommand struct {
	LinksClient
	NamedLink
	URL        string     `name:"url" help:"A new destination."`
	Title      *string    `help:"A name for your own use."`
	Notes      *string    `help:"For your workspace alone."`
	Tag        []string   `help:"A tag, in place of the present ones. Repeat it for several."`
	ExpiresAt  *time.Time `placeholder:"TIME" help:"When it ends, as 2030-01-31T09:00:00Z."`
	ExternalID *string    `placeholder:"TEXT" help:"Your own name for it, if it has none."`
	Metadata   jsonObject `placeholder:"JSON" help:"In place of the present object."`
	Clear      []string   `enum:"title,notes,tags,expiry,metadata" placeholder:"WHAT" help:"Any of ${enum}."`
}

// edited is absent, null or a value.
func edited[T any](value *T, cleared bool) (field nullable.Nullable[T]) {
	if value != nil {
		field.Set(*value)
	} else if cleared {
		field.SetNull()
	}
	return field
}

func (c linksEditCommand) Run(ctx context.Context, api *client.Client) error {
	clears := func(what string) bool { return slices.Contains(c.Clear, what) }
	edit := client.LinkEdit{
		URL: apiclient.Given(c.URL), Title: edited(c.Title, clears("title")), Notes: edited(c.Notes, clears("notes")),
		Tags: edited(apiclient.GivenList(c.Tag), clears("tags")), ExpiresAt: edited(c.ExpiresAt, clears("expiry")),
		ExternalID: edited(c.ExternalID, false),
	}
	if c.Metadata.fields != nil || clears("metadata") {
		edit.Metadata.Set(c.Metadata.fields.OrEmpty())
	}
	if reflect.ValueOf(edit).IsZero() {
		return errors.New("say what to change: --help lists the flags")
	}
	return c.change(c.NamedLink, "Edited", func(code string, domain *string) (*http.Response, error) {
		return api.UpdateLink(ctx, code, &client.UpdateLinkParams{Domain: domain}, edit)
	})
}

// change says so if visitors do not have the change yet.
func (c LinksClient) change(link NamedLink, done string, call func(string, *string) (*http.Response, error)) error {
	code, domain, err := link.address()
	if err != nil {
		return err
	}
	changed, err := apiclient.Read[rest.ChangedLink](call(code, domain))
	if err != nil {
		return err
	}
	if changed.ResolvableWithinSeconds >= int(publisher.UndeliveredBound.Seconds()) {
		fmt.Fprintln(os.Stderr, "The change is saved, but has not reached the redirect nodes yet.")
	}
	return c.show(changed, []any{done + " " + changed.ShortURL})
}

type linksDeactivateCommand struct {
	LinksClient
	NamedLink
}

func (c linksDeactivateCommand) Run(ctx context.Context, api *client.Client) error {
	return c.change(c.NamedLink, "Deactivated", func(code string, domain *string) (*http.Response, error) {
		return api.DeleteLink(ctx, code, &client.DeleteLinkParams{Domain: domain})
	})
}

type linksActivateCommand struct {
	LinksClient
	NamedLink
}

func (c linksActivateCommand) Run(ctx context.Context, api *client.Client) error {
	return c.change(c.NamedLink, "Activated", func(code string, domain *string) (*http.Response, error) {
		return api.ActivateLink(ctx, code, &client.ActivateLinkParams{Domain: domain})
	})
}

type linksDeleteCommand struct {
	LinksClient
	NamedLink
}

func (c linksDeleteCommand) Run(ctx context.Context, api *client.Client) error {
	return c.change(c.NamedLink, "Deleted", func(code string, domain *string) (*http.Response, error) {
		return api.DeleteLink(ctx, code, &client.DeleteLinkParams{Domain: domain, Purge: new(true)})
	})
}
