package answer

import (
	"iter"
	"slices"
	"strings"
	"time"

	"waypost/internal/edge/routing"
)

// Condition is one of the things that a rule can ask of a visit.
type Condition uint8

// In the order in which they are tried.
const (
	NoCondition Condition = iota
	FromCondition
	UntilCondition
	CountryCondition
	PlatformCondition
	LanguageCondition
	QueryCondition
)

// Judge yields each rule's place and the first condition that the visit fails. With NoCondition, the rule holds.
func Judge(options *routing.Options, visit *Visit) iter.Seq2[int, Condition] {
	return func(yield func(int, Condition) bool) {
		rules, language := options.Rules, PreferredLanguage(options, visit)
		for i := range rules {
			if !yield(i, firstUnmet(&rules[i], visit, language)) {
				return
			}
		}
	}
}

func unmetTime(rule *routing.Rule, now time.Time) Condition {
	switch {
	case rule.From != nil && now.Before(*rule.From):
		return FromCondition
	case rule.Until != nil && !now.Before(*rule.Until):
		return UntilCondition
	}
	return NoCondition
}

func firstUnmet(rule *routing.Rule, visit *Visit, language string) Condition {
	switch unmet := unmetTime(rule, visit.At); {
	case unmet != NoCondition:
		return unmet
	case len(rule.Countries) > 0 && !slices.Contains(rule.Countries, string(visit.Country[:])):
		return CountryCondition
	case len(rule.Platforms) > 0 && !visit.Platform.IsAmong(rule.Platforms):
		return PlatformCondition
	case rule.QueryName != "" && !hasParameter(string(visit.Query), rule.QueryName, rule.QueryValue):
		return QueryCondition
	case len(rule.Languages) > 0 && !covers(rule.Languages, language):
		return LanguageCondition
	}
	return NoCondition
}

func hasParameter(query, name string, value *string) bool {
	for pair := range strings.SplitSeq(query, "&") {
		key, given, _ := strings.Cut(pair, "=")
		if decodeQuery(key) == name && (value == nil || decodeQuery(given) == *value) {
			return true
		}
	}
	return false
}
