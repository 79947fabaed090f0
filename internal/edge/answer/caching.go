package answer

import (
	"fmt"
	"net/http"
	"time"

	"waypost/internal/core/settings"
)

var (
	notShared = []byte("private, max-age=0")
	notStored = []byte("no-store")
)

// Caching holds a mode's Cache-Control headers, by the whole seconds for which an answer may be shared.
type Caching [settings.CDNLifetime/time.Second + 1][]byte

// NewCaching works the headers out once.
func NewCaching(mode settings.CachingMode) *Caching {
	var c Caching
	for seconds := range c {
		c[seconds] = notShared
		if mode == settings.CDN {
			c[seconds] = fmt.Appendf(nil, "public, max-age=0, s-maxage=%d", seconds)
		}
	}
	return &c
}

// Header returns an answer's Cache-Control, which the caller must not modify.
func (c *Caching) Header(a *Answer) []byte {
	switch {
	case a.State != Live || a.Status == http.StatusSeeOther:
		return notStored
	case a.Personal:
		return notShared
	}
	return c[a.SharedFor/time.Second]
}
