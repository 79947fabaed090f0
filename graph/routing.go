package graph

import (
	"context"

	"waypost/graph/generated"
	"waypost/internal/edge/routing"
	"waypost/internal/links/explain"
)

func ruleInput(in generated.RoutingRuleInput) routing.Rule {
	return routing.Rule{
		Countries: in.Countries, Platforms: each(in.Platforms, fromEnum[routing.Platform]), Languages: in.Languages,
		From: in.From, Until: in.Until, QueryName: value(in.QueryName), QueryValue: in.QueryValue, URL: in.URL,
	}
}

func presentRule(rule routing.Rule) generated.RoutingRule {
	return generated.RoutingRule{
		Number: int(rule.Number), Countries: rule.Countries,
		Platforms: each(rule.Platforms, toEnum[generated.Platform]), Languages: rule.Languages,
		From: rule.From, Until: rule.Until, QueryName: orNull(rule.QueryName), QueryValue: rule.QueryValue,
		URL: rule.URL,
	}
}

func variantInput(in generated.VariantInput) routing.Variant {
	return routing.Variant{URL: in.URL, Weight: in.Weight}
}

func presentVariant(variant routing.Variant) generated.Variant {
	return generated.Variant{Number: int(variant.Number), URL: variant.URL, Weight: variant.Weight}
}

func cardInput(in *generated.SocialCardInput) *routing.Card {
	if in == nil {
		return nil
	}
	return &routing.Card{Title: in.Title, Description: value(in.Description), ImageURL: value(in.ImageURL)}
}

func presentCard(card *routing.Card) *generated.SocialCard {
	if card == nil {
		return nil
	}
	return &generated.SocialCard{
		Title: card.Title, Description: orNull(card.Description), ImageURL: orNull(card.ImageURL),
	}
}

func (r linksOfLink) Explain(
	ctx context.Context, link *generated.Link, visit *generated.VisitInput,
) (*generated.Explanation, error) {
	in := value(visit)
	e, err := r.explainer.Explain(ctx, link.Source.Link, explain.Question{
		Country: value(in.Country), Platform: fromEnum[routing.Platform](value(in.Platform)),
		Language: value(in.Language),
		Query:    value(in.Query), Path: value(in.Path), At: in.At,
	})
	return &generated.Explanation{
		Status: e.Status, Location: e.Location, CacheControl: e.CacheControl, Summary: e.Summary,
		AsksForPassword: e.AsksForPassword,
		WinningRule:     e.WinningRule, Rules: e.Rules, VariantLocations: e.VariantLocations,
		Projection: toEnum[generated.ProjectionState](e.Projection),
	}, err
}
