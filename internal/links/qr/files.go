package qr

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/color"
	"image/color/palette"
	"image/png"
	"slices"

	"golang.org/x/image/draw"
	"golang.org/x/image/vector"

	"waypost/internal/links/qr/lettering"
)

const (
	// logoPixels is enough for a logo that is printed a few centimetres wide.
	logoPixels = 400
	// shades are the steps from the background to the colour, for the edges of letters.
	shades = 16
)

// captionBox is in squares, beneath the code. It has no height if there is no caption.
func (c *Pattern) captionBox() lettering.Box {
	if c.Caption == "" {
		return lettering.Box{}
	}
	return lettering.Box{X: 1, Y: float64(c.Across), Width: float64(c.Across - 2), Height: float64(c.Across / 4)}
}

func (c *Pattern) captionSize() float64 { return float64(c.Across) / 13 }

// heightAt is that of the whole picture, for a width.
func (c *Pattern) heightAt(width int) int {
	return (c.Across + int(c.captionBox().Height)) * width / c.Across
}

// png puts each edge between two pixels, so that it is sharp. Squares may therefore differ in width by a pixel.
func (p *Painter) png(c *Pattern) ([]byte, error) {
	inPixels := func(squares image.Rectangle) image.Rectangle {
		return image.Rectangle{squares.Min.Mul(p.size).Div(c.Across), squares.Max.Mul(p.size).Div(c.Across)}
	}
	// A palette takes a quarter of the memory of RGBA, and encodes many times faster.
	squares := image.NewPaletted(image.Rect(0, 0, p.size, c.heightAt(p.size)), color.Palette{p.Light, p.Dark})
	if c.Caption != "" {
		p.paintCaption(c, squares)
	}
	dark := bytes.Repeat([]byte{byte(len(squares.Palette) - 1)}, p.size)
	for _, run := range c.Runs {
		area := inPixels(run)
		for y := area.Min.Y; y < area.Max.Y; y++ {
			copy(squares.Pix[squares.PixOffset(area.Min.X, y):], dark[:area.Dx()])
		}
	}
	if p.logo == nil {
		return encode(squares)
	}
	if place := inPixels(c.Logo).Inset(p.size / c.Across / 2); p.logoTile == nil || p.logoTile.Rect != place {
		p.logoTile = inPalette(p.fitLogo(place))
	}
	return encode(withLogo(squares, p.logoTile))
}

func (p *Painter) paintCaption(c *Pattern, onto *image.Paletted) {
	onto.Palette = make(color.Palette, shades)
	for i := range onto.Palette {
		mix := func(light, dark uint8) uint8 { return uint8((int(light)*(shades-1-i) + int(dark)*i) / (shades - 1)) }
		onto.Palette[i] = color.RGBA{
			R: mix(p.Light.R, p.Dark.R), G: mix(p.Light.G, p.Dark.G), B: mix(p.Light.B, p.Dark.B), A: 0xff,
		}
	}
	band := image.NewAlpha(image.Rect(0, 0, p.size, onto.Rect.Dy()-p.size))
	pen, scale := rasterPen{vector.NewRasterizer(band.Rect.Dx(), band.Rect.Dy())}, float64(p.size)/float64(c.Across)
	p.Lettering.Set(c.Caption, lettering.Box{X: scale, Width: c.captionBox().Width * scale,
		Height: float64(band.Rect.Dy())},
		c.captionSize()*scale, pen)
	pen.to.Draw(band, band.Rect, image.Opaque, image.Point{})
	for i, cover := range band.Pix {
		onto.Pix[p.size*p.size+i] = cover / (256 / shades)
	}
}

type rasterPen struct{ to *vector.Rasterizer }

func (r rasterPen) MoveTo(x, y float64) { r.to.MoveTo(float32(x), float32(y)) }
func (r rasterPen) LineTo(x, y float64) { r.to.LineTo(float32(x), float32(y)) }
func (r rasterPen) CubeTo(x1, y1, x2, y2, x, y float64) {
	r.to.CubeTo(float32(x1), float32(y1), float32(x2), float32(y2), float32(x), float32(y))
}

// withLogo lays a logo over the squares.
func withLogo(squares, logo *image.Paletted) image.Image {
	own := len(squares.Palette)
	squares.Palette = append(squares.Palette, logo.Palette...)
	for y := logo.Rect.Min.Y; y < logo.Rect.Max.Y; y++ {
		for x := logo.Rect.Min.X; x < logo.Rect.Max.X; x++ {
			squares.SetColorIndex(x, y, logo.ColorIndexAt(x, y)+uint8(own))
		}
	}
	return squares
}

// inPalette keeps a logo's commonest colours exact, and dithers the rest.
func inPalette(logo *image.RGBA) *image.Paletted {
	counts := map[color.RGBA]int{}
	var colours []color.RGBA
	for pixel := range slices.Chunk(logo.Pix, 4) {
		c := color.RGBA{R: pixel[0], G: pixel[1], B: pixel[2], A: 0xff}
		if counts[c]++; counts[c] == 1 {
			colours = append(colours, c)
		}
	}
	slices.SortStableFunc(colours, func(a, b color.RGBA) int { return counts[b] - counts[a] })
	chosen := slices.Clone(color.Palette(palette.WebSafe))
	for _, c := range colours[:min(len(colours), 256-shades-len(chosen))] {
		chosen = append(chosen, c)
	}
	reduced := image.NewPaletted(logo.Rect, chosen)
	draw.FloydSteinberg.Draw(reduced, logo.Rect, logo, logo.Rect.Min)
	return reduced
}

func (p *Painter) svg(c *Pattern) ([]byte, error) {
	var out bytes.Buffer
	height := c.heightAt(c.Across)
	fmt.Fprintf(&out,
		`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %d %d" `+
			`shape-rendering="crispEdges">`, p.size, c.heightAt(p.size), c.Across, height)
	fmt.Fprintf(&out, `<rect width="%d" height="%d" fill="%s"/><path fill="%s" d="`, c.Across, height,
		inHex(p.Light), inHex(p.Dark))
	for _, run := range c.Runs {
		fmt.Fprintf(&out, "M%d %dH%dv1H%[1]dz", run.Min.X, run.Min.Y, run.Max.X)
	}
	out.WriteString(`"/>`)
	if c.Caption != "" {
		fmt.Fprintf(&out, `<path fill="%s" shape-rendering="auto" d="`, inHex(p.Dark))
		p.Lettering.Set(c.Caption, c.captionBox(), c.captionSize(), svgPen{&out})
		out.WriteString(`"/>`)
	}
	if p.logo != nil {
		file, err := p.LogoFile()
		if err != nil {
			return nil, err
		}
		fmt.Fprintf(&out,
			`<image x="%[1]d.5" y="%[1]d.5" width="%[2]d" height="%[2]d" href="data:image/png;base64,%[3]s"/>`,
			c.Logo.Min.X, c.Logo.Dx()-1, base64.StdEncoding.EncodeToString(file))
	}
	out.WriteString("</svg>\n")
	return out.Bytes(), nil
}

type svgPen struct{ to *bytes.Buffer }

func (s svgPen) MoveTo(x, y float64) { fmt.Fprintf(s.to, "M%.3f %.3f", x, y) }
func (s svgPen) LineTo(x, y float64) { fmt.Fprintf(s.to, "L%.3f %.3f", x, y) }
func (s svgPen) CubeTo(x1, y1, x2, y2, x, y float64) {
	fmt.Fprintf(s.to, "C%.3f %.3f %.3f %.3f %.3f %.3f", x1, y1, x2, y2, x, y)
}

// LogoFile returns the logo as a square PNG, or nothing. It is drawn again, so that nothing of the given file is
// passed on.
func (p *Painter) LogoFile() (file []byte, err error) {
	if p.logo != nil && p.logoFile == nil {
		p.logoFile, err = encode(p.fitLogo(image.Rect(0, 0, logoPixels, logoPixels)))
	}
	return p.logoFile, err
}

// fitLogo centres the logo on a square of the background, and keeps its shape.
func (p *Painter) fitLogo(square image.Rectangle) *image.RGBA {
	onto, size := image.NewRGBA(square), p.logo.Bounds().Size()
	draw.Draw(onto, square, image.NewUniform(p.Light), image.Point{}, draw.Src)
	size = size.Mul(square.Dx()).Div(max(size.X, size.Y))
	corner := square.Min.Add(square.Size().Sub(size).Div(2))
	draw.BiLinear.Scale(onto, image.Rectangle{corner, corner.Add(size)}, p.logo, p.logo.Bounds(), draw.Over, nil)
	return onto
}

func encode(picture image.Image) ([]byte, error) {
	var file bytes.Buffer
	err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&file, picture)
	return file.Bytes(), err
}

func inHex(c color.RGBA) string { return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B) }
