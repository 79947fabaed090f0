package up

import (
	"fmt"

	"waypost/internal/local/localstack"
)

const loopback = localstack.Loopback

type ports struct {
	API           int `json:"api"`
	Redirect      int `json:"redirect"`
	Postgres      int `json:"postgres"`
	Redis         int `json:"redis"`
	ServeAdmin    int `json:"serveAdmin"`
	ShipAdmin     int `json:"shipAdmin"`
	RedirectAdmin int `json:"redirectAdmin"`
}

// choosePorts gives each listener the port that was asked for, else the last start's, else a new one.
func (s *stack) choosePorts() error {
	p := &s.state.Ports
	taken := map[int]bool{}
	for _, asked := range []struct {
		port int
		flag string
	}{{s.APIPort, "--api-port"}, {s.RedirectPort, "--redirect-port"}} {
		if asked.port == 0 {
			continue
		}
		if taken[asked.port] {
			return fmt.Errorf("the API and the redirects cannot share port %d", asked.port)
		}
		if err := localstack.CheckPort(s.Host, asked.port); err != nil {
			return fmt.Errorf("%w: choose another with %s", err, asked.flag)
		}
		taken[asked.port] = true
	}
	for _, listener := range []struct {
		port  *int
		host  string
		asked int
	}{
		{&p.API, s.Host, s.APIPort},
		{&p.Redirect, s.Host, s.RedirectPort},
		{&p.Postgres, loopback, 0},
		{&p.Redis, loopback, 0},
		{&p.ServeAdmin, loopback, 0},
		{&p.ShipAdmin, loopback, 0},
		{&p.RedirectAdmin, loopback, 0},
	} {
		if listener.asked != 0 {
			*listener.port = listener.asked
			continue
		}
		port, err := keepOrPick(listener.host, *listener.port, taken)
		if err != nil {
			return err
		}
		*listener.port, taken[port] = port, true
	}
	return nil
}

func keepOrPick(host string, port int, taken map[int]bool) (int, error) {
	for port == 0 || taken[port] || localstack.CheckPort(host, port) != nil {
		var err error
		if port, err = localstack.FreePort(host); err != nil {
			return 0, err
		}
	}
	return port, nil
}
