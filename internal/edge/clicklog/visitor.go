package clicklog

import (
	"crypto/sha256"
	"net/netip"

	"github.com/dchest/siphash"
	"github.com/google/uuid"
)

// MinVisitorKey is the least length of a key. A short one could be guessed, and a visitor's address
// then found by trying them all.
const MinVisitorKey = 16

// VisitorHasher names a visitor without keeping the address. It is safe for concurrent use.
type VisitorHasher struct{ k0, k1 uint64 }

// NewVisitorHasher returns a hasher. Nodes that share the key agree on who is who.
func NewVisitorHasher(key string) *VisitorHasher {
	digest := sha256.Sum256([]byte(key))
	return &VisitorHasher{k0: order.Uint64(digest[:]), k1: order.Uint64(digest[8:])}
}

// ForTenant makes a tenant's own hash from one that was summed before the tenant was known.
func ForTenant(visitor uint64, tenant uuid.UUID) uint64 {
	digest := sha256.Sum256(order.AppendUint64(tenant[:], visitor))
	return order.Uint64(digest[:])
}

// Sum differs per tenant, so that two tenants cannot match their visitors up.
func (h *VisitorHasher) Sum(tenant *uuid.UUID, addr netip.Addr, userAgent []byte) uint64 {
	var input [40]byte
	*(*[16]byte)(input[:]) = *tenant
	*(*[16]byte)(input[16:]) = addr.As16()
	order.PutUint64(input[32:], siphash.Hash(h.k0, h.k1, userAgent[:min(len(userAgent), maxUserAgent)]))
	return siphash.Hash(h.k0, h.k1, input[:])
}
