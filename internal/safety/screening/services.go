package screening

import (
	"context"
	"errors"
	"sync"
	"time"

	"waypost/internal/core/fault"
	"waypost/internal/edge/destination"
	"waypost/internal/platform/ratelimit"
	"waypost/internal/safety/feeds"
)

const (
	// callerPatience leaves room, within 200 ms, for giving up.
	callerPatience = 190 * time.Millisecond
	jobPatience    = 20 * time.Second
	// backgroundShare is the part of a feed's allowance that re-screening may use. The rest is kept for new links.
	backgroundShare = 0.7
)

var errCapReached = errors.New("its monthly cap allows no more calls for now")

// Answer is an outside feed's opinion, and its hit if that is Listed.
type Answer struct {
	Opinion
	Hit Hit
}

func (s *Screener) askAll(ctx context.Context, url destination.URL, background bool) []Answer {
	answers := make([]Answer, len(s.Services))
	var asking sync.WaitGroup
	for i, service := range s.Services {
		asking.Go(func() { answers[i] = s.ask(ctx, service, url, background) })
	}
	asking.Wait()
	return answers
}

// AskAgain asks one feed about a URL that it has listed.
func (s *Screener) AskAgain(ctx context.Context, feed string, url destination.URL) Answer {
	for _, service := range s.Services {
		if service.Name() == feed {
			return s.ask(ctx, service, url, true)
		}
	}
	return Answer{Opinion: Opinion{Feed: feed, Result: Unknown, Detail: "it is turned off"}}
}

func (s *Screener) ask(ctx context.Context, service feeds.Service, url destination.URL, background bool) Answer {
	patience := callerPatience
	if background {
		patience = jobPatience
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	// One spelling is sent, so that all get one verdict.
	asked := canonicalURL(url)
	answer := Answer{Opinion: Opinion{Feed: service.Name(), Result: Clean}}
	var listing feeds.Listing
	var listed bool
	err := s.takeTurn(ctx, service, background)
	if err == nil {
		listing, listed, err = service.Ask(ctx, asked)
	}
	if err != nil {
		answer.Result, answer.Detail = Unknown, printable(err.Error())
	} else if listed {
		answer.Result, answer.Detail = Listed, listing.Detail
		answer.Hit = Hit{
			Feed: service.Name(), Match: asked.Location, Location: url.Location,
			Reason: string(listing.Threat), Detail: listing.Detail, Score: listing.Score, Until: listing.Until,
		}
	}
	s.answers.WithLabelValues(answer.Feed, string(answer.Result)).Inc()
	return answer
}

// takeTurn keeps all processes together within a feed's rate limit and monthly cap.
func (s *Screener) takeTurn(ctx context.Context, service feeds.Service, background bool) error {
	limits := service.Limits()
	if limits.PerMinute > 0 {
		if background {
			if err := s.waitFor(ctx, rateOf("re-screenings", int(float64(limits.PerMinute)*backgroundShare)),
				service.Name()); err != nil {
				return err
			}
		}
		if err := s.Limits.Take(ctx, rateOf("calls to the feed", limits.PerMinute), service.Name()); err != nil {
			return err
		}
	}
	if limits.PerMonth == 0 {
		return nil
	}
	now, allowed := s.Now().UTC(), limits.PerMonth
	if background { // spread over the month, so that its last week is screened too
		allowed = int(
			float64(allowed) * backgroundShare * float64(now.Day()) / float64(monthOf(now).AddDate(0, 1, -1).Day()))
	}
	counted, err := s.Store.Exec(ctx, `
		INSERT INTO feed_calls AS f (feed, month, calls, by_jobs) SELECT $1, $2, 1, $5 WHERE $4::integer > 0
		ON CONFLICT (feed, month) DO UPDATE SET calls = f.calls + 1, by_jobs = f.by_jobs + $5
		WHERE f.calls < $3 AND ($5 = 0 OR f.by_jobs < $4)`,
		service.Name(), monthOf(now), limits.PerMonth, allowed, map[bool]int{true: 1}[background])
	if err == nil && counted.RowsAffected() == 0 {
		return errCapReached
	}
	return err
}

// rateOf leaves room for the burst, so that no minute holds more than perMinute.
func rateOf(name string, perMinute int) ratelimit.Rule {
	burst := max(1, perMinute/10)
	return ratelimit.Rule{Name: name, Count: max(1, perMinute-burst), Burst: burst, Period: time.Minute}
}

func (s *Screener) waitFor(ctx context.Context, rule ratelimit.Rule, who string) error {
	for {
		refusal, refused := errors.AsType[*fault.Error](s.Limits.Take(ctx, rule, who))
		if !refused {
			return nil
		}
		select {
		case <-ctx.Done():
			return refusal
		case <-time.After(refusal.RetryAfter):
		}
	}
}

func monthOf(t time.Time) time.Time { return time.Date(t.Year(), t.Month(), 1, 0, 0, 0, 0, time.UTC) }
