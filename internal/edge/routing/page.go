package routing

// Page is a few fields of plain text, never HTML.
type Page struct {
	Title string `json:"title"`
	Text  string `json:"text,omitempty"`
	// Picture is a data: URL, so that a visitor contacts no other host.
	Picture string   `json:"picture,omitempty"`
	Buttons []Button `json:"buttons,omitempty"`
	Contact *Contact `json:"contact,omitempty"`
}

// Button leads on from a page.
type Button struct {
	// Number is logged with each press, as a rule's is.
	Number uint8  `json:"number"`
	Label  string `json:"label"`
	URL    string `json:"url"`
}

// Contact is a card to download. It has no web address, since that would go round the screening of buttons.
type Contact struct {
	Name         string `json:"name"`
	Organisation string `json:"organisation,omitempty"`
	Role         string `json:"role,omitempty"`
	Phone        string `json:"phone,omitempty"`
	Email        string `json:"email,omitempty"`
	Address      string `json:"address,omitempty"`
}

// ContactFields are the JSON names, in the order of Fields.
var ContactFields = [...]string{"name", "organisation", "role", "phone", "email", "address"}

// Fields points to each field. The order is stored.
func (c *Contact) Fields() [len(ContactFields)]*string {
	return [...]*string{&c.Name, &c.Organisation, &c.Role, &c.Phone, &c.Email, &c.Address}
}

const (
	// ButtonParameter has the number of the button that was pressed, in the query of the page's own address.
	ButtonParameter = "b"
	// ContactNumber is that of the button which gives the contact card.
	ContactNumber = 255
)
