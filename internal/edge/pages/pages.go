// Package pages owns what a visitor sees when there is no redirect.
package pages

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html"
	"net/url"
	"strings"

	"waypost/internal/edge/projection"
)

const ownContent = "default-src 'none'; style-src 'unsafe-inline'; img-src 'self' data:; base-uri 'none'; " +
	"frame-ancestors 'none'"

// ContentSecurityPolicy allows a page its own styles, icon and logo, and nothing else.
const ContentSecurityPolicy = ownContent + "; form-action 'none'"

// allowing has no form-action, since browsers apply that to the redirect after a post too.
func allowing(script string) string {
	sum := sha256.Sum256([]byte(script))
	return ownContent + "; script-src 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

var (
	//go:embed page.html
	layout string
	//go:embed favicon.ico
	favicon []byte

	robots = []byte("User-agent: *\nAllow: /\n")
)

const (
	signpost = `<svg width="48" height="48" viewBox="0 0 16 16" aria-hidden="true">` +
		`<path d="M5 1h2v2h5l3 3-3 3H7v6H5V9H1V3h4z"/></svg>` + "\n"
	buttonStyle = `button,.button{display:block;box-sizing:border-box;width:100%;margin-top:.75rem;` +
		`padding:.625rem .75rem;border:1px solid #0005;border-radius:.5rem;background:var(--brand);` +
		`color:var(--on-brand);font:inherit;font-weight:600;text-align:center;text-decoration:none;` +
		"cursor:pointer}\n"
)

// Visitor is whom a page is for, and where. Its zero value gets the platform's pages, in English.
type Visitor struct {
	// Language is one of Languages.
	Language string
	// Look has the domain's logo and colour.
	Look projection.Page
	// AppURL is the web app's origin. Without it, no page links to the app.
	AppURL string
	// ShortURL is the link that a page is about.
	ShortURL string
	// ScannedURL is the address in the QR code that brought the visitor to no link.
	ScannedURL string
}

// page has a title of plain text. The rest is HTML.
type page struct {
	title, style, head, body string
	// picture takes the place of the platform's mark or the domain's logo.
	picture string
	// reportable pages link to the form for reporting abuse.
	reportable bool
}

// render escapes nothing but the title. html/template looks methods up by name, so the linker would
// keep every method of every package, and the binary would be far larger.
func (v Visitor) render(p page) []byte {
	language, mark := `lang="`+v.language()+`"`, signpost
	if v.Language == "ar" {
		language += ` dir="rtl"`
	}
	if v.Look.Logo != "" || v.Look.Colour != "" {
		p.style, mark = styleOf(v.Look)+p.style, image("logo", v.Look.Logo)
	}
	if p.picture != "" {
		mark = p.picture
	}
	if p.reportable && v.AppURL != "" {
		p.body += v.footer()
	}
	// One pass, so that a placeholder in an owner's text stays text.
	return []byte(strings.NewReplacer("{{language}}", language, "{{title}}", html.EscapeString(p.title),
		"{{style}}", p.style, "{{head}}", p.head, "{{mark}}", mark, "{{body}}", p.body).Replace(layout))
}

func (v Visitor) footer() string {
	form, assign := v.AppURL+"/report", ""
	if v.ShortURL != "" {
		form += "?link=" + url.QueryEscape(v.ShortURL)
	}
	if v.ScannedURL != "" {
		assign = anchor(v.AppURL+"/assign?link="+url.QueryEscape(v.ScannedURL), v.say("assign"))
	}
	return "<footer>" + assign + anchor(form, v.say("report")) + "</footer>\n"
}

func paragraphs(texts ...string) (out string) {
	for _, text := range texts {
		if text = strings.TrimSpace(text); text != "" {
			out += `<p dir="auto">` + html.EscapeString(text) + "</p>\n"
		}
	}
	return out
}

func anchor(href, label string) string {
	return `<a href="` + html.EscapeString(href) + `">` + html.EscapeString(label) + "</a>"
}

func button(href, label string) string {
	return `<a class="button" dir="auto"` + strings.TrimPrefix(anchor(href, label), "<a") + "\n"
}

// image returns nothing for what is not a picture of a safe kind.
func image(class, dataURL string) string {
	kind, _, found := strings.Cut(dataURL, ";base64,")
	if !found || kind != "data:image/png" && kind != "data:image/jpeg" && kind != "data:image/webp" {
		return ""
	}
	return `<img class="` + class + `" alt="" src="` + html.EscapeString(dataURL) + "\">\n"
}

// Unavailable is the page for a 503.
func (v Visitor) Unavailable() []byte { return v.render(v.notice("unavailable")) }

// TooMany is the page for a 429.
func (v Visitor) TooMany() []byte { return v.render(v.notice("limited")) }

// Home is the page for "/".
func (v Visitor) Home() []byte {
	p := v.notice("home")
	p.reportable = true
	return v.render(p)
}

// Favicon is the icon, in ICO format.
func Favicon() []byte { return favicon }

// Robots is robots.txt. It allows everything, or links would get no previews.
func Robots() []byte { return robots }
