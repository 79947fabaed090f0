package linksource

import (
	"fmt"
	"math"
	"strings"

	"waypost/internal/edge/routing"
	"waypost/internal/links/linkfile"
)

// shlinkRule holds if all of its conditions do.
type shlinkRule struct {
	LongURL    string
	Priority   int
	Conditions []shlinkCondition
}

type shlinkCondition struct{ Type, MatchKey, MatchValue string }

var platforms = map[string][]routing.Platform{
	"android": {routing.Android},
	"ios":     {routing.IOS},
	"mobile":  {routing.Android, routing.IOS},
	"desktop": {routing.Desktop},
}

// addRules gives the row a Problem, rather than rules that would send some visitors elsewhere than before.
func addRules(row *linkfile.Row, rules []shlinkRule) {
	if len(rules) > math.MaxUint8 {
		row.Problem = fmt.Sprintf("The link has %d redirect rules, which is too many.", len(rules))
		return
	}
	for i, from := range rules {
		if len(from.Conditions) == 0 { // In Shlink it takes nobody.
			continue
		}
		rule := routing.Rule{Number: row.Routing.Numbered + 1, URL: from.LongURL}
		for _, condition := range from.Conditions {
			if !condition.addTo(&rule, row) {
				row.Problem = fmt.Sprintf("Redirect rule %d depends on %s, which a rule here cannot express.", i+1,
					condition.describe())
				return
			}
		}
		row.Routing.Rules, row.Routing.Numbered = append(row.Routing.Rules, rule), rule.Number
	}
}

// addTo fails on a second condition of a kind: ours would mean either, where Shlink's mean both.
func (c shlinkCondition) addTo(rule *routing.Rule, row *linkfile.Row) bool {
	switch value := strings.ToLower(c.MatchValue); {
	case c.Type == "device" && rule.Platforms == nil && platforms[value] != nil:
		rule.Platforms = append(rule.Platforms, platforms[value]...)
	case c.Type == "language" && rule.Languages == nil:
		rule.Languages = []string{strings.ReplaceAll(value, "_", "-")}
	case c.Type == "geolocation-country-code" && rule.Countries == nil:
		rule.Countries = []string{strings.ToUpper(value)}
	case c.Type == "query-param" && rule.QueryName == "":
		rule.QueryName, rule.QueryValue = c.MatchKey, &c.MatchValue
	case c.Type == "valueless-query-param" && rule.QueryName == "":
		rule.QueryName, rule.QueryValue = c.MatchKey, new("")
	case c.Type == "any-value-query-param" && rule.QueryName == "":
		rule.QueryName = c.MatchKey
	case c.Type == "after-date" && rule.From == nil:
		rule.From = timeOf(row, c.MatchValue)
	case c.Type == "before-date" && rule.Until == nil:
		rule.Until = timeOf(row, c.MatchValue)
	default:
		return false
	}
	return true
}

// describe leaves out other values, which can be IP addresses.
func (c shlinkCondition) describe() string {
	if c.Type == "device" {
		return fmt.Sprintf("the device %.20q", c.MatchValue)
	}
	return fmt.Sprintf("a condition of the kind %.40q", c.Type)
}
