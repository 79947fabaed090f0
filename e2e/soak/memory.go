package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"waypost/e2e/harness"
)

const (
	sampleEvery   = 2 * time.Second
	fewestSamples = 8
	mebibyte      = 1 << 20
)

// gauge is a figure that a leak would raise, and by how much pools and bounded caches may do so as they fill.
type gauge struct {
	metric, name string
	unit, slack  float64
}

var gauges = []gauge{
	{"go_memstats_heap_alloc_bytes", "MiB of live heap", mebibyte, 4},
	{"process_resident_memory_bytes", "MiB resident", mebibyte, 24},
	{"go_goroutines", "goroutines", 1, 40},    // a serve that comes to lead starts more
	{"process_open_fds", "open files", 1, 90}, // the pools hold 24 and 64
}

// history is one process's samples, by gauge.
type history struct {
	name    string
	samples map[gauge][]float64
}

// watchMemory samples the processes until stop is called.
func watchMemory(ctx context.Context, services []*harness.Service) (stop func() []history) {
	ctx, cancel := context.WithCancel(ctx)
	var histories []history
	var watching sync.WaitGroup
	for _, service := range services {
		h := history{service.Name, map[gauge][]float64{}}
		histories = append(histories, h)
		watching.Go(func() {
			for sleep(ctx, sampleEvery) == nil {
				h.sample(ctx, service.Admin)
			}
		})
	}
	return func() []history {
		cancel()
		watching.Wait()
		return histories
	}
}

// sample gets nothing from a process that is paused.
func (h history) sample(ctx context.Context, admin harness.Admin) {
	ctx, cancel := context.WithTimeout(ctx, sampleEvery)
	defer cancel()
	if admin.CollectGarbage(ctx) != nil {
		return
	}
	for _, g := range gauges {
		if value, err := admin.Metric(ctx, g.metric); err == nil {
			h.samples[g] = append(h.samples[g], value/g.unit)
		}
	}
}

// trend gives the medians of the second and last quarters. The first is for warming up.
func trend(samples []float64) (early, late float64) {
	median := func(some []float64) float64 { return slices.Sorted(slices.Values(some))[len(some)/2] }
	quarter := len(samples) / 4
	return median(samples[quarter : 2*quarter]), median(samples[len(samples)-quarter:])
}

func (h history) check() (err error) {
	for _, g := range gauges {
		if len(h.samples[g]) < fewestSamples {
			err = errors.Join(err, fmt.Errorf("%s gave only %d samples of %s", h.name, len(h.samples[g]), g.metric))
		} else if early, late := trend(h.samples[g]); late > early+g.slack {
			err = errors.Join(err, fmt.Errorf("%s grew from %.1f to %.1f %s", h.name, early, late, g.name))
		}
	}
	return err
}

func (h history) String() string {
	var trends []string
	for _, g := range gauges {
		if len(h.samples[g]) >= fewestSamples {
			early, late := trend(h.samples[g])
			trends = append(trends, fmt.Sprintf("%.4g to %.4g %s", early, late, g.name))
		}
	}
	return h.name + ": " + strings.Join(trends, ", ")
}
