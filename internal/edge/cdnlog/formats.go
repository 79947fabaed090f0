package cdnlog

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// record is a log line's fields, under lower-case names.
type record map[string]string

// request is what either CDN says of one request.
type request struct {
	id, host, path, method, status        string
	at                                    time.Time
	address, country, referrer, userAgent string
	language, purpose, query              string
	// cdnsOwn marks the CDN's own requests, and its own redirects from HTTP to HTTPS.
	cdnsOwn bool
}

// The fields without which a line cannot be counted once.
var (
	cloudflareNeeds = []string{"RayID", "EdgeStartTimestamp", "ClientRequestHost", "EdgeResponseStatus"}
	cloudFrontNeeds = []string{"x-edge-request-id", "date", "time", "x-host-header", "cs-uri-stem", "sc-status"}
	cloudFrontReads = append([]string{
		"cs-method", "c-ip", "c-country", "cs(referer)", "cs(user-agent)", "x-edge-result-type", "cs-uri-query",
	}, cloudFrontNeeds...)
)

func (r record) require(names []string) error {
	for _, name := range names {
		if r[strings.ToLower(name)] == "" {
			return fmt.Errorf("it has no %s", name)
		}
	}
	return nil
}

func (r record) request() (request, error) {
	read := r.cloudflare
	if _, ok := r["sc-status"]; ok {
		read = r.cloudFront
	}
	req, err := read()
	if _, notNumber := strconv.Atoi(req.status); err == nil && notNumber != nil {
		err = errors.New("its status is not a whole number")
	}
	req.method = strings.ToUpper(req.method)
	return req, err
}

func (r record) cloudflare() (request, error) {
	if err := r.require(cloudflareNeeds); err != nil {
		return request{}, err
	}
	req := request{
		id: r["rayid"], host: r["clientrequesthost"], path: cmp.Or(r["clientrequestpath"], r["clientrequesturi"]),
		method: r["clientrequestmethod"], status: r["edgeresponsestatus"], address: r["clientip"],
		country:  r["clientcountry"],
		referrer: r["clientrequestreferer"], userAgent: r["clientrequestuseragent"],
		language: r["requestheaders.accept-language"],
		purpose:  cmp.Or(r["requestheaders.sec-purpose"], r["requestheaders.purpose"]),
	}
	_, req.query, _ = strings.Cut(r["clientrequesturi"], "?")
	if req.path, _, _ = strings.Cut(req.path, "?"); req.path == "" {
		return req, errors.New("it has no ClientRequestPath")
	}
	toHTTPS := req.status == "301" && r["clientrequestscheme"] == "http" && r["cachecachestatus"] == "unknown"
	req.cdnsOwn = toHTTPS || cmp.Or(r["clientrequestsource"], "eyeball") != "eyeball"
	var ok bool
	if req.at, ok = cloudflareTime(r["edgestarttimestamp"]); !ok {
		return req, errors.New("its EdgeStartTimestamp is neither RFC 3339 nor a Unix time")
	}
	return req, nil
}

// cloudflareTime tells the units of a Unix time apart by its size.
func cloudflareTime(text string) (at time.Time, ok bool) {
	number, err := strconv.ParseInt(text, 10, 64)
	switch {
	case err != nil:
		at, err = time.Parse(time.RFC3339, text)
	case number < 1e11:
		at = time.Unix(number, 0)
	case number < 1e14:
		at = time.UnixMilli(number)
	default:
		at = time.Unix(0, number)
	}
	return at.UTC(), err == nil && at.Unix() > 0 && at.UTC().Year() <= 9999
}

func (r record) cloudFront() (request, error) {
	for name, value := range r {
		if value == "-" {
			r[name] = ""
		}
	}
	if err := r.require(cloudFrontNeeds); err != nil {
		return request{}, err
	}
	at, err := time.Parse(time.DateTime, r["date"]+" "+r["time"])
	if err != nil {
		return request{}, errors.New("its date and time are not like 2026-01-31 and 23:59:59")
	}
	return request{
		id: r["x-edge-request-id"], at: at, host: r["x-host-header"], path: unescape(r["cs-uri-stem"]),
		query: r["cs-uri-query"], method: r["cs-method"], status: r["sc-status"], address: r["c-ip"],
		country:   r["c-country"],
		referrer:  unescape(r["cs(referer)"]),
		userAgent: unescape(strings.ReplaceAll(r["cs(user-agent)"], "%2520", "%20")),
		cdnsOwn:   r["sc-status"] == "301" && r["x-edge-result-type"] == "Redirect",
	}, nil
}

// unescape undoes CloudFront's own escaping. A header that it cut within an escape keeps its spaces.
func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return strings.ReplaceAll(text, "%20", " ")
}
