package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"
)

const megabyte = 1e6

// show prints a figure that has no target.
func (b *bench) show(name, format string, values ...any) {
	fmt.Printf("  %-36s %s\n", name, fmt.Sprintf(format, values...))
}

func (b *bench) atLeast(name, format string, value, target float64) {
	b.judge(name, format, value, "at least", target, value >= target)
}

func (b *bench) atMost(name, format string, value, target float64) {
	b.judge(name, format, value, "at most", target, value <= target)
}

func (b *bench) judge(name, format string, value float64, relation string, target float64, met bool) {
	verdict := "ok"
	if !met {
		verdict, b.missed = "MISSED", true
	}
	b.show(name, "%-14s %s (%s %s)", fmt.Sprintf(format, value), verdict, relation, fmt.Sprintf(format, target))
}

func quantile[T cmp.Ordered](values []T, q float64) T {
	sorted := slices.Sorted(slices.Values(values))
	return sorted[max(0, int(math.Ceil(q*float64(len(sorted))))-1)]
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

func spread(latencies []time.Duration) string {
	return fmt.Sprintf("p50 %.2f ms, p99 %.2f ms, worst %.2f ms", milliseconds(quantile(latencies, 0.5)),
		milliseconds(quantile(latencies, 0.99)), milliseconds(quantile(latencies, 1)))
}
