package demo

import (
	"math"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/google/uuid"

	"waypost/internal/edge/clicklog"
)

type place struct{ country, region, city, language string }

// Each list is drawn from with its first items the likeliest.
var (
	places = []place{
		{"GH", "Greater Accra", "Accra", "en-GH"}, {"NG", "Lagos", "Lagos", "en-NG"},
		{"US", "New York", "New York", "en-US"},
		{"GB", "England", "London", "en-GB"}, {"GH", "Ashanti", "Kumasi", "en-GH"},
		{"KE", "Nairobi", "Nairobi", "sw-KE"},
		{"DE", "Berlin", "Berlin", "de-DE"}, {"IN", "Maharashtra", "Mumbai", "en-IN"},
		{"US", "California", "Los Angeles", "es-US"},
		{"CI", "Abidjan", "Abidjan", "fr-CI"}, {"ZA", "Gauteng", "Johannesburg", "en-ZA"},
		{"FR", "Île-de-France", "Paris", "fr-FR"},
		{"BR", "São Paulo", "São Paulo", "pt-BR"}, {"CA", "Ontario", "Toronto", "en-CA"},
		{"JP", "Tokyo", "Tokyo", "ja-JP"},
		{"AU", "New South Wales", "Sydney", "en-AU"}, {"EG", "Cairo", "Cairo", "ar-EG"},
		{"MX", "Mexico City", "Mexico City", "es-MX"},
	}
	referrers = []string{
		"", "social.example", "search.example", "news.example", "mail.example", "video.example", "forum.example",
		"blog.example",
	}
	browsers = []string{
		"Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, " +
			"like Gecko) Chrome/140.0.0.0 Mobile Safari/537.36",
		"Mozilla/5.0 (iPhone; CPU iPhone OS 18_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, " +
			"like Gecko) Version/18.5 Mobile/15E148 Safari/604.1",
		"Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, " +
			"like Gecko) Chrome/140.0.0.0 Safari/537.36",
		"Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/605.1.15 (KHTML, " +
			"like Gecko) Version/18.5 Safari/605.1.15",
		"Mozilla/5.0 (iPhone; CPU iPhone OS 18_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, " +
			"like Gecko) Mobile/15E148 Instagram 390.0.0.28.85",
		"Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, " +
			"like Gecko) Chrome/140.0.0.0 Safari/537.36 Edg/140.0.0.0",
		"Mozilla/5.0 (X11; Linux x86_64; rv:141.0) Gecko/20100101 Firefox/141.0",
		"Mozilla/5.0 (iPad; CPU OS 18_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, " +
			"like Gecko) Version/18.5 Mobile/15E148 Safari/604.1",
	}
	bots = []string{"WhatsApp/2.25.1 A", "Slackbot-LinkExpanding 1.0", "Mozilla/5.0 (compatible; Googlebot/2.1)"}
)

// Traffic makes synthetic clicks. The same seed gives the same clicks.
type Traffic struct {
	*rand.Rand
	// People is how many different visitors there are.
	People int
	// LongTail, if above 0, is how many more referrers and cities a tenth of the clicks are spread over.
	LongTail int
}

// NewTraffic returns a generator.
func NewTraffic(seed uint64, people int) *Traffic {
	return &Traffic{Rand: rand.New(rand.NewPCG(seed, 0)), People: people} //nolint:gosec // It is to be repeatable.
}

// Skewed returns a number below n. Each is about as likely as the inverse of its rank.
func (t *Traffic) Skewed(n int) int { return skewed(t.Float64(), n) }

func skewed(fraction float64, n int) int { return min(int(math.Pow(float64(n+1), fraction))-1, n-1) }

// Click returns one click. A visitor keeps their place and their device.
func (t *Traffic) Click(tenant, link uuid.UUID, at time.Time) clicklog.Event {
	person := rand.NewPCG(t.Uint64N(uint64(t.People)), 1) //nolint:gosec // People is positive.
	trait := func(n int) int { return skewed(float64(person.Uint64()>>11)/(1<<53), n) }
	visitor, where, userAgent := person.Uint64(), places[trait(len(places))], browsers[trait(len(browsers))]
	referrer := referrers[t.Skewed(len(referrers))]
	if t.LongTail > 0 && t.IntN(10) == 0 {
		referrer, where.city = "site"+strconv.Itoa(t.Skewed(t.LongTail))+".example",
			"Town "+strconv.Itoa(t.Skewed(t.LongTail))
	}
	if t.IntN(100) < 7 {
		userAgent = bots[t.Skewed(len(bots))]
	}
	return clicklog.Event{
		At: at, TenantID: tenant, LinkID: link, Visitor: visitor, Scanned: referrer == "" && t.IntN(3) == 0,
		Country: [2]byte([]byte(where.country)), Region: where.region, City: where.city,
		Referrer: []byte(referrer), UserAgent: []byte(userAgent), Language: []byte(where.language),
	}
}

// Segment returns the events as a whole segment of a node's log.
func Segment(events []clicklog.Event) clicklog.Batch {
	batch := clicklog.Batch{Segment: uuid.New(), Version: clicklog.Version, Final: true}
	for i := range events {
		batch.Data = clicklog.AppendRecord(batch.Data, batch.Segment, &events[i])
	}
	return batch
}
