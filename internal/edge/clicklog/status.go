package clicklog

import (
	"encoding/json"
	"os"
	"path/filepath"
	"time"

	"waypost/internal/edge/clientaddr"
)

// A node can write to no store, so it leaves word of itself in its click folder for the shipper.
const statusFile = "node.json"

// Status is what a node says of itself.
type Status struct {
	At  time.Time `json:"at"`
	Lag Lag       `json:"lag"`
	// Unbelieved is the latest proxy that the node has not believed since it started.
	Unbelieved *clientaddr.Sighting `json:"unbelieved,omitempty"`
}

// Lag is how far behind a node is. A figure is nil until the node knows it.
type Lag struct {
	// Seconds is how long a stop takes to arrive through Redis.
	Seconds *float64 `json:"seconds,omitempty"`
	// ReplicaSeconds is since the last commit that its Postgres has replayed.
	ReplicaSeconds *float64 `json:"replicaSeconds,omitempty"`
}

// Leave replaces the folder's status whole, so that no reader sees half of it.
func (s Status) Leave(dir string) error {
	data, err := json.Marshal(s)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o750); err != nil { // Behind a CDN, no log makes it.
		return err
	}
	path := filepath.Join(dir, statusFile)
	if err := os.WriteFile(path+".new", data, 0o640); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}

// LeftStatus returns the folder's status, which is zero if it has no sound one.
func LeftStatus(dir string) (s Status) {
	data, err := os.ReadFile(filepath.Join(dir, statusFile))
	if err != nil || json.Unmarshal(data, &s) != nil || s.Unbelieved != nil && !s.Unbelieved.Peer.IsValid() {
		return Status{}
	}
	return s
}
