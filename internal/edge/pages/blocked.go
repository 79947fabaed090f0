package pages

import (
	"cmp"
	"net/mail"
	"net/url"
	"strings"
)

const blockedTitle = "This link has been blocked"

var blockedFor = map[string]page{
	"phishing": {
		Message: "It was blocked for phishing: posing as someone you trust to get your password, " +
			"money or personal details.",
		Advice: "If you opened it earlier and entered a password, change that password. " +
			"If you gave payment details, tell your bank or provider.",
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

// Block is what a blocked link's page tells.
type Block struct {
	// An unknown Reason reads as "other".
	Reason string
	// Credit names the feed whose listing led to the block, if one did.
	Credit   string
	ShortURL string
	// AppURL is the web app's origin, and Contact the operator's https URL or e-mail address.
	// Each is a way to appeal, and may be empty.
	AppURL, Contact string
}

// Blocked renders the page for a link that the platform stopped.
func Blocked(b Block) []byte {
	p, known := blockedFor[b.Reason]
	if !known {
		p = blockedFor["other"]
	}
	if b.Credit != "" {
		p.Message = cmp.Or(suspicions[b.Reason].message, p.Message)
		p.BlockNotes = credit(b.Credit, b.Reason) + "\n"
	}
	p.Title = blockedTitle
	p.BlockNotes += `<p class="appeal">Is this a mistake? ` + b.howToAppeal() + "</p>"
	return p.render()
}

func (b Block) howToAppeal() string {
	contact := contactLink(b.Contact)
	if b.AppURL == "" {
		return "To appeal, send this link’s address to " + cmp.Or(contact, "the operator of this service") + "."
	}
	form := anchor(b.AppURL+"/appeal?link="+url.QueryEscape(b.ShortURL), "Appeal this block")
	if contact == "" {
		return form + "."
	}
	return form + ", or send this link’s address to " + contact + "."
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
