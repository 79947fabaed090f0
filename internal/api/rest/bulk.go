package rest

import (
	"context"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"waypost/internal/core/ids"
	"waypost/internal/links"
	"waypost/internal/platform/problem"
)

var bulkTag = []string{"Many links"}

func (a api) bulkOperations() {
	register(a, huma.Operation{
		OperationID: "createLinks", Method: http.MethodPost, Path: "/links/bulk", Tags: bulkTag,
		Summary: "Create up to 1,000 links", MaxBodyBytes: 8 << 20,
		Description: "Each succeeds or fails by itself, so read every item of the answer. Needs `LINKS_WRITE`.",
	}, a.createLinks)
	register(a, huma.Operation{
		OperationID: "changeLinks", Method: http.MethodPost, Path: "/changes", Tags: bulkTag,
		DefaultStatus: http.StatusAccepted, Summary: "Tag, archive, stop or delete many links",
		Description: "Up to 100 links are done before the answer, and more by a job. Needs `LINKS_WRITE`.",
	}, func(ctx context.Context, in *struct{ Body NewChange }) (*reply[Change], error) {
		return presentChange(a.Links.ChangeMany(ctx, links.BulkRequest{
			Action: links.BulkAction(strings.ToLower(in.Body.Action)), Tags: in.Body.Tags, FolderID: in.Body.FolderID,
			IDs: each(in.Body.IDs, ids.Link.Parse),
		}))
	})
	register(a, huma.Operation{
		OperationID: "getChange", Method: http.MethodGet, Path: "/changes/{id}", Tags: bulkTag,
		Summary: "See how far a change has come", Description: "It is kept for a week. Needs `LINKS_READ`.",
	}, func(ctx context.Context, in *Identified) (*reply[Change], error) {
		return presentChange(a.Links.BulkChange(ctx, ids.BulkChange.Parse(in.ID)))
	})
}

// NewLinks are many links to make.
type NewLinks struct {
	Links   []NewLink `json:"links" maxItems:"1000" doc:"At most 1,000."`
	Upsert  bool      `json:"upsert,omitempty" doc:"Edit the link that has an item's externalId, where there is one."`
	MaxCost *int64    `json:"maxCost,omitempty" doc:"Make none if they could cost more than this, in minor units."`
}

// BulkOutcome is what became of many links.
type BulkOutcome struct {
	Items   []LinkOutcome `json:"items" doc:"One for each link, in order."`
	Failed  int           `json:"failed" doc:"How many have a problem."`
	Charged Money         `json:"charged" doc:"For the new links."`
}

// LinkOutcome has a link or a problem.
type LinkOutcome struct {
	Status  int              `json:"status" doc:"201 for a new link, 200 for one that was there, or else the problem's."`
	Link    *ChangedLink     `json:"link,omitempty" doc:"Unless it failed."`
	Problem *problem.Details `json:"problem,omitempty" doc:"Why it failed."`
}

type bulkRequest struct {
	IdempotencyKey string `header:"Idempotency-Key" maxLength:"200" doc:"Makes a repeat of the whole call safe. It stands for each item that has no key of its own."`
	Body           NewLinks
}

func (a api) createLinks(ctx context.Context, in *bulkRequest) (*reply[BulkOutcome], error) {
	outcomes, charged, err := a.Links.CreateEach(ctx, links.Bulk{
		Inputs: each(in.Body.Links, NewLink.input), Upsert: in.Body.Upsert, MaxCost: in.Body.MaxCost,
		IdempotencyKey: in.IdempotencyKey,
	})
	shown := BulkOutcome{Charged: presentMoney(charged)}
	shown.Items = each(outcomes, func(o links.Outcome) LinkOutcome {
		if o.Err != nil {
			shown.Failed++
			failure := problem.Of(ctx, o.Err)
			return LinkOutcome{Status: failure.Status, Problem: failure}
		}
		status := map[bool]int{true: http.StatusCreated, false: http.StatusOK}[o.Made]
		return LinkOutcome{Status: status, Link: new(a.presentResult(ctx, o.Result, o.Made))}
	})
	return &reply[BulkOutcome]{shown}, err
}

// NewChange is one action on many links.
type NewChange struct {
	Action   string   `json:"action" enum:"TAG,UNTAG,ARCHIVE,UNARCHIVE,DEACTIVATE,ACTIVATE,DELETE,UNDELETE,MOVE" doc:"What to do."`
	IDs      []string `json:"ids" doc:"The links' IDs."`
	Tags     []string `json:"tags,omitempty" doc:"For TAG and UNTAG."`
	FolderID string   `json:"folderId,omitempty" doc:"For MOVE. Without it, links leave their folder."`
}

// Change is how far one action on many links has come.
type Change struct {
	ID       string              `json:"id" doc:"Opaque."`
	Total    int                 `json:"total" doc:"How many links it is for."`
	Done     int                 `json:"done" doc:"How many have been changed."`
	Failed   int                 `json:"failed" doc:"How many could not be."`
	Finished bool                `json:"finished" doc:"Whether nothing more will happen."`
	Failures []links.BulkFailure `json:"failures" doc:"The first of those that failed."`
}

func presentChange(c links.BulkChange, err error) (*reply[Change], error) {
	return &reply[Change]{Change{
		ids.BulkChange.Format(c.ID), c.Total, c.Done, c.Failed, c.Finished(), append([]links.BulkFailure{},
			c.Failures...),
	}}, err
}
