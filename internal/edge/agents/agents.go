// Package agents owns the decision whether a click came from a person, and if
// not, from what kind of program; and the names of a person's device and software.
package agents

import (
	"hash/maphash"
	"strings"
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"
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

// New fails only for a size below one.
var cache, _ = lru.New[string, Agent](cacheEntries)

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
		lower := strings.ToLower(userAgent)
		if agent.Class = classify(lower); agent.Class == Human {
			agent = person(lower)
		}
		// A copy, so that the cache does not pin the caller's buffer.
		cache.Add(strings.Clone(userAgent), agent)
	}
	return agent
}

// verdicts remember IsPerson's answers without a lock. Each is an agent's hash, whose last bit is the answer.
var (
	verdicts [1 << 15]atomic.Uint64
	seed     = maphash.MakeSeed()
)

// IsPerson is Describe for a redirect, which has no time to wait for a lock or copy the agent.
func IsPerson(userAgent []byte) bool {
	hash := maphash.Bytes(seed, userAgent)
	slot := &verdicts[hash>>1%uint64(len(verdicts))]
	verdict := slot.Load()
	if verdict>>1 != hash>>1 {
		if verdict = hash &^ 1; Describe(string(userAgent), false, false).Class == Human {
			verdict |= 1
		}
		slot.Store(verdict)
	}
	return verdict&1 == 1
}
