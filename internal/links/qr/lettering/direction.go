package lettering

import (
	"slices"

	"github.com/go-text/typesetting/di"
	"github.com/go-text/typesetting/shaping"
	"golang.org/x/text/unicode/bidi"
)

func classOf(r rune) bidi.Class {
	properties, _ := bidi.LookupRune(r)
	return properties.Class()
}

func hasDirection(r rune) bool {
	return slices.Contains([]bidi.Class{bidi.L, bidi.R, bidi.AL}, classOf(r))
}

// directionOf goes by the first letter that has one.
func directionOf(text []rune) di.Direction {
	if first := slices.IndexFunc(text, hasDirection); first >= 0 && classOf(text[first]) != bidi.L {
		return di.DirectionRTL
	}
	return di.DirectionLTR
}

// numberEnd returns the end of a number that begins a run and follows right-to-left words, or else the run's start.
func numberEnd(text []rune, start, end int) int {
	before := slices.Clone(text[:start])
	slices.Reverse(before)
	after, isInRTL := start, directionOf(before) == di.DirectionRTL
	for i := start; isInRTL && i < end && !hasDirection(text[i]); i++ {
		if class := classOf(text[i]); class == bidi.EN || class == bidi.AN {
			after = i + 1
		}
	}
	return after
}

// inVisualOrder keeps a number among the right-to-left words that it belongs to. The wrapper's own order would not.
func inVisualOrder(line shaping.Line, text []rune, paragraph di.Direction) shaping.Line {
	line = slices.Clone(line) // The wrapper uses its memory again.
	if paragraph == di.DirectionRTL {
		slices.SortFunc(line, func(a, b shaping.Output) int { return int(a.VisualIndex - b.VisualIndex) })
		return line
	}
	isInRTL := func(run shaping.Output) bool {
		start := run.Runes.Offset
		return run.Direction == di.DirectionRTL || numberEnd(text, start, start+run.Runes.Count) > start
	}
	for start := 0; start < len(line); start++ {
		end := start
		for end < len(line) && isInRTL(line[end]) {
			end++
		}
		slices.Reverse(line[start:end])
		start = end
	}
	return line
}
