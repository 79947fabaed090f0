// Package agents owns the decision whether a click came from a person, and if
// not, from what kind of program; and the names of a person's device and software.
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

// Agent is what a user agent says of its visitor. The names come from small fixed
// sets, without versions. One is empty where it is unknown, and all are for a program.
type Agent struct {
	Class   Class
	Device  string // Desktop, Mobile, Tablet or TV
	Browser string // for an in-app browser, the app
	OS      string
}

// Together these hold the cache to about 10 MB.
const (
	cacheEntries  = 16384
	maxAgentBytes = 512
)

var (
	// Built on first use, so that commands which classify nothing start fast.
	parser = sync.OnceValue(useragent.NewParser)
	// New fails only for a size below one.
	cache, _ = lru.New[string, Agent](cacheEntries)

	// A make of phone, and how Ecosia writes its version.
	innocent = strings.NewReplacer("cubot", "", "ecosia android@", "", "ecosia ios@", "")

	// Phone models say nothing about the software, and some look like robots.
	androidModel = regexp.MustCompile(`(Android[ \d.]*);[^)]*\)`)
)

// Describe is safe for concurrent use. A HEAD or a prefetch is classed as such
// whatever its agent.
func Describe(userAgent string, head, prefetch bool) Agent {
	switch {
	case head:
		return Agent{Class: Head}
	case prefetch:
		return Agent{Class: Prefetch}
	}
	userAgent = userAgent[:min(len(userAgent), maxAgentBytes)]
	agent, ok := cache.Get(userAgent)
	if !ok {
		if agent.Class = classifyAgent(userAgent); agent.Class == Human {
			agent = person(strings.ToLower(userAgent))
		}
		// A copy, so that the cache does not pin the caller's buffer.
		cache.Add(strings.Clone(userAgent), agent)
	}
	return agent
}

// classifyAgent asks our own markers first, because the parser knows only
// "bot or not", and takes several in-app browsers for bots.
func classifyAgent(userAgent string) Class {
	lower := innocent.Replace(strings.ToLower(userAgent))
	switch {
	case unfurlers.in(lower):
		return Unfurler
	case scanners.in(lower):
		return Scanner
	case scripts.in(lower):
		return Script
	case crawlers.in(lower):
		return Crawler
	case apps.of(lower) != "", strings.Contains(lower, "; wv)"):
		return Human
	case !browserShapes.in(lower):
		if strings.Contains(lower, "bot") {
			return Crawler
		}
		return Script
	case isDisguised(androidModel.ReplaceAllString(userAgent, "$1)")):
		return Crawler
	}
	return Human
}

// isDisguised judges an agent that has a browser's shape.
func isDisguised(userAgent string) bool {
	lower := innocent.Replace(strings.ToLower(userAgent))
	return robotWords.in(lower) || strings.Contains(lower, "compatible") && !compatibleBrowsers.in(lower) ||
		parser().Parse(userAgent).IsBot()
}
