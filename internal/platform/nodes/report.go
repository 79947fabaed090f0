package nodes

import (
	"errors"
	"regexp"
	"time"

	"waypost/internal/edge/clicklog"
	"waypost/internal/edge/clientaddr"
)

const (
	// ReportPath is where a shipper posts a Report, with its ingestion token.
	ReportPath = "/ingest/node"
	// MaxReportBytes bounds a Report's JSON.
	MaxReportBytes = 1 << 10
	// ReportEvery is how often a shipper reports, even with nothing to ship.
	ReportEvery = 15 * time.Second
	// NameRule says which names ValidName accepts.
	NameRule = "1 to 253 letters, digits, dots, colons, dashes and underscores"
)

// ValidName reports whether a node may be called this.
var ValidName = regexp.MustCompile(`^[\w.:-]{1,253}$`).MatchString

// Report is what a shipper says of its node.
type Report struct {
	Name         string       `json:"name"`
	BacklogBytes int64        `json:"backlogBytes"`
	Region       string       `json:"region,omitempty"`
	Lag          clicklog.Lag `json:"lag"`
	// Stopping marks a shipper's last report.
	Stopping bool `json:"stopping,omitempty"`
	// Unbelieved is the latest proxy that the node has not believed since it started.
	Unbelieved *clientaddr.Sighting `json:"unbelieved,omitempty"`
}

// Check refuses what no shipper would send.
func (r Report) Check() error {
	if !ValidName(r.Name) {
		return errors.New("a node's name is " + NameRule)
	}
	if r.Region != "" && !ValidName(r.Region) {
		return errors.New("a region's name is " + NameRule)
	}
	if r.BacklogBytes < 0 {
		return errors.New("a backlog cannot be negative")
	}
	if r.Unbelieved != nil && !r.Unbelieved.Peer.IsValid() {
		return errors.New("an unbelieved proxy has an address")
	}
	return nil
}
