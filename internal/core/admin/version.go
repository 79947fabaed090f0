package admin

import "runtime/debug"

// release is set by the linker: -X waypost/internal/core/admin.release=1.2.3.
var release string

// Version returns the release, or else what Go recorded of the checkout that was built.
func Version() string {
	if release != "" {
		return release
	}
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" && build.Main.Version != "(devel)" {
		return build.Main.Version
	}
	return "development"
}
