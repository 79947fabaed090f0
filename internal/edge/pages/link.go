package pages

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"html"
	"strings"

	"waypost/internal/edge/codes"
	"waypost/internal/edge/routing"
)

// The forms' fields.
const (
	PasswordField = "password"
	ReferrerField = "from"
)

// oneSubmit keeps a double click from using up a link's last visit on an answer that the browser throws away.
const oneSubmit = `let at=0;onsubmit=e=>{Date.now()-at<3000?e.preventDefault():at=Date.now()}`

// FormSecurityPolicy has no form-action, since browsers apply that to the redirect after a post too.
var FormSecurityPolicy = func() string {
	sum := sha256.Sum256([]byte(oneSubmit))
	return "default-src 'none'; style-src 'unsafe-inline'; img-src 'self' data:; base-uri 'none'; " +
		"frame-ancestors 'none'; script-src 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}()

const formStyle = `<style>
label{display:block;margin:1.25rem 0 .375rem;font-weight:600}
input,button{box-sizing:border-box;width:100%;padding:.625rem .75rem;border-radius:.5rem;font:inherit}
input{border:1px solid var(--soft)}
button{margin-top:.75rem;border:0;background:var(--accent);color:var(--page);font-weight:600;cursor:pointer}
#problem{margin:.5rem 0 0;color:var(--stop)}
</style>
`

// with renders the page with more HTML at the end of its head and of its text.
func (p page) with(head, body string) []byte {
	return []byte(strings.NewReplacer("</head>", head+"</head>", "</main>", body+"</main>").Replace(string(p.render())))
}

// Password renders the form that asks for one.
func Password(problem, referrer string) []byte {
	var invalid string
	if problem != "" {
		invalid = ` aria-invalid="true" aria-describedby="problem"`
		problem = `<p id="problem" role="alert">` + html.EscapeString(problem) + "</p>\n"
	}
	return page{
		Title: "This link needs a password", Message: "Enter the one that you were given with the link.",
	}.withForm(`<label for="password">Password</label>
<input id="password" name="`+PasswordField+`" type="password" autocomplete="off" required autofocus`+
		invalid+">\n"+problem, referrer)
}

// Confirm renders a form with only a button, which a mail scanner does not press.
func Confirm(referrer string) []byte {
	return page{
		Title: "Open this link?", Message: "It may work only once. Go on when you are ready.",
	}.withForm("", referrer)
}

// withForm adds a form that posts to its own address, and carries the visit's referrer along.
func (p page) withForm(fields, referrer string) []byte {
	return p.with(formStyle+"<script>"+oneSubmit+"</script>\n", `<form method="post">
`+fields+`<input name="`+ReferrerField+`" type="hidden" value="`+html.EscapeString(referrer)+`">
<button>Continue</button>
</form>
`)
}

// Card renders a social card. A person taken for an unfurler can go on to the location, if there is one.
func Card(card *routing.Card, location string) []byte {
	size := "summary"
	if card.ImageURL != "" {
		size = "summary_large_image"
	}
	head := meta("property", "og:type", "website") + meta("name", "twitter:card", size)
	for _, tag := range [][2]string{
		{"title", card.Title}, {"description", card.Description}, {"image", card.ImageURL},
	} {
		if tag[1] != "" {
			head += meta("property", "og:"+tag[0], tag[1]) + meta("name", "twitter:"+tag[0], tag[1])
		}
	}
	onward := "Open this link in a browser to go on."
	if location != "" {
		onward = anchor(location, "Continue to the page")
	}
	text := page{Title: card.Title, Message: cmp.Or(card.Description, "This is a short link.")}
	return text.with(head+"<style>main{overflow-wrap:anywhere}</style>\n", "<p>"+onward+"</p>\n")
}

func meta(attribute, name, content string) string {
	return "<meta " + attribute + `="` + name + `" content="` + html.EscapeString(content) + "\">\n"
}

// Preview renders where a link goes. With no targets, it says that this is not shown.
func Preview(shortURL string, targets []string, appURL string) []byte {
	text, body := page{
		Title: "This link has no preview", Message: "Its owner has chosen not to show where it goes.",
	}, ""
	if len(targets) > 0 {
		text = page{Title: "Where this link goes", Message: "It leads to this address:"}
		if len(targets) > 1 {
			text.Message = "It leads to one of these addresses, depending on who opens it:"
		}
		var items strings.Builder
		for _, target := range targets {
			items.WriteString("<li>" + html.EscapeString(target) + "</li>\n")
		}
		body = "<ul>\n" + items.String() + "</ul>\n"
	}
	body += "<p>" + anchor(shortURL, "Open "+codes.Readable(shortURL)) + "</p>\n"
	const style = "<style>ul{padding-left:1.25rem}li{margin:.5rem 0;font-weight:600;overflow-wrap:anywhere}</style>\n"
	return WithReportLink(text.with(style, body), appURL, shortURL)
}
