package clientaddr

import (
	"encoding/json"
	"errors"
	"io/fs"
	"net/netip"
	"os"
	"path/filepath"
	"time"
)

// Clouds and overlay networks use the carriers' range as a private one.
var sharedSpace = netip.MustParsePrefix("100.64.0.0/10")

// Overlooks reports whether a peer that sent X-Forwarded-For is likely to be a proxy that the operator has not
// named. A public one is more likely a visitor's own.
func (p Proxies) Overlooks(peer netip.Addr) bool {
	peer = plain(peer)
	private := peer.IsPrivate() || peer.IsLoopback() || peer.IsLinkLocalUnicast() || sharedSpace.Contains(peer)
	return private && !p.Trusts(peer)
}

// Sighting is a request from a proxy that was not believed.
type Sighting struct {
	Peer netip.Addr `json:"peer"`
	At   time.Time  `json:"at"`
}

// A node can write to no store, so it leaves its latest sighting in its click folder for the shipper.
const sightingFile = "unbelieved-proxy.json"

// Leave replaces the folder's sighting whole, so that no reader sees half of it.
func (s Sighting) Leave(dir string) error {
	data, err := json.Marshal(s)
	if err != nil {
		return err
	}
	path := filepath.Join(dir, sightingFile)
	if err := os.WriteFile(path+".new", data, 0o640); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}

// LeftSighting returns the folder's sighting, or nil if it has no sound one.
func LeftSighting(dir string) *Sighting {
	var s Sighting
	data, err := os.ReadFile(filepath.Join(dir, sightingFile))
	if err != nil || json.Unmarshal(data, &s) != nil || !s.Peer.IsValid() {
		return nil
	}
	return &s
}

// RemoveSighting leaves the folder with none.
func RemoveSighting(dir string) error {
	if err := os.Remove(filepath.Join(dir, sightingFile)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
