package brand

import (
	"encoding/base64"
	"net/http"
	"regexp"

	"waypost/internal/core/fault"
)

const maxLogoBytes = 16 << 10

var (
	colourSyntax  = regexp.MustCompile(`^(#[0-9a-f]{6})?$`)
	pictureSyntax = regexp.MustCompile(`^data:(image/(?:png|jpeg|webp));base64,([A-Za-z0-9+/]+=*)$`)
)

// Look is a tenant's logo, as a data: URL, and its colour. Either may be empty.
type Look struct {
	Logo   string `json:"logo,omitempty"`
	Colour string `json:"colour,omitempty"`
}

// Check needs the colour in lower case.
func (l Look) Check() error {
	switch {
	case !colourSyntax.MatchString(l.Colour):
		return fault.At("colour", fault.InvalidInput, "Write the colour as #rrggbb.")
	case l.Logo != "" && !IsPicture(l.Logo, maxLogoBytes):
		return fault.At("logo", fault.InvalidInput, "The logo must be a PNG, JPEG or WebP of at most %d KiB.",
			maxLogoBytes>>10)
	}
	return nil
}

// Picture returns the type and the bytes in a data: URL, if it is one that any page can show.
func Picture(dataURL string) (mediaType string, image []byte) {
	parts := pictureSyntax.FindStringSubmatch(dataURL)
	if parts == nil {
		return "", nil
	}
	image, err := base64.StdEncoding.DecodeString(parts[2])
	if err != nil || http.DetectContentType(image) != parts[1] {
		return "", nil
	}
	return parts[1], image
}

// IsPicture reports whether Picture finds one of at most this size.
func IsPicture(dataURL string, maxBytes int) bool {
	_, image := Picture(dataURL)
	return image != nil && len(image) <= maxBytes
}
