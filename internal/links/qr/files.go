package qr

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/color"
	"image/png"

	"golang.org/x/image/draw"
)

// svgLogoPixels is enough for a logo that is printed a few centimetres wide.
const svgLogoPixels = 400

// png puts each edge between two pixels, so that it is sharp. Squares may therefore differ in width by a pixel.
func (d *drawing) png() ([]byte, error) {
	inPixels := func(squares image.Rectangle) image.Rectangle {
		return image.Rectangle{squares.Min.Mul(d.size).Div(d.across()), squares.Max.Mul(d.size).Div(d.across())}
	}
	// Two colours take a quarter of the memory of RGBA, and encode many times faster.
	squares := image.NewPaletted(image.Rect(0, 0, d.size, d.size), color.Palette{d.light, d.dark})
	dark := bytes.Repeat([]byte{1}, d.size)
	d.eachRun(func(run image.Rectangle) {
		area := inPixels(run)
		for y := area.Min.Y; y < area.Max.Y; y++ {
			copy(squares.Pix[squares.PixOffset(area.Min.X, y):], dark[:area.Dx()])
		}
	})
	if d.logo == nil {
		return encode(squares)
	}
	logo := image.NewRGBA(inPixels(d.logoBox()).Inset(d.size / d.across() / 2))
	draw.Draw(logo, logo.Rect, image.NewUniform(d.light), image.Point{}, draw.Src)
	d.fitLogo(logo, logo.Rect)
	return encode(withLogo{squares, logo})
}

// withLogo lays a logo over the squares, without a copy of them in full colour.
type withLogo struct {
	squares *image.Paletted
	logo    *image.RGBA
}

func (withLogo) ColorModel() color.Model   { return color.RGBAModel }
func (withLogo) Opaque() bool              { return true }
func (p withLogo) Bounds() image.Rectangle { return p.squares.Rect }

func (p withLogo) At(x, y int) color.Color {
	if image.Pt(x, y).In(p.logo.Rect) {
		return p.logo.At(x, y)
	}
	return p.squares.At(x, y)
}

func (d *drawing) svg() ([]byte, error) {
	var out bytes.Buffer
	fmt.Fprintf(&out,
		`<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%[1]d" viewBox="0 0 %[2]d %[2]d" `+
			`shape-rendering="crispEdges">`, d.size, d.across())
	fmt.Fprintf(&out, `<rect width="%[1]d" height="%[1]d" fill="%[2]s"/><path fill="%[3]s" d="`, d.across(),
		inHex(d.light), inHex(d.dark))
	d.eachRun(func(run image.Rectangle) { fmt.Fprintf(&out, "M%d %dH%dv1H%[1]dz", run.Min.X, run.Min.Y, run.Max.X) })
	out.WriteString(`"/>`)
	if d.logo != nil {
		// It is drawn again, so that nothing of the given file is passed on.
		logo := image.NewRGBA(image.Rect(0, 0, svgLogoPixels, svgLogoPixels))
		d.fitLogo(logo, logo.Bounds())
		file, err := encode(logo)
		if err != nil {
			return nil, err
		}
		fmt.Fprintf(&out,
			`<image x="%[1]d.5" y="%[1]d.5" width="%[2]d" height="%[2]d" href="data:image/png;base64,%[3]s"/>`,
			d.logoBox().Min.X, d.logoBox().Dx()-1, base64.StdEncoding.EncodeToString(file))
	}
	out.WriteString("</svg>\n")
	return out.Bytes(), nil
}

// fitLogo centres the logo in a square, and keeps its shape.
func (d *drawing) fitLogo(onto draw.Image, square image.Rectangle) {
	size := d.logo.Bounds().Size()
	size = size.Mul(square.Dx()).Div(max(size.X, size.Y))
	corner := square.Min.Add(square.Size().Sub(size).Div(2))
	draw.BiLinear.Scale(onto, image.Rectangle{corner, corner.Add(size)}, d.logo, d.logo.Bounds(), draw.Over, nil)
}

func encode(picture image.Image) ([]byte, error) {
	var file bytes.Buffer
	err := png.Encode(&file, picture)
	return file.Bytes(), err
}

func inHex(c color.RGBA) string { return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B) }
