package answer

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/text/language"

	"waypost/internal/edge/routing"
)

// maxLanguagesBytes is far more than a browser sends, and bounds the work that a header can cause.
const maxLanguagesBytes = 512

// locale is a language tag, taken apart.
type locale struct {
	base language.Base
	// script is the likely one where the tag names none.
	script                   language.Script
	region                   language.Region
	namesScript, namesRegion bool
}

// locales keeps parsing off the path of a visit. New fails only for a size below one.
var locales, _ = lru.New[string, locale](2048)

var (
	bokmal    = language.MustParseBase("nb")
	norwegian = language.MustParseBase("no")
)

// localeOf returns the zero locale for a tag that cannot be read.
func localeOf(tag string) locale {
	l, known := locales.Peek(tag)
	if known {
		return l
	}
	if parsed, err := language.All.Parse(tag); err == nil && parsed != language.Und {
		_, script, region := parsed.Raw()
		l.base, _ = parsed.Base()
		l.script, _ = parsed.Script()
		l.region, _ = parsed.Region()
		l.namesScript, l.namesRegion = script != language.Script{}, region != language.Region{}
		if l.base == bokmal {
			l.base = norwegian
		}
	}
	locales.Add(strings.Clone(tag), l)
	return l
}

// covers reports whether a visitor's locale is a kind of this one: zh-Hant-TW is a kind of zh, zh-Hant and zh-TW.
func (l locale) covers(visitor locale) bool {
	switch {
	case l == locale{} || l.base != visitor.base:
		return false
	case l.namesRegion:
		return l.script == visitor.script && (visitor.namesRegion || visitor.namesScript) &&
			l.region.Contains(visitor.region)
	default:
		return !l.namesScript || l.script == visitor.script
	}
}

func covers(languages []string, tag string) bool {
	visitor := localeOf(tag)
	return slices.ContainsFunc(languages, func(named string) bool { return localeOf(named).covers(visitor) })
}

// PreferredLanguage returns the visitor's tag by which the rules judge them. It is in their first language, unless
// the link names its own: a later choice then counts if it comes before that one.
func PreferredLanguage(options *routing.Options, visit *Visit) string {
	if !slices.ContainsFunc(options.Rules, func(r routing.Rule) bool { return len(r.Languages) > 0 }) {
		return ""
	}
	accepted := acceptedLanguages(visit.Languages)
	for _, tag := range accepted {
		if options.Language == "" && localeOf(tag).base != localeOf(accepted[0]).base {
			break
		}
		ruled := slices.ContainsFunc(options.Rules, func(r routing.Rule) bool {
			return len(r.Languages) > 0 && firstUnmet(&r, visit, tag) == NoCondition
		})
		if ruled || options.Language != "" && localeOf(options.Language).base == localeOf(tag).base {
			return tag
		}
	}
	if len(accepted) == 0 {
		return ""
	}
	return accepted[0]
}

// LanguageAmong returns the first of some languages, such as "fr", that a header accepts, or else the first of them.
func LanguageAmong(offered []string, header string) string {
	for _, tag := range acceptedLanguages(header) {
		if base, _, _ := strings.Cut(tag, "-"); slices.Contains(offered, base) {
			return base
		}
	}
	return offered[0]
}

// acceptedLanguages reads an Accept-Language header, best first. language.ParseAcceptLanguage would parse every tag
// on every visit, and gives up the whole header for one bad tag.
func acceptedLanguages(header string) []string {
	type choice struct {
		tag    string
		weight float64
	}
	choices := make([]choice, 0, 8)
	for item := range strings.SplitSeq(strings.ToLower(header[:min(len(header), maxLanguagesBytes)]), ",") {
		tag, parameter, _ := strings.Cut(item, ";")
		if tag, weight := strings.TrimSpace(tag), weightOf(parameter); weight > 0 && tag != "" && tag != "*" {
			choices = append(choices, choice{tag, weight})
		}
	}
	slices.SortStableFunc(choices, func(a, b choice) int { return cmp.Compare(b.weight, a.weight) })
	tags := make([]string, len(choices))
	for i, c := range choices {
		tags[i] = c.tag
	}
	return tags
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
