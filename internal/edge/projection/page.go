package projection

// Pages are a domain's own answers, by Waypost-State: "unknown", "expired" or "deactivated".
type Pages map[string]Page

// Look is the entry in Pages whose logo and colour all of the domain's pages take.
const Look = "look"

// Page is a few fields of plain text, never HTML. An empty field takes the platform's default.
type Page struct {
	Title   string `json:"title,omitempty"`
	Message string `json:"message,omitempty"`
	// Logo is a data: URL of a PNG, JPEG or WebP of at most 16 KiB, so that a visitor contacts no other host.
	Logo string `json:"logo,omitempty"`
	// Colour is #rrggbb.
	Colour      string `json:"colour,omitempty"`
	ButtonLabel string `json:"buttonLabel,omitempty"`
	ButtonURL   string `json:"buttonUrl,omitempty"`
}

// CodePlaceholder stands in a fallback's path or query for the code that was asked for, escaped.
const CodePlaceholder = "{code}"
