package rest

import (
	"bytes"
	"cmp"
	_ "embed"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
)

// samplesJSON is a story in which each operation is called once. A test runs it, and with -update writes the answers.
//
//go:embed samples.json
var samplesJSON []byte

// sample is a request and its answer.
type sample struct {
	Operation string `json:"operation"`
	// Request is a method and a path. Its body is JSON, or else a File.
	Request string          `json:"request"`
	Body    json.RawMessage `json:"body,omitempty"`
	File    string          `json:"file,omitempty"`
	Status  int             `json:"status"`
	// Answer is JSON. For a file it is a string, which holds the file's start.
	Answer json.RawMessage `json:"answer,omitempty"`
}

var samples = sync.OnceValue(func() (all []sample) {
	_ = json.Unmarshal(samplesJSON, &all) // The test has read it.
	return all
})

func sampleOf(operation string) sample {
	for _, one := range samples() {
		if one.Operation == operation {
			return one
		}
	}
	return sample{}
}

// Command is the request as a shell takes it.
func (s sample) Command(server string) string {
	method, path, _ := strings.Cut(s.Request, " ")
	lines := []string{fmt.Sprintf("curl -X %s '%s%s'", method, server, path), `-H "Authorization: Bearer $KEY"`}
	if s.Body != nil {
		var body bytes.Buffer
		_ = json.Compact(&body, s.Body)
		lines = append(lines, "-H 'Content-Type: application/json'", "-d '"+body.String()+"'")
	} else if s.File != "" {
		lines = append(lines, "--data-binary '"+s.File+"'")
	}
	return strings.Join(lines, " \\\n  ")
}

// Shown is the answer as the page has it.
func (s sample) Shown() (text string) {
	if json.Unmarshal(s.Answer, &text) == nil {
		return text
	}
	var indented bytes.Buffer
	_ = json.Indent(&indented, s.Answer, "", "  ")
	return cmp.Or(indented.String(), "No body.")
}
