package doctor

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/redis/go-redis/v9"

	"waypost/internal/edge/projection"
	"waypost/internal/local/localstack"
)

const (
	minRedis     = 7
	readOnlyUser = "Give nodes a user of their own: ACL SETUSER redirect reset on >PASSWORD " + localstack.ReadOnlyACL
)

var (
	redisMajor     = regexp.MustCompile(`redis_version:(\d+)`)
	evictionPolicy = regexp.MustCompile(`maxmemory_policy:(\S+)`)
)

func eachPrimary(ctx context.Context, redisURL string, visit func(redis.Cmdable) error) error {
	client, err := projection.Connect(redisURL)
	if err != nil {
		return err
	}
	defer func() { _ = client.Close() }()
	return projection.EachPrimary(ctx, client, visit)
}

func send(ctx context.Context, server redis.Cmdable, command ...any) *redis.Cmd {
	pipe := server.Pipeline()
	reply := pipe.Do(ctx, command...)
	if _, err := pipe.Exec(ctx); reply.Err() == nil {
		reply.SetErr(err)
	}
	return reply
}

// harmlessWrites are write commands that would change nothing if allowed, as their key does not exist.
func harmlessWrites() [][]any {
	absent := "waypost-doctor:" + rand.Text()
	return [][]any{
		{"SET", absent, "", "XX"}, {"DEL", absent}, {"UNLINK", absent}, {"GETDEL", absent}, {"EXPIRE", absent, 1},
		{"RENAME", absent, absent},
		{"XADD", absent, "NOMKSTREAM", "*", "field", ""}, {"XTRIM", absent, "MAXLEN", 0}, {"XDEL", absent, "0-1"},
		{"EVALSHA", strings.Repeat("0", 40), 0},
	}
}

func (in *Installation) checkRedis(ctx context.Context, n *notes) {
	err := eachPrimary(ctx, in.Settings.RedisURL, func(server redis.Cmdable) error {
		info, err := server.Info(ctx).Result()
		if err != nil {
			return err
		}
		major, _ := strconv.Atoi(captured(redisMajor, info))
		policy := captured(evictionPolicy, info)
		refusal := send(ctx, server, harmlessWrites()[0]...).Err()
		scripts := server.Eval(ctx, "#!lua flags=allow-oom\nreturn 1", nil).Err()
		switch {
		case major < minRedis:
			n.fail(fmt.Sprintf("Redis %d is too old.", major), fmt.Sprintf("Upgrade it to %d or later.", minRedis))
		case redis.HasErrorPrefix(refusal, "NOPERM") || redis.HasErrorPrefix(refusal, "READONLY"):
			n.fail("The management plane cannot write: "+refusal.Error(),
				"Point WAYPOST_REDIS_URL at the primary, as a user who may write.")
		case scripts != nil:
			n.fail("Scripts do not run: "+scripts.Error(), "Give the user of WAYPOST_REDIS_URL +@scripting.")
		case !strings.Contains(info, "master_replid:"):
			n.fail("INFO shows no replication ID, so a failover that lost writes would go unnoticed.",
				"Use a Redis or Valkey whose INFO has master_replid.")
		case policy != "noeviction":
			n.fail("Redis evicts keys ("+policy+"), and a link that it drops gets 503 until it is put back.",
				"Set `maxmemory-policy noeviction` in its configuration.")
		default:
			n.ok(fmt.Sprintf("Redis %d answers, and evicts no keys.", major))
		}
		return nil
	})
	if redis.HasErrorPrefix(err, "NOPERM") {
		n.fail(err.Error(), "Give the user of WAYPOST_REDIS_URL +info, and the rights that docs/redis.md lists.")
	} else if err != nil {
		n.fail(err.Error(), "Start Redis, or correct the host, user and password in WAYPOST_REDIS_URL.")
	}
}

func captured(pattern *regexp.Regexp, text string) string {
	if match := pattern.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}

func (in *Installation) checkNodeRedis(ctx context.Context, n *notes) {
	if in.Node.RedisURL == "" {
		n.warn("Not checked.",
			"Run this with the nodes' WAYPOST_REDIRECT_REDIS_URL and WAYPOST_REDIRECT_REPLICA_URL set too.")
		return
	}
	allowed := in.nodeMayDestroy(ctx)
	err := eachPrimary(ctx, in.Node.RedisURL, func(server redis.Cmdable) error {
		if err := server.MGet(ctx, "waypost-doctor").Err(); err != nil && !redis.HasErrorPrefix(err, "MOVED") {
			return err
		}
		if err := server.Info(ctx, "replication", "stats", "memory").Err(); err != nil {
			return err
		}
		follow := send(ctx, server, "XREAD", "STREAMS", "waypost-doctor", "$").Err()
		if redis.HasErrorPrefix(follow, "NOPERM") {
			return follow
		}
		for _, write := range harmlessWrites() {
			err := send(ctx, server, write...).Err()
			if _, answered := errors.AsType[redis.Error](err); err != nil && !answered {
				return err
			}
			// A refusal of only the key leaves other keys in doubt.
			if !redis.HasErrorPrefix(err, "NOPERM") || !strings.Contains(err.Error(), "command") {
				allowed = append(allowed, fmt.Sprint(write[0]))
			}
		}
		return nil
	})
	slices.Sort(allowed)
	switch {
	case err != nil:
		n.fail("A node cannot read: "+err.Error(), "Correct WAYPOST_REDIRECT_REDIS_URL. "+readOnlyUser)
	case len(allowed) > 0:
		n.fail("A node may run "+strings.Join(slices.Compact(allowed), ", ")+".", readOnlyUser)
	default:
		n.ok("A node can read, and each write that was tried is refused.")
	}
}

// nodeMayDestroy asks, as the management plane, about commands that have no harmless form.
// Hosted servers often hide ACL DRYRUN, and then nothing is learnt.
func (in *Installation) nodeMayDestroy(ctx context.Context) (allowed []string) {
	node, err := url.Parse(in.Node.RedisURL)
	if err != nil || in.faulty("REDIS_URL") {
		return nil
	}
	user := cmp.Or(node.User.Username(), "default")
	_ = eachPrimary(ctx, in.Settings.RedisURL, func(server redis.Cmdable) error { // checkRedis reports a failure.
		for _, command := range [][]any{
			{"FLUSHALL"}, {"FLUSHDB"}, {"EVAL", "", 0}, {"CONFIG", "SET", "dir", "."}, {"ACL", "SETUSER", user},
		} {
			if send(ctx, server, append([]any{"ACL", "DRYRUN", user}, command...)...).Val() == "OK" {
				allowed = append(allowed, fmt.Sprint(command[0]))
			}
		}
		return nil
	})
	return allowed
}
