package rest

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"waypost/internal/analytics"
	"waypost/internal/core/fault"
	"waypost/internal/core/ids"
	"waypost/internal/links/linkfile"
	"waypost/internal/platform/problem"
)

func (a api) rankingOperations() {
	register(a, huma.Operation{
		OperationID: "exportRanking", Method: http.MethodGet, Path: "/exports/ranking", Tags: movingTag,
		Summary:     "Export a selection's links, ranked",
		Description: "Every link that had a click or a conversion, with its figures. Needs `ANALYTICS_READ`.",
		Metadata:    within(problem.DownloadTimeout), Responses: fileResponse("The file, streamed.", "text/csv"),
	}, a.exportRanking)
}

// Selection is the parameters that choose some of a workspace's clicks.
type Selection struct {
	First    string   `query:"first" format:"date" doc:"The first day, in your workspace's time zone. Without it and last, all time."`
	Last     string   `query:"last" format:"date" doc:"The last day, which is included."`
	Domain   string   `query:"domain" doc:"Only the links on this hostname."`
	Tag      string   `query:"tag" doc:"Only the links that have this tag now."`
	Campaign string   `query:"campaignId" doc:"Only this campaign's links."`
	Filter   []string `query:"filter,explode" doc:"A dimension, a colon and a value, as country:GH or utm_source:poster. It can be repeated."`
}

type rankingRequest struct {
	Selection
	By       string `query:"by" default:"CLICKS" enum:"CLICKS,LEADS,SALES,REVENUE" doc:"What to rank by."`
	Currency string `query:"currency" doc:"For REVENUE."`
}

func (in *Selection) request() (request analytics.Request, err error) {
	if request.Tag = in.Tag; in.Campaign != "" {
		request.Campaign = new(ids.Campaign.Parse(in.Campaign))
	}
	if request.Days, err = analytics.DaysNamed(in.First, in.Last); err != nil {
		return request, err
	}
	for _, condition := range in.Filter {
		name, value, _ := strings.Cut(condition, ":")
		by, known := analytics.DimensionNamed(name)
		if !known {
			return request, fault.At("filter", fault.InvalidInput, "%.40q is not a dimension, such as country.", name)
		}
		request.Filter = append(request.Filter, analytics.Condition{By: by, Value: value})
	}
	return request, nil
}

func (in *Selection) report(ctx context.Context, a api, from, to *time.Time) (*analytics.Report, error) {
	subject, refusal := analytics.OfTenant(ctx, in.Domain)
	request, err := in.request()
	if err := cmp.Or(refusal, err); err != nil {
		return nil, err
	}
	request.From, request.To = from, to
	return a.Analytics.Report(ctx, subject, request)
}

func (a api) exportRanking(ctx context.Context, in *rankingRequest) (*huma.StreamResponse, error) {
	report, err := in.report(ctx, a, nil, nil)
	if err != nil {
		return nil, err
	}
	report.WithShares = true
	return ExportFormat{linkfile.CSV}.stream(ctx, "ranking", func(to io.Writer) error {
		return report.WriteRanking(ctx, to, analytics.Rank{By: strings.ToLower(in.By), Currency: in.Currency})
	}), nil
}
