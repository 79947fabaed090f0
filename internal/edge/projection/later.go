package projection

import (
	"bytes"
	"strings"
)

// Epoch is the high part of a version.
func (v Version) Epoch() int { return int(v >> 32) }

// Counter is the low part of a version.
func (v Version) Counter() int { return int(uint32(v)) }

// Code splits a link's key. An alias is known only in its folded form.
func (k Key) Code() (hostname, code string, anyCase bool) {
	hostname, code, _ = strings.Cut(string(k[prefixSize:]), "/")
	return hostname, code, k[:prefixSize] == aliasPrefix
}

// Supersedes reports whether a stored record says something that happened after a restored row,
// whose own record is nil if there is no such row.
func (e Entry) Supersedes(restored []byte) bool {
	if restored == nil {
		return true
	}
	stored, row := VersionOf(e.Record), VersionOf(restored)
	if stored <= row || (e.Record[0] == restored[0] && bytes.Equal(e.Record[versionEnd:], restored[versionEnd:])) {
		return false
	}
	// A higher epoch with a lower counter comes from the restore of an older backup. Only its stops count.
	var record Record
	_, ofHost := e.Key.Host()
	return stored.Counter() >= row.Counter() || (!ofHost && record.Decode(e.Record) == nil && record.State != Live)
}
