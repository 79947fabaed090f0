package mail

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"embed"
	htmltemplate "html/template"
	netmail "net/mail"
	"slices"
	"strings"
	texttemplate "text/template"

	"github.com/google/uuid"
	gomail "github.com/wneessen/go-mail"

	"waypost/internal/core/access"
	"waypost/internal/core/brand"
	"waypost/internal/core/fault"
	"waypost/internal/core/ids"
)

// Message is one mail. All of it is plain text, and is escaped where it is rendered.
type Message struct {
	// About names the message for ProgressSQL, if anyone will ask.
	About      uuid.UUID `json:"-"`
	To         string    `json:"to"`
	Subject    string    `json:"subject"`
	Paragraphs []string  `json:"paragraphs"`
	// Button labels the link to Path, in the web app.
	Button   string `json:"button,omitempty"`
	Path     string `json:"path,omitempty"`
	Footnote string `json:"footnote,omitempty"`
	Chart    Chart  `json:"chart,omitempty"`
	Lists    []List `json:"lists,omitempty"`
	// Sender and Look stand in for the service's name and colours.
	Sender string     `json:"sender,omitempty"`
	Look   brand.Look `json:"look,omitzero"`
	// Unsubscribe is a path that shows a page, and to a POST stops such mail.
	Unsubscribe string `json:"unsubscribe,omitempty"`
}

// Chart is drawn as a table, since mail programs hold pictures back.
type Chart []Bar

// Bar is one of a chart's.
type Bar struct {
	Label string `json:"label"`
	Value int64  `json:"value"`
}

// Scale returns a bar's length, where the longest is full.
func (c Chart) Scale(bar Bar, full int64) int64 {
	longest := slices.MaxFunc(c, func(a, b Bar) int { return cmp.Compare(a.Value, b.Value) }).Value
	return (bar.Value*full + max(longest, 1) - 1) / max(longest, 1)
}

// List is some figures under a title.
type List struct {
	Title string `json:"title"`
	Items []Item `json:"items"`
}

// Item is one line of a list.
type Item struct {
	Name   string `json:"name"`
	Figure string `json:"figure"`
}

//go:embed message.html message.txt
var templates embed.FS

var (
	htmlBody = htmltemplate.Must(htmltemplate.ParseFS(templates, "message.html"))
	textBody = texttemplate.Must(texttemplate.ParseFS(templates, "message.txt"))
)

func (m *Mailer) render(message Message) (*gomail.Msg, error) {
	out := gomail.NewMsg()
	from, err := netmail.ParseAddress(m.settings.From)
	if err != nil {
		return nil, err
	}
	from.Name = cmp.Or(from.Name, m.service)
	out.FromMailAddress(from)
	out.ToMailAddress(&netmail.Address{Address: message.To})
	out.Subject(strings.Join(strings.Fields(message.Subject), " "))
	out.SetMessageIDWithValue(rand.Text() + "@" + m.app.Hostname)
	out.SetDateWithValue(m.now())
	out.SetGenHeader("Auto-Submitted", "auto-generated")
	view := struct {
		Message
		Service, URL, UnsubscribeURL string
	}{message, cmp.Or(message.Sender, m.service), m.link(message), m.link(Message{Path: message.Unsubscribe})}
	if message.Unsubscribe != "" {
		out.SetGenHeaderPreformatted(gomail.HeaderListUnsubscribe, "<"+view.UnsubscribeURL+">")
		out.SetGenHeader(gomail.HeaderListUnsubscribePost, "List-Unsubscribe=One-Click")
	}
	if kind, logo := brand.Picture(message.Look.Logo); logo != nil { // Mail programs show no data: URL.
		err := out.EmbedReader("logo", bytes.NewReader(logo), gomail.WithFileContentType(gomail.ContentType(kind)))
		if err != nil {
			return nil, err
		}
	}
	if err := out.SetBodyTextTemplate(textBody, view); err != nil {
		return nil, err
	}
	return out, out.AddAlternativeHTMLTemplate(htmlBody, view)
}

func (m *Mailer) link(message Message) string {
	if message.Path == "" {
		return ""
	}
	return m.app.String() + message.Path
}

const maxAddressBytes = 254

// Address returns an e-mail address as it is stored and compared: trimmed, and in lower case.
func Address(typed string) (string, error) {
	address := strings.ToLower(strings.TrimSpace(typed))
	if len(address) <= maxAddressBytes && fault.CheckText("email", address, maxAddressBytes) == nil {
		parsed, err := netmail.ParseAddress(address)
		if _, domain, _ := strings.Cut(address, "@"); err == nil && parsed.Address == address &&
			strings.Contains(domain, ".") && domain[0] != '[' {
			return address, nil
		}
	}
	return "", fault.At("email", fault.InvalidInput, "Enter an e-mail address, such as name@example.com.")
}

// DomainPath is a domain's screen in the web app.
func DomainPath(tenant, domain uuid.UUID) string {
	if tenant == access.PlatformTenant {
		return "/operator/domains/" + ids.Domain.Format(domain)
	}
	return "/w/" + ids.Tenant.Format(tenant) + "/domains/" + ids.Domain.Format(domain)
}

// LinksPath is a tenant's list of links in the web app.
func LinksPath(tenant uuid.UUID) string { return "/w/" + ids.Tenant.Format(tenant) + "/links" }

// LinkPath is a link's screen.
func LinkPath(tenant, link uuid.UUID) string { return LinksPath(tenant) + "/" + ids.Link.Format(link) }
