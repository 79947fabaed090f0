package qr_test

import (
	"bytes"
	"encoding/base64"
	"encoding/xml"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"strings"
	"testing"

	"github.com/makiuchi-d/gozxing"
	reader "github.com/makiuchi-d/gozxing/qrcode"
	"github.com/srwiley/oksvg"
	"github.com/srwiley/rasterx"
	"github.com/stretchr/testify/require"
	"golang.org/x/image/draw"

	"waypost/internal/core/fault"
	"waypost/internal/links/qr"
)

var red = color.RGBA{R: 200, A: 255}

func subjectOf(text string) qr.Subject { return qr.Subject{ShortURL: strings.TrimSuffix(text, "?qr")} }

func logo(t *testing.T, width int) string {
	t.Helper()
	picture := image.NewRGBA(image.Rect(0, 0, width, 50))
	draw.Draw(picture, picture.Bounds(), image.NewUniform(red), image.Point{}, draw.Src)
	var file bytes.Buffer
	require.NoError(t, jpeg.Encode(&file, picture, nil))
	return "data:image/jpeg;base64," + base64.StdEncoding.EncodeToString(file.Bytes())
}

// rasterise draws the logo itself, since the SVG library draws no picture.
func rasterise(t *testing.T, file []byte, size int) image.Image {
	t.Helper()
	icon, err := oksvg.ReadIconStream(bytes.NewReader(file))
	require.NoError(t, err)
	icon.SetTarget(0, 0, float64(size), float64(size))
	picture := image.NewRGBA(image.Rect(0, 0, size, size))
	icon.Draw(rasterx.NewDasher(size, size, rasterx.NewScannerGV(size, size, picture, picture.Bounds())), 1)
	var svg struct {
		Images []struct {
			X     float64 `xml:"x,attr"`
			Width float64 `xml:"width,attr"`
			Href  string  `xml:"href,attr"`
		} `xml:"image"`
	}
	require.NoError(t, xml.Unmarshal(file, &svg))
	for _, inset := range svg.Images {
		drawn, err := png.Decode(base64.NewDecoder(base64.StdEncoding,
			strings.NewReader(strings.TrimPrefix(inset.Href, "data:image/png;base64,"))))
		require.NoError(t, err)
		from, to := int(inset.X*float64(size)/icon.ViewBox.W), int((inset.X+inset.Width)*float64(size)/icon.ViewBox.W)
		draw.NearestNeighbor.Scale(picture, image.Rect(from, from, to, to), drawn, drawn.Bounds(), draw.Over, nil)
	}
	return picture
}

func TestAnotherLibraryReadsEveryKind(t *testing.T) {
	t.Parallel()
	for _, text := range []string{
		"http://a.co/x?qr", "https://wp.example/abc1234?qr",
		"https://go.acme.example/" + strings.Repeat("%C3%A9", 12) + "?qr",
	} {
		for _, style := range []qr.Style{{}, {
			Foreground: "#0f3b62", Background: "#FFF8E0", Size: new(333),
		}, {Frame: true}, {Logo: logo(t, 50)}, {Logo: logo(t, 150), Margin: new(8)}} {
			for _, style.PNG = range []bool{false, true} {
				code, err := qr.Draw(t.Context(), subjectOf(text), style)
				require.NoError(t, err)
				require.Empty(t, code.Warnings)
				size := 512
				if style.Size != nil {
					size = *style.Size
				}
				var picture image.Image
				if style.PNG {
					picture, err = png.Decode(bytes.NewReader(code.File))
					require.NoError(t, err)
					require.Equal(t, image.Pt(size, size), picture.Bounds().Size())
				} else {
					picture = rasterise(t, code.File, size)
				}
				if r, g, _, _ := picture.At(size/2, size/2).RGBA(); style.Logo != "" {
					require.Greater(t, r, g+0x8000, "the logo is in the middle")
				}
				bitmap, err := gozxing.NewBinaryBitmapFromImage(picture)
				require.NoError(t, err)
				read, err := reader.NewQRCodeReader().
					Decode(bitmap, map[gozxing.DecodeHintType]any{gozxing.DecodeHintType_TRY_HARDER: true})
				require.NoError(t, err, "%s as %s, with a logo: %t", text, code.ContentType, style.Logo != "")
				require.Equal(t, text, read.GetText())
			}
		}
	}
}

func TestWarningsAndRefusals(t *testing.T) {
	t.Parallel()
	for want, style := range map[string]qr.Style{
		"low contrast": {Foreground: "#aaaaaa"}, "light code": {Foreground: "#ffffff", Background: "#000000"},
		"clear space": {Margin: new(0)}, "no font here has: 🥖": {Caption: "Bread 🥖"},
	} {
		code, err := qr.Draw(t.Context(), subjectOf("https://wp.example/x"), style)
		require.NoError(t, err)
		require.Len(t, code.Warnings, 1)
		require.Contains(t, code.Warnings[0], want)
	}
	for _, style := range []qr.Style{
		{Size: new(5000)}, {Margin: new(-1)}, {Foreground: `"/><script>`}, {Logo: "https://shop.example/logo.png"},
		{Logo: logo(t, 3000)},
		{Logo: "data:image/svg+xml;base64,PHN2Zy8+"}, {PNG: true, Size: new(128), Margin: new(16)},
	} {
		_, err := qr.Draw(t.Context(), subjectOf("https://wp.example/"+strings.Repeat("x", 60)), style)
		require.Equal(t, fault.InvalidInput, fault.CodeOf(err))
	}
}

func TestAPNGHasTheMarginThatWasAskedFor(t *testing.T) {
	t.Parallel()
	const text, squares = "https://wp.example/abc1234?qr", 29
	for _, size := range []int{128, 333, 512} {
		for _, margin := range []int{0, 1, 4} {
			code, err := qr.Draw(t.Context(), subjectOf(text), qr.Style{PNG: true, Size: &size, Margin: &margin})
			require.NoError(t, err)
			picture, err := png.Decode(bytes.NewReader(code.File))
			require.NoError(t, err)
			var inked image.Rectangle
			for i := range size * size {
				if r, _, _, _ := picture.At(i%size, i/size).RGBA(); r == 0 {
					inked = inked.Union(image.Rect(i%size, i/size, i%size+1, i/size+1))
				}
			}
			want := float64(size*margin) / float64(squares+2*margin)
			for _, border := range []int{inked.Min.X, inked.Min.Y, size - inked.Max.X, size - inked.Max.Y} {
				require.InDelta(t, want, border, 0.99, "%d pixels, with a margin of %d", size, margin)
			}
		}
	}
}
