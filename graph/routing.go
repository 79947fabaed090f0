package graph

import (
	"context"

	"waypost/graph/generated"
	"waypost/internal/edge/routing"
	"waypost/internal/links"
	"waypost/internal/links/explain"
)

func presentRule(rule routing.Rule) generated.RoutingRule {
	return generated.RoutingRule{
		Number: int(rule.Number), Countries: rule.Countries, Platforms: rule.Platforms, Languages: rule.Languages,
		From: rule.From, Until: rule.Until, QueryName: orNull(rule.QueryName), QueryValue: rule.QueryValue,
		URL: rule.URL,
	}
}

func presentVariant(variant routing.Variant) generated.Variant {
	return generated.Variant{Number: int(variant.Number), URL: variant.URL, Weight: variant.Weight}
}

func presentCard(card *routing.Card) *generated.SocialCard {
	if card == nil {
		return nil
	}
	return &generated.SocialCard{
		Title: card.Title, Description: orNull(card.Description), ImageURL: orNull(card.ImageURL),
	}
}

func (r linksOfLink) Routes(ctx context.Context, link *generated.Link) ([]links.Route, error) {
	return r.links.Routes(ctx, link.Source.ID)
}

func (r linksOfLink) Explain(
	ctx context.Context, link *generated.Link, visit *generated.VisitInput,
) (*generated.Explanation, error) {
	in := value(visit)
	e, err := r.explainer.Explain(ctx, link.Source.Link, explain.Question{
		Country: value(in.Country), Platform: value(in.Platform), Language: value(in.Language),
		Query: value(in.Query), Path: value(in.Path), At: in.At,
	})
	return &generated.Explanation{
		Status: e.Status, Location: e.Location, CacheControl: e.CacheControl, Summary: e.Summary,
		AsksForPassword: e.AsksForPassword,
		WinningRule:     e.WinningRule, Rules: e.Rules, VariantLocations: e.VariantLocations,
		Projection: toEnum[generated.ProjectionState](e.Projection),
	}, err
}
