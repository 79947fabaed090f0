package graph

import "waypost/internal/platform/fair"

// These are above what the web app and the standard introspection query need. docs/api.md lists them.
const (
	maxBodyBytes   = 1 << 20
	maxQueryBytes  = 128 << 10
	maxQueryTokens = 5000
	maxNameChars   = 128
	maxDepth       = 20
	// maxNesting is of brackets in the text, and of selections with their fragments expanded.
	maxNesting = 2 * maxDepth
	maxAliases = 100
	// maxParts is the selections, directives and values in all definitions, with their fragments expanded.
	maxParts = 20_000
	// maxComparisons is the pairs of selections that validation must compare to see that they can be merged.
	maxComparisons = 20_000

	maxComplexity  = 225_000
	maxAnswerBytes = 16 << 20

	maxValidationErrors = 20
	maxFieldErrors      = 100
	maxMessageChars     = 1000

	// resolversAtOnce bounds the connections that one request takes.
	resolversAtOnce = 4
)

// A request that is past any of these needs one of the turns of largeRequests.
const (
	largeBodyBytes   = 64 << 10
	largeValues      = 10_000
	largeAnswerBytes = 1 << 20
)

// newLargeRequests bounds the memory that answers take. Small requests never wait for it.
func newLargeRequests() *fair.Pool {
	return &fair.Pool{Name: "large requests", Size: 3, Share: 1, Queue: 16}
}
