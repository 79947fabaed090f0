package clicklog

import "bytes"

// ReferrerOrigin returns the start of a referrer, up to the end of its host and port. The rest can hold a token or
// a search, and no figure needs it. With a user or password in between, the scheme goes too.
func ReferrerOrigin(referrer []byte) []byte {
	start := 0
	if slash := bytes.IndexByte(referrer, '/'); slash > 0 && bytes.HasPrefix(referrer[slash-1:], []byte("://")) {
		start = slash + len("//")
	}
	from := 0
	for i, c := range referrer {
		switch {
		case c == '?' || c == '#' || c == '\\' || c == '/' && i >= start:
			return referrer[from:i]
		case c == '@':
			from = i + 1
		}
	}
	return referrer[from:]
}
