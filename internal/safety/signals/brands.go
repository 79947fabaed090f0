package signals

import (
	"strings"

	"waypost/internal/safety/aliases"
)

var (
	// Brands that are also words, names or initials. A mention of one means nothing without a lure.
	everyday = setOf(strings.Fields(`adobe amazon apple chase discord mtn outlook santander stripe telegram visa`))

	// The brands' domains that are not simply a brand under an ordinary suffix.
	genuine = setOf(strings.Fields(`adobe-students.com amazon-adsystem.com amazonaws.com amazontrust.com
		apple-dns.net cdn-apple.com cloud.microsoft dhl-news.com github.blog github.dev
		google-analytics.com google.dev googleapis.com googleblog.com live.com media-amazon.com
		microsoft365.com microsoftonline.com office.com paypal-community.com paypal-corp.com paypalobjects.com
		paystack.shop spotify.link withgoogle.com youtube-nocookie.com`))

	// Country suffixes that were given away, so that a brand's name there is rarely the brand's.
	freeSuffixes = setOf(strings.Fields(`cf ga gq ml tk`))

	// Words and other firms' names that are one slip away from a brand.
	innocent = setOf(strings.Fields(`amazons barclay coinable discard discords goggle googly googol metamark
		metatask outcook outlooks paypay revolt revolute stipe stride strife strike strine strip striped
		striper stripes stripey strips stripy strive telegrams titter twister twitted twitters twittery youtuber`))

	brands = shapesOf(aliases.Brands())
	lures  = shapesOf(aliases.Lures())
)

// word is a name, and the shape that it shares with its disguises.
type word struct{ name, shape string }

func shapesOf(names []string) []word {
	words := make([]word, len(names))
	for i, name := range names {
		words[i] = word{name, shapeOf(name)}
	}
	return words
}

// isBrands reports whether a registered domain is taken to be a brand's own. Nobody can list each
// brand's domain in each country, so its exact name passes under any ordinary suffix.
func isBrands(name, suffix string) bool {
	if genuine[name+"."+suffix] {
		return true
	}
	ordinary := suffix == "com" || suffix == "net" || suffix == "org" ||
		len(suffix)-strings.LastIndexByte(suffix, '.') == len(".uk") && !freeSuffixes[suffix]
	for _, brand := range brands {
		if brand.name == suffix || brand.name == name && ordinary {
			return true
		}
	}
	return false
}
