package links

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"waypost/ent"
	"waypost/internal/edge/routing"
	"waypost/internal/platform/audit"
)

// snapshot is a link's settings, as they are stored with each version.
type snapshot struct {
	Settings
	// Password only tells one password from another. No guess can be tested against it.
	Password int64 `json:"password,omitempty"`
}

func snapshotOf(row *ent.Link) snapshot {
	taken := snapshot{Settings: settingsOf(row)}
	if hash := taken.Settings.Password; hash != "" {
		taken.Settings.Password, taken.Password = "", digest(hash)
	}
	return taken
}

func changesBetween(before, after snapshot) (changes audit.Changes) {
	for _, one := range allSettings {
		changes.Note(one.label, one.inWords(&before.Settings), one.inWords(&after.Settings))
	}
	if before.Password != after.Password {
		change := audit.Change{
			Field: "password", From: when(before.Password != 0, "set"), To: when(after.Password != 0, "set"),
		}
		if change.From == change.To {
			change.To = "another"
		}
		changes = append(changes, change)
	}
	return changes
}

// inWords never gives the same for two values that differ.
func (s setting) inWords(settings *Settings) string {
	field := s.in(settings)
	if field.IsZero() {
		return ""
	}
	switch value := field.Interface().(type) {
	case bool:
		return s.whenOn
	case *bool:
		return when(*value, s.whenOn)
	case *time.Time:
		return timeInWords(value)
	case []string:
		return joined(value, ", ", func(text string) string { return "“" + text + "”" })
	case []routing.Rule:
		return joined(value, "\n", ruleInWords)
	case []routing.Variant:
		return joined(value, "\n", func(v routing.Variant) string {
			return fmt.Sprintf("%s (weight %d)", v.URL, v.Weight)
		})
	case *routing.UTM:
		var lines []string
		for i, text := range value.Fields() {
			if *text != "" {
				lines = append(lines, routing.UTMNames[i]+": "+*text)
			}
		}
		return strings.Join(lines, "\n")
	case *routing.Page:
		return pageInWords(value)
	case *routing.Card:
		return strings.TrimSpace(value.Title + "\n" + value.Description + "\n" + value.ImageURL)
	}
	return fmt.Sprint(reflect.Indirect(field))
}

func joined[T any](items []T, separator string, inWords func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = inWords(item)
	}
	return strings.Join(texts, separator)
}

func pageInWords(page *routing.Page) string {
	lines := []string{page.Title, page.Text, when(page.Picture != "", fmt.Sprintf("picture %08x",
		uint32(digest(page.Picture))))}
	for _, button := range page.Buttons {
		lines = append(lines, button.Label+" → "+button.URL)
	}
	for i, text := range cmp.Or(page.Contact, &routing.Contact{}).Fields() {
		lines = append(lines, when(*text != "", routing.ContactFields[i]+": "+*text))
	}
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
}

func ruleInWords(rule routing.Rule) string {
	var conditions []string
	add := func(label, text string) {
		if text != "" {
			conditions = append(conditions, label+text)
		}
	}
	add("in ", strings.Join(rule.Countries, " or "))
	add("on ", strings.ReplaceAll(strings.Trim(fmt.Sprint(rule.Platforms), "[]"), " ", " or "))
	add("speaking ", strings.Join(rule.Languages, " or "))
	add("from ", timeInWords(rule.From))
	add("until ", timeInWords(rule.Until))
	add("with ?", rule.QueryName+when(rule.QueryValue != nil, "="+*cmp.Or(rule.QueryValue, new(""))))
	return strings.Join(conditions, ", ") + " → " + rule.URL
}

func timeInWords(at *time.Time) string {
	if at == nil {
		return ""
	}
	return at.UTC().Format("2006-01-02 15:04:05.999999 UTC")
}

func when(holds bool, text string) string {
	if holds {
		return text
	}
	return ""
}
