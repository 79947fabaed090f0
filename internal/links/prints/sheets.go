package prints

import (
	"cmp"
	"slices"

	"waypost/internal/core/fault"
	"waypost/internal/links/qr/lettering"
)

// Layout is what a PDF is cut into. The values are stored.
type Layout string

// Paper is what it is printed on. These values are stored too.
type Paper string

// Every layout and paper.
const (
	Labels      Layout = "labels"
	SmallLabels Layout = "small_labels"
	Cards       Layout = "cards"
	Poster      Layout = "poster"

	A4     Paper = "a4"
	Letter Paper = "letter"
)

// Lengths are in millimetres.
const (
	bleed = 3
	// markLength is that of a crop mark, which begins where the bleed ends.
	markLength = 5
	slug       = bleed + markLength
)

// Sheet is how a PDF is laid out.
type Sheet struct {
	Layout Layout `json:"layout,omitempty"`
	Paper  Paper  `json:"paper,omitempty"`
	// CropMarks adds them, and a bleed, to cards and posters.
	CropMarks bool `json:"cropMarks,omitempty"`
}

func (in *Request) check() error {
	in.Layout, in.Paper = cmp.Or(in.Layout, Labels), cmp.Or(in.Paper, A4)
	switch _, isLabel := labelSheets[Sheet{Layout: in.Layout, Paper: in.Paper}]; {
	case !slices.Contains([]Format{SVG, PNG, PDF}, in.Format):
		return fault.At("format", fault.InvalidInput, "The format is SVG, PNG or PDF.")
	case in.Format == PDF && in.CropMarks && isLabel:
		return fault.At("cropMarks", fault.InvalidInput, "Labels are cut already, so they take no crop marks.")
	}
	return nil
}

var papers = map[Paper]cell{A4: {Width: 210, Height: 297}, Letter: {Width: 215.9, Height: 279.4}}

// grid is centred on its paper.
type grid struct {
	columns, rows             int
	width, height, gapX, gapY float64
}

// labelSheets are Avery's L7160, 5163, L7651 and 5160, whose sizes most makers follow.
var labelSheets = map[Sheet]grid{
	{Layout: Labels, Paper: A4}:          {3, 7, 63.5, 38.1, 2.54, 0},
	{Layout: Labels, Paper: Letter}:      {2, 5, 101.6, 50.8, 4.76, 0},
	{Layout: SmallLabels, Paper: A4}:     {5, 13, 38.1, 21.2, 2.54, 0},
	{Layout: SmallLabels, Paper: Letter}: {3, 10, 66.675, 25.4, 3.175, 0},
}

// cards are A7, with room between them for the marks.
var cards = grid{2, 2, 74, 105, 2 * slug, 2 * slug}

// cell is one label, card or poster, as it is after cutting.
type cell lettering.Box

type page struct {
	size  cell
	cells []cell
}

func (s Sheet) layOut() page {
	p := page{size: papers[s.Paper]}
	g, isLabel := labelSheets[Sheet{Layout: s.Layout, Paper: s.Paper}]
	if s.Layout == Cards {
		g = cards
	} else if !isLabel {
		g = grid{columns: 1, rows: 1, width: p.size.Width, height: p.size.Height}
		if s.CropMarks { // A poster is cut down to the paper's size from a larger one.
			p.size.Width, p.size.Height = g.width+2*slug, g.height+2*slug
		}
	}
	left := (p.size.Width - float64(g.columns)*(g.width+g.gapX) + g.gapX) / 2
	top := (p.size.Height - float64(g.rows)*(g.height+g.gapY) + g.gapY) / 2
	for i := range g.columns * g.rows {
		p.cells = append(p.cells, cell{
			X: left + float64(i%g.columns)*(g.width+g.gapX), Y: top + float64(i/g.columns)*(g.height+g.gapY),
			Width: g.width, Height: g.height,
		})
	}
	return p
}

func (c cell) grown(by float64) cell {
	return cell{X: c.X - by, Y: c.Y - by, Width: c.Width + 2*by, Height: c.Height + 2*by}
}

// divide puts a caption beside the code on a wide cell, and beneath it on a tall one.
func (c cell) divide(captioned bool) (code, caption cell) {
	padding := min(c.Width, c.Height) / 16
	c = c.grown(-padding)
	side := min(c.Width, c.Height)
	switch {
	case !captioned:
		return cell{X: c.X + (c.Width-side)/2, Y: c.Y + (c.Height-side)/2, Width: side, Height: side}, cell{}
	case c.Width > c.Height:
		return cell{X: c.X, Y: c.Y, Width: side, Height: side},
			cell{X: c.X + side + padding/2, Y: c.Y, Width: c.Width - side - padding/2, Height: side}
	default:
		return cell{X: c.X, Y: c.Y, Width: side, Height: side},
			cell{X: c.X, Y: c.Y + side, Width: side, Height: c.Height - side}
	}
}
