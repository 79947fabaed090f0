package main

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

const connections = 64

//go:embed load.lua
var loadScript []byte

// load is what wrk asks for.
type load struct {
	// pattern is zipf, hot, each or unknown.
	pattern string
	// The links that it asks for follow the first skip.
	links, skip int
	// domains is how many branded domains the links are dealt out to. With 0 they are on the shared one.
	domains int
	secure  bool
	// oneClient sends every request from one address.
	oneClient, newConnections bool
}

// result is one round against one server.
type result struct {
	rate float64 // a second
	p99  float64 // milliseconds
	cpu  float64 // the server's microseconds a request
}

// hammer runs wrk for a round. Rounds with one number get the same requests.
func (b *bench) hammer(ctx context.Context, s *server, l load, round int) (result, error) {
	script := filepath.Join(b.dir, "load.lua")
	if err := os.WriteFile(script, loadScript, 0o600); err != nil {
		return result{}, err
	}
	before, err := cpuTime(s.PID())
	if err != nil {
		return result{}, err
	}
	url := "http://" + s.addr
	if l.secure { // wrk sends the URL's host as the server name
		url = "https://" + hostname + s.tlsAddr[strings.LastIndexByte(s.tlsAddr, ':'):]
	}
	command := slices.Concat(onLoadCore, []string{
		"wrk", "-t1", "-c" + strconv.Itoa(connections), "-d" + strconv.Itoa(int(b.round.Seconds())), "-s",
		script, url, "--",
	}, l.arguments(round))
	output, err := exec.CommandContext(ctx, command[0], command[1:]...).CombinedOutput()
	if err != nil {
		return result{}, fmt.Errorf("wrk: %w: %s", err, output)
	}
	after, err := cpuTime(s.PID())
	if err != nil {
		return result{}, err
	}
	var got struct{ Requests, Microseconds, P99, Refused, Failed float64 }
	_, summary, _ := bytes.Cut(output, []byte("RESULT"))
	wantRefused := 0.0
	if err = json.Unmarshal(summary, &got); l.pattern == "unknown" {
		wantRefused = got.Requests
	}
	if err != nil || got.Requests == 0 || got.Failed > 0 || got.Refused != wantRefused {
		return result{}, fmt.Errorf("%s did not answer every request as it should:\n%s", s.name, output)
	}
	return result{
		got.Requests / got.Microseconds * 1e6, got.P99 / 1000, float64((after - before).Microseconds()) / got.Requests,
	}, nil
}

func (l load) arguments(round int) []string {
	head := "\r\n"
	for _, header := range browserHeaders {
		head += header[0] + ": " + header[1] + "\r\n"
	}
	if l.newConnections {
		head += "Connection: close\r\n"
	}
	clients := networks
	if l.oneClient {
		clients = 1
	}
	return []string{
		l.pattern, strconv.Itoa(l.links), strconv.Itoa(clients), strconv.Itoa(round), head + "X-Forwarded-For: ",
		"\r\n\r\n",
		hostname, strconv.Itoa(l.domains), strconv.Itoa(l.skip),
	}
}

// contender runs one round.
type contender func(round int) (result, error)

func (b *bench) under(ctx context.Context, s *server, l load) contender {
	return func(round int) (result, error) { return b.hammer(ctx, s, l, round) }
}

// compare alternates two contenders and shows each one's medians. It returns the medians of the
// ratios within a round, of the second to the first, so that a drift in the machine cancels out.
func (b *bench) compare(names [2]string, contenders [2]contender) (ratios result, err error) {
	var rounds [2][]result
	var within []result
	for round := range b.rounds {
		for turn := range 2 {
			i := (round + turn) % 2
			got, err := contenders[i](round)
			if err != nil {
				return result{}, err
			}
			rounds[i] = append(rounds[i], got)
		}
		first, second := rounds[0][round], rounds[1][round]
		within = append(within, result{second.rate / first.rate, second.p99 / first.p99, second.cpu / first.cpu})
	}
	for i, name := range names {
		m := medians(rounds[i])
		b.show(name, "%.0f/s, p99 %.2f ms, %.1f µs of CPU a request", m.rate, m.p99, m.cpu)
	}
	return medians(within), nil
}

func medians(results []result) result {
	var rates, p99s, cpus []float64
	for _, r := range results {
		rates, p99s, cpus = append(rates, r.rate), append(p99s, r.p99), append(cpus, r.cpu)
	}
	return result{quantile(rates, 0.5), quantile(p99s, 0.5), quantile(cpus, 0.5)}
}
