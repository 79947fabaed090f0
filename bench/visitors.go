package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/valyala/fasthttp"
	"golang.org/x/sync/errgroup"

	"waypost/internal/testkit/geoiptest"
)

// networks is how many /24s the visitors come from. Each is in the GeoIP database.
const networks = 100_000

// browserHeaders are on every request, beside Host and X-Forwarded-For.
var browserHeaders = [][2]string{
	{
		"User-Agent",
		"Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, " +
			"like Gecko) Chrome/131.0.0.0 Mobile Safari/537.36",
	},
	{"Accept", "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"},
	{"Accept-Language", "en-GH,en;q=0.9"},
	{"Referer", "https://news.example.com/"},
}

// address is a host in the nth network, counting from 1.
func address(n, host int) string {
	network := scramble(n)
	return fmt.Sprintf("%d.%d.%d.%d", network>>16, network>>8&255, network&255, host)
}

// zipfRank picks link k with a chance that falls as 1/k.
func zipfRank(links int) int { return int(math.Pow(float64(links+1), rand.Float64())) }

// geoIPFile returns the path of the database, which it writes once.
func (in *installation) geoIPFile() (string, error) {
	path := filepath.Join(in.dir, "bench.mmdb")
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	countries := []string{"GH", "NG", "KE", "ZA", "CI", "SN", "GB", "US", "DE", "IN", "BR"}
	countryByCIDR := make(map[string]string, networks)
	for n := 1; n <= networks; n++ {
		countryByCIDR[address(n, 0)+"/24"] = countries[n%len(countries)]
	}
	return path, geoiptest.Write(path, countryByCIDR)
}

// visitor sends requests from this process, where wrk cannot: at a fixed rate, or to see an answer.
type visitor struct {
	client   *fasthttp.HostClient
	hostname string
}

func visitorOf(s *server) visitor {
	return visitor{&fasthttp.HostClient{Addr: s.addr, ReadTimeout: 10 * time.Second}, hostname}
}

func (v visitor) status(code string) (int, error) {
	request, response := fasthttp.AcquireRequest(), fasthttp.AcquireResponse()
	defer fasthttp.ReleaseRequest(request)
	defer fasthttp.ReleaseResponse(response)
	request.SetRequestURI("http://" + v.hostname + "/" + code)
	for _, header := range browserHeaders {
		request.Header.Set(header[0], header[1])
	}
	request.Header.Set("X-Forwarded-For", address(1+rand.IntN(networks), 7))
	err := v.client.Do(request, response)
	return response.StatusCode(), err
}

// follow fails unless the nth seeded link redirects.
func (v visitor) follow(n int) error {
	status, err := v.status(code(n))
	if err == nil && status != http.StatusFound {
		err = fmt.Errorf("link %d answered %d", n, status)
	}
	return err
}

// await asks for a code each millisecond until it has a status.
func (v visitor) await(code string, want int) error {
	for began := time.Now(); ; time.Sleep(time.Millisecond) {
		status, err := v.status(code)
		if err != nil || status == want {
			return err
		}
		if time.Since(began) > 30*time.Second {
			return fmt.Errorf("/%s still answers %d, not %d", code, status, want)
		}
	}
}

// warm visits each of the first seeded links once, in the order of load.lua's "each".
func warm(ctx context.Context, s *server, links int) error {
	v := visitorOf(s)
	defer v.client.CloseIdleConnections()
	var next atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	for range connections {
		group.Go(func() error {
			for n := int(next.Add(1)); n <= links && ctx.Err() == nil; n = int(next.Add(1)) {
				if err := v.await(code(n*7919%links+1), http.StatusFound); err != nil {
					return err
				}
			}
			return ctx.Err()
		})
	}
	return group.Wait()
}
