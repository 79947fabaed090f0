package main

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestALeakFailsAndWarmingUpOrASpikeDoesNot(t *testing.T) {
	check := func(heap ...float64) error {
		h := history{"serve", map[gauge][]float64{}}
		for _, g := range gauges {
			h.samples[g] = make([]float64, len(heap))
		}
		h.samples[gauges[0]] = heap
		return h.check()
	}
	require.NoError(t, check(1, 10, 20, 30, 30, 30, 90, 30, 30, 30, 90, 31))
	require.ErrorContains(t, check(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12),
		"serve grew from 5.0 to 11.0 MiB of live heap")
	require.ErrorContains(t, check(1, 1), "only 2 samples")
}
