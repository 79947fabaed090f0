// Package linkfile owns files of links: reading those that people bring, however they were saved, and writing our own.
package linkfile

import (
	"time"

	"waypost/internal/core/metadata"
	"waypost/internal/edge/routing"
)

// Row is one link as its source has it. Nothing in it has been checked against our rules.
// Its JSON form is stored while an import waits or runs.
type Row struct {
	// Line counts from 1: a file's line, a sheet's row, or a place in a list.
	Line int `json:"line"`
	// Sheet is set where a workbook has links on several.
	Sheet string `json:"sheet,omitempty"`
	// Host is the short domain at the source, in lower case, if the source names one.
	Host string `json:"host,omitempty"`
	// Code is decoded, and keeps its inner slashes. A row without one is given a new code.
	Code       string          `json:"code,omitempty"`
	URL        string          `json:"url"`
	Title      string          `json:"title,omitempty"`
	Notes      string          `json:"notes,omitempty"`
	ExternalID string          `json:"externalId,omitempty"`
	Metadata   metadata.Object `json:"metadata,omitempty"`
	// ID and Origin are only written, by an export.
	ID, Origin string     `json:"-"`
	Tags       []string   `json:"tags,omitempty"`
	CreatedAt  *time.Time `json:"createdAt,omitempty"`
	StartsAt   *time.Time `json:"startsAt,omitempty"`
	ExpiresAt  *time.Time `json:"expiresAt,omitempty"`
	// Clicks is nil where the source gives no total.
	Clicks         *int64 `json:"clicks,omitempty"`
	ClickCap       *int64 `json:"clickCap,omitempty"`
	RedirectStatus *int   `json:"redirectStatus,omitempty"`
	Deactivated    bool   `json:"deactivated,omitempty"`
	Archived       bool   `json:"archived,omitempty"`
	Private        bool   `json:"private,omitempty"`
	// AnyCase is true for a code that matches in any letter case.
	AnyCase bool             `json:"anyCase,omitempty"`
	Routing *routing.Options `json:"plan,omitempty"`
	// Problem says why the row could not be read whole. Such a row is reported, never imported.
	Problem string `json:"problem,omitempty"`
	// Unread has the cells behind a Problem, by their keys in a file of failed rows.
	Unread map[string]string `json:"unread,omitempty"`
	// Misaddressed means that the Problem is in the code, the destination or the routing.
	Misaddressed bool `json:"misaddressed,omitempty"`
	// Losses name what the link does at its source, and would not do here.
	Losses []string `json:"losses,omitempty"`
	// UnreadTotal is the source's ID for a link whose click total it has not given.
	UnreadTotal string `json:"unreadTotal,omitempty"`
	// Shortfall marks a row that stands for all the links that could not be read. Its Problem says why.
	Shortfall bool `json:"shortfall,omitempty"`
	// ClicksFromElsewhere marks a total in one of our own files that includes nothing counted by us.
	ClicksFromElsewhere bool `json:"clicksFromElsewhere,omitempty"`
}
