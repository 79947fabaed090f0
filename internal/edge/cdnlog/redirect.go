package cdnlog

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"waypost/internal/edge/clicklog"
	"waypost/internal/edge/clientaddr"
	"waypost/internal/edge/codes"
	"waypost/internal/edge/geoip"
	"waypost/internal/edge/routing"
)

// A longer host or path is no link's. Headers are cut, as a node cuts them.
const (
	maxHost      = 260
	maxPath      = 1 + 9*codes.MaxCodeBytes
	maxReferrer  = 320
	maxUserAgent = 512
	maxLanguage  = 48
	maxQuery     = 2 << 10
)

func (r *request) isRedirect() bool {
	followed := slices.Contains([]string{"301", "302", "307", "308"}, r.status) &&
		slices.Contains([]string{"", http.MethodGet, http.MethodHead}, r.method)
	unlocked := r.status == "303" && (r.method == "" || r.method == http.MethodPost)
	return !r.cdnsOwn && len(r.host) <= maxHost && len(r.path) <= maxPath && (followed || unlocked)
}

// line is where the address ends: it gives the place and the visitor's hash.
func (r *Reader) line(req *request) Line {
	address, _ := netip.ParseAddr(req.address) // A log may leave it out.
	place := r.Places.Locate(address)
	// Where the two disagree, the database's region and city are in the wrong country.
	if country, ok := clientaddr.ParseCountry([]byte(req.country)); ok && country != place.Country {
		place = geoip.Place{Country: country}
	}
	// Ray IDs can repeat. Whole seconds, since Logpush's formats differ in precision.
	key := sha256.Sum256(fmt.Appendf(nil, "%q %d %q %q", req.id, req.at.Unix(), req.host, req.path))
	status, _ := strconv.Atoi(req.status)
	return Line{
		Key: uuid.UUID(key[:16]), At: req.at, Host: req.host, Path: req.path, Status: status,
		Scanned: routing.IsScan([]byte(req.query)), UTM: routing.ParseUTM(cut(req.query, maxQuery)),
		Visitor:  r.Visitors.Sum(&uuid.Nil, address, []byte(req.userAgent)),
		Head:     req.method == http.MethodHead,
		Prefetch: strings.HasPrefix(req.purpose, "prefetch") || strings.HasPrefix(req.purpose, "preview"),
		Country:  strings.TrimRight(string(place.Country[:]), "\x00"), Region: place.Region, City: place.City,
		Referrer:  cut(string(clicklog.ReferrerOrigin([]byte(req.referrer))), maxReferrer),
		UserAgent: cut(req.userAgent, maxUserAgent), Language: cut(req.language, maxLanguage),
	}
}

func cut(text string, limit int) string { return strings.ToValidUTF8(text[:min(len(text), limit)], "") }
