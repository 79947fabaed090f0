package aliases

import (
	"regexp"
	"slices"
	"strings"
)

const (
	// Next to no innocent word contains one of these.
	unmistakable = `arsehole asshole bitch blowjob bollocks bullshit cocksuck cumshot cunt
		dickhead dildo faggot fck fuck fvck gangbang handjob jizz masturbat nigga nigger
		paedophil pedophil phuck porno pornhub rimjob shithead shithole whore`

	// These count only as words: classic, Essex, cockpit and therapist are fine.
	rudeWords = `anal anus arse ass bastard boob chink cock coon cum dick fag fuk hentai
		kike milf nazi nudes paki penis piss pissed porn prick pussies pussy rape rapist
		retard retarded sex shat shit shite shitting shitty slut slutty spic tits titties
		tranny twat vagina wank wanker wanking wetback`

	// What rude words are commonly run together with.
	before = `big dip dumb eat fat free gay holy horse hot jack kick live my pieceof smart suckmy teen your`
	after  = `bag cam chat eater face happens head hole pic post show site star storm sucker tape tube video wipe`
)

var (
	innocent = regexp.MustCompile(anyOf(`scunthorpe snigger niggard mobydick moby-dick cum-laude
		whorea whorem whorep`))
	unmistakablePart = regexp.MustCompile(disguised(unmistakable, nil))
	rudeWord         = regexp.MustCompile(`^\d*` + anyOf(before) + `?` +
		disguised(unmistakable+" "+rudeWords, nil) + anyOf(after) + `?s?\d*$`)
	rudeAnywhere = regexp.MustCompile(disguised(rudeWords, nil))

	// Real words that look like a rude one with a letter repeated.
	doubled = strings.Fields(`annal annals annus assess rappe shiite shiites`)
)

func isProfane(words []string) bool {
	words = strings.Split(innocent.ReplaceAllString(strings.Join(words, "-"), "-"), "-")
	// The whole is tried as one word too, for spellings like s-h-i-t.
	if joined := strings.Join(words, ""); spelledOut(words) && isRude(joined) {
		return true
	}
	return slices.ContainsFunc(words, func(word string) bool {
		return isRude(word) || !mostlyDigits(word) && unmistakablePart.MatchString(word)
	})
}

// spelledOut tells a word cut into pieces from a phrase such as pen-is.
func spelledOut(words []string) bool {
	return !slices.ContainsFunc(words, func(word string) bool { return len(word) > 2 }) ||
		unmistakablePart.MatchString(strings.Join(words, ""))
}

func isRude(word string) bool {
	if slices.Contains(doubled, word) {
		return false
	}
	// A year or a count after the word does not make it a number.
	stem := strings.TrimRight(word, "0123456789")
	return rudeWord.MatchString(stem) && !mostlyDigits(stem) || rudeWord.MatchString(word) && !mostlyDigits(word)
}
