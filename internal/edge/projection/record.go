// Package projection owns the one contract between the planes: key names, the record encoding,
// the streams, a writer for the management plane and a reader for redirect nodes.
// docs/formats.md describes what is stored.
package projection

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"waypost/internal/edge/clickid"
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

	StartsAt   int64 // Unix microseconds; 0 is from its creation
	ClickCap   int64 // 0 is none, or one that has been reached
	CapReached bool
	Private    bool
	ClickKey   []byte // the tenant's key for click IDs, if the link tracks conversions
	Routing    []byte // from EncodeRouting; empty for a plain link
}

// Started reports whether the link has reached its start.
func (r *Record) Started(now time.Time) bool { return r.StartsAt == 0 || now.UnixMicro() >= r.StartsAt }

// Expired reports whether the link has reached its expiry instant or its click cap.
func (r *Record) Expired(now time.Time) bool {
	return r.CapReached || r.ExpiresAt != 0 && now.UnixMicro() >= r.ExpiresAt
}

const (
	recordFormat = 1
	headerSize   = 10
	idsSize      = 32

	flagStatus     = 0b0011
	flagExpires    = 0b0100
	flagUncounted  = 0b1000
	flagStarts     = 0b0001_0000
	flagRouting    = 0b0010_0000
	flagCapReached = 0b0100_0000
	flagPrivate    = 0b1000_0000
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
	options := r.encodeOptions()
	flags := byte(max(0, slices.Index(Statuses[:], r.Status))) |
		flagIf(r.ExpiresAt != 0, flagExpires) | flagIf(r.Uncounted, flagUncounted) |
		flagIf(r.StartsAt != 0, flagStarts) | flagIf(len(options) > 0, flagRouting) |
		flagIf(r.CapReached, flagCapReached) | flagIf(r.Private, flagPrivate)
	out = append(out, byte(r.State), byte(r.Reason), flags)
	out = append(append(out, r.LinkID[:]...), r.TenantID[:]...)
	if r.ExpiresAt != 0 {
		out = binary.BigEndian.AppendUint64(out, uint64(r.ExpiresAt))
	}
	if r.StartsAt != 0 {
		out = binary.BigEndian.AppendUint64(out, uint64(r.StartsAt))
	}
	if len(options) > 0 {
		out = appendField(out, options)
	}
	if r.State == Blocked {
		return append(out, r.Credit...)
	}
	return append(out, r.Location...)
}

func flagIf(set bool, flag byte) byte {
	if set {
		return flag
	}
	return 0
}

// Decode reads a stored record without allocating: its slices point into raw.
func (r *Record) Decode(raw []byte) error {
	if len(raw) < headerSize || raw[0] != recordFormat {
		return fmt.Errorf("%w: unknown format", ErrUnreadable)
	}
	*r = Record{Version: VersionOf(raw), State: State(raw[7]), Reason: Reason(raw[8])}
	flags, body := raw[9], raw[headerSize:]
	if r.State > Blocked || r.Reason > Suspended {
		return fmt.Errorf("%w: unknown state or reason", ErrUnreadable)
	}
	if len(body) == 0 {
		return nil
	}
	rest, whole := r.decodeOptional(flags, body)
	if !whole || (r.State == Live && len(rest) == 0) {
		return fmt.Errorf("%w: cut short", ErrUnreadable)
	}
	r.Status, r.Uncounted = Statuses[flags&flagStatus], flags&flagUncounted != 0
	r.LinkID, r.TenantID = uuid.UUID(body[:16]), uuid.UUID(body[16:idsSize])
	r.CapReached, r.Private = flags&flagCapReached != 0, flags&flagPrivate != 0
	if r.State == Blocked {
		r.Credit = rest
	} else {
		r.Location = rest
	}
	return nil
}

// decodeOptional reads the flagged fields that follow the IDs.
func (r *Record) decodeOptional(flags byte, body []byte) (rest []byte, whole bool) {
	if len(body) < idsSize+8*bits.OnesCount8(flags&(flagExpires|flagStarts)) {
		return nil, false
	}
	rest = body[idsSize:]
	if flags&flagExpires != 0 {
		r.ExpiresAt, rest = int64(binary.BigEndian.Uint64(rest)), rest[8:]
	}
	if flags&flagStarts != 0 {
		r.StartsAt, rest = int64(binary.BigEndian.Uint64(rest)), rest[8:]
	}
	if flags&flagRouting == 0 {
		return rest, true
	}
	options, rest, err := cutField(rest)
	return rest, err == nil && r.decodeOptions(options)
}

func (r *Record) encodeOptions() (options []byte) {
	if r.ClickCap != 0 {
		options = binary.AppendUvarint([]byte{capPrefix}, uint64(r.ClickCap))
	}
	if len(r.ClickKey) > 0 {
		options = append(append(options, clickKeyPrefix), r.ClickKey...)
	}
	return append(options, r.Routing...)
}

func (r *Record) decodeOptions(options []byte) (whole bool) {
	if len(options) > 0 && options[0] == capPrefix {
		limit, used := binary.Uvarint(options[1:])
		if used <= 0 {
			return false
		}
		r.ClickCap, options = int64(limit), options[1+used:]
	}
	if len(options) > 0 && options[0] == clickKeyPrefix {
		if len(options) <= clickid.KeySize {
			return false
		}
		r.ClickKey, options = options[1:1+clickid.KeySize], options[1+clickid.KeySize:]
	}
	if len(options) > 0 {
		r.Routing = options
	}
	return true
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
