package clientaddr

import "bytes"

var countryHeaders = [...]string{"CF-IPCountry", "CloudFront-Viewer-Country", "Fastly-Geo-Country"}

// CDNCountry returns the upper-case country code that a CDN put on the
// request. Call it only for a trusted peer. The first header present decides,
// so a visitor cannot fill in for a CDN that answered "unknown".
func CDNCountry(header func(name string) []byte) (code [2]byte, ok bool) {
	for _, name := range countryHeaders {
		value := bytes.TrimSpace(header(name))
		if len(value) == 0 {
			continue
		}
		if len(value) != 2 {
			break
		}
		const lowerCaseBit = 0x20
		code = [2]byte{value[0] &^ lowerCaseBit, value[1] &^ lowerCaseBit}
		if !isLetter(code[0]) || !isLetter(code[1]) || code == [2]byte{'X', 'X'} || code == [2]byte{'Z', 'Z'} {
			break
		}
		return code, true
	}
	return [2]byte{}, false
}

func isLetter(c byte) bool { return 'A' <= c && c <= 'Z' }
