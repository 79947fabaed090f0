package clientaddr

import (
	"bytes"
	"fmt"
	"strings"
)

// CDN is the one whose word on a visitor's country is believed. A proxy passes on any other's header just as the
// visitor wrote it. The zero value is none.
type CDN struct {
	// CountryHeader is empty for none.
	CountryHeader string
}

var countryHeaders = map[string]string{
	"cloudflare": "CF-IPCountry", "cloudfront": "CloudFront-Viewer-Country", "fastly": "Fastly-Geo-Country", "none": "",
}

// UnmarshalText reads a CDN's name.
func (c *CDN) UnmarshalText(text []byte) error {
	header, known := countryHeaders[strings.ToLower(string(text))]
	if !known {
		return fmt.Errorf("%q is not cloudflare, cloudfront, fastly or none", text)
	}
	c.CountryHeader = header
	return nil
}

// ParseCountry returns the upper-case code in what a CDN wrote, unless that means "unknown".
func ParseCountry(value []byte) (code [2]byte, ok bool) {
	if value = bytes.TrimSpace(value); len(value) != 2 {
		return code, false
	}
	const lowerCaseBit = 0x20
	code = [2]byte{value[0] &^ lowerCaseBit, value[1] &^ lowerCaseBit}
	if !isLetter(code[0]) || !isLetter(code[1]) || code == [2]byte{'X', 'X'} || code == [2]byte{'Z', 'Z'} {
		return [2]byte{}, false
	}
	return code, true
}

func isLetter(c byte) bool { return 'A' <= c && c <= 'Z' }
