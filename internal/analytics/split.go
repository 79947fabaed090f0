package analytics

import (
	"context"
	"math"
	"slices"
	"strconv"
	"time"

	"waypost/internal/clicks/rollup"
	"waypost/internal/links"
)

const (
	// falseAlarms is the most often that equal variants may ever be called different.
	falseAlarms = 0.05
	// priorWeight is in conversions. It makes the test quickest for differences of about a third.
	priorWeight = 50
	// z95 is the width of a 95% interval, in standard errors.
	z95 = 1.96
)

// SplitTest compares a link's variants since they were last changed.
type SplitTest struct {
	Since    time.Time
	Variants []Arm
	// Winner is the number of the variant that beats each of the others, once there is enough to tell.
	Winner *int
}

// Arm is one variant's figures.
type Arm struct {
	Number            int
	URL               string
	Clicks, Converted int64
}

// Rate is nil without a click.
func (a Arm) Rate() *float64 {
	if a.Clicks == 0 {
		return nil
	}
	return new(min(1, float64(a.Converted)/float64(a.Clicks)))
}

// Low and High are the ends of Wilson's 95% interval for the rate.
func (a Arm) Low() float64 { return a.end(-1) }

// High is as Low.
func (a Arm) High() float64 { return a.end(1) }

func (a Arm) end(side float64) float64 {
	n, converted := float64(a.Clicks), float64(min(a.Converted, a.Clicks))
	if side < 0 && converted == 0 { // Rounding would leave a trace above zero.
		return 0
	}
	spread := z95 * math.Sqrt(converted*(n-converted)/max(n, 1)+z95*z95/4)
	return min(1, max(0, (converted+z95*z95/2+side*spread)/(n+z95*z95)))
}

// evidence is the logarithm of how much better a difference explains two variants' conversions than none does.
// With none, each conversion is a's with the chance of a's share of the clicks. The ratio is then a fair bet, which by
// Ville's inequality passes 1/x at most x of the time, however often it is looked at.
func evidence(a, b Arm) float64 {
	if a.Clicks == 0 || b.Clicks == 0 {
		return 0
	}
	share := float64(a.Clicks) / float64(a.Clicks+b.Clicks)
	x, y := float64(min(a.Converted, a.Clicks)), float64(min(b.Converted, b.Clicks))
	forA, forB := priorWeight*share, priorWeight*(1-share)
	return logBeta(forA+x, forB+y) - logBeta(forA, forB) - x*math.Log(share) - y*math.Log(1-share)
}

func logBeta(a, b float64) float64 {
	ofA, _ := math.Lgamma(a)
	ofB, _ := math.Lgamma(b)
	ofSum, _ := math.Lgamma(a + b)
	return ofA + ofB - ofSum
}

// WinnerAmong shares the false alarms out among all pairs of variants.
func WinnerAmong(arms []Arm) *int {
	pairs := float64(len(arms) * (len(arms) - 1) / 2)
	for _, a := range arms {
		if !slices.ContainsFunc(arms, func(b Arm) bool {
			return b.Number != a.Number && (evidence(a, b) < math.Log(pairs/falseAlarms) || *a.Rate() <= *b.Rate())
		}) {
			return &a.Number
		}
	}
	return nil
}

// SplitTest returns nil for one of the caller's links that has no split.
func (s *Service) SplitTest(ctx context.Context, link links.Link) (test *SplitTest, err error) {
	subject, err := OfLink(ctx, link)
	if err != nil || link.Routing == nil || len(link.Routing.Variants) == 0 {
		return test, err
	}
	test = &SplitTest{}
	if test.Since, err = s.Links.SplitSince(ctx, link.Link); err != nil {
		return nil, err
	}
	r, err := s.Report(ctx, subject, Request{From: &test.Since})
	if err != nil {
		return nil, err
	}
	r.WithShares = true
	reading, err := r.read(ctx)
	if err != nil {
		return nil, err
	}
	converted, err := inTurn(ctx, r, func() (map[string]int64, error) {
		return s.Conversions.ConvertedByVariant(ctx, link.ID, test.Since)
	})
	for _, variant := range link.Routing.Variants {
		number := strconv.Itoa(int(variant.Number))
		test.Variants = append(test.Variants, Arm{
			int(variant.Number), variant.URL, reading.Shares[rollup.Variant].Of(number), converted[number],
		})
	}
	test.Winner = WinnerAmong(test.Variants)
	return test, err
}
