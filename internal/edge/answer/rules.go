package answer

import (
	"iter"
	"slices"
	"strconv"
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
func Judge(rules []routing.Rule, visit *Visit) iter.Seq2[int, Condition] {
	return func(yield func(int, Condition) bool) {
		language := PreferredLanguage(rules, visit)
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
	case len(rule.Platforms) > 0 && !slices.Contains(rule.Platforms, visit.Platform):
		return PlatformCondition
	case rule.QueryName != "" && !hasParameter(string(visit.Query), rule.QueryName, rule.QueryValue):
		return QueryCondition
	case len(rule.Languages) > 0 && !covers(rule.Languages, language):
		return LanguageCondition
	}
	return NoCondition
}

// maxLanguagesBytes is far more than a browser sends, and bounds the work that a header can cause.
const maxLanguagesBytes = 512

// PreferredLanguage returns the tag that an Accept-Language header weights highest, of those with which a rule would
// hold. The first wins a tie.
func PreferredLanguage(rules []routing.Rule, visit *Visit) (preferred string) {
	header := visit.Languages
	highest := 0.0
	for item := range strings.SplitSeq(strings.ToLower(header[:min(len(header), maxLanguagesBytes)]), ",") {
		tag, parameter, _ := strings.Cut(item, ";")
		tag = strings.TrimSpace(tag)
		weight := weightOf(parameter)
		takes := func(r routing.Rule) bool {
			return covers(r.Languages, tag) && firstUnmet(&r, visit, tag) == NoCondition
		}
		if weight > highest && slices.ContainsFunc(rules, takes) {
			preferred, highest = tag, weight
		}
	}
	return preferred
}

// weightOf takes a weight that cannot be read for a refusal.
func weightOf(parameter string) float64 {
	if parameter = strings.TrimSpace(parameter); parameter == "" {
		return 1
	}
	weight, err := strconv.ParseFloat(strings.TrimPrefix(parameter, "q="), 64)
	if err != nil || weight > 1 {
		return 0
	}
	return weight
}

func covers(languages []string, tag string) bool {
	return slices.ContainsFunc(languages, func(language string) bool {
		rest, ok := strings.CutPrefix(tag, language)
		return ok && (rest == "" || rest[0] == '-')
	})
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
