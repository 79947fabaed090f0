package problem

import (
	"context"
	"io"
	"log/slog"
	"mime"
	"net/http"
	"time"
)

// DownloadTimeout bounds one download.
const DownloadTimeout = 2 * time.Hour

// longestStall ends a download whose reader has stopped, so that it gives up its turn.
const longestStall = time.Minute

// CSV is the content type of a table.
const CSV = "text/csv; charset=utf-8"

// Download answers with the file, or with a problem if write fails before its first byte.
func Download(ctx context.Context, w http.ResponseWriter, name, contentType string, write func(io.Writer) error) {
	file := &attachment{ResponseWriter: w, contentType: contentType, name: name}
	err := write(file)
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(longestStall)) // For what is still buffered.
	switch {
	case err == nil:
		file.begin()
	case file.begun:
		slog.WarnContext(ctx, "a download was cut short", "file", name, "error", err)
		panic(http.ErrAbortHandler) // A broken connection, so that half a file is not taken for all of it.
	default:
		Write(ctx, w, err)
	}
}

// attachment sets its headers with the first byte, until when a refusal can still be sent.
type attachment struct {
	http.ResponseWriter
	contentType, name string
	begun             bool
}

func (a *attachment) begin() {
	if !a.begun {
		a.begun = true
		a.Header().Set("Content-Type", a.contentType)
		a.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": a.name}))
		a.Header().Set("Cache-Control", "no-store")
	}
}

func (a *attachment) Write(data []byte) (int, error) {
	a.begin()
	// A test's recorder has no deadline.
	_ = http.NewResponseController(a.ResponseWriter).SetWriteDeadline(time.Now().Add(longestStall))
	return a.ResponseWriter.Write(data)
}
