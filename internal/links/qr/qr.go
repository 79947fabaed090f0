// Package qr owns how a link's QR code is drawn, and what makes one hard to scan.
package qr

import (
	"context"
	"encoding/base64"
	"image"
	"image/color"
	"math"

	qrcode "github.com/piglig/go-qr"

	"waypost/internal/core/fault"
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

// drawing is a checked style, and the squares to draw in it.
type drawing struct {
	squares      *qrcode.QrCode
	size, margin int
	dark, light  color.RGBA
	logo         image.Image
}

// drawers bounds the memory and the cores that large pictures can take.
var drawers = &fair.Pool{Name: "QR codes", Size: 2, Share: 1, Queue: 256}

// Draw encodes the text.
func Draw(ctx context.Context, text string, style Style) (*Code, error) {
	release, err := drawers.Take(ctx, fair.Caller(ctx))
	if err != nil {
		return nil, err
	}
	defer release()
	d, err := style.check()
	if err != nil {
		return nil, err
	}
	correction := qrcode.Medium
	if d.logo != nil {
		correction = qrcode.High
	}
	if d.squares, err = qrcode.EncodeText(text, correction); err != nil {
		return nil, fault.New(fault.InvalidInput, "This short URL is too long for a QR code.")
	}
	code := &Code{Text: text, ContentType: "image/svg+xml", Warnings: d.warnings()}
	if !style.PNG {
		code.File, err = d.svg()
		return code, err
	}
	if d.size < 2*d.across() {
		return nil, fault.At("size", fault.InvalidInput, "This code needs at least %d pixels.", 2*d.across())
	}
	code.ContentType = "image/png"
	code.File, err = d.png()
	return code, err
}

// across is the width in squares, with the margin.
func (d *drawing) across() int { return d.squares.Size() + 2*d.margin }

// logoBox is the squares that are left blank for the logo. It is empty without one.
func (d *drawing) logoBox() image.Rectangle {
	if d.logo == nil {
		return image.Rectangle{}
	}
	side := int(float64(d.squares.Size())*logoShare) | 1 // odd, as the code's own side is
	corner := (d.across() - side) / 2
	return image.Rect(corner, corner, corner+side, corner+side)
}

// eachRun visits each horizontal run of dark squares.
func (d *drawing) eachRun(visit func(image.Rectangle)) {
	blank := d.logoBox()
	isDark := func(x, y int) bool { return d.squares.Module(x-d.margin, y-d.margin) && !image.Pt(x, y).In(blank) }
	for y := range d.across() {
		for x := 0; x < d.across(); x++ {
			start := x
			for isDark(x, y) {
				x++
			}
			if x > start {
				visit(image.Rect(start, y, x, y+1))
			}
		}
	}
}

func (d *drawing) warnings() (warnings []string) {
	dark, light := luminance(d.dark), luminance(d.light)
	if (max(dark, light)+0.05)/(min(dark, light)+0.05) < leastContrast {
		warnings = append(warnings, "The colours have low contrast, so some phones may not read the code.")
	} else if dark > light {
		warnings = append(warnings, "Some readers cannot scan a light code on a dark background.")
	}
	if d.margin < quietZone {
		warnings = append(warnings, "With a margin under 4, leave clear space round the code when you print it.")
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
