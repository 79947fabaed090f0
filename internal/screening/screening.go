// Package screening owns the decision whether a destination is known to be
// harmful. Every destination passes through one Screener, which asks its feeds.
package screening

import (
	"context"
	"fmt"
	"log/slog"

	"waypost/internal/destination"
)

// Verdict is the outcome of screening. Feed and Match are set on a refusal.
type Verdict struct {
	Refused bool
	// Feed names the feed that lists the destination.
	Feed string
	// Match is the feed's entry that covers it.
	Match string
}

// Feed is a source of harmful destinations. It must be safe for concurrent use.
type Feed interface {
	Name() string
	// Lookup returns the entry that covers the destination, if there is one.
	Lookup(ctx context.Context, url destination.URL) (match string, found bool, err error)
}

// Screener checks destinations. It is safe for concurrent use.
type Screener struct {
	feeds []Feed
}

// New returns a Screener that follows blocklistFile, or that refuses nothing
// if the path is empty.
func New(blocklistFile string, log *slog.Logger) (*Screener, error) {
	if blocklistFile == "" {
		return &Screener{}, nil
	}
	feed, err := openBlocklistFile(blocklistFile, log)
	if err != nil {
		return nil, fmt.Errorf("cannot read the blocklist %s: %w", blocklistFile, err)
	}
	return &Screener{feeds: []Feed{feed}}, nil
}

// Screen refuses a destination that any feed lists. A feed's failure is
// returned only if no other feed refuses the destination.
func (s *Screener) Screen(ctx context.Context, url destination.URL) (Verdict, error) {
	var failure error
	for _, feed := range s.feeds {
		match, found, err := feed.Lookup(ctx, url)
		if err != nil {
			failure = fmt.Errorf("cannot check the destination against %s: %w", feed.Name(), err)
		} else if found {
			return Verdict{Refused: true, Feed: feed.Name(), Match: match}, nil
		}
	}
	return Verdict{}, failure
}

// ListsBeneath reports whether the operator's list has a page whose path begins as this URL's does.
// A fallback could reach such a page, since the visitor writes the rest of its URL.
func (s *Screener) ListsBeneath(url destination.URL) bool {
	for _, feed := range s.feeds {
		if file, ok := feed.(*blocklistFile); ok && file.current().hasBeneath(url) {
			return true
		}
	}
	return false
}
