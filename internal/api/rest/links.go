package rest

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/google/uuid"

	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/core/paging"
	"waypost/internal/links"
)

var linksTag = []string{"Links"}

func (a api) linkOperations() {
	register(a, huma.Operation{
		OperationID: "createLink", Method: http.MethodPost, Path: "/links", Tags: linksTag,
		DefaultStatus: http.StatusCreated, Summary: "Create a link",
		Description: "Reserves a code for ever and charges the wallet. A refusal costs nothing. Needs `LINKS_WRITE`.",
	}, a.createLink)
	register(a, huma.Operation{
		OperationID: "listLinks", Method: http.MethodGet, Path: "/links", Tags: linksTag, Summary: "List links",
		Description: "A page at a time, on all of your domains. Needs `LINKS_READ`.",
	}, a.listLinks)
	register(a, huma.Operation{
		OperationID: "getLink", Method: http.MethodGet, Path: "/links/{key}", Tags: linksTag, Summary: "Read a link",
		Description: "Needs `LINKS_READ`.",
	}, a.getLink)
	register(a, huma.Operation{
		OperationID: "updateLink", Method: http.MethodPatch, Path: "/links/{key}", Tags: linksTag,
		Summary: "Edit a link",
		Description: "An absent field is left as it is, and `null` clears it. The code and domain never change. " +
			"Needs `LINKS_WRITE`.",
	}, a.updateLink)
	register(a, huma.Operation{
		OperationID: "deleteLink", Method: http.MethodDelete, Path: "/links/{key}", Tags: linksTag,
		Summary: "Deactivate or delete a link",
		Description: "Deactivates it, so that visitors get 410. With `purge=true` it is deleted, and they get 404. " +
			"Needs `LINKS_WRITE`.",
	}, a.deleteLink)
	register(a, huma.Operation{
		OperationID: "activateLink", Method: http.MethodPost, Path: "/links/{key}/activate", Tags: linksTag,
		Summary:     "Activate a link",
		Description: "Undoes a deactivation. The destination is screened again. Needs `LINKS_WRITE`.",
	}, a.activateLink)
}

// LinkAddress names a link. Huma reads the parameters of an embedded struct only if it is exported.
type LinkAddress struct {
	Key    string `path:"key" doc:"The link's code, percent-encoded. It matches as it would for a visitor."`
	Domain string `query:"domain" doc:"The link's hostname. It is needed only where you have the code on several domains."`
}

type createRequest struct {
	IdempotencyKey string `header:"Idempotency-Key" doc:"The same as the body's idempotencyKey."`
	Body           NewLink
}

type createReply struct {
	Location string `header:"Location" doc:"Where the link can be read."`
	Body     ChangedLink
}

func (a api) createLink(ctx context.Context, in *createRequest) (*createReply, error) {
	if in.Body.URL == nil && in.Body.Page == nil {
		return nil, fault.At("url", fault.InvalidInput, "Give the link a url, or a page.")
	}
	input := in.Body.input()
	input.IdempotencyKey = cmp.Or(input.IdempotencyKey, in.IdempotencyKey)
	if in.IdempotencyKey != "" && in.IdempotencyKey != input.IdempotencyKey {
		return nil, fault.At("idempotencyKey", fault.InvalidInput,
			"The body and the Idempotency-Key header give different keys.")
	}
	began := a.Now().Truncate(time.Microsecond)
	result, err := a.Links.Create(ctx, input)
	if err != nil {
		return nil, err
	}
	return &createReply{locationOf(result), a.presentResult(ctx, result, !result.CreatedAt.Before(began))}, nil
}

func locationOf(l links.Result) string {
	return Prefix + "/links/" + url.PathEscape(l.Code) + "?domain=" + url.QueryEscape(l.Hostname)
}

// presentResult reads nothing for a link that has just been made, which has no relations.
func (a api) presentResult(ctx context.Context, result links.Result, made bool) ChangedLink {
	if made {
		return ChangedLink{presentLink(result.Link), int(result.ResolvableWithin / time.Second)}
	}
	return a.presentChange(ctx, result)
}

// presentChange cannot fail, since the change is committed and its caller must learn that.
func (a api) presentChange(ctx context.Context, result links.Result) ChangedLink {
	shown, err := a.presentLinks(ctx, result.Link)
	if err != nil {
		a.Log.WarnContext(ctx, "a changed link was shown without all of its figures", "error", err)
	}
	return ChangedLink{Link: shown[0], ResolvableWithinSeconds: int(result.ResolvableWithin / time.Second)}
}

type listRequest struct {
	Limit      int            `query:"limit" default:"50" minimum:"1" maximum:"250" doc:"How many links a page holds, up to 250."`
	Cursor     string         `query:"cursor" doc:"The nextCursor of the page before, with the same sort."`
	Sort       string         `query:"sort" default:"NEWEST" enum:"NEWEST,OLDEST,MOST_CLICKED,HAND_MADE_FIRST" doc:"The order."`
	Search     string         `query:"search" doc:"Plain text to find in the code, destination or title; or a short URL."`
	State      string         `query:"state" enum:"ACTIVE,SCHEDULED,EXPIRED,DEACTIVATED,BLOCKED" doc:"Only links in this state."`
	Domain     string         `query:"domain" doc:"Only links on this hostname."`
	Tags       []string       `query:"tag,explode" doc:"Only links with this tag. Repeat it to ask for several at once."`
	Archived   optional[bool] `query:"archived" doc:"Only archived links, or only the others. Both by default."`
	ExternalID string         `query:"externalId" doc:"Only the link that has this external ID."`
	Metadata   []string       `query:"metadata,explode" doc:"A key, a colon and a value, as order:1042. It can be repeated."`
	Origin     string         `query:"origin" enum:"APP,KEY,IMPORT" doc:"Only links that came from there."`
	FolderID   string         `query:"folderId" doc:"Only links in this folder, or with none those in no folder."`
	CreatedBy  string         `query:"createdBy" doc:"Only links that this user or key made."`
	Deleted    bool           `query:"deleted" doc:"In place of the others, the links deleted in the last 30 days."`
}

// Resolve refuses an empty external ID, since a program that has lost one must not get another message's link.
func (*listRequest) Resolve(request huma.Context) []error {
	if address := request.URL(); address.Query().Has("externalId") && request.Query("externalId") == "" {
		return []error{&huma.ErrorDetail{Location: "query.externalId", Message: "expected an external ID"}}
	}
	return nil
}

// LinkPage is a page of links.
type LinkPage struct {
	Items      []Link  `json:"items" doc:"The links on this page."`
	NextCursor *string `json:"nextCursor" doc:"Pass it as cursor to go on. Null on the last page."`
}

func (a api) listLinks(ctx context.Context, in *listRequest) (*reply[LinkPage], error) {
	filter := links.Filter{
		Search: in.Search, Domain: in.Domain, State: links.State(in.State), Tags: in.Tags,
		Archived: in.Archived.orNil(), Deleted: in.Deleted, ExternalID: in.ExternalID,
		Origin: links.Origin(strings.ToLower(in.Origin)),
	}.By(in.FolderID, in.CreatedBy)
	for _, condition := range in.Metadata {
		key, value, whole := strings.Cut(condition, ":")
		if !whole {
			return nil, fault.At("metadata", fault.InvalidInput, "Write a key, a colon and a value, as order:1042.")
		}
		filter.Metadata = append(filter.Metadata, links.MetadataCondition{Key: key, Value: value})
	}
	page, err := a.Links.List(ctx, filter, links.Sort(in.Sort),
		paging.Request{First: &in.Limit, After: orNull(in.Cursor)})
	if err != nil {
		return nil, renamed(err, "tags", "tag")
	}
	shown := LinkPage{NextCursor: nextCursor(page, func(l links.Listed) string { return l.Cursor })}
	shown.Items, err = a.presentLinks(ctx, each(page.Items, func(l links.Listed) links.Link { return l.Link })...)
	return &reply[LinkPage]{shown}, err
}

func (a api) getLink(ctx context.Context, in *LinkAddress) (*reply[Link], error) {
	found, err := a.Links.Find(ctx, access.LinksRead, in.Domain, in.Key)
	if err != nil {
		return nil, err
	}
	shown, err := a.presentLinks(ctx, found)
	return &reply[Link]{shown[0]}, err
}

type updateRequest struct {
	LinkAddress
	Body linkEdit
}

func (a api) updateLink(ctx context.Context, in *updateRequest) (*reply[ChangedLink], error) {
	return a.changeLink(ctx, in.LinkAddress, func(ctx context.Context, id uuid.UUID) (links.Result, error) {
		return a.Links.Update(ctx, id, in.Body.input())
	})
}

type deleteRequest struct {
	LinkAddress
	Purge bool `query:"purge" doc:"Delete the link. Its code is never issued again."`
}

func (a api) deleteLink(ctx context.Context, in *deleteRequest) (*reply[ChangedLink], error) {
	if in.Purge {
		return a.changeLink(ctx, in.LinkAddress, a.Links.Delete)
	}
	return a.changeLink(ctx, in.LinkAddress, a.Links.Deactivate)
}

func (a api) activateLink(ctx context.Context, in *LinkAddress) (*reply[ChangedLink], error) {
	return a.changeLink(ctx, *in, a.Links.Activate)
}

func (a api) changeLink(
	ctx context.Context, at LinkAddress, change func(context.Context, uuid.UUID) (links.Result, error),
) (*reply[ChangedLink], error) {
	found, err := a.Links.Find(ctx, access.LinksWrite, at.Domain, at.Key)
	if err != nil {
		return nil, err
	}
	result, err := change(ctx, found.ID)
	if err != nil {
		return nil, err
	}
	return &reply[ChangedLink]{a.presentChange(ctx, result)}, nil
}
