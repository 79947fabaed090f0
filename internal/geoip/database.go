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
)

// database is one loaded file, with the places decoded from it so far.
type database struct {
	reader *maxminddb.Reader
	cache  [1<<cacheBits + cacheWays]atomic.Pointer[cachedPlace]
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
	result := db.reader.Lookup(addr)
	if !result.Found() {
		return Place{}
	}
	offset := result.Offset()
	const fibonacci = 0x9e3779b97f4a7c15
	first := uint64(offset) * fibonacci >> (64 - cacheBits)
	slot := &db.cache[first+uint64(offset)%cacheWays]
	for i := first; i < first+cacheWays; i++ {
		cached := db.cache[i].Load()
		if cached == nil {
			slot = &db.cache[i]
			break
		}
		if cached.offset == offset {
			return cached.place
		}
	}
	place := decodePlace(result)
	slot.Store(&cachedPlace{offset, place})
	return place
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
