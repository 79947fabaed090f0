package lettering

import (
	"image"
	"slices"
	"strings"
	"testing"

	"github.com/go-text/typesetting/shaping"
	"github.com/stretchr/testify/require"
)

// extent is a Pen that notes where the ink goes, in hundredths.
type extent struct{ image.Rectangle }

func (e *extent) MoveTo(x, y float64)             { e.LineTo(x, y) }
func (e *extent) CubeTo(_, _, _, _, x, y float64) { e.LineTo(x, y) }
func (e *extent) LineTo(x, y float64) {
	at := image.Pt(int(100*x), int(100*y))
	e.Rectangle = e.Union(image.Rectangle{at, at.Add(image.Pt(1, 1))})
}

func TestEveryScriptIsSetWithinItsBox(t *testing.T) {
	var setter Setter
	for _, text := range []string{
		"Ɛdwuma ọ̀jà Việt", "Магазин Αθήνα", "فرع الرياض 12", "סניף חיפה", "दिल्ली शाखा", "ঢাকা", "สาขากรุงเทพ", "ሱቅ",
		"東京みせ 北京店", "서울 지점", "சென்னை", "ཚོང་ཁང", "★\n\nshort.example/a-very-long-alias-with-no-space-in-it-at-all",
	} {
		_, dropped := Printable(text)
		require.Empty(t, dropped, text)
		var ink extent
		setter.Set(text, Box{X: 1, Y: 1, Width: 10, Height: 4}, 2, &ink)
		require.Greater(t, ink.Dx(), 100, text)
		require.True(t, ink.In(image.Rect(80, 80, 1120, 520)), "%s: %v", text, ink)
		for _, line := range setter.wrap(text, 100, shaping.Never) {
			for _, run := range line {
				for _, glyph := range run.Glyphs {
					require.NotZero(t, glyph.GlyphID, text)
				}
			}
		}
	}
}

func TestArabicIsJoinedAndRunsFromTheRight(t *testing.T) {
	var setter Setter
	glyphs := setter.wrap("ببب", 100, shaping.Never)[0][0].Glyphs
	require.Greater(t, glyphs[0].TextIndex(), glyphs[len(glyphs)-1].TextIndex())
	alone := setter.wrap("ب", 100, shaping.Never)[0]
	require.Less(t, widthOf(setter.wrap("ببب", 100, shaping.Never)[0]), 2*widthOf(alone))
}

func TestANumberStaysWithItsArabicWords(t *testing.T) {
	for text, want := range map[string]string{
		"At متجر (فرع 12) now": "At )12 عرف( رجتم now", "At فرع 12 now": "At 12 عرف now", "فرع 12 now": "now 12 عرف",
	} {
		var shown []rune
		for _, run := range new(Setter).wrap(text, 100, shaping.Never)[0] {
			for _, glyph := range run.Glyphs {
				shown = append(shown, []rune(text)[glyph.TextIndex()])
			}
		}
		require.Equal(t, want, string(slices.Compact(shown)))
	}
}

func TestAScriptWithoutSpacesIsWrapped(t *testing.T) {
	var ink extent
	new(Setter).Set(strings.Repeat("ร้านน้ำผึ้ง", 5), Box{Width: 25, Height: 33}, 3.5, &ink)
	require.Greater(t, ink.Dy(), 400)
}
