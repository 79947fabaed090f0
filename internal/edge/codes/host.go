package codes

import "bytes"

// CanonicalHost appends to dst the hostname in a Host header: lower case,
// without port or trailing dot. An IPv6 literal keeps its brackets.
func CanonicalHost(dst, hostHeader []byte) []byte {
	host := hostHeader
	if len(host) > 0 && host[0] == '[' {
		if end := bytes.IndexByte(host, ']'); end >= 0 {
			host = host[:end+1]
		}
		return appendLower(dst, host)
	}
	if colon := bytes.IndexByte(host, ':'); colon >= 0 {
		host = host[:colon]
	}
	for len(host) > 0 && host[len(host)-1] == '.' {
		host = host[:len(host)-1]
	}
	return appendLower(dst, host)
}
