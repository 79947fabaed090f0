package answer

// A node answers CacheCheckPath + KIND + "/" + anything with a redirect that leads nowhere, to show what a cache in
// front of it does. CacheCheckHeader is then a text that is new each time, a space, and the hostname that it saw.
const (
	CacheCheckPath   = "/~probe-cache/"
	CacheCheckHeader = "Waypost-Probe"
)

// CacheChecks are the kinds, with their Cache-Control.
var CacheChecks = map[string]string{
	"shared":  "public, max-age=0, s-maxage=30",
	"brief":   "public, max-age=0, s-maxage=1",
	"private": string(notShared),
}
