package routing

import "bytes"

// IsScan reports whether a query has the ScanMarker. It does not allocate.
func IsScan(query []byte) bool {
	for len(query) > 0 {
		var pair []byte
		if pair, query, _ = bytes.Cut(query, []byte("&")); string(pair) == ScanMarker {
			return true
		}
	}
	return false
}
