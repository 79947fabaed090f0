package pages

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"html"
	"strings"
)

// Languages are those of the catalogue. The first is for a visitor who accepts none of them.
var Languages = []string{"en", "fr", "es", "pt", "de", "ar"}

//go:embed catalogue.json
var catalogueFile []byte

// phrases holds each phrase by its name and its language.
var phrases = func() map[string]map[string]string {
	var catalogue struct{ Phrases map[string]map[string]string }
	if err := json.Unmarshal(catalogueFile, &catalogue); err != nil {
		panic(err)
	}
	return catalogue.Phrases
}()

func (v Visitor) language() string { return cmp.Or(v.Language, Languages[0]) }

// say returns a phrase as plain text, or nothing if the catalogue has none of that name.
func (v Visitor) say(name string) string { return phrases[name][v.language()] }

// sayAround returns a phrase as HTML, with some HTML in its gap.
func (v Visitor) sayAround(name, inner string) string {
	return strings.Replace(html.EscapeString(v.say(name)), "{}", inner, 1)
}

// notice is the page whose phrases begin with a name.
func (v Visitor) notice(name string) page {
	return page{title: v.say(name + ".title"), body: paragraphs(v.say(name+".message"), v.say(name+".advice"))}
}
