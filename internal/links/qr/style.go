package qr

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"image"
	"image/color"
	_ "image/jpeg" // A logo may be one.
	"strings"

	_ "golang.org/x/image/webp" // Or one of these.

	"waypost/internal/core/fault"
)

const (
	maxLogoBytes    = 256 << 10
	maxLogoPixels   = 2048
	maxCaptionChars = 200
)

// Style is how a code looks. Its zero value is a black and white SVG. Its JSON form is stored.
type Style struct {
	PNG bool `json:"png,omitempty"`
	// Size is the width in pixels, and Margin is in squares.
	Size   *int `json:"size,omitempty"`
	Margin *int `json:"margin,omitempty"`
	// The colours are #rrggbb, and Logo is a data: URL.
	Foreground string `json:"foreground,omitempty"`
	Background string `json:"background,omitempty"`
	Logo       string `json:"logo,omitempty"`
	// Frame is a line round the margin.
	Frame bool `json:"frame,omitempty"`
	// Caption may have {title} and {link}.
	Caption string `json:"caption,omitempty"`
}

// WithDefaults fills in what is not set.
func (s Style) WithDefaults() Style {
	s.Size, s.Margin = cmp.Or(s.Size, new(512)), cmp.Or(s.Margin, new(quietZone))
	s.Foreground, s.Background = cmp.Or(s.Foreground, "#000000"), cmp.Or(s.Background, "#ffffff")
	return s
}

// NewPainter checks the style.
func (s Style) NewPainter() (*Painter, error) {
	s = s.WithDefaults()
	d := &Painter{style: s, size: *s.Size, margin: *s.Margin}
	var failures [6]error
	failures[5] = fault.CheckText("caption", s.Caption, maxCaptionChars)
	if d.size < 128 || d.size > 4096 {
		failures[0] = fault.At("size", fault.InvalidInput, "The size must be between 128 and 4,096 pixels.")
	}
	if d.margin < 0 || d.margin > 16 {
		failures[1] = fault.At("margin", fault.InvalidInput, "The margin must be between 0 and 16 squares.")
	}
	d.Dark, failures[2] = colour("foreground", s.Foreground)
	d.Light, failures[3] = colour("background", s.Background)
	if s.Logo != "" {
		d.logo, failures[4] = readLogo(s.Logo)
	}
	return d, cmp.Or(failures[:]...)
}

func colour(field, text string) (color.RGBA, error) {
	rgb, err := hex.DecodeString(strings.TrimPrefix(text, "#"))
	if err != nil || len(rgb) != 3 {
		return color.RGBA{}, fault.At(field, fault.InvalidInput, "Write the %s colour as #rrggbb.", field)
	}
	return color.RGBA{R: rgb[0], G: rgb[1], B: rgb[2], A: 0xff}, nil
}

func readLogo(dataURL string) (image.Image, error) {
	refusal := fault.At("logo", fault.InvalidInput,
		"The logo must be a PNG, JPEG or WebP of at most %d KiB and %d pixels a side.", maxLogoBytes>>10, maxLogoPixels)
	_, encoded, _ := strings.Cut(dataURL, ";base64,")
	file, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil || len(file) > maxLogoBytes {
		return nil, refusal
	}
	// A small file can claim a huge picture.
	if c, _, err := image.DecodeConfig(bytes.NewReader(file)); err != nil || max(c.Width, c.Height) > maxLogoPixels ||
		min(c.Width, c.Height) < 1 {
		return nil, refusal
	}
	logo, _, err := image.Decode(bytes.NewReader(file))
	if err != nil {
		return nil, refusal
	}
	return logo, nil
}
