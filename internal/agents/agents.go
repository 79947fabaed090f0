// Package agents owns the decision whether a click came from a person, and if
// not, from what kind of program.
package agents

import (
	"regexp"
	"strings"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/medama-io/go-useragent"
)

// Class is what made a request.
type Class uint8

// These values are stored with clicks, so they never change.
const (
	Human    Class = 0
	Crawler  Class = 1 // search engines, archives and other robots
	Unfurler Class = 2 // link previews in chat and social apps
	Scanner  Class = 3 // mail gateways, security scanners and monitors
	Prefetch Class = 4
	Head     Class = 5
	Script   Class = 6 // HTTP libraries, command-line tools and driven browsers
)

// Together these hold the cache to about 10 MB.
const (
	cacheEntries  = 16384
	maxAgentBytes = 512
)

var (
	// Built on first use, so that commands which classify nothing start fast.
	parser = sync.OnceValue(useragent.NewParser)
	// New fails only for a size below one.
	cache, _ = lru.New[string, Class](cacheEntries)

	// Phone models say nothing about the software, and some look like robots.
	androidModel = regexp.MustCompile(`(Android[ \d.]*);[^)]*\)`)
)

// Classify is safe for concurrent use. A HEAD or a prefetch is classed as such
// whatever its agent.
func Classify(userAgent string, head, prefetch bool) Class {
	switch {
	case head:
		return Head
	case prefetch:
		return Prefetch
	}
	userAgent = userAgent[:min(len(userAgent), maxAgentBytes)]
	class, ok := cache.Get(userAgent)
	if !ok {
		class = classifyAgent(userAgent)
		// A copy, so that the cache does not pin the caller's buffer.
		cache.Add(strings.Clone(userAgent), class)
	}
	return class
}

// classifyAgent asks our own markers first, because the parser knows only
// "bot or not", and takes several in-app browsers for bots.
func classifyAgent(userAgent string) Class {
	lower := strings.ReplaceAll(strings.ToLower(userAgent), "cubot", "")
	switch {
	case unfurlers.in(lower):
		return Unfurler
	case scanners.in(lower):
		return Scanner
	case scripts.in(lower):
		return Script
	case crawlers.in(lower):
		return Crawler
	case appBrowsers.in(lower):
		return Human
	case !browserShapes.in(lower):
		if strings.Contains(lower, "bot") {
			return Crawler
		}
		return Script
	case parser().Parse(androidModel.ReplaceAllString(userAgent, "$1)")).IsBot():
		return Crawler
	}
	return Human
}
