package outbound

import (
	"context"
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"

	whatwg "github.com/nlnwa/whatwg-url/url"
	"golang.org/x/net/publicsuffix"

	"waypost/internal/edge/destination"
)

const (
	maxHops = 10
	// Pages that hide from scanners show themselves to what looks like a browser.
	userAgent = "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, " +
		"like Gecko) Chrome/140.0.0.0 Safari/537.36 Waypost/1.0"
)

// Chain is the way that a visitor would be sent.
type Chain struct {
	// Hops begins with the start.
	Hops []Hop
	// Problem tells the link's owner why the chain did not end at a page. It may be empty.
	Problem string
	// Broken means that a visitor would fail too. A site that only turns us away is not broken.
	Broken bool
	// Gone means that the page, the host or a valid certificate is not there, which a busy site would not say.
	Gone bool
}

// Hop is one address on the way. Status is 0 if it was not fetched, or did not answer.
type Hop struct {
	URL    destination.URL
	Status int
}

// Follow fetches start and wherever it redirects, for ten hops or ten seconds. A hop that mayFetch
// turns down is listed, and ends the chain; a nil mayFetch turns down none.
func (c *Client) Follow(ctx context.Context, start destination.URL, mayFetch func(destination.URL) bool) Chain {
	timed, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	jar, _ := cookiejar.New(&cookiejar.Options{PublicSuffixList: publicsuffix.List}) // It never fails.
	w := walk{client: c, jar: jar, asked: map[string]bool{}}
	hops := []Hop{{URL: start}}
	for {
		hop := &hops[len(hops)-1]
		if !c.fetches || mayFetch != nil && !mayFetch(hop.URL) {
			return Chain{Hops: hops}
		}
		next, end := w.step(timed, hop)
		switch {
		case next == nil && ctx.Err() != nil: // The caller gave up, which says nothing of the site.
			return Chain{Hops: hops, Problem: interrupted.problem}
		case next == nil:
			return Chain{hops, end.problem, end.broken, end.gone}
		case len(hops) == maxHops:
			return Chain{Hops: hops, Problem: tooLong.problem}
		}
		hops = append(hops, Hop{URL: *next})
	}
}

// walk keeps cookies, as many sites redirect back to a page once they have set one.
type walk struct {
	client *Client
	jar    http.CookieJar
	asked  map[string]bool
}

// step fetches a hop and sets its status. It returns the next address, or else how the chain ends.
func (w *walk) step(ctx context.Context, hop *Hop) (*destination.URL, ending) {
	page, err := whatwg.Parse(hop.URL.Location)
	if err != nil {
		return nil, unreadable
	}
	request, err := w.request(ctx, page)
	if err != nil {
		return nil, unreadable
	}
	response, err := w.client.Do(request)
	if err != nil {
		return nil, endingOfError(err)
	}
	defer response.Body.Close()
	hop.Status = response.StatusCode
	w.asked[fingerprint(request)] = true
	w.jar.SetCookies(request.URL, response.Cookies())

	reference, refresh := onwardFrom(response)
	if reference == "" {
		return nil, endingOfStatus(hop.Status)
	}
	target, err := page.Parse(reference)
	if err != nil {
		return nil, unreadable
	}
	if target.Scheme() != "http" && target.Scheme() != "https" {
		return nil, notWeb
	}
	if again, err := w.request(ctx, target); err == nil && w.asked[fingerprint(again)] {
		if refresh { // A page that reloads is still shown.
			return nil, endingOfStatus(hop.Status)
		}
		return nil, loop
	}
	next, err := asDestination(target)
	if err != nil {
		return nil, unreadable
	}
	return &next, ending{}
}

// asDestination drops what would keep an address from being screened: credentials, and excess length.
func asDestination(target *whatwg.Url) (destination.URL, error) {
	target.SetUsername("")
	target.SetPassword("")
	href := target.Href(false)
	return destination.Parse(href[:min(len(href), destination.MaxBytes)])
}

var percent = regexp.MustCompile(`%(?:[0-9A-Fa-f]{2})?`)

func (w *walk) request(ctx context.Context, page *whatwg.Url) (*http.Request, error) {
	// Browsers send a lone percent sign as it is, which net/url cannot.
	path := percent.ReplaceAllStringFunc(page.Pathname(), func(escape string) string {
		if escape == "%" {
			return url.PathEscape(escape)
		}
		return escape
	})
	request, err := http.NewRequestWithContext(ctx, http.MethodGet,
		page.Scheme()+"://"+page.Host()+path+page.Search(), nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", userAgent)
	request.Header.Set("Accept", "text/html,application/xhtml+xml,*/*;q=0.8")
	request.Header.Set("Accept-Language", "en")
	for _, cookie := range w.jar.Cookies(request.URL) {
		request.AddCookie(cookie)
	}
	return request, nil
}

func fingerprint(request *http.Request) string {
	return fmt.Sprint(request.URL, " ", request.Header.Get("Cookie"))
}
