package agents

import (
	"strings"

	"waypost/internal/edge/routing"
)

// Glance is what a redirect needs of a user agent. Unlike Describe, it takes no lock and builds no parser.
// The platform is empty for any other device, such as a television.
func Glance(userAgent []byte) (platform routing.Platform, unfurler bool) {
	lower := strings.ToLower(string(userAgent[:min(len(userAgent), maxAgentBytes)]))
	switch system, device := systems.of(lower), devices.of(lower); {
	case device == "TV":
	case system == "iOS":
		platform = routing.IOS
	case system == "Android":
		platform = routing.Android
	case device == "Desktop":
		platform = routing.Desktop
	}
	return platform, unfurlers.in(lower)
}
