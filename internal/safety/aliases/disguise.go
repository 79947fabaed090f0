package aliases

import "strings"

// digitsForLetters are the digits that people read as letters.
var digitsForLetters = map[rune]string{
	'a': "[a4]", 'b': "[b8]", 'e': "[e3]", 'g': "[g69]", 'i': "[i1]",
	'l': "[l1]", 'o': "[o0]", 's': "[s5]", 't': "[t7]", 'z': "[z2]",
}

// lettersForLetters are the swaps that a hurried reader does not see.
var lettersForLetters = map[rune]string{
	'g': "[gq69]", 'i': "[il1]", 'l': "[il1]", 'm': "(?:m|rn|nn)", 'w': "(?:w|vv)",
}

// disguised returns a pattern for any of the words in list, with letters
// repeated or swapped for digits. Entries in swaps take precedence.
func disguised(list string, swaps map[rune]string) string {
	var patterns []string
	for word := range strings.FieldsSeq(list) {
		var pattern strings.Builder
		for _, letter := range word {
			class, ok := swaps[letter]
			if !ok {
				class, ok = digitsForLetters[letter]
			}
			if !ok {
				class = string(letter)
			}
			pattern.WriteString(class + "+")
		}
		patterns = append(patterns, pattern.String())
	}
	return "(?:" + strings.Join(patterns, "|") + ")"
}

// anyOf returns a pattern for any of the words in list, as they are spelled.
func anyOf(list string) string {
	return "(?:" + strings.Join(strings.Fields(list), "|") + ")"
}

// mostlyDigits spots numbers and model names, such as 455 or a55, which would
// otherwise read as disguised words.
func mostlyDigits(word string) bool {
	digits := 0
	for _, r := range word {
		if '0' <= r && r <= '9' {
			digits++
		}
	}
	return 2*digits > len(word)
}
