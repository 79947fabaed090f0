// Package aliases owns the rules for the codes that customers choose: their
// syntax everywhere, and the names that nobody may take on the shared domain.
package aliases

import (
	"errors"
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Every error from Check matches one of these under errors.Is.
var (
	ErrInvalid  = errors.New("the alias is not valid")
	ErrReserved = errors.New("the alias is reserved")
)

// refusal carries a sentence for the customer beside its kind.
type refusal struct {
	kind     error
	sentence string
}

func (r refusal) Error() string { return r.sentence }
func (r refusal) Unwrap() error { return r.kind }

var (
	sharedSyntax  = regexp.MustCompile(`^[A-Za-z0-9_-]{3,32}$`)
	brandedSyntax = regexp.MustCompile(`^[\pL\pM\p{Nd}_-]{1,64}$`)
)

// Check returns the alias as it is stored, trimmed and in NFC, or says why it
// cannot be used on the shared domain or, if shared is false, a branded one.
func Check(alias string, shared bool) (string, error) {
	alias = norm.NFC.String(strings.TrimFunc(alias, isPadding))
	if strings.EqualFold(alias, "apple-app-site-association") { // Every domain serves its own file there.
		return "", refusal{ErrReserved, "This alias is reserved for the service's own pages. Choose another."}
	}
	if !shared {
		if !brandedSyntax.MatchString(alias) {
			return "", refusal{ErrInvalid, "An alias must be 1 to 64 letters, digits, hyphens or underscores."}
		}
		return alias, nil
	}
	if !sharedSyntax.MatchString(alias) {
		return "", refusal{ErrInvalid, "An alias on the shared domain must be 3 to 32 characters long, using only A to Z, digits, hyphens and underscores."}
	}
	if sentence := whyReserved(alias); sentence != "" {
		return "", refusal{ErrReserved, sentence}
	}
	return alias, nil
}

// Unsuitable reports whether a generated code happens to be reserved or to
// read as a profanity, and should be drawn again.
func Unsuitable(generatedCode string) bool {
	// A random code has no innocent reading, so any part of it counts.
	return whyReserved(generatedCode) != "" || rudeAnywhere.MatchString(strings.ToLower(generatedCode))
}

// whyReserved ignores letter case, as matching an alias does.
func whyReserved(alias string) string {
	words := strings.FieldsFunc(strings.ToLower(alias), func(r rune) bool { return r == '-' || r == '_' })
	switch {
	case isOperational(words):
		return "This alias is reserved for the service's own pages. Choose another."
	case isProfane(words):
		return "This alias reads as an offensive word, so it cannot be used on the shared domain."
	case imitatesBrand(words):
		return "This alias looks like a well-known brand, so it cannot be used on the shared domain."
	}
	return ""
}

// isPadding includes the invisible marks that come along with pasted text.
func isPadding(r rune) bool {
	return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r)
}
