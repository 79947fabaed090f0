package pages

import (
	"html"
	"net/mail"
	"net/url"
	"strings"
)

const blockedTitle = "This link has been blocked"

var blockedFor = map[string]page{
	"phishing": {
		Message: "It was blocked for phishing: posing as someone you trust to get your password, money or personal details.",
		Advice:  "If you opened it earlier and entered a password, change that password. If you gave payment details, tell your bank or provider.",
	},
	"malware": {
		Message: "It was blocked for spreading malware: software that can harm your device or steal from it.",
		Advice:  "If you downloaded something from it earlier, don’t open it, and run a security check on your device.",
	},
	"spam":      {Message: "It was blocked for being used in spam."},
	"legal":     {Message: "It was blocked to comply with a legal order."},
	"suspended": {Message: "The account that it belongs to has been suspended."},
	"other":     {Message: "It was blocked for breaking this service’s rules."},
}

// appeal is where to contest a block. It is zero if the operator named nowhere.
type appeal struct{ Href, Label string }

func (a *appeal) paragraph() string {
	to := "the operator of this service"
	if a.Href != "" {
		to = `<a href="` + html.EscapeString(a.Href) + `">` + html.EscapeString(a.Label) + "</a>"
	}
	return `<p class="appeal">Is this a mistake? To appeal, send this link’s address to ` + to + ".</p>"
}

// Blocked renders the page for a link that the platform stopped. An unknown reason reads as
// "other". contact is the operator's https URL or e-mail address for appeals, or empty.
func Blocked(reason, contact string) []byte {
	p, known := blockedFor[reason]
	if !known {
		p = blockedFor["other"]
	}
	p.Title, p.Appeal = blockedTitle, appealTo(contact)
	return p.render()
}

// IsContact reports whether a blocked page can link to contact.
func IsContact(contact string) bool { return appealTo(contact).Href != "" }

func appealTo(contact string) *appeal {
	contact = strings.TrimSpace(contact)
	if u, err := url.Parse(contact); err == nil && u.Scheme == "https" && u.Host != "" {
		return &appeal{Href: u.String(), Label: strings.TrimSuffix(u.Host+u.Path, "/")}
	}
	if address, err := mail.ParseAddress(strings.TrimPrefix(contact, "mailto:")); err == nil {
		return &appeal{Href: "mailto:" + address.Address, Label: address.Address}
	}
	return &appeal{}
}
