package rest

import "waypost/internal/edge/routing"

// Page is what a link shows in place of a redirect.
type Page struct {
	_       struct{}     `nullable:"true"`
	Title   string       `json:"title" doc:"At most 100 characters."`
	Text    string       `json:"text,omitempty" doc:"At most 1,000 characters, on 40 lines."`
	Picture string       `json:"picture,omitempty" doc:"A data: URL of a PNG, JPEG or WebP of at most 24 KiB."`
	Buttons []PageButton `json:"buttons,omitempty" doc:"At most 20."`
	Contact *Contact     `json:"contact,omitempty" doc:"A card that visitors can download."`
}

// PageButton leads on from a page.
type PageButton struct {
	Number uint8  `json:"number,omitempty" readOnly:"true" doc:"Names it in the variant breakdown. It is given for you."`
	Label  string `json:"label" doc:"At most 60 characters."`
	URL    string `json:"url" doc:"A destination."`
}

// Contact is a card to download.
type Contact struct {
	Name         string `json:"name" doc:"The person's, or the business's. Each field is at most 200 characters."`
	Organisation string `json:"organisation,omitempty" doc:"Where they work."`
	Role         string `json:"role,omitempty" doc:"What they do there."`
	Phone        string `json:"phone,omitempty" doc:"A telephone number."`
	Email        string `json:"email,omitempty" doc:"An e-mail address."`
	Address      string `json:"address,omitempty" doc:"A postal address."`
}

func (p *Page) input() *routing.Page {
	if p == nil {
		return nil
	}
	return &routing.Page{
		Title: p.Title, Text: p.Text, Picture: p.Picture, Contact: (*routing.Contact)(p.Contact),
		Buttons: each(p.Buttons, func(b PageButton) routing.Button {
			return routing.Button{Label: b.Label,
				URL: b.URL}
		}),
	}
}

func presentPage(p *routing.Page) *Page {
	if p == nil {
		return nil
	}
	return &Page{
		Title: p.Title, Text: p.Text, Picture: p.Picture, Contact: (*Contact)(p.Contact),
		Buttons: each(p.Buttons, func(b routing.Button) PageButton { return PageButton(b) }),
	}
}
