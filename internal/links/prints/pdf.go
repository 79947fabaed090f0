package prints

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"codeberg.org/go-pdf/fpdf"

	"waypost/internal/links/qr"
	"waypost/internal/links/qr/lettering"
)

const logoName = "logo"

// document draws everything but the logo as vectors.
type document struct {
	*fpdf.Fpdf
	painter *qr.Painter
}

func (p *Plan) writePDF(ctx context.Context, to io.Writer, painter *qr.Painter) error {
	sheet := p.Sheet.layOut()
	d := document{fpdf.NewCustom(&fpdf.InitType{
		UnitStr: "mm", Size: fpdf.SizeType{Wd: sheet.size.Width, Ht: sheet.size.Height},
	}), painter}
	d.SetAutoPageBreak(false, 0)
	d.SetTitle("QR codes", true)
	logo, err := painter.LogoFile()
	if err != nil {
		return err
	} else if logo != nil {
		d.RegisterImageOptionsReader(logoName, fpdf.ImageOptions{ImageType: "png"}, bytes.NewReader(logo))
	}
	for entries := range slices.Chunk(p.Entries, len(sheet.cells)) {
		if err := ctx.Err(); err != nil {
			return err
		}
		d.AddPage()
		if p.Sheet.Layout == Poster && p.Sheet.CropMarks {
			for name, box := range map[string]cell{"trim": sheet.cells[0], "bleed": sheet.cells[0].grown(bleed)} {
				d.SetPageBox(name, box.X, box.Y, box.Width, box.Height)
			}
		}
		for i, e := range entries {
			pattern, err := painter.Pattern(e.Subject)
			if err != nil {
				return err
			}
			d.fill(sheet.cells[i], pattern, p.Sheet.CropMarks)
		}
	}
	return d.Output(to)
}

func (d document) fill(c cell, pattern *qr.Pattern, cropMarks bool) {
	ground, light, dark := c, d.painter.Light, d.painter.Dark
	if cropMarks {
		ground = c.grown(bleed)
		d.markCorners(c)
	}
	d.SetFillColor(int(light.R), int(light.G), int(light.B))
	d.Rect(ground.X, ground.Y, ground.Width, ground.Height, "F")
	d.SetFillColor(int(dark.R), int(dark.G), int(dark.B))

	code, caption := c.divide(pattern.Caption != "")
	square := code.Width / float64(pattern.Across)
	d.fillSquares(pattern, code, square)
	if logo := pattern.Logo; !logo.Empty() {
		inset, side := (float64(logo.Min.X)+0.5)*square, float64(logo.Dx()-1)*square
		d.ImageOptions(logoName, code.X+inset, code.Y+inset, side, side, false, fpdf.ImageOptions{}, 0, "")
	}
	if pattern.Caption != "" {
		d.painter.Lettering.Set(pattern.Caption, lettering.Box(caption), max(code.Width/12, 3.5), d)
		d.DrawPath("F")
	}
}

// fillSquares makes them one shape, since a viewer would show a hairline between separate ones.
func (d document) fillSquares(pattern *qr.Pattern, at cell, square float64) {
	_, pageHeight := d.GetPageSize()
	points := d.GetConversionRatio()
	var path strings.Builder
	for _, run := range pattern.Runs {
		fmt.Fprintf(&path, "%d %d %d 1 re ", run.Min.X, run.Min.Y, run.Dx())
	}
	d.TransformBegin()
	d.Transform(fpdf.TransformMatrix{A: square * points, D: -square * points, E: at.X * points,
		F: (pageHeight - at.Y) * points})
	d.RawWriteStr(path.String() + "f")
	d.TransformEnd()
}

func (d document) markCorners(c cell) {
	d.SetLineWidth(0.1)
	for _, x := range [][2]float64{{c.X, -1}, {c.X + c.Width, 1}} {
		for _, y := range [][2]float64{{c.Y, -1}, {c.Y + c.Height, 1}} {
			d.Line(x[0]+x[1]*bleed, y[0], x[0]+x[1]*slug, y[0])
			d.Line(x[0], y[0]+y[1]*bleed, x[0], y[0]+y[1]*slug)
		}
	}
}

// CubeTo completes lettering.Pen.
func (d document) CubeTo(x1, y1, x2, y2, x, y float64) { d.CurveBezierCubicTo(x1, y1, x2, y2, x, y) }
