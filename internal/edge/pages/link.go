package pages

import (
	"cmp"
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

const (
	// oneSubmit keeps a double click from using up a link's last visit on an answer that the browser throws away.
	oneSubmit = `let at=0;onsubmit=e=>{Date.now()-at<3000?e.preventDefault():at=Date.now()}`
	// tryApp goes on to the fallback unless the app, or the question whether to open it, has taken the focus.
	tryApp = `let[a,f]=document.links,t=setTimeout(()=>location.replace(f.href),2000);` +
		`onblur=onpagehide=document.onvisibilitychange=()=>clearTimeout(t);location=a.href`
)

// The policies of the pages that have a script.
var (
	FormSecurityPolicy    = allowing(oneSubmit)
	HandoffSecurityPolicy = allowing(tryApp)
)

const formStyle = buttonStyle + `label{display:block;margin:1.25rem 0 .375rem;font-weight:600}
input{box-sizing:border-box;width:100%;padding:.625rem .75rem;border:1px solid var(--soft);
border-radius:.5rem;font:inherit}
#problem{margin:.5rem 0 0;color:var(--stop)}
`

// PasswordProblem is why a password is asked for again. It names a phrase.
type PasswordProblem string

// The first time, there is none.
const (
	NoProblem      PasswordProblem = ""
	WrongPassword  PasswordProblem = "password.wrong"
	TooManyGuesses PasswordProblem = "password.limited"
	CannotCheck    PasswordProblem = "password.busy"
)

// Password renders the form that asks for one.
func (v Visitor) Password(problem PasswordProblem, referrer string) []byte {
	var invalid, alert string
	if problem != NoProblem {
		invalid = ` aria-invalid="true" aria-describedby="problem"`
		alert = `<p id="problem" role="alert">` + v.sayAround(string(problem), "") + "</p>\n"
	}
	return v.withForm(v.notice("password"), `<label for="password">`+v.sayAround("password.label", "")+`</label>
<input id="password" name="`+PasswordField+`" type="password" autocomplete="off" required autofocus`+
		invalid+">\n"+alert, referrer)
}

// Confirm renders a form with only a button, which a mail scanner does not press.
func (v Visitor) Confirm(referrer string) []byte {
	return v.withForm(v.notice("confirm"), "", referrer)
}

// withForm adds a form that posts to its own address, and carries the visit's referrer along.
func (v Visitor) withForm(p page, fields, referrer string) []byte {
	p.style, p.head = formStyle, "<script>"+oneSubmit+"</script>\n"
	p.body += `<form method="post">
` + fields + `<input name="` + ReferrerField + `" type="hidden" value="` + html.EscapeString(referrer) + `">
<button>` + v.sayAround("continue", "") + `</button>
</form>
`
	return v.render(p)
}

// Handoff renders the page that opens an app, or else its fallback.
func (v Visitor) Handoff(app, fallback string) []byte {
	p := v.notice("handoff")
	p.style, p.reportable = buttonStyle, true
	p.body += button(app, v.say("handoff.app")) + button(fallback, v.say("handoff.fallback")) +
		"<script>" + tryApp + "</script>\n"
	return v.render(p)
}

// Card renders a social card. A person taken for an unfurler can go on to the location, if there is one.
func (v Visitor) Card(card *routing.Card, location string) []byte {
	onward := v.sayAround("card.closed", "")
	if location != "" {
		onward = anchor(location, v.say("card.onward"))
	}
	return v.render(page{
		title: card.Title, head: cardTags(card), reportable: true,
		body: paragraphs(cmp.Or(card.Description, v.say("card.message"))) + "<p>" + onward + "</p>\n",
	})
}

func cardTags(card *routing.Card) string {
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
	return head
}

func meta(attribute, name, content string) string {
	return "<meta " + attribute + `="` + name + `" content="` + html.EscapeString(content) + "\">\n"
}

// Preview renders where a link goes. With no targets, it says that this is not shown.
func (v Visitor) Preview(targets []string) []byte {
	p := v.notice("hidden")
	if len(targets) > 0 {
		if p = v.notice("preview"); len(targets) > 1 {
			p.body = paragraphs(v.say("preview.several"))
		}
		var items strings.Builder
		for _, target := range targets {
			items.WriteString("<li>" + html.EscapeString(target) + "</li>\n")
		}
		p.body += "<ul dir=\"ltr\">\n" + items.String() + "</ul>\n"
	}
	p.style, p.reportable = "ul{padding-left:1.25rem}li{margin:.5rem 0;font-weight:600}\n", true
	p.body += "<p>" + anchor(v.ShortURL, strings.Replace(v.say("open"), "{}", codes.Readable(v.ShortURL), 1)) + "</p>\n"
	return v.render(p)
}
