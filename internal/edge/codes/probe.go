package codes

import "strings"

// ProbePrefix begins the codes of the platform's own probe links. No customer's code can have it.
const ProbePrefix = "~probe-"

// IsProbe reports whether the code is a probe link's.
func IsProbe(code string) bool { return strings.HasPrefix(code, ProbePrefix) }
