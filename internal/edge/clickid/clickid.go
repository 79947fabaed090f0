// Package clickid owns the ID that a node adds to a destination, so that a later sale can be traced to its click.
// docs/formats.md describes the bytes.
package clickid

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/google/uuid"
	"golang.org/x/crypto/chacha20poly1305"
)

const (
	// Parameter is the ID's name in a query.
	Parameter = "wp_click"
	// KeySize is that of a tenant's key.
	KeySize = chacha20poly1305.KeySize
	// Length is that of every ID.
	Length = sealedSize / 3 * 4

	nonceSize  = chacha20poly1305.NonceSize
	timeSize   = 7
	plainSize  = len(uuid.Nil) + 4
	sealedSize = nonceSize + plainSize + chacha20poly1305.Overhead
)

// Click is what an ID carries. The link and the time name the click itself.
type Click struct {
	At      time.Time
	Link    uuid.UUID
	Variant uint8
	Scanned bool
	Country [2]byte
}

// Sealer keeps its memory from one use to the next, so what it returns is valid only until then.
type Sealer struct {
	sealed   [sealedSize]byte
	location []byte
}

// Seal returns a click's ID. Only its time can be read without the key, and the destination knows that anyway.
func (s *Sealer) Seal(key []byte, c *Click) string { return string(s.appendID(nil, key, c)) }

func (s *Sealer) appendID(to, key []byte, c *Click) []byte {
	nonce := s.sealed[:nonceSize]
	chance := rand.Uint64() //nolint:gosec // It only tells apart the clicks of one microsecond.
	binary.BigEndian.PutUint64(nonce[nonceSize-8:], chance)
	binary.BigEndian.PutUint64(nonce, uint64(c.At.UnixMicro())<<8|uint64(nonce[timeSize]))
	var scanned byte
	if c.Scanned {
		scanned = 1
	}
	plain := append(append(s.sealed[nonceSize:nonceSize], c.Link[:]...), c.Variant, scanned, c.Country[0], c.Country[1])
	aead, _ := chacha20poly1305.New(key) // A record is read only if its key has the right size.
	aead.Seal(plain[:0], nonce, plain, nil)
	return base64.RawURLEncoding.AppendEncode(to, s.sealed[:])
}

// AddTo returns a destination whose query ends with the click's ID, and has no other.
func (s *Sealer) AddTo(location, key []byte, c *Click) []byte {
	end := bytes.IndexByte(location, '#')
	if end < 0 {
		end = len(location)
	}
	page, query, _ := bytes.Cut(location[:end], []byte("?"))
	if bytes.Contains(query, []byte(Parameter)) {
		query = bytes.Join(slices.DeleteFunc(bytes.Split(query, []byte("&")), func(pair []byte) bool {
			name, _, _ := bytes.Cut(pair, []byte("="))
			return string(name) == Parameter
		}), []byte("&"))
	}
	out := append(append(append(s.location[:0], page...), '?'), query...)
	if len(query) > 0 && query[len(query)-1] != '&' {
		out = append(out, '&')
	}
	s.location = append(s.appendID(append(out, Parameter+"="...), key, c), location[end:]...)
	return s.location
}

// Open reads an ID that was sealed with this key, and no other.
func Open(key []byte, id string) (c Click, ok bool) {
	sealed, err := base64.RawURLEncoding.DecodeString(id)
	aead, keyErr := chacha20poly1305.New(key)
	if err != nil || keyErr != nil || len(sealed) != sealedSize {
		return c, false
	}
	plain, err := aead.Open(nil, sealed[:nonceSize], sealed[nonceSize:], nil)
	if err != nil {
		return c, false
	}
	return Click{
		At:   time.UnixMicro(int64(binary.BigEndian.Uint64(sealed) >> 8)).UTC(),
		Link: uuid.UUID(plain[:16]), Variant: plain[16], Scanned: plain[17] == 1, Country: [2]byte(plain[18:]),
	}, true
}
