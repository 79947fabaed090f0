package linkfile

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"waypost/internal/edge/routing"
)

// ShlinkRule holds if all of its conditions do.
type ShlinkRule struct {
	LongURL    string
	Priority   int
	Conditions []ShlinkCondition
}

// ShlinkCondition is one thing that a rule asks of a visit.
type ShlinkCondition struct{ Type, MatchKey, MatchValue string }

var platforms = map[string][]routing.Platform{
	"android": {routing.Android},
	"ios":     {routing.IOS},
	"mobile":  {routing.Android, routing.IOS},
	"desktop": {routing.Desktop},
	"windows": {routing.Windows},
	"macos":   {routing.MacOS},
	"linux":   {routing.Linux},
}

// AddShlinkRules adds to the row's routing. A rule that cannot be expressed here is one of the row's Losses.
func AddShlinkRules(row *Row, rules []ShlinkRule) {
	if len(rules) > math.MaxUint8 {
		row.Problem = fmt.Sprintf("The link has %d redirect rules, which is too many.", len(rules))
		return
	}
	slices.SortStableFunc(rules, func(a, b ShlinkRule) int { return cmp.Compare(a.Priority, b.Priority) })
	for _, from := range rules {
		rule := routing.Rule{Number: row.Routing.Numbered + 1, URL: from.LongURL}
		if at := slices.IndexFunc(from.Conditions, func(c ShlinkCondition) bool { return !c.addTo(&rule) }); at >= 0 {
			row.lose("a redirect rule that depends on " + from.Conditions[at].describe())
		} else if len(from.Conditions) > 0 { // In Shlink one with none takes nobody.
			row.Routing.Rules, row.Routing.Numbered = append(row.Routing.Rules, rule), rule.Number
		}
	}
}

// addTo fails on a second condition of a kind: ours would mean either, where Shlink's mean both.
func (c ShlinkCondition) addTo(rule *routing.Rule) bool {
	at, isTime := parseDate(c.MatchValue, time.UTC)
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
	case c.Type == "after-date" && rule.From == nil && isTime:
		rule.From = &at.dayFirst
	case c.Type == "before-date" && rule.Until == nil && isTime:
		rule.Until = &at.dayFirst
	default:
		return false
	}
	return true
}

// describe leaves out other values, which can be IP addresses.
func (c ShlinkCondition) describe() string {
	if c.Type == "device" {
		return fmt.Sprintf("the device %.20q", c.MatchValue)
	}
	return fmt.Sprintf("a condition of the kind %.40q", c.Type)
}
