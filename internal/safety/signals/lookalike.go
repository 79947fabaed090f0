package signals

import (
	"slices"
	"strings"

	"golang.org/x/net/idna"
	"golang.org/x/net/publicsuffix"
)

// Shorter names are one slip away from too many words.
const minLettersForTypo = 6

func lookAlike(host string) (Signal, bool) {
	suffix, official := publicsuffix.PublicSuffix(host)
	labels, found := strings.CutSuffix(host, "."+suffix)
	// Under a private suffix, such as a hosting service's, anyone can take any name.
	if !found || official && isBrands(labels[strings.LastIndexByte(labels, '.')+1:], suffix) {
		return Signal{}, false
	}
	if strings.Contains(labels, "xn--") {
		if decoded, err := idna.Punycode.ToUnicode(labels); err == nil {
			labels = decoded
		}
	}
	words := shapesOf(strings.FieldsFunc(labels, func(r rune) bool { return r == '.' || r == '-' || r == '_' }))
	lured := slices.ContainsFunc(words, func(w word) bool { return w.name != "www" && isLure(w.shape) })
	var mild Signal
	for _, w := range words {
		if innocent[w.name] {
			continue
		}
		for _, brand := range brands {
			if !w.sharesAnEnd(brand) {
				continue
			}
			if signal := compare(w, brand, lured); signal.Grave {
				return signal, true
			} else if signal.Name != "" {
				mild = signal
			}
		}
	}
	return mild, mild.Name != ""
}

// sharesAnEnd is a cheap test that every imitation passes.
func (w word) sharesAnEnd(brand word) bool {
	return len(w.shape) >= len(brand.shape)-1 &&
		(w.shape[0] == brand.shape[0] || strings.HasSuffix(w.shape, brand.shape))
}

// compare returns the zero Signal if a word of a host has nothing of the brand's.
func compare(w, brand word, lured bool) Signal {
	says := func(how string, grave bool) Signal {
		return Signal{
			Name: LookAlike, Detail: "The host " + how + " “" + brand.name + "”, but is not known to be that brand’s.",
			Grave: grave,
		}
	}
	switch {
	case w.name == brand.name:
		if lured || !everyday[brand.name] {
			return says("names", lured)
		}
	case w.shape == brand.shape:
		return says("is spelled to look like", true)
	case joinsLure(w.shape, brand.shape):
		return says("names", true)
	case len(brand.name) >= minLettersForTypo && isTypo(w.name, brand.name):
		return says("is one letter away from", lured)
	}
	return Signal{}
}

func isLure(shape string) bool {
	return slices.ContainsFunc(lures, func(lure word) bool { return lure.shape == shape })
}

// joinsLure spots paypallogin and securepaypal.
func joinsLure(shape, brand string) bool {
	if after, ok := strings.CutPrefix(shape, brand); ok {
		return isLure(after)
	}
	before, ok := strings.CutSuffix(shape, brand)
	return ok && isLure(before)
}

// isTypo allows one letter added, dropped or changed, or two swapped. The first letter must stay,
// since a change there makes another word (finance, haystack) and fools nobody.
func isTypo(a, b string) bool {
	if a[0] != b[0] {
		return false
	}
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return len(a) <= 1 && len(b) <= 1 || len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
}
