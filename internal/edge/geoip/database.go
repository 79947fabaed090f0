package geoip

import (
	"net/netip"
	"strings"
	"sync/atomic"

	"github.com/oschwald/maxminddb-golang/v2"
)

const (
	cacheBits = 16
	// A record may sit in any of this many neighbouring slots, so that busy
	// records that hash alike do not keep evicting each other.
	cacheWays = 4

	networkBits = 19
	fibonacci   = 0x9e3779b97f4a7c15
)

// database is one loaded file, with the places decoded from it so far.
type database struct {
	reader *maxminddb.Reader
	cache  [1<<cacheBits + cacheWays]atomic.Pointer[cachedPlace]
	// networks remembers recent IPv4 /24s that lie in one record, as the network above the record's
	// offset. It is one read from memory, where the file's tree takes a dozen.
	networks [1 << networkBits]atomic.Uint64
}

type cachedPlace struct {
	offset uintptr
	place  Place
}

func openDatabase(data []byte) (*database, error) {
	reader, err := maxminddb.OpenBytes(data)
	if err != nil {
		return nil, err
	}
	return &database{reader: reader}, nil
}

func (db *database) locate(addr netip.Addr) Place {
	// The reader would allocate an error for this.
	if addr.Is6() && db.reader.Metadata.IPVersion == 4 {
		return Place{}
	}
	var network uint64 // from 1, so that an empty slot matches none
	if addr.Is4() {
		b := addr.As4()
		network = 1 + (uint64(b[0])<<16 | uint64(b[1])<<8 | uint64(b[2]))
	}
	recent := &db.networks[network*fibonacci>>(64-networkBits)]
	if known := recent.Load(); network != 0 && known>>32 == network {
		if cached, _ := db.find(uintptr(uint32(known))); cached != nil {
			return cached.place
		}
	}
	result := db.reader.Lookup(addr)
	if !result.Found() {
		return Place{}
	}
	offset := result.Offset()
	if network != 0 && result.Prefix().Bits() <= 24 {
		recent.Store(network<<32 | uint64(offset))
	}
	cached, slot := db.find(offset)
	if cached == nil {
		cached = &cachedPlace{offset, decodePlace(result)}
		slot.Store(cached)
	}
	return cached.place
}

// find returns a record's place, or else the slot to keep it in.
func (db *database) find(offset uintptr) (*cachedPlace, *atomic.Pointer[cachedPlace]) {
	first := uint64(offset) * fibonacci >> (64 - cacheBits)
	for i := first; i < first+cacheWays; i++ {
		if cached := db.cache[i].Load(); cached == nil || cached.offset == offset {
			return cached, &db.cache[i]
		}
	}
	return nil, &db.cache[first+uint64(offset)%cacheWays]
}

// decodePlace reads MaxMind's layout and the flat one of repackaged databases.
// registered_country is left out: it is the network owner's, not the visitor's.
func decodePlace(result maxminddb.Result) Place {
	text := func(nested []any, flat string) string {
		var value string
		if err := result.DecodePath(&value, nested...); err == nil && value != "" {
			return value
		}
		if err := result.DecodePath(&value, flat); err != nil {
			return ""
		}
		return value
	}
	place := Place{
		Region: text([]any{"subdivisions", 0, "names", "en"}, "state1"),
		City:   text([]any{"city", "names", "en"}, "city"),
	}
	code := strings.ToUpper(text([]any{"country", "iso_code"}, "country_code"))
	// DB-IP marks unassigned networks ZZ.
	if len(code) == 2 && code != "ZZ" && strings.Trim(code, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") == "" {
		place.Country = [2]byte{code[0], code[1]}
	}
	return place
}
