// Package qr owns how a link's QR code is drawn, and what makes one hard to scan.
package qr

import (
	"context"
	"encoding/base64"
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"
	"strings"

	qrcode "github.com/piglig/go-qr"

	"waypost/internal/core/fault"
	"waypost/internal/edge/codes"
	"waypost/internal/edge/routing"
	"waypost/internal/links/qr/lettering"
	"waypost/internal/platform/fair"
)

const (
	// The standard asks for this margin.
	quietZone = 4
	// leastContrast is a ratio of luminance, as WCAG works it out.
	leastContrast = 4
	// logoShare of the width hides about a twentieth of the squares, where the strongest correction mends three tenths.
	logoShare = 0.24
)

// Code is a drawn QR code.
type Code struct {
	Text, ContentType string
	File              []byte
	Warnings          []string
}

// DataURL returns the file as a data: URL.
func (c *Code) DataURL() string {
	return "data:" + c.ContentType + ";base64," + base64.StdEncoding.EncodeToString(c.File)
}

// Subject is the link that a code is of. Its JSON form is stored.
type Subject struct {
	ShortURL string `json:"shortUrl"`
	Title    string `json:"title,omitempty"`
}

// Painter draws codes in one style. It is for one goroutine.
type Painter struct {
	Dark, Light color.RGBA
	Lettering   lettering.Setter

	style        Style
	size, margin int
	logo         image.Image
	// These keep the logo as it has been scaled, for the next code.
	logoFile []byte
	logoTile *image.Paletted
}

// Pattern is one code's squares, with its margin and frame.
type Pattern struct {
	Text, Caption string
	// Across is its width in squares.
	Across int
	// Runs are the horizontal runs of dark squares.
	Runs []image.Rectangle
	// Logo is the squares that are left blank for one.
	Logo image.Rectangle
}

// drawers bounds the memory and the cores that large pictures can take.
var drawers = &fair.Pool{Name: "QR codes", Size: 2, Share: 1, Queue: 256}

// Draw draws one code, in its caller's turn.
func Draw(ctx context.Context, subject Subject, style Style) (*Code, error) {
	release, err := drawers.Take(ctx, fair.Caller(ctx))
	if err != nil {
		return nil, err
	}
	defer release()
	painter, err := style.NewPainter()
	if err != nil {
		return nil, err
	}
	code, err := painter.Draw(subject)
	if err == nil {
		code.Warnings = painter.Warnings(subject)
	}
	return code, err
}

// Draw leaves the warnings to the caller, who may have many codes.
func (p *Painter) Draw(subject Subject) (*Code, error) {
	pattern, err := p.Pattern(subject)
	if err != nil {
		return nil, err
	}
	code := &Code{Text: pattern.Text, ContentType: "image/svg+xml"}
	if !p.style.PNG {
		code.File, err = p.svg(pattern)
		return code, err
	}
	if p.size < 2*pattern.Across {
		return nil, fault.At("size", fault.InvalidInput, "This code needs at least %d pixels.", 2*pattern.Across)
	}
	code.ContentType = "image/png"
	code.File, err = p.png(pattern)
	return code, err
}

func (p *Painter) captionOf(subject Subject) string {
	_, link, _ := strings.Cut(codes.Readable(subject.ShortURL), "://")
	title := fmt.Sprintf("%.120s", subject.Title)
	if title != subject.Title {
		title += "…"
	}
	return strings.NewReplacer("{title}", title, "{link}", link).Replace(p.style.Caption)
}

// Pattern encodes a link's address, marked as a scan.
func (p *Painter) Pattern(subject Subject) (*Pattern, error) {
	correction, border := qrcode.Medium, p.margin
	if p.logo != nil {
		correction = qrcode.High
	}
	if p.style.Frame {
		border++
	}
	pattern := &Pattern{Text: subject.ShortURL + "?" + routing.ScanMarker}
	pattern.Caption, _ = lettering.Printable(p.captionOf(subject))
	squares, err := qrcode.EncodeText(pattern.Text, correction)
	if err != nil {
		return nil, fault.New(fault.InvalidInput, "This short URL is too long for a QR code.")
	}
	across := squares.Size() + 2*border
	if pattern.Across = across; p.logo != nil {
		side := int(float64(squares.Size())*logoShare) | 1 // odd, as the code's own side is
		corner := (across - side) / 2
		pattern.Logo = image.Rect(corner, corner, corner+side, corner+side)
	}
	isDark := func(x, y int) bool {
		return p.style.Frame && (min(x, y) == 0 || max(x, y) == across-1) ||
			squares.Module(x-border, y-border) && !image.Pt(x, y).In(pattern.Logo)
	}
	for y := range across {
		for x := 0; x < across; x++ {
			start := x
			for x < across && isDark(x, y) {
				x++
			}
			if x > start {
				pattern.Runs = append(pattern.Runs, image.Rect(start, y, x, y+1))
			}
		}
	}
	return pattern, nil
}

// Warnings says what may keep these codes from being read, at any size.
func (p *Painter) Warnings(subjects ...Subject) (warnings []string) {
	dark, light := luminance(p.Dark), luminance(p.Light)
	if (max(dark, light)+0.05)/(min(dark, light)+0.05) < leastContrast {
		warnings = append(warnings, "The colours have low contrast, so some phones may not read the code.")
	} else if dark > light {
		warnings = append(warnings, "Some readers cannot scan a light code on a dark background.")
	}
	if p.margin < quietZone && p.style.Frame {
		warnings = append(warnings, "With a margin under 4, the frame may keep phones from finding the code.")
	} else if p.margin < quietZone {
		warnings = append(warnings, "With a margin under 4, leave clear space round the code when you print it.")
	}
	var dropped []rune
	for _, subject := range subjects {
		_, more := lettering.Printable(p.captionOf(subject))
		dropped = append(dropped, more...)
	}
	if slices.Sort(dropped); len(dropped) > 0 {
		warnings = append(warnings,
			fmt.Sprintf("Captions leave out what no font here has: %.20s", string(slices.Compact(dropped))))
	}
	return warnings
}

func luminance(c color.RGBA) float64 {
	linear := func(channel uint8) float64 {
		if v := float64(channel) / 255; v > 0.04045 {
			return math.Pow((v+0.055)/1.055, 2.4)
		}
		return float64(channel) / 255 / 12.92
	}
	return 0.2126*linear(c.R) + 0.7152*linear(c.G) + 0.0722*linear(c.B)
}
