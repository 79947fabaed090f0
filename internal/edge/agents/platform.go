package agents

import (
	"cmp"
	"strings"

	"waypost/internal/edge/routing"
)

var desktops = map[string]routing.Platform{"Windows": routing.Windows, "macOS": routing.MacOS, "Linux": routing.Linux}

// Glance is what a redirect needs of a user agent. Unlike Describe, it takes no lock and builds no parser.
// The platform is empty for any other device, such as a television.
func Glance(userAgent []byte) (platform routing.Platform, unfurler bool) {
	lower := strings.ToLower(string(userAgent[:min(len(userAgent), maxAgentBytes)]))
	switch system, device := hardwareOf(lower); {
	case device == "TV":
	case system == "iOS":
		platform = routing.IOS
	case system == "Android":
		platform = routing.Android
	case device == "Desktop":
		platform = cmp.Or(desktops[system], routing.Desktop)
	}
	return platform, unfurlers.in(lower)
}
