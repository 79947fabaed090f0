package answer

import (
	"slices"
	"time"

	"waypost/internal/edge/routing"
)

// reachable lists, once each, where some visitor would be sent at this instant. Any other destination may be a
// secret still: its window has not opened, or a rule before it takes all its visitors until then.
func reachable(options *routing.Options, location string, now time.Time) (targets []string) {
	add := func(target string) {
		if !slices.Contains(targets, target) {
			targets = append(targets, target)
		}
	}
	if options.AppFallbackURL != "" {
		defer add(options.AppFallbackURL)
	}
	if options.Page != nil {
		for _, button := range options.Page.Buttons {
			add(button.URL)
		}
		return targets
	}
	var open []*routing.Rule
	for i := range options.Rules {
		if rule := &options.Rules[i]; unmetTime(rule, now) == NoCondition && getsPast(open, rule) {
			open = append(open, rule)
			add(rule.URL)
		}
	}
	if !getsPast(open, &routing.Rule{}) {
		return targets
	}
	if len(options.Variants) == 0 {
		add(location)
	}
	for _, variant := range options.Variants {
		if variant.Weight > 0 {
			add(variant.URL)
		}
	}
	return targets
}

// ruleSet has a bit for each of some rules. A link has fewer than 64.
type ruleSet uint64

// getsPast reports whether some visitor who meets the rule meets none of the earlier ones. It is enough to try
// those who have nothing that the rule does not ask for.
func getsPast(earlier []*routing.Rule, rule *routing.Rule) bool {
	byCountry := takers(earlier, rule.Countries, func(r *routing.Rule, country string) bool {
		return len(r.Countries) == 0 || slices.Contains(r.Countries, country)
	})
	byPlatform := takers(earlier, rule.Platforms, func(r *routing.Rule, platform routing.Platform) bool {
		return len(r.Platforms) == 0 || platform.IsAmong(r.Platforms)
	})
	byLanguage := takers(earlier, rule.Languages, func(r *routing.Rule, tag string) bool {
		return len(r.Languages) == 0 || covers(r.Languages, tag)
	})
	byQuery := takers(earlier, []*string{rule.QueryValue}, func(r *routing.Rule, value *string) bool {
		return r.QueryName == "" ||
			r.QueryName == rule.QueryName && (r.QueryValue == nil || value != nil && *value == *r.QueryValue)
	})[0]
	for _, country := range byCountry {
		for _, platform := range byPlatform {
			if slices.ContainsFunc(byLanguage, func(language ruleSet) bool {
				return country&platform&language&byQuery == 0
			}) {
				return true
			}
		}
	}
	return false
}

// takers returns, for each value, the rules that accept it. With no values, it tries a visitor who has none.
func takers[T any](rules []*routing.Rule, values []T, accepts func(*routing.Rule, T) bool) []ruleSet {
	if len(values) == 0 {
		values = make([]T, 1)
	}
	sets := make([]ruleSet, len(values))
	for i, value := range values {
		for place, rule := range rules {
			if accepts(rule, value) {
				sets[i] |= 1 << place
			}
		}
	}
	return sets
}
