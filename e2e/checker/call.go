package checker

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptrace"
	"slices"
	"sync/atomic"
	"time"

	"waypost/e2e/harness"
)

const (
	requestTimeout = 3 * time.Second
	retryPause     = 100 * time.Millisecond
)

// request runs one HTTP call, and says how often it was sent: never to a closed port, and twice if
// the transport repeated it.
func request(ctx context.Context, call func(context.Context) error) (int, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	var sent atomic.Int32
	err := call(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) {
		sent.Add(1)
	}}))
	return int(sent.Load()), err
}

func (c *Checker) visit(ctx context.Context, node string, l *link) harness.Answer {
	v := visit{link: l, node: node, window: window{from: time.Now()}}
	sent, err := request(ctx, func(ctx context.Context) (err error) {
		v.answer, err = harness.Visit(ctx, node, l.shortURL, nil)
		return err
	})
	if v.to, v.unanswered = time.Now(), sent-1; err != nil {
		v.answer, v.unanswered = harness.Answer{}, sent
	}
	c.record.update(func(r *record) {
		if r.visits = append(r.visits, v); v.answer.Status == http.StatusFound {
			r.redirects++
		}
	})
	return v.answer
}

// mutation is a write that is safe to repeat.
type mutation struct {
	key, query string
	variables  harness.Object
}

type outcome struct {
	Link                    harness.Link
	ResolvableWithinSeconds int

	window
	// refusal is the code of a user error.
	refusal string
	// doubtful says that some attempt failed, and so may have taken effect, or may yet.
	doubtful bool
}

func (o outcome) bound() time.Duration { return time.Duration(o.ResolvableWithinSeconds) * time.Second }

// insist sends a mutation to one API after another until its outcome is known. It fails only if ctx ends.
func (c *Checker) insist(ctx context.Context, firstAPI int, m mutation) (outcome, bool) {
	out := outcome{window: window{from: time.Now()}}
	for api := firstAPI; ; api++ {
		client := harness.Client{APIURL: c.options.APIs[api%len(c.options.APIs)], Key: m.key}
		sent, err := request(ctx, func(ctx context.Context) error { return client.Do(ctx, m.query, m.variables, &out) })
		out.to = time.Now()
		if err == nil {
			c.record.update(func(r *record) { r.writes++ })
			return out, true
		}
		refused, answered := errors.AsType[*harness.APIError](err)
		if answered && !slices.Contains([]string{"UNAVAILABLE", "INTERNAL", "RATE_LIMITED"}, refused.Code) {
			out.refusal = refused.Code
			return out, true
		}
		if answered && refused.Code == "INTERNAL" {
			c.record.update(func(r *record) { r.internalErrors = append(r.internalErrors, out.to) })
		}
		out.doubtful = out.doubtful || sent > 0
		select {
		case <-ctx.Done():
			c.record.violate(Unsettled, "the outcome of a write never became known: %v: %v", m.variables, err)
			return out, false
		case <-time.After(retryPause):
		}
	}
}
