package projection

import (
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/cespare/xxhash/v2"
	"github.com/google/uuid"

	"waypost/internal/codes"
)

// Partitions is fixed for ever: it decides each key's hash tag.
const Partitions = 64

// Key names a record: "c:HOST/CODE" for an exact code, "a:HOST/FOLDED" for an alias, "t:ID" for a tenant.
type Key string

const (
	exactPrefix  = "c:"
	aliasPrefix  = "a:"
	tenantPrefix = "t:"
	prefixSize   = 2
)

// LinkKey names a link's record.
func LinkKey(hostname, code string, anyCase bool) Key {
	if anyCase {
		return Key(aliasPrefix + hostname + "/" + codes.Fold(code))
	}
	return Key(exactPrefix + hostname + "/" + code)
}

// TenantKey names a tenant's record, which exists once the tenant has been suspended or deleted.
func TenantKey(id uuid.UUID) Key { return Key(tenantPrefix + hex.EncodeToString(id[:])) }

// Link splits a link's key into its hostname and folded code.
func (k Key) Link() (hostname, folded string, ok bool) {
	if len(k) < prefixSize || k[:prefixSize] == tenantPrefix {
		return "", "", false
	}
	hostname, code, ok := strings.Cut(string(k[prefixSize:]), "/")
	if k[:prefixSize] == exactPrefix {
		code = codes.Fold(code)
	}
	return hostname, code, ok
}

// Tenant returns the ID in a tenant's key.
func (k Key) Tenant() (uuid.UUID, bool) {
	text, ok := strings.CutPrefix(string(k), tenantPrefix)
	id, err := uuid.Parse(text)
	return id, ok && err == nil
}

// Family is a hash that all spellings of one code share, so that they share a partition.
func (k Key) Family() uint64 {
	if hostname, folded, ok := k.Link(); ok {
		return xxhash.Sum64String(hostname + "/" + folded)
	}
	return xxhash.Sum64String(string(k[min(prefixSize, len(k)):]))
}

// Partition is the partition that holds the key.
func (k Key) Partition() int { return int(k.Family() % Partitions) }

// Query names the keys that could answer one lookup. Its buffers are reused.
type Query struct {
	Exact  []byte
	Alias  []byte // empty for a tenant
	Family uint64
}

// SetLink asks for a code as a visitor spelled it.
func (q *Query) SetLink(hostname, code []byte) {
	q.Exact = append(append(append(append(q.Exact[:0], exactPrefix...), hostname...), '/'), code...)
	q.Alias = codes.AppendFold(append(append(append(q.Alias[:0], aliasPrefix...), hostname...), '/'), code)
	q.Family = xxhash.Sum64(q.Alias[prefixSize:])
}

// SetTenant asks for a tenant.
func (q *Query) SetTenant(id *uuid.UUID) {
	q.Exact = hex.AppendEncode(append(q.Exact[:0], tenantPrefix...), id[:])
	q.Alias = q.Alias[:0]
	q.Family = xxhash.Sum64(q.Exact[prefixSize:])
}

// ForTenant reports whether SetTenant made the query.
func (q *Query) ForTenant() bool { return len(q.Alias) == 0 }

// Entry is a record, encoded, under its key.
type Entry struct {
	Key    Key
	Record []byte
}

var partitionTags = func() (tags [Partitions]string) {
	for p := range tags {
		tags[p] = fmt.Sprintf("wp{%02x}", p)
	}
	return tags
}()

func markerName(partition int) string { return partitionTags[partition] + "ready" }
func buildName(partition int) string  { return partitionTags[partition] + "build" }

// RedisName is the key's full name in Redis.
func (k Key) RedisName() string { return partitionTags[k.Partition()] + string(k) }
