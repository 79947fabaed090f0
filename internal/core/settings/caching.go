package settings

import (
	"fmt"
	"time"
)

// CachingMode is WAYPOST_CACHING_MODE, which both planes read. It decides who may keep a redirect,
// and so whose log counts the clicks.
type CachingMode string

// The two modes.
const (
	Direct CachingMode = "direct"
	CDN    CachingMode = "cdn"
)

// CDNLifetime is how long a CDN may keep a redirect.
const CDNLifetime = 30 * time.Second

// UnmarshalText refuses any other mode.
func (m *CachingMode) UnmarshalText(text []byte) error {
	if *m = CachingMode(text); *m != Direct && *m != CDN {
		return fmt.Errorf("%q is neither %s nor %s", text, Direct, CDN)
	}
	return nil
}
