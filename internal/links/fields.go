package links

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"waypost/ent"
	"waypost/internal/edge/routing"
)

// fields are what an edit can change. Their JSON form is stored with each version.
type fields struct {
	URL            string            `json:"url"`
	Title          *string           `json:"title,omitempty"`
	Notes          *string           `json:"notes,omitempty"`
	Tags           []string          `json:"tags,omitempty"`
	StartsAt       *time.Time        `json:"startsAt,omitempty"`
	ExpiresAt      *time.Time        `json:"expiresAt,omitempty"`
	ClickCap       *int64            `json:"clickCap,omitempty"`
	RedirectStatus int               `json:"redirectStatus"`
	Private        bool              `json:"private,omitempty"`
	Archived       bool              `json:"archived,omitempty"`
	Rules          []routing.Rule    `json:"rules,omitempty"`
	Variants       []routing.Variant `json:"variants,omitempty"`
	ExpiredURL     string            `json:"expiredUrl,omitempty"`
	ForwardQuery   bool              `json:"forwardQuery,omitempty"`
	ForwardPath    bool              `json:"forwardPath,omitempty"`
	Card           *routing.Card     `json:"card,omitempty"`
	// Password only tells one password from another. No guess can be tested against it.
	Password int64 `json:"password,omitempty"`
}

func fieldsOf(row *ent.Link) fields {
	options := routingOf(row)
	f := fields{
		URL: row.URL, Title: row.Title, Notes: row.Notes, Tags: row.Tags, StartsAt: row.StartsAt,
		ExpiresAt: row.ExpiresAt, ClickCap: row.ClickCap,
		RedirectStatus: row.RedirectStatus, Private: row.Private, Archived: row.Archived, Rules: options.Rules,
		Variants:   options.Variants,
		ExpiredURL: options.ExpiredURL, ForwardQuery: options.ForwardQuery, ForwardPath: options.ForwardPath,
		Card: options.Card,
	}
	if options.PasswordHash != "" {
		f.Password = digest(options.PasswordHash)
	}
	return f
}

// asEdit sets every field but the password and archiving.
func (f fields) asEdit() UpdateInput {
	return UpdateInput{
		URL: To(f.URL), Title: ToOptional(f.Title), Notes: ToOptional(f.Notes), Tags: To(f.Tags),
		StartsAt:  ToOptional(f.StartsAt),
		ExpiresAt: ToOptional(f.ExpiresAt), ClickCap: ToOptional(f.ClickCap), RedirectStatus: To(f.RedirectStatus),
		Private: To(f.Private),
		Rules:   To(f.Rules), Variants: To(f.Variants), ExpiredURL: To(f.ExpiredURL), ForwardQuery: To(f.ForwardQuery),
		ForwardPath: To(f.ForwardPath),
		Card:        ToOptional(f.Card),
	}
}

// Change is one field that differs between two versions, in words. An empty value is not set.
type Change struct{ Field, From, To string }

func changesBetween(before, after fields) (changes []Change) {
	was := before.inWords()
	for i, now := range after.inWords() {
		if was[i] != now {
			changes = append(changes, Change{Field: now[0], From: was[i][1], To: now[1]})
		}
	}
	if before.Password != after.Password {
		change := Change{
			Field: "password", From: when(before.Password != 0, "set"), To: when(after.Password != 0, "set"),
		}
		if change.From == change.To {
			change.To = "another"
		}
		changes = append(changes, change)
	}
	return changes
}

// inWords gives each field's name and value. Two values that differ never read the same.
func (f fields) inWords() [][2]string {
	var rules, variants, tags []string
	for _, rule := range f.Rules {
		rules = append(rules, ruleInWords(rule))
	}
	for _, variant := range f.Variants {
		variants = append(variants, fmt.Sprintf("%s (weight %d)", variant.URL, variant.Weight))
	}
	for _, tag := range f.Tags {
		tags = append(tags, "“"+tag+"”")
	}
	var card string
	if f.Card != nil {
		card = strings.TrimSpace(f.Card.Title + "\n" + f.Card.Description + "\n" + f.Card.ImageURL)
	}
	return [][2]string{
		{"destination", f.URL}, {"title", *cmp.Or(f.Title, new(""))}, {"notes", *cmp.Or(f.Notes, new(""))},
		{"tags", strings.Join(tags, ", ")},
		{"start", timeInWords(f.StartsAt)}, {"expiry", timeInWords(f.ExpiresAt)},
		{"click cap", when(f.ClickCap != nil, strconv.FormatInt(*cmp.Or(f.ClickCap, new(int64(0))), 10))},
		{"redirect status", strconv.Itoa(f.RedirectStatus)}, {"privacy", when(f.Private, "private")},
		{"archiving", when(f.Archived, "archived")},
		{"rules", strings.Join(rules, "\n")}, {"split", strings.Join(variants, "\n")},
		{"destination after expiry", f.ExpiredURL},
		{"query forwarding", when(f.ForwardQuery, "on")}, {"path forwarding", when(f.ForwardPath, "on")},
		{"social card", card},
	}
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
