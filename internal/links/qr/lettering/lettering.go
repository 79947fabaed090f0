// Package lettering owns turning a caption, in any script, into outlines. A file then needs no font, and looks the same
// at every printer.
package lettering

import (
	"slices"
	"strings"
	"unicode"

	ot "github.com/go-text/typesetting/font/opentype"
	"github.com/go-text/typesetting/shaping"
	"golang.org/x/image/math/fixed"
)

const (
	// em is the size at which text is shaped, before it is scaled.
	em = 1000
	// These are in ems, and leave room for the marks above and below.
	lineHeight, baseline = 1.4, 1.05
	shrinkBy             = 0.88
)

// Box is a place for text. Y grows downwards.
type Box struct{ X, Y, Width, Height float64 }

// Pen receives outlines, which are to be filled by the non-zero rule.
type Pen interface {
	MoveTo(x, y float64)
	LineTo(x, y float64)
	CubeTo(x1, y1, x2, y2, x, y float64)
}

// Setter keeps what it has learnt of the fonts. It is for one goroutine.
type Setter struct {
	faces     faces
	segmenter shaping.Segmenter
	shaper    shaping.HarfbuzzShaper
	wrapper   shaping.LineWrapper
}

// Printable returns the text without the characters that no font has, and those.
func Printable(text string) (kept string, dropped []rune) {
	kept = strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || unicode.Is(unicode.Cf, r) || unicode.Is(unicode.Variation_Selector, r):
		case unicode.IsSpace(r):
			return ' '
		case fontFor(r) == nil:
			dropped = append(dropped, r)
			return -1
		}
		return r
	}, text)
	return strings.TrimSpace(kept), dropped
}

// Set draws the text centred in the box, as large as fits up to a size. It breaks a word only to stay readable, as it
// must in a script that has no spaces.
func (s *Setter) Set(text string, box Box, size float64, pen Pen) {
	text, _ = Printable(text)
	lines, breaking, wholeWordsFrom := s.wrap(text, box.Width/size, shaping.Never), shaping.Never, size*0.55
	tooWide := func(line shaping.Line) bool { return widthOf(line)*size > box.Width }
	for float64(len(lines))*lineHeight*size > box.Height || slices.ContainsFunc(lines, tooWide) {
		if size *= shrinkBy; size < wholeWordsFrom && breaking == shaping.Never {
			size, breaking = wholeWordsFrom/shrinkBy/shrinkBy, shaping.WhenNecessary
		}
		lines = s.wrap(text, box.Width/size, breaking)
	}
	y := box.Y + (box.Height-float64(len(lines))*lineHeight*size)/2 + baseline*size
	for _, line := range lines {
		x := box.X + (box.Width-widthOf(line)*size)/2
		for _, run := range line {
			for _, glyph := range run.Glyphs {
				outline, _ := run.Face.GlyphDataOutline(glyph.GlyphID) // A space has none.
				trace(pen, outline.Segments, x+inEms(glyph.XOffset)*size, y-inEms(glyph.YOffset)*size,
					size/float64(run.Face.Upem()))
				x += inEms(glyph.Advance) * size
			}
		}
		y += lineHeight * size
	}
}

// wrap returns each line's runs from left to right.
func (s *Setter) wrap(text string, ems float64, breaking shaping.LineBreakPolicy) (lines []shaping.Line) {
	if s.faces == nil {
		s.faces = faces{}
	}
	for paragraph := range strings.Lines(text) {
		runes := []rune(strings.TrimSpace(paragraph))
		if len(runes) == 0 {
			continue
		}
		whole := shaping.Input{Text: runes, RunEnd: len(runes), Direction: directionOf(runes), Size: fixed.I(em)}
		var runs []shaping.Output
		for _, input := range s.segmenter.Split(whole, s.faces) {
			if end := numberEnd(runes, input.RunStart, input.RunEnd); input.RunStart < end && end < input.RunEnd {
				number := input
				number.RunEnd, input.RunStart = end, end
				runs = append(runs, s.shaper.Shape(number))
			}
			runs = append(runs, s.shaper.Shape(input))
		}
		wrapped, _ := s.wrapper.WrapParagraph(shaping.WrapConfig{Direction: whole.Direction,
			BreakPolicy: breaking},
			int(ems*em), runes, shaping.NewSliceIterator(runs))
		for _, line := range wrapped {
			lines = append(lines, inVisualOrder(line, runes, whole.Direction))
		}
	}
	return lines
}

func inEms(length fixed.Int26_6) float64 { return float64(length) / float64(fixed.I(em)) }

func widthOf(line shaping.Line) (ems float64) {
	for _, run := range line {
		ems += inEms(run.Advance)
	}
	return ems
}

// trace raises quadratic curves to cubic ones, which are all that PDF has.
func trace(pen Pen, segments []ot.Segment, left, base, scale float64) {
	var x, y float64
	for _, segment := range segments {
		at := func(i int) (float64, float64) {
			return left + float64(segment.Args[i].X)*scale, base - float64(segment.Args[i].Y)*scale
		}
		x1, y1 := at(0)
		switch segment.Op {
		case ot.SegmentOpMoveTo:
			x, y = x1, y1
			pen.MoveTo(x, y)
		case ot.SegmentOpLineTo:
			x, y = x1, y1
			pen.LineTo(x, y)
		case ot.SegmentOpQuadTo:
			endX, endY := at(1)
			pen.CubeTo((x+2*x1)/3, (y+2*y1)/3, (endX+2*x1)/3, (endY+2*y1)/3, endX, endY)
			x, y = endX, endY
		case ot.SegmentOpCubeTo:
			x2, y2 := at(1)
			x, y = at(2)
			pen.CubeTo(x1, y1, x2, y2, x, y)
		}
	}
}
