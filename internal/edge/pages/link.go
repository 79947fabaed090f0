package pages

import (
	"cmp"
	"html"
	"net/url"
	"strings"

	"waypost/internal/edge/routing"
)

// The password form's fields.
const (
	PasswordField = "password"
	ReferrerField = "from"
)

// FormSecurityPolicy has no form-action, since browsers apply that to the redirect after a post too.
const FormSecurityPolicy = "default-src 'none'; style-src 'unsafe-inline'; img-src 'self' data:; base-uri 'none'; " +
	"frame-ancestors 'none'"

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

// Password renders the form, which posts to its own address and carries the visit's referrer along.
func Password(problem, referrer string) []byte {
	var invalid string
	if problem != "" {
		invalid = ` aria-invalid="true" aria-describedby="problem"`
		problem = `<p id="problem" role="alert">` + html.EscapeString(problem) + "</p>\n"
	}
	return page{
		Title: "This link needs a password", Message: "Enter the one that you were given with the link.",
	}.with(formStyle,
		`<form method="post">
<label for="password">Password</label>
<input id="password" name="`+PasswordField+`" type="password" autocomplete="off" required autofocus`+
			invalid+">\n"+problem+
			`<input name="`+ReferrerField+`" type="hidden" value="`+html.EscapeString(referrer)+`">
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
	onward := "This link needs a password. Open it in a browser to go on."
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
	body += "<p>" + anchor(shortURL, "Open "+shortURL) + "</p>\n"
	if appURL != "" {
		body += "<footer>" + anchor(appURL+"/report?link="+url.QueryEscape(shortURL),
			"Report a harmful link") + "</footer>\n"
	}
	return text.with(
		"<style>ul{padding-left:1.25rem}li{margin:.5rem 0;font-weight:600;overflow-wrap:anywhere}</style>\n", body)
}
