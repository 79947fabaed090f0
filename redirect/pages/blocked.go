package pages

import (
	"net/mail"
	"net/url"
	"strings"
	"sync"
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

type blockedKey struct{ reason, contact string }

// An operator has one contact, so this holds one page per reason.
var blockedPages sync.Map

// Blocked is the page for a link that the platform stopped. An unknown reason
// reads as "other". contact is the operator's https URL or e-mail address for
// appeals, or empty; it must not come from a request, as each page is kept.
func Blocked(reason, contact string) []byte {
	if _, known := blockedFor[reason]; !known {
		reason = "other"
	}
	if html, ok := blockedPages.Load(blockedKey{reason, contact}); ok {
		return html.([]byte)
	}
	p := blockedFor[reason]
	p.Title, p.Appeal = blockedTitle, appealTo(contact)
	html := p.render()
	blockedPages.Store(blockedKey{reason, contact}, html)
	return html
}

func appealTo(contact string) *appeal {
	contact = strings.TrimSpace(contact)
	if u, err := url.Parse(contact); err == nil && u.Scheme == "https" && u.Host != "" {
		return &appeal{Href: contact, Label: strings.TrimSuffix(u.Host+u.Path, "/")}
	}
	if address, err := mail.ParseAddress(strings.TrimPrefix(contact, "mailto:")); err == nil {
		return &appeal{Href: "mailto:" + address.Address, Label: address.Address}
	}
	return &appeal{}
}
