// Package version owns the name of this build.
package version

import "runtime/debug"

// release is set by the linker: -X waypost/internal/version.release=1.2.3.
var release string

// String returns the release, or else what Go recorded of the checkout that was built.
func String() string {
	if release != "" {
		return release
	}
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" && build.Main.Version != "(devel)" {
		return build.Main.Version
	}
	return "development"
}
