package pages

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"waypost/internal/edge/routing"
)

const ownStyle = buttonStyle + `main{padding-top:8vh;text-align:center}
p+p{color:inherit}
svg{display:none}
.logo,.picture{margin-inline:auto}
.picture{display:block;max-width:100%;max-height:12rem;border-radius:.75rem}
`

// Own renders a link's own page. Each button leads back through the link, which counts the press.
func (v Visitor) Own(own *routing.Page) []byte {
	p := page{
		title: own.Title, style: ownStyle, picture: image("picture", own.Picture), reportable: true,
		head: meta("property", "og:title", own.Title), body: paragraphs(strings.Split(own.Text, "\n")...),
	}
	through := func(number uint8) string { return fmt.Sprintf("?%s=%d", routing.ButtonParameter, number) }
	for _, b := range own.Buttons {
		p.body += button(through(b.Number), b.Label)
	}
	if own.Contact != nil {
		p.body += button(through(routing.ContactNumber), v.say("contact"))
	}
	return v.render(p)
}

var vCardText = strings.NewReplacer(`\`, `\\`, ",", `\,`, ";", `\;`, "\r", "", "\n", `\n`)

// VCard writes a contact in version 3.0, which both iOS and Android read.
func VCard(c *routing.Contact) []byte {
	const longestLine = 74
	card := "BEGIN:VCARD\r\nVERSION:3.0\r\n"
	for _, property := range [][2]string{
		{"FN:%s", c.Name}, {"N:;%s;;;", c.Name}, {"ORG:%s", c.Organisation}, {"TITLE:%s", c.Role},
		{"TEL:%s", c.Phone}, {"EMAIL:%s", c.Email}, {"ADR:;;%s;;;;", c.Address},
	} {
		if property[1] == "" {
			continue
		}
		line := fmt.Sprintf(property[0], vCardText.Replace(property[1]))
		for len(line) > longestLine {
			end := longestLine
			for !utf8.RuneStart(line[end]) {
				end--
			}
			card, line = card+line[:end]+"\r\n ", line[end:]
		}
		card += line + "\r\n"
	}
	return []byte(card + "END:VCARD\r\n")
}
