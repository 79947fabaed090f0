// Package up owns `waypost up`: the whole product on one machine, as five supervised processes
// that keep their files in one data folder.
package up

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"waypost/internal/core/vault"
)

// Options configures Run.
type Options struct {
	DataDir string
	// Host is where the API and the redirects listen: loopback if empty. The rest is always on loopback.
	Host string
	// A port of 0 picks a free one, the last start's if possible.
	APIPort, RedirectPort int
	// Out receives progress, the programs' logs and the banner.
	Out io.Writer
	// Bootstrap is called on every start, once the stores are up, with the WAYPOST_* settings that
	// serve will get, the node's replica URL and what it returned last time.
	Bootstrap func(ctx context.Context, env map[string]string, saved Credentials) (Credentials, error)
}

// Credentials are the ways in that the first start makes.
type Credentials struct {
	APIKey      string `json:"apiKey"`
	OperatorKey string `json:"operatorKey"`
	Email       string `json:"email,omitempty"`
	Password    string `json:"password,omitempty"`
	WelcomeLink string `json:"welcomeLink"`
	// Warnings are for this start's banner.
	Warnings []string `json:"-"`
}

// Run starts everything and keeps it running until ctx ends. Nothing is left running on return.
func Run(ctx context.Context, o Options) error {
	s, lock, err := claim(o)
	if err != nil {
		return err
	}
	defer lock.Close()

	err = s.start(ctx)
	if err == nil {
		<-ctx.Done()
		s.console.printf("Stopping.\n")
	} else if ctx.Err() != nil {
		err = nil // An interrupted start is a stop like any other.
	}
	return errors.Join(err, s.stop())
}

// claim makes the data folder if need be, and holds it until the lock is closed.
func claim(o Options) (s *stack, lock *os.File, err error) {
	if o.DataDir, err = filepath.Abs(o.DataDir); err != nil {
		return nil, nil, err
	}
	if err := os.MkdirAll(filepath.Join(o.DataDir, runDir), 0o700); err != nil {
		return nil, nil, fmt.Errorf("make the data folder: %w", err)
	}
	lock, err = lockFolder(o.DataDir)
	return newStack(o), lock, err
}

// stack is one run of the five processes.
type stack struct {
	Options
	console  *console
	state    state
	status   status
	running  map[string]*supervisor
	logFiles []*logFile
}

func newStack(o Options) *stack {
	if o.Out == nil {
		o.Out = io.Discard
	}
	if o.Host == "" || o.Host == "localhost" {
		o.Host = loopback
	}
	out := &console{out: o.Out}
	return &stack{
		Options: o,
		console: out,
		status:  status{dir: o.DataDir, console: out, pids: map[string]int{}, down: map[string]bool{}},
		running: map[string]*supervisor{},
	}
}

func (s *stack) start(ctx context.Context) error {
	if err := s.prepare(); err != nil {
		return err
	}
	settings := s.settings(os.Environ())
	programs, err := s.programs(settings)
	if err != nil {
		return err
	}
	if err := s.startStores(ctx); err != nil {
		return err
	}
	variables := settings.serve.with(env{envReplicaURL: s.replicaURL()}).waypostOnly()
	if s.state.Credentials, err = s.Bootstrap(ctx, variables, s.state.Credentials); err != nil {
		return err
	}
	if err := s.state.save(s.DataDir); err != nil {
		return err
	}
	if err := s.launch(ctx, programs); err != nil {
		return err
	}
	file := s.localFile(settings)
	if err := s.status.publish(file); err != nil {
		return err
	}
	notes := s.notes(settings)
	s.state.BackupKeyShown = true
	if err := s.state.save(s.DataDir); err != nil {
		return err
	}
	s.console.printf("%s", banner(s.DataDir, file, notes))
	return nil
}

// prepare clears away what a killed run left, then settles this run's secrets and ports.
func (s *stack) prepare() (err error) {
	if err := removeLocal(s.DataDir); err != nil {
		return err
	}
	if err := s.evictOrphans(); err != nil {
		return err
	}
	if s.state, err = loadState(s.DataDir); err != nil {
		return err
	}
	given := vault.Settings{URL: os.Getenv(envBackupURL), Key: os.Getenv(envBackupKey)}
	if err := given.Check(); err != nil {
		return err
	}
	s.state.useBackupKey(given.Key)
	s.state.BackupURL = cmp.Or(given.URL, s.state.BackupURL) // so that `backup` and `restore` need not be told
	if err := os.MkdirAll(BackupDir(s.DataDir), 0o700); err != nil {
		return err
	}
	if err := s.choosePorts(); err != nil {
		return err
	}
	// Postgres must never have a password that is not yet on disk.
	return s.state.save(s.DataDir)
}

func (s *stack) startStores(ctx context.Context) error {
	s.console.printf("Starting Postgres and Redis in %s\n", s.DataDir)
	if err := s.launch(ctx, s.stores()); err != nil {
		return err
	}
	if err := s.postgres().EnsureDatabase(ctx, databaseName); err != nil {
		return fmt.Errorf("create the database: %w", err)
	}
	return nil
}

func (s *stack) launch(ctx context.Context, services []service) error {
	for _, svc := range services {
		running, err := supervise(ctx, svc, &s.status, s.console)
		if err != nil {
			return err
		}
		s.running[svc.name] = running
	}
	return nil
}

// stopOrder loses no click: each process outlives those that hand their clicks to it.
var stopOrder = []string{Redirect, Ship, Serve, Redis, Postgres}

func (s *stack) stop() error {
	err := s.status.withdraw()
	for _, name := range stopOrder {
		if running := s.running[name]; running != nil {
			running.stop()
		}
	}
	for _, log := range s.logFiles {
		log.close()
	}
	return err
}

func (s *stack) localFile(settings settings) Local {
	credentials := s.state.Credentials
	return Local{
		APIURL:             settings.serve[envAPIURL],
		ShortURL:           settings.serve[envShortURL],
		Email:              credentials.Email,
		Password:           credentials.Password,
		APIKey:             credentials.APIKey,
		OperatorKey:        credentials.OperatorKey,
		WelcomeLink:        credentials.WelcomeLink,
		BackupKey:          s.state.BackupKey,
		DatabaseURL:        s.postgres().URL(databaseName),
		RedisURL:           s.redis().URL(),
		ClickHouseURL:      settings.serve[envClickHouse],
		RedirectRedisURL:   s.redis().ReadOnlyURL(),
		RedirectReplicaURL: settings.redirect[envReplicaURL],
		AdminURLs: map[string]string{
			Serve:    settings.serve.adminURL(),
			Ship:     settings.ship.adminURL(),
			Redirect: settings.redirect.adminURL(),
		},
		UpPID: os.Getpid(),
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
