package harness

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"waypost/internal/core/access"
	"waypost/internal/edge/projection"
	"waypost/internal/identity/apikeys"
	"waypost/internal/local/localstack"
	"waypost/internal/platform/store"
)

const database = "waypost"

// ShortHost is the shared domain of a cluster's links. Any node serves it to a request with this Host.
const ShortHost = "short.test"

// Stores are the addresses of a cluster's stores.
type Stores struct {
	DatabaseURL, RedisURL string
	// RedirectRedisURL is the nodes' way to Redis.
	RedirectRedisURL string
}

// Cluster is the product as single processes that nothing restarts: two stores and the API, to
// which nodes, their shippers and more API processes are added.
type Cluster struct {
	Stores
	// Postgres and Redis are nil where the caller supplied the store.
	Postgres, Redis, Serve *Service
	Operator               Client

	dir, ingestToken, visitorKey, secretKey string
	env                                     Env
	services                                []*Service
	wires                                   []*Wire
	postgres                                localstack.Postgres
	redis                                   localstack.Redis
}

// StartCluster starts the stores and the API, with their files in dir. Every program gets env.
func StartCluster(ctx context.Context, dir string, env Env) (*Cluster, error) {
	return StartClusterOn(ctx, dir, env, Stores{})
}

// StartClusterOn is StartCluster, but starts only the stores whose URLs are empty. Given a RedisURL
// alone, the nodes use it too.
func StartClusterOn(ctx context.Context, dir string, env Env, stores Stores) (*Cluster, error) {
	c, err := StartStores(ctx, dir, env, stores)
	if err != nil {
		return nil, err
	}
	return c.take(ctx, c.StartAPI)
}

// StartAPI migrates the database, and starts the first API process.
func (c *Cluster) StartAPI(ctx context.Context) error {
	if err := c.startServe(ctx); err != nil {
		return err
	}
	return c.issueOperatorKey(ctx)
}

// StartStores is StartClusterOn without the API, for a database that is to be filled in another way.
func StartStores(ctx context.Context, dir string, env Env, stores Stores) (*Cluster, error) {
	c := &Cluster{
		Stores: stores, dir: dir, env: env, ingestToken: rand.Text(), visitorKey: rand.Text(),
		secretKey: rand.Text() + rand.Text(),
	}
	return c.take(ctx, c.startPostgres, c.startRedis)
}

// take takes the steps of a start, and closes the cluster if one fails.
func (c *Cluster) take(ctx context.Context, steps ...func(context.Context) error) (*Cluster, error) {
	for _, step := range steps {
		if err := step(ctx); err != nil {
			c.Close()
			return nil, err
		}
	}
	return c, nil
}

func (c *Cluster) startPostgres(ctx context.Context) error {
	if c.DatabaseURL != "" {
		return nil
	}
	port, err := localstack.FreePort(localstack.Loopback)
	if err != nil {
		return err
	}
	log := &Output{}
	postgres := localstack.Postgres{
		Dir: filepath.Join(c.dir, "postgres"), Port: port, Password: rand.Text(), Disposable: true, Log: log,
	}
	c.postgres, c.DatabaseURL = postgres, postgres.URL(database)
	c.Postgres = c.add(&Service{Name: "postgres", Output: log, start: postgres.Start, gently: true})
	if err := c.Postgres.Start(ctx); err != nil {
		return err
	}
	return postgres.EnsureDatabase(ctx, database)
}

func (c *Cluster) startRedis(ctx context.Context) error {
	if c.RedisURL != "" {
		c.RedirectRedisURL = cmp.Or(c.RedirectRedisURL, c.RedisURL)
		return nil
	}
	port, err := localstack.FreePort(localstack.Loopback)
	if err != nil {
		return err
	}
	log := &Output{}
	redis := localstack.Redis{
		Dir: filepath.Join(c.dir, "redis"), Port: port, Password: rand.Text(), ReadOnlyPassword: rand.Text(), Log: log,
	}
	c.RedisURL, c.RedirectRedisURL = redis.URL(), cmp.Or(c.RedirectRedisURL, redis.ReadOnlyURL())
	c.redis, c.Redis = redis, c.add(&Service{Name: "redis", Output: log, start: redis.Start})
	return c.Redis.Start(ctx)
}

func (c *Cluster) startServe(ctx context.Context) (err error) {
	if c.Serve, err = c.AddServe(nil); err != nil {
		return err
	}
	if _, err := Run(ctx, c.Serve.Env, "migrate"); err != nil {
		return err
	}
	return c.Serve.Start(ctx)
}

// AddServe adds an API process with the stores and secrets of the first. It is not yet started.
func (c *Cluster) AddServe(env Env) (*Service, error) {
	ports, err := freePorts(2)
	if err != nil {
		return nil, err
	}
	settings := c.settings(Env{
		"API_ADDR": local(ports[0]), "SHORT_URL": "http://" + ShortHost,
		"DATABASE_URL": c.DatabaseURL, "REDIS_URL": c.RedisURL, "INGEST_TOKEN": c.ingestToken,
		"SECRET_KEY": c.secretKey,
	})
	maps.Copy(settings, env)
	serve := c.add(newProgram(fmt.Sprintf("serve-%d", ports[0]), local(ports[1]), settings, Waypost, "serve"))
	serve.URL = "http://" + local(ports[0])
	return serve, nil
}

func (c *Cluster) issueOperatorKey(ctx context.Context) error {
	db, err := store.Open(ctx, c.DatabaseURL, func(pool *pgxpool.Config) {
		pool.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe // The URL may be a pooler's.
	})
	if err != nil {
		return err
	}
	defer db.Close()
	c.Operator.APIURL = c.Serve.URL
	c.Operator.Key, err = (&apikeys.Service{Store: db, Now: time.Now}).Issue(access.AsPlatform(ctx), db.Ent, "Harness",
		access.PlatformScopes...)
	return err
}

// AddNode adds a redirect node with a click log of its own. It is not yet started.
func (c *Cluster) AddNode(env Env) (*Service, error) {
	ports, err := freePorts(2)
	if err != nil {
		return nil, err
	}
	name := fmt.Sprintf("node-%d", ports[0])
	settings := c.settings(Env{
		"REDIRECT_ADDR": local(ports[0]), "REDIRECT_REDIS_URL": c.RedirectRedisURL,
		"CLICK_DIR": filepath.Join(c.dir, name), "VISITOR_KEY": c.visitorKey, "DRAIN_DELAY": "0s",
	})
	maps.Copy(settings, env)
	node := c.add(newProgram(name, local(ports[1]), settings, Redirect))
	node.URL = "http://" + local(ports[0])
	return node, nil
}

// AddShipper adds the shipper of a node's click log. It is not yet started.
func (c *Cluster) AddShipper(node *Service) (*Service, error) {
	ports, err := freePorts(1)
	if err != nil {
		return nil, err
	}
	env := c.settings(Env{"CLICK_DIR": node.Env["CLICK_DIR"], "INGEST_URL": c.Serve.URL, "INGEST_TOKEN": c.ingestToken})
	return c.add(newProgram("ship of "+node.Name, local(ports[0]), env, Waypost, "ship")), nil
}

// AwaitProjection waits until Redis vouches for every partition, as it does at the end of a rebuild.
func (c *Cluster) AwaitProjection(ctx context.Context) error {
	client, err := projection.Connect(c.RedisURL)
	if err != nil {
		return err
	}
	defer func() { _ = client.Close() }()
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for writer := projection.NewWriter(client); ; {
		incomplete, err := writer.Incomplete(ctx)
		if err == nil && len(incomplete) == 0 {
			return nil
		}
		select {
		case <-ctx.Done():
			return errors.Join(fmt.Errorf("the projection is not complete: %w", ctx.Err()), err)
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// Services lists every process, in the order in which they were added.
func (c *Cluster) Services() []*Service { return c.services }

// Close ends every process.
func (c *Cluster) Close() {
	for _, wire := range c.wires {
		wire.close()
	}
	for _, s := range slices.Backward(c.services) {
		if !s.gently && s.Process != nil {
			s.Kill()
		}
		s.Close()
	}
}

func (c *Cluster) add(s *Service) *Service {
	c.services = append(c.services, s)
	return s
}

func (c *Cluster) settings(own Env) Env {
	maps.Copy(own, c.env)
	return own
}

func local(port int) string { return localstack.Addr(localstack.Loopback, port) }

func freePorts(count int) (ports []int, err error) {
	ports = make([]int, count)
	for i := 0; i < count && err == nil; i++ {
		ports[i], err = localstack.FreePort(localstack.Loopback)
	}
	return ports, err
}
