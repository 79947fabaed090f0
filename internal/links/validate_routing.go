package links

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/language"

	"waypost/internal/core/fault"
	"waypost/internal/edge/destination"
	"waypost/internal/edge/routing"
)

const (
	maxRules            = 20
	maxVariants         = 10
	maxWeight           = 1000
	maxCountries        = 250
	maxLanguages        = 30
	maxParamChars       = 200
	maxDestinationBytes = 32 << 10
)

var languageTag = regexp.MustCompile(`^[a-z]{2,3}(-[a-z0-9]{2,8}){0,3}$`)

// checkRules returns copies, tidied.
func checkRules(given []routing.Rule) ([]routing.Rule, error) {
	if len(given) > maxRules {
		return nil, fault.At("rules", fault.InvalidInput, "A link has at most %d rules.", maxRules)
	}
	rules := append([]routing.Rule(nil), given...)
	for i := range rules {
		if err := checkRule(&rules[i], fmt.Sprintf("rules.%d.", i)); err != nil {
			return nil, err
		}
	}
	return rules, nil
}

func checkRule(rule *routing.Rule, within string) (err error) {
	if len(rule.Countries) > maxCountries || len(rule.Languages) > maxLanguages {
		return fault.At(within+"countries", fault.InvalidInput, "A rule has at most %d countries and %d languages.",
			maxCountries, maxLanguages)
	}
	rule.Countries, rule.Languages = tidySet(rule.Countries, strings.ToUpper), tidySet(rule.Languages, strings.ToLower)
	rule.Platforms = slices.Compact(slices.Sorted(slices.Values(rule.Platforms)))
	for _, code := range rule.Countries {
		if region, err := language.ParseRegion(code); err != nil || len(code) != 2 || !region.IsCountry() ||
			region.Canonicalize().String() != code {
			return fault.At(within+"countries", fault.InvalidInput,
				"%.20q is not a country's ISO 3166 code, such as GH or GB.", code)
		}
	}
	for _, tag := range rule.Languages {
		if err := checkLanguage(within+"languages", tag); err != nil {
			return err
		}
	}
	if rule.From, err = checkTime(within+"from", rule.From); err != nil {
		return err
	}
	if rule.Until, err = checkTime(within+"until", rule.Until); err != nil {
		return err
	}
	switch {
	case rule.From != nil && rule.Until != nil && !rule.From.Before(*rule.Until):
		return fault.At(within+"until", fault.InvalidInput, "The rule would end before it begins.")
	case rule.QueryName == "" && rule.QueryValue != nil:
		return fault.At(within+"queryName", fault.InvalidInput, "Name the parameter that must have this value.")
	case len(rule.Countries)+len(rule.Platforms)+len(rule.Languages) == 0 && rule.From == nil && rule.Until == nil &&
		rule.QueryName == "":
		return fault.At(within+"countries", fault.InvalidInput, "A rule needs at least one condition.")
	}
	return cmp.Or(checkTextAt(within, "queryName", rule.QueryName, maxParamChars),
		checkTextAt(within, "queryValue", *cmp.Or(rule.QueryValue, new("")), maxParamChars))
}

func checkLanguage(field, tag string) error {
	if _, err := language.Parse(tag); err != nil || !languageTag.MatchString(tag) {
		return fault.At(field, fault.InvalidInput, "%.20q is not a language tag, such as fr or pt-BR.", tag)
	}
	return nil
}

func checkVariants(given []routing.Variant) ([]routing.Variant, error) {
	if len(given) == 1 || len(given) > maxVariants {
		return nil, fault.At("variants", fault.InvalidInput, "A split has between 2 and %d destinations.", maxVariants)
	}
	for i, variant := range given {
		if variant.Weight < 1 || variant.Weight > maxWeight {
			return nil, fault.At(fmt.Sprintf("variants.%d.weight", i), fault.InvalidInput,
				"A weight is between 1 and %d.", maxWeight)
		}
	}
	return append([]routing.Variant(nil), given...), nil
}

func checkCard(given *routing.Card) (checked *routing.Card, err error) {
	if given == nil {
		return checked, nil
	}
	card := routing.Card{
		Title: strings.TrimSpace(given.Title), Description: strings.TrimSpace(given.Description),
		ImageURL: strings.TrimSpace(given.ImageURL),
	}
	if card.Title == "" {
		return nil, fault.At("card.title", fault.InvalidInput, "A card needs a title.")
	}
	if card.ImageURL != "" {
		image, err := destination.Parse(card.ImageURL)
		if card.ImageURL = image.Location; err != nil || len(card.ImageURL) > 2048 {
			return nil, fault.At("card.imageUrl", fault.InvalidURL,
				"Give the picture's http or https address, of at most 2,048 characters.")
		}
	}
	return &card, cmp.Or(checkTextAt("card.", "title", card.Title, 200),
		checkTextAt("card.", "description", card.Description, 500))
}

// checkUTM returns nil for parameters that are all blank.
func checkUTM(given *routing.UTM) (checked *routing.UTM, err error) {
	utm := *cmp.Or(given, &routing.UTM{})
	for i, value := range utm.Fields() {
		*value = strings.TrimSpace(*value)
		err = cmp.Or(err, checkTextAt("utm.", routing.UTMNames[i], *value, maxParamChars))
	}
	if utm != (routing.UTM{}) {
		checked = &utm
	}
	return checked, err
}

// checkTextAt is fault.CheckText for a field within another.
func checkTextAt(within, field, text string, maxChars int) error {
	if err := fault.CheckText(field, text, maxChars); err != nil {
		return fault.At(within+field, fault.InvalidInput, "%s", err)
	}
	return nil
}

// tidySet returns the texts trimmed, in one case, sorted and each once.
func tidySet(texts []string, recase func(string) string) (set []string) {
	for _, text := range texts {
		if text = recase(strings.Join(strings.Fields(text), " ")); text != "" {
			set = append(set, text)
		}
	}
	slices.Sort(set)
	return slices.Compact(set)
}
