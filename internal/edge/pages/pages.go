// Package pages owns what a visitor sees when there is no redirect. The platform's
// pages are rendered once and shared, so callers must not modify the bytes.
package pages

import (
	"bytes"
	_ "embed"
	"html"
	"net/url"
	"strings"
)

// ContentSecurityPolicy allows a page its own styles, icon and logo, and nothing else.
const ContentSecurityPolicy = "default-src 'none'; style-src 'unsafe-inline'; img-src 'self' data:; base-uri 'none'; " +
	"form-action 'none'; frame-ancestors 'none'"

var (
	//go:embed page.html
	layout string
	//go:embed favicon.ico
	favicon []byte

	robots = []byte("User-agent: *\nAllow: /\n")
)

type page struct {
	Title, Message, Advice string
	// BlockNotes is HTML, and is set on blocked pages only.
	BlockNotes string
}

// render escapes the text itself. html/template looks methods up by name, so the linker would
// keep every method of every package, and the binary would be far larger.
func (p page) render() []byte {
	class, paragraphs := "notice", "<p>"+html.EscapeString(p.Message)+"</p>"
	if p.Advice != "" {
		paragraphs += "\n<p>" + html.EscapeString(p.Advice) + "</p>"
	}
	if p.BlockNotes != "" {
		class, paragraphs = "blocked", paragraphs+"\n"+p.BlockNotes
	}
	fields := strings.NewReplacer("{{title}}", html.EscapeString(p.Title), "{{class}}", class,
		"{{paragraphs}}", paragraphs)
	return []byte(fields.Replace(layout))
}

var (
	unknownText = page{
		Title:   "Link not found",
		Message: "There is no link at this address.",
		Advice: "If you typed it, check each character: capital letters can matter, and 0 and O, or 1, l and I, " +
			"are easy to mix up.",
	}
	expiredText = page{
		Title:   "This link has expired",
		Message: "It was set to work for a limited time, and that time has passed.",
		Advice:  "Ask whoever shared it for a new one.",
	}
	deactivatedText = page{
		Title:   "This link has been deactivated",
		Message: "Its owner has turned it off.",
		Advice:  "Ask whoever shared it whether there is a new one.",
	}
	unknown, expired, deactivated = unknownText.render(), expiredText.render(), deactivatedText.render()

	unavailable = page{
		Title:   "Temporarily unavailable",
		Message: "We can’t look up this link right now. The problem is on our side.",
		Advice:  "Please try again shortly.",
	}.render()
	tooMany = page{
		Title:   "Too many requests",
		Message: "A lot of requests have come from your network in a short time.",
		Advice:  "Please wait a minute, then try again.",
	}.render()
	home = page{
		Title:   "This address serves short links",
		Message: "A short link is this address followed by a slash and a code. It takes you on to another page.",
		Advice:  "If you were following one, check that you have all of it, including the part after the slash.",
	}.render()
)

// WithReportLink returns a copy of a page that links to the report form of the web app at appURL.
// The form has the short URL filled in, if there is one. With no appURL, it returns the page.
func WithReportLink(page []byte, appURL, shortURL string) []byte {
	if appURL == "" {
		return page
	}
	form := appURL + "/report"
	if shortURL != "" {
		form += "?link=" + url.QueryEscape(shortURL)
	}
	const end = "</main>"
	return bytes.Replace(page, []byte(end),
		[]byte("<footer>"+anchor(form, "Report a harmful link")+"</footer>\n"+end), 1)
}

func anchor(href, label string) string {
	return `<a href="` + html.EscapeString(href) + `">` + html.EscapeString(label) + "</a>"
}

// Unknown is the page for a link that is unknown, deleted or not started yet.
func Unknown() []byte { return unknown }

// Expired is the page for a link past its expiry.
func Expired() []byte { return expired }

// Deactivated is the page for a link that its owner turned off.
func Deactivated() []byte { return deactivated }

// Unavailable is the page for a 503.
func Unavailable() []byte { return unavailable }

// TooMany is the page for a 429.
func TooMany() []byte { return tooMany }

// Home is the page for "/".
func Home() []byte { return home }

// Favicon is the icon, in ICO format.
func Favicon() []byte { return favicon }

// Robots is robots.txt. It allows everything, or links would get no previews.
func Robots() []byte { return robots }
