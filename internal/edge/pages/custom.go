package pages

import (
	"cmp"
	_ "embed"
	"fmt"
	"html"
	"math"
	"net/url"
	"strconv"
	"strings"

	"waypost/internal/edge/projection"
)

const defaultColour = 0x0f6b62

//go:embed custom.html
var customLayout string

var wording = map[string]page{"unknown": unknownText, "expired": expiredText, "deactivated": deactivatedText}

// Custom renders a domain's own page for "unknown", "expired" or "deactivated". A field that is
// empty or malformed takes the platform's default.
func Custom(state string, own projection.Page) []byte {
	text, known := wording[state]
	if !known {
		text = unknownText
	}
	if own == (projection.Page{}) {
		return text.render()
	}
	paragraphs := []string{text.Message, text.Advice}
	if own.Message != "" {
		paragraphs = strings.Split(own.Message, "\n")
	}
	title := html.EscapeString(cmp.Or(own.Title, text.Title))

	var content strings.Builder
	if isLogo(own.Logo) {
		content.WriteString(`<img alt="" src="` + html.EscapeString(own.Logo) + "\">\n")
	}
	content.WriteString(`<h1 dir="auto">` + title + "</h1>\n")
	for _, paragraph := range paragraphs {
		if paragraph = strings.TrimSpace(paragraph); paragraph != "" {
			content.WriteString(`<p dir="auto">` + html.EscapeString(paragraph) + "</p>\n")
		}
	}
	if to, err := url.Parse(own.ButtonURL); err == nil && (to.Scheme == "https" || to.Scheme == "http") &&
		to.Host != "" {
		label := cmp.Or(own.ButtonLabel, "Go to "+to.Hostname())
		content.WriteString(`<a dir="auto" href="` + html.EscapeString(own.ButtonURL) + `">` +
			html.EscapeString(label) + "</a>\n")
	}
	colour := parseColour(own.Colour)
	colours := fmt.Sprintf("--brand:#%06x;--on-brand:%s", colour, inkOn(colour))
	// The content goes in last, so that a placeholder in the owner's text stays text.
	head, tail, _ := strings.Cut(customLayout, "{{content}}")
	head = strings.Replace(strings.Replace(head, "{{colours}}", colours, 1), "{{title}}", title, 1)
	return []byte(head + content.String() + tail)
}

func isLogo(logo string) bool {
	kind, _, found := strings.Cut(logo, ";base64,")
	return found && (kind == "data:image/png" || kind == "data:image/jpeg" || kind == "data:image/webp")
}

func parseColour(text string) uint64 {
	digits, found := strings.CutPrefix(text, "#")
	colour, err := strconv.ParseUint(digits, 16, 24)
	if !found || len(digits) != 6 || err != nil {
		return defaultColour
	}
	return colour
}

// inkOn picks black or white, whichever contrasts more by WCAG's measure. That is at least 4.5 to 1.
func inkOn(colour uint64) string {
	linear := func(channel uint64) float64 {
		share := float64(channel&0xff) / 0xff
		if share <= 0.04045 {
			return share / 12.92
		}
		return math.Pow((share+0.055)/1.055, 2.4)
	}
	luminance := 0.2126*linear(colour>>16) + 0.7152*linear(colour>>8) + 0.0722*linear(colour)
	if (luminance+0.05)/0.05 > 1.05/(luminance+0.05) {
		return "#000"
	}
	return "#fff"
}
