package pages

import (
	"cmp"
	"fmt"
	"math"
	"net/url"
	"strconv"
	"strings"

	"waypost/internal/edge/projection"
)

const defaultColour = 0x0f6b62

// Terminal renders the page for "unknown", "expired" or "deactivated", with any fields of the domain's own. One that is
// empty or malformed takes the default.
func (v Visitor) Terminal(state string, own projection.Page) []byte {
	p := v.notice(state)
	p.title, p.reportable = cmp.Or(own.Title, p.title), true
	if own.Message != "" {
		p.body = paragraphs(strings.Split(own.Message, "\n")...)
	}
	if to, err := url.Parse(own.ButtonURL); err == nil && (to.Scheme == "https" || to.Scheme == "http") &&
		to.Host != "" {
		p.style = buttonStyle
		p.body += button(own.ButtonURL, cmp.Or(own.ButtonLabel, strings.Replace(v.say("goTo"), "{}", to.Hostname(), 1)))
	}
	if own != (projection.Page{}) {
		v.Look.Logo = cmp.Or(own.Logo, v.Look.Logo)
		v.Look.Colour = cmp.Or(own.Colour, v.Look.Colour, fmt.Sprintf("#%06x", defaultColour))
	}
	return v.render(p)
}

// styleOf keeps to a white page, which is what logos are drawn for.
func styleOf(look projection.Page) string {
	colour := parseColour(look.Colour)
	return fmt.Sprintf(":root{color-scheme:only light;--page:#fff;--text:#1d2524;--soft:#525d5b;--accent:#525d5b;"+
		"--stop:#b03a26;--brand:#%06x;--on-brand:%s}\nbody{border-top:.5rem solid var(--brand)}\n"+
		".logo{display:block;max-width:min(14rem,100%%);max-height:4rem;margin-bottom:1.5rem}\n", colour, inkOn(colour))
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
