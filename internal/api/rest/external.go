package rest

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"slices"

	"github.com/danielgtaylor/huma/v2"

	"waypost/internal/core/fault"
	"waypost/internal/links"
)

func (a api) externalOperations() {
	register(a, huma.Operation{
		OperationID: "upsertLink", Method: http.MethodPut, Path: "/external/{externalId}", Tags: linksTag,
		Summary: "Create or edit a link by your own ID",
		Description: "Answers 201 if it made and charged for the link, and 200 if it was there. " +
			"Then an absent field is left as it is, and `null` clears it. It is safe to repeat. Needs `LINKS_WRITE`.",
		Metadata: alsoCreates,
	}, a.upsertLink)
	register(a, huma.Operation{
		OperationID: "getLinkByExternalId", Method: http.MethodGet, Path: "/external/{externalId}", Tags: linksTag,
		Summary: "Read a link by your own ID", Description: "Needs `LINKS_READ`.",
	}, func(ctx context.Context, in *ExternalAddress) (*reply[Link], error) {
		found, err := a.Links.FindExternal(ctx, in.ExternalID)
		if err != nil {
			return nil, err
		}
		shown, err := a.presentLinks(ctx, found)
		return &reply[Link]{shown[0]}, err
	})
}

// ExternalAddress names a link as its owner does.
type ExternalAddress struct {
	ExternalID string `path:"externalId" doc:"Your own name for the link, percent-encoded."`
}

type linkUpsert struct {
	URL    string `json:"url,omitempty" doc:"The destination. A new link needs one, unless it is a page."`
	Alias  string `json:"alias,omitempty" doc:"A new link's code. For one that exists, it must be the same."`
	Domain string `json:"domain,omitempty" doc:"Likewise, its hostname."`
	LinkOptions
	sent map[string]json.RawMessage
}

func (in *linkUpsert) UnmarshalJSON(body []byte) error {
	type fields linkUpsert
	return errors.Join(json.Unmarshal(body, (*fields)(in)), json.Unmarshal(body, &in.sent))
}

func (*linkUpsert) TransformSchema(_ huma.Registry, schema *huma.Schema) *huma.Schema {
	return clearable(schema)
}

type upsertRequest struct {
	ExternalAddress
	Body linkUpsert
}

type upsertReply struct {
	Status   int
	Location string `header:"Location" doc:"Where the link can be read."`
	Body     ChangedLink
}

func (a api) upsertLink(ctx context.Context, in *upsertRequest) (*upsertReply, error) {
	if named := in.Body.ExternalID; named != nil && *named != in.ExternalID {
		return nil, fault.At("externalId", fault.InvalidInput, "The body and the path give different external IDs.")
	}
	in.Body.ExternalID = &in.ExternalID
	input := links.CreateInput{Settings: in.Body.settings(in.Body.URL), Alias: in.Body.Alias, Domain: in.Body.Domain,
		FolderID: in.Body.FolderID}
	result, made, err := a.Links.Upsert(ctx, input, slices.Collect(maps.Keys(in.Body.sent)))
	if err != nil {
		return nil, err
	}
	status := map[bool]int{true: http.StatusCreated, false: http.StatusOK}[made]
	return &upsertReply{status, locationOf(result), a.presentResult(ctx, result, made)}, nil
}
