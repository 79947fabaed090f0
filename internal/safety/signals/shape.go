package signals

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// twins maps what passes for a Latin letter to that letter: digits, and the lower-case letters of
// other scripts that a hostname may hold. An i counts as an l.
var twins = func() map[rune]rune {
	twins := map[rune]rune{}
	for letter, others := range map[rune]string{
		'a': "4аαɑ", 'b': "8ьвƅ", 'c': "сϲᴄ", 'd': "ԁđɗ", 'e': "3еεєҽ", 'g': "9qɡցԛ", 'h': "һհн", 'j': "јϳ",
		'k': "кκ", 'l': "1iіӏιıɩł", 'm': "м", 'n': "ոηп", 'o': "0оοօøᴏ", 'p': "рρ", 'r': "г", 's': "5ѕ",
		't': "7тτ", 'u': "υսц", 'v': "νѵ", 'w': "ԝωѡ", 'x': "хχ", 'y': "уγү",
	} {
		for _, other := range others {
			twins[other] = letter
		}
	}
	return twins
}()

var pairs = strings.NewReplacer("rn", "m", "vv", "w")

// shapeOf is the same for two words that a hurried reader would take for each other.
func shapeOf(name string) string {
	return pairs.Replace(strings.Map(func(r rune) rune {
		if letter, ok := twins[r]; ok {
			return letter
		}
		if r > unicode.MaxASCII && unicode.Is(unicode.Mn, r) {
			return -1
		}
		return r
	}, norm.NFD.String(name)))
}
