package projection

import (
	"cmp"
	"context"
	"hash/maphash"
	"slices"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	watchEvery = 250 * time.Millisecond
	askTimeout = 400 * time.Millisecond
	// sameDistance is how much further than the nearest server another may be, and still count as near.
	sameDistance = 2 * time.Millisecond
)

type serverKey struct {
	addr string
	role role
}

// watcher keeps a reader's routes current. A reader does its own routing, since a marker vouches only
// beside the replication ID of the very server that answered.
type watcher struct {
	*Reader
	servers map[serverKey]*server
	// taste spreads the nodes over replicas that are equally near.
	taste int
}

func (r *Reader) watch(ctx context.Context) {
	w := &watcher{Reader: r, taste: int(maphash.String(maphash.MakeSeed(), "") >> 33)}
	places := &directory{address: r.address, informants: r.address.seeds, clients: map[string]*redis.Client{}}
	defer places.close()
	looked := sync.OnceFunc(func() { close(r.looked) })
	defer looked()
	for shards := []shard(nil); ctx.Err() == nil; {
		// Without a directory, the servers that were last known go on.
		if found, err := places.shards(ctx); err == nil {
			shards = found
		} else {
			r.lost.Store(&err)
		}
		closeOld := w.connectTo(shards)
		w.askAll(ctx)
		w.route(shards)
		closeOld()
		looked()
		select {
		case <-ctx.Done():
		case <-time.After(watchEvery):
		}
	}
	w.connectTo(nil)()
}

// connectTo returns what closes the servers that are no longer wanted.
func (w *watcher) connectTo(shards []shard) (closeOld func()) {
	old := w.servers
	w.servers = map[serverKey]*server{}
	keep := func(key serverKey) {
		if w.servers[key] = cmp.Or(w.servers[key], old[key]); w.servers[key] == nil {
			w.servers[key] = openServer(w.address, key.addr, key.role)
		}
		delete(old, key)
	}
	for _, one := range shards {
		keep(serverKey{one.primary, asPrimary})
		for _, replica := range one.replicas {
			keep(serverKey{replica, asReplica})
		}
	}
	return func() {
		for _, unwanted := range old {
			unwanted.close()
		}
	}
}

func (w *watcher) askAll(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	var asking sync.WaitGroup
	for _, s := range w.servers {
		asking.Go(func() {
			began := time.Now()
			err := s.ask(ctx, s.redis)
			if err == nil {
				s.roundTrip = min(s.roundTrip, time.Since(began))
			}
			if s.role == asPrimary && (err != nil || s.down.Load()) {
				w.troubledAt.Store(new(time.Now()))
			}
			s.down.Store(err != nil)
		})
	}
	asking.Wait()
}

func (w *watcher) route(shards []shard) {
	next := &routes{streams: map[Stream]*server{}}
	for p := range Partitions {
		one := shardOf(shards, markerName(p))
		next.primaries[p] = w.servers[serverKey{one.primary, asPrimary}]
		next.replicas[p] = w.nearReplica(one, next.primaries[p])
	}
	for _, stream := range []Stream{Changes, Stops} {
		next.streams[stream] = w.servers[serverKey{shardOf(shards, string(stream)).primary, asPrimary}]
	}
	w.routes.Store(next)
}

// nearReplica returns nil if the primary is much nearer than any.
func (w *watcher) nearReplica(one shard, primary *server) *server {
	nearest := time.Hour
	if primary.usable() {
		nearest = primary.roundTrip
	}
	var near []*server
	for _, addr := range slices.Sorted(slices.Values(one.replicas)) {
		if replica := w.servers[serverKey{addr, asReplica}]; replica.usable() {
			near, nearest = append(near, replica), min(nearest, replica.roundTrip)
		}
	}
	near = slices.DeleteFunc(near, func(s *server) bool { return s.roundTrip > nearest+sameDistance })
	if len(near) == 0 {
		return nil
	}
	return near[w.taste%len(near)]
}
