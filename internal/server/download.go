package server

import (
	"context"
	"io"
	"mime"
	"net/http"
	"path"
	"time"

	"waypost/internal/app"
	"waypost/internal/problem"
)

const downloadTimeout = time.Hour

// download streams a file to an authenticated caller.
func download(a *app.App, contentType string, write func(context.Context, *http.Request, io.Writer) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, err := a.Gate.Admit(r)
		file := &attachment{ResponseWriter: w, contentType: contentType, name: path.Base(r.URL.Path)}
		if err == nil {
			ctx, cancel := context.WithTimeout(ctx, downloadTimeout)
			defer cancel()
			err = write(ctx, r, file)
		}
		if err != nil && file.begun {
			a.Log.WarnContext(ctx, "a download was cut short", "path", r.URL.Path, "error", err)
			panic(http.ErrAbortHandler) // A broken connection, so that half a file is not taken for all of it.
		} else if err != nil {
			problem.Write(ctx, w, err)
		}
	})
}

// attachment sets its headers with the first byte, until when a refusal can still be sent.
type attachment struct {
	http.ResponseWriter
	contentType, name string
	begun             bool
}

func (a *attachment) Write(data []byte) (int, error) {
	if !a.begun {
		a.begun = true
		a.Header().Set("Content-Type", a.contentType)
		a.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": a.name}))
		a.Header().Set("Cache-Control", "no-store")
	}
	return a.ResponseWriter.Write(data)
}
