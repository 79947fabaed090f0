// Package aliases owns the rules for the codes that customers choose: their
// syntax everywhere, and the names that nobody may take on the shared domain.
package aliases

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"waypost/internal/edge/codes"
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

// emoji are the blocks that hold them, with the joiner and the tags that some are built with.
const emoji = `\x{1F000}-\x{1FAFF}\x{2190}-\x{21FF}\x{2300}-\x{23FF}\x{25A0}-\x{27BF}\x{2B00}-\x{2BFF}` +
	`©®‼⁉™Ⓜ⤴⤵〰〽㊗㊙\x{200D}\x{E0020}-\x{E007F}`

var (
	sharedSyntax  = regexp.MustCompile(`^[A-Za-z0-9_-]{3,32}$`)
	brandedSyntax = regexp.MustCompile(`^[\pL\pM\p{Nd}_` + emoji + `-]{1,64}$`)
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
			return "", refusal{ErrInvalid, "An alias must be 1 to 64 letters, digits, emoji, hyphens or underscores."}
		}
		return alias, nil
	}
	if !sharedSyntax.MatchString(alias) {
		return "", refusal{
			ErrInvalid,
			"An alias on the shared domain must be 3 to 32 characters long, using only A to Z, digits, " +
				"hyphens and underscores.",
		}
	}
	if sentence := whyReserved(alias); sentence != "" {
		return "", refusal{ErrReserved, sentence}
	}
	return alias, nil
}

// servedByEveryDomain are the paths that no link can take.
var servedByEveryDomain = regexp.MustCompile(`^(robots\.txt|favicon\.ico|apple-app-site-association|\.well-known/.*)$`)

// CheckImported is Check for a code that is already printed. On a branded domain it may be anything that a visitor can
// reach.
func CheckImported(code string, shared bool) (string, error) {
	if shared {
		return Check(code, shared)
	}
	reached, ok := codes.FromPath(nil, []byte(codes.Path(code)))
	segments := strings.Split(code, "/")
	switch {
	case !ok:
		return "", refusal{ErrInvalid, fmt.Sprintf("A code is at most %d bytes of text, with no control character.",
			codes.MaxCodeBytes)}
	case segments[0] == "" || slices.Contains(segments, ".") || slices.Contains(segments, ".."):
		return "", refusal{
			ErrInvalid,
			"A code cannot begin with a slash, or have . or .. as one of its parts: browsers rewrite such a path.",
		}
	case codes.IsProbe(codes.Fold(code)) || servedByEveryDomain.MatchString(code):
		return "", refusal{ErrReserved, "This code is reserved for the service's own pages."}
	}
	return string(reached), nil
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
	inFlag := 0xE0020 <= r && r <= 0xE007F
	return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) && !inFlag
}
