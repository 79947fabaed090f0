package projection

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"

	"github.com/redis/go-redis/v9"
)

const clusterSlots = 16384

// shard is a primary and its replicas, and the slots that they hold, both ends included.
type shard struct {
	firstSlot, lastSlot int
	primary             string
	replicas            []string
}

// directory asks a cluster or its sentinels where the servers are.
type directory struct {
	address address
	// informants are tried in order. The last to answer comes first.
	informants []string
	clients    map[string]*redis.Client
}

func (d *directory) close() {
	for _, client := range d.clients {
		_ = client.Close()
	}
}

func (d *directory) shards(ctx context.Context) (found []shard, err error) {
	for i, addr := range d.informants {
		if found, err = d.askOf(ctx, addr); err != nil {
			continue
		}
		known := slices.Concat(d.informants[i:i+1], d.address.seeds)
		if d.address.topology == Cluster { // The seeds may all be replaced in time.
			for _, one := range found {
				known = append(append(known, one.primary), one.replicas...)
			}
		}
		slices.Sort(known[1:])
		d.informants = append([]string{addr}, slices.DeleteFunc(slices.Compact(known[1:]), func(other string) bool {
			return other == addr
		})...)
		return found, nil
	}
	return nil, err
}

func (d *directory) askOf(ctx context.Context, addr string) (found []shard, err error) {
	client := d.clients[addr]
	if client == nil {
		options := *d.address.options
		if options.Addr, options.DB, options.PoolSize = addr, 0, 1; d.address.topology == Sentinel {
			options.Username, options.Password = d.address.sentinelUsername, d.address.sentinelPassword
		}
		client = redis.NewClient(&options)
		d.clients[addr] = client
	}
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	if d.address.topology == Sentinel {
		found, err = askSentinel(ctx, client, d.address.masterName)
	} else {
		found, err = askCluster(ctx, client, addr)
	}
	if err != nil {
		delete(d.clients, addr)
		return nil, errors.Join(fmt.Errorf("ask %s for Redis's servers: %w", addr, err), client.Close())
	}
	return found, nil
}

func askCluster(ctx context.Context, client *redis.Client, asked string) (found []shard, err error) {
	//nolint:staticcheck // The nodes' Redis user may not ask for shards.
	slots, err := client.ClusterSlots(ctx).Result()
	askedHost, _, _ := net.SplitHostPort(asked)
	for _, slot := range slots {
		var servers []string
		for _, node := range slot.Nodes {
			host, port, _ := net.SplitHostPort(node.Addr) // A lone server does not know its own host.
			servers = append(servers, net.JoinHostPort(cmp.Or(host, askedHost), port))
		}
		if len(servers) > 0 {
			found = append(found, shard{slot.Start, slot.End, servers[0], servers[1:]})
		}
	}
	if err == nil && len(found) == 0 {
		err = errors.New("its cluster has no slots")
	}
	return found, err
}

func askSentinel(ctx context.Context, client *redis.Client, name string) ([]shard, error) {
	primary := redis.NewStringSliceCmd(ctx, "sentinel", "get-master-addr-by-name", name)
	replicas := redis.NewMapStringStringSliceCmd(ctx, "sentinel", "replicas", name)
	if err := client.Process(ctx, primary); errors.Is(err, redis.Nil) || err == nil && len(primary.Val()) != 2 {
		return nil, fmt.Errorf("it watches no primary named %q", name)
	} else if err != nil {
		return nil, err
	}
	if err := client.Process(ctx, replicas); err != nil {
		return nil, err
	}
	only := shard{lastSlot: clusterSlots - 1, primary: net.JoinHostPort(primary.Val()[0], primary.Val()[1])}
	for _, replica := range replicas.Val() {
		if replica["flags"] == "slave" { // Any other flag is a fault.
			only.replicas = append(only.replicas, net.JoinHostPort(replica["ip"], replica["port"]))
		}
	}
	return []shard{only}, nil
}

// slotOf is Redis Cluster's hash of a name: the CRC-16/XMODEM of its tag, if it has one.
func slotOf(name string) int {
	if _, after, tagged := strings.Cut(name, "{"); tagged {
		name, _, _ = strings.Cut(after, "}")
	}
	var crc uint16
	for i := range len(name) {
		crc ^= uint16(name[i]) << 8
		for range 8 {
			crc = crc<<1 ^ crc>>15*0x1021
		}
	}
	return int(crc) % clusterSlots
}

func shardOf(shards []shard, name string) shard {
	slot := slotOf(name)
	for _, one := range shards {
		if one.firstSlot <= slot && slot <= one.lastSlot {
			return one
		}
	}
	return shard{}
}
