package projection

import (
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/cespare/xxhash/v2"
	"github.com/google/uuid"

	"waypost/internal/edge/codes"
)

// Partitions is fixed for ever: it decides each key's hash tag.
const Partitions = 64

// Key names a record: "c:HOST/CODE" for an exact code, "a:HOST/FOLDED" for an alias, "t:ID" for a
// tenant, and "h:HOST", "s:HOST" and "k:HOST" for a hostname's three.
type Key string

// Kind is the sort of record that a key names.
type Kind byte

// Each is its keys' first letter, except that an alias is a KindLink too.
const (
	KindLink        Kind = 'c'
	KindTenant      Kind = 't'
	KindHost        Kind = 'h'
	KindSite        Kind = 's'
	KindCertificate Kind = 'k'
)

// Kind returns 0 for the empty key.
func (k Key) Kind() Kind {
	switch {
	case len(k) < prefixSize:
		return 0
	case k[:prefixSize] == aliasPrefix:
		return KindLink
	}
	return Kind(k[0])
}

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

// HostKey names one of a hostname's records.
func HostKey(kind Kind, hostname string) Key { return Key(string(rune(kind)) + ":" + hostname) }

// Host returns the hostname in a key that HostKey made.
func (k Key) Host() (hostname string, ok bool) {
	if kind := k.Kind(); kind != KindHost && kind != KindSite && kind != KindCertificate {
		return "", false
	}
	return string(k[prefixSize:]), true
}

// Link splits a link's key into its hostname and folded code.
func (k Key) Link() (hostname, folded string, ok bool) {
	if k.Kind() != KindLink {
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

// Family is a hash that all spellings of one code share, as do a hostname's records, so that they
// share a partition.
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
	Alias  []byte // empty but for a link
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

// SetHost asks for one of a hostname's records.
func (q *Query) SetHost(kind Kind, hostname []byte) {
	q.Exact = append(append(q.Exact[:0], byte(kind), ':'), hostname...)
	q.Alias = q.Alias[:0]
	q.Family = xxhash.Sum64(hostname)
}

// Kind is the sort of record that is asked for.
func (q *Query) Kind() Kind { return Kind(q.Exact[0]) }

// Entry is a record, encoded, under its key.
type Entry struct {
	Key    Key
	Record []byte
}

// Check fails for a record that this release cannot read.
func (e Entry) Check() error {
	switch e.Key.Kind() {
	case KindHost:
		return new(Host).Decode(e.Record)
	case KindSite:
		return new(Site).Decode(e.Record)
	case KindCertificate:
		return new(Certificate).Decode(e.Record)
	default:
		return new(Record).Decode(e.Record)
	}
}

var partitionTags = func() (tags [Partitions]string) {
	for p := range tags {
		tags[p] = fmt.Sprintf("wp{%02x}", p)
	}
	return tags
}()

func markerName(partition int) string     { return partitionTags[partition] + "ready" }
func watermarkName(partition int) string  { return partitionTags[partition] + "stamp" }
func buildName(partition int) string      { return partitionTags[partition] + "build" }
func checkpointName(partition int) string { return partitionTags[partition] + "since" }
func coldName(partition int) string       { return partitionTags[partition] + "cold" }

// RedisName is the key's full name in Redis.
func (k Key) RedisName() string { return partitionTags[k.Partition()] + string(k) }
