package up

import (
	"bytes"
	"fmt"
	"io"
	"sync"
)

// longestLine bounds what is held back while waiting for the end of a line.
const longestLine = 64 << 10

// console lets several processes share one output without mixing their lines.
type console struct {
	mu  sync.Mutex
	out io.Writer
}

func (c *console) printf(format string, args ...any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, _ = fmt.Fprintf(c.out, format, args...)
}

// labelled returns a writer, for one process, that puts its name before each line.
func (c *console) labelled(name string) io.Writer { return &labelledWriter{console: c, name: name} }

type labelledWriter struct {
	console *console
	name    string
	pending []byte
}

func (w *labelledWriter) Write(p []byte) (int, error) {
	w.pending = append(w.pending, p...)
	for {
		line, rest, whole := bytes.Cut(w.pending, []byte("\n"))
		if !whole && len(line) < longestLine {
			return len(p), nil
		}
		w.console.printf("%-8s | %s\n", w.name, line)
		w.pending = rest
	}
}
