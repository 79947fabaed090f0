// Package projection owns the one contract between the planes: key names, the record encoding,
// the streams, a writer for the management plane and a reader for redirect nodes.
// docs/formats.md describes what is stored.
package projection

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
)

// Version orders the writes of one key: a 16-bit epoch above a 32-bit counter.
type Version uint64

// NewVersion joins the installation's epoch and a row's counter.
func NewVersion(epoch, counter int) Version {
	return Version(uint16(epoch))<<32 | Version(uint32(counter))
}

// State is what a record says, apart from expiry, which the reader's clock decides.
type State uint8

// The values are stored.
const (
	Live State = iota
	Deactivated
	Deleted
	Blocked
)

// Reason says why a record is Blocked.
type Reason uint8

// The values are stored.
const (
	Other Reason = iota
	Phishing
	Malware
	Spam
	Legal
	Suspended
)

// ReasonNames is indexed by Reason.
var ReasonNames = [...]string{"other", "phishing", "malware", "spam", "legal", "suspended"}

// Record is all that a node knows of a link or a tenant. Only a Live link has a Location.
type Record struct {
	Version   Version
	State     State
	Reason    Reason
	Status    int
	Uncounted bool
	LinkID    uuid.UUID
	TenantID  uuid.UUID
	ExpiresAt int64 // Unix microseconds; 0 is never
	Location  []byte
	Credit    []byte // the feed whose listing Blocked a link, if one did
}

// Expired reports whether the link has reached its expiry instant.
func (r *Record) Expired(now time.Time) bool {
	return r.ExpiresAt != 0 && now.UnixMicro() >= r.ExpiresAt
}

const (
	recordFormat = 1
	headerSize   = 10
	idsSize      = 32

	flagStatus    = 0b0011
	flagExpires   = 0b0100
	flagUncounted = 0b1000
	knownFlags    = flagStatus | flagExpires | flagUncounted
)

// Statuses lists the redirect statuses that a link may have. The order is stored.
var Statuses = [...]int{302, 301, 307, 308}

// ErrUnreadable marks a record that is damaged, or was written by a newer release.
var ErrUnreadable = errors.New("unreadable projection record")

// Encode returns the record's stored form.
func (r *Record) Encode() []byte {
	out := appendVersion(make([]byte, 0, headerSize+idsSize+8+len(r.Location)), r.Version)
	if r.TenantID == uuid.Nil { // a tenant's own record is the header alone
		return append(out, byte(r.State), byte(r.Reason), 0)
	}
	flags := byte(max(0, slices.Index(Statuses[:], r.Status)))
	if r.ExpiresAt != 0 {
		flags |= flagExpires
	}
	if r.Uncounted {
		flags |= flagUncounted
	}
	out = append(out, byte(r.State), byte(r.Reason), flags)
	out = append(append(out, r.LinkID[:]...), r.TenantID[:]...)
	if r.ExpiresAt != 0 {
		out = binary.BigEndian.AppendUint64(out, uint64(r.ExpiresAt))
	}
	if r.State == Blocked {
		return append(out, r.Credit...)
	}
	return append(out, r.Location...)
}

// Decode reads a stored record without allocating: Location and Credit point into raw.
func (r *Record) Decode(raw []byte) error {
	if len(raw) < headerSize || raw[0] != recordFormat {
		return fmt.Errorf("%w: unknown format", ErrUnreadable)
	}
	*r = Record{Version: VersionOf(raw), State: State(raw[7]), Reason: Reason(raw[8])}
	flags, body := raw[9], raw[headerSize:]
	if r.State > Blocked || r.Reason > Suspended || flags&^knownFlags != 0 {
		return fmt.Errorf("%w: unknown state or flag", ErrUnreadable)
	}
	if len(body) == 0 {
		return nil
	}
	fixed := idsSize
	if flags&flagExpires != 0 {
		fixed += 8
	}
	if len(body) < fixed || (r.State == Live && len(body) == fixed) {
		return fmt.Errorf("%w: cut short", ErrUnreadable)
	}
	r.Status, r.Uncounted = Statuses[flags&flagStatus], flags&flagUncounted != 0
	r.LinkID, r.TenantID = uuid.UUID(body[:16]), uuid.UUID(body[16:idsSize])
	if flags&flagExpires != 0 {
		r.ExpiresAt = int64(binary.BigEndian.Uint64(body[idsSize:]))
	}
	if r.State == Blocked {
		r.Credit = body[fixed:]
	} else {
		r.Location = body[fixed:]
	}
	return nil
}

// appendVersion begins a record of any kind.
func appendVersion(out []byte, version Version) []byte {
	out = binary.BigEndian.AppendUint16(append(out, recordFormat), uint16(version>>32))
	return binary.BigEndian.AppendUint32(out, uint32(version))
}

// VersionOf reads a stored record's version, which every format keeps in the same place.
func VersionOf(raw []byte) Version {
	if len(raw) < versionEnd {
		return 0
	}
	return Version(binary.BigEndian.Uint16(raw[1:]))<<32 | Version(binary.BigEndian.Uint32(raw[3:]))
}

func reasonNamed(name string) Reason {
	return Reason(max(0, slices.Index(ReasonNames[:], strings.ToLower(name))))
}
