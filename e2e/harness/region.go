package harness

import (
	"context"
	"errors"
	"path/filepath"
	"time"
)

// Region is a redirect plane far from the cluster's own: a node and its shipper, and a replica of each store.
type Region struct {
	// The stores' URLs may do anything.
	Postgres, Redis, Node, Shipper *Service
	// These lead to the home region.
	ToPostgres, ToRedis, ToAPI *Wire
}

// StartRegion starts one whose every byte to or from home takes so long. The cluster must have started its own stores.
func (c *Cluster) StartRegion(ctx context.Context, name string, delay time.Duration) (*Region, error) {
	r := &Region{}
	replicaURL, err := c.ReplicaURL(ctx)
	for wire, home := range map[**Wire]string{&r.ToPostgres: c.DatabaseURL, &r.ToRedis: c.RedisURL,
		&r.ToAPI: c.Serve.URL} {
		if err == nil {
			*wire, err = c.NewWire(ctx, AddrOf(home), delay)
		}
	}
	if err == nil {
		r.Postgres, err = c.startStandby(ctx, name+"-postgres", r.ToPostgres.Addr)
	}
	if err == nil {
		r.Redis, err = c.StartRedisReplica(ctx, name+"-redis", r.ToRedis.Addr)
	}
	if err == nil {
		r.Node, err = c.AddNode(Env{
			"REDIRECT_REDIS_URL":   Via(c.RedirectRedisURL, AddrOf(r.Redis.URL)),
			"REDIRECT_REPLICA_URL": Via(replicaURL, AddrOf(r.Postgres.URL)),
		})
	}
	if err == nil {
		r.Shipper, err = c.AddShipper(r.Node)
	}
	if err != nil {
		return nil, err
	}
	env := r.Shipper.Env
	env["INGEST_URL"], env["REGION"], env["NODE_NAME"] = Via(c.Serve.URL, r.ToAPI.Addr), name, name+"-1"
	return r, errors.Join(r.Node.Start(ctx), r.Shipper.Start(ctx))
}

func (c *Cluster) startStandby(ctx context.Context, name, follows string) (*Service, error) {
	config, log := c.postgres, &Output{}
	ports, err := freePorts(1)
	if err != nil {
		return nil, err
	}
	config.Dir, config.Port, config.Log = filepath.Join(c.dir, name), ports[0], log
	if err := CopyPostgres(ctx, c.postgres, config, Via(c.DatabaseURL, follows)); err != nil {
		return nil, err
	}
	standby := c.add(&Service{Name: name, Output: log, URL: config.URL(database), start: config.Start, gently: true})
	return standby, standby.Start(ctx)
}

// SetCut cuts the region off from home, or joins it again.
func (r *Region) SetCut(cut bool) {
	for _, wire := range []*Wire{r.ToPostgres, r.ToRedis, r.ToAPI} {
		wire.SetCut(cut)
	}
}
