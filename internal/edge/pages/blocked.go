package pages

import (
	"cmp"
	"html"
	"net/mail"
	"net/url"
	"strings"

	"waypost/internal/edge/projection"
)

const blockedStyle = "svg{fill:var(--stop)}\n.credit{font-size:.875rem}\n" +
	".appeal{margin-top:1.75rem;padding-top:1.25rem;border-top:1px solid var(--line)}\n"

// Block is what a blocked link's page tells.
type Block struct {
	// An unknown Reason reads as "other".
	Reason string
	// Credit names the feed whose listing led to the block, if one did.
	Credit string
	// Contact is the operator's https URL or e-mail address, and may be empty.
	Contact string
}

// Blocked renders the page for a link that the platform stopped. It never takes the domain's look.
func (v Visitor) Blocked(b Block) []byte {
	v.Look = projection.Page{}
	message, credit := cmp.Or(v.say(b.Reason+".message"), v.say("other.message")), ""
	if b.Credit != "" {
		message, credit = cmp.Or(v.say(b.Reason+".suspected"), message), v.credit(b.Credit, b.Reason)
	}
	return v.render(page{
		title: v.say("blocked.title"), style: blockedStyle, reportable: true,
		body: paragraphs(message, v.say(b.Reason+".advice")) + credit +
			`<p class="appeal">` + v.sayAround("appeal.question", "") + " " + v.howToAppeal(b.Contact) + "</p>\n",
	})
}

func (v Visitor) howToAppeal(contact string) string {
	contact = contactLink(contact)
	if v.AppURL == "" {
		return v.sayAround("appeal.send", cmp.Or(contact, html.EscapeString(v.say("appeal.operator"))))
	}
	form := anchor(v.AppURL+"/appeal?link="+url.QueryEscape(v.ShortURL), v.say("appeal.form"))
	if contact == "" {
		return form + "."
	}
	return form + v.sayAround("appeal.orSend", contact)
}

// IsContact reports whether a blocked page can link to contact.
func IsContact(contact string) bool { return contactLink(contact) != "" }

func contactLink(contact string) string {
	contact = strings.TrimSpace(contact)
	if u, err := url.Parse(contact); err == nil && u.Scheme == "https" && u.Host != "" {
		return anchor(u.String(), strings.TrimSuffix(u.Host+u.Path, "/"))
	}
	if address, err := mail.ParseAddress(strings.TrimPrefix(contact, "mailto:")); err == nil {
		return anchor("mailto:"+address.Address, address.Address)
	}
	return ""
}
