package shipper

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"waypost/internal/edge/cdnlog"
)

const (
	// shippedFile spares a restart from sending every file again. Nothing else depends on it.
	shippedFile = ".waypost-shipped.json"
	// settleTime is how long a file must rest before a last line with no end is taken to be whole.
	settleTime = time.Minute
)

// cdnShipper delivers the log files in a folder and below it. It leaves them there, since a tool
// that mirrors a bucket would only fetch them again.
type cdnShipper struct {
	*shipper
	logDir  string
	reader  *cdnlog.Reader
	shipped map[string]shippedAs
	resting map[string]backoff
	damaged prometheus.Counter
}

// shippedAs is how a file stood when it was read. One that has changed is read again, from its start.
type shippedAs struct {
	Size     int64 `json:"size"`
	Modified int64 `json:"modified"`
	HeldBack bool  `json:"heldBack,omitempty"`
}

func newCDNShipper(s *shipper, dir string, reader *cdnlog.Reader, registry prometheus.Registerer) *cdnShipper {
	if err := os.MkdirAll(dir, 0o700); err != nil { // so that there is somewhere to put the first file
		s.log.Warn("WAYPOST_CDN_LOG_DIR cannot be made", "error", err)
	}
	c := &cdnShipper{
		shipper: s, logDir: dir, reader: reader, resting: map[string]backoff{},
		damaged: promauto.With(registry).NewCounter(prometheus.CounterOpts{
			Name: "waypost_ship_cdn_damaged_lines_total", Help: "Lines of CDN logs that could not be read.",
		}),
	}
	if data, err := os.ReadFile(filepath.Join(dir, shippedFile)); err != nil ||
		json.Unmarshal(data, &c.shipped) != nil || c.shipped == nil {
		c.shipped = map[string]shippedAs{}
	}
	return c
}

// ship delivers each file that is new or has changed. One that fails holds up no other.
func (c *cdnShipper) ship(ctx context.Context) error {
	defer c.remember(maps.Clone(c.shipped))
	if _, err := c.followRestores(ctx, c.logDir, func() error { clear(c.shipped); return nil }); err != nil {
		return err
	}
	files, listErr := c.list()
	if listErr == nil {
		maps.DeleteFunc(c.shipped, func(name string, _ shippedAs) bool { return files[name] == nil })
		maps.DeleteFunc(c.resting, func(name string, _ backoff) bool { return files[name] == nil })
	}
	var waiting int64
	maps.DeleteFunc(files, func(name string, info fs.FileInfo) bool { return !c.due(name, info) })
	for _, info := range files {
		waiting += info.Size()
	}
	c.backlog.Store(waiting)

	for name, info := range files {
		rest := c.resting[name]
		if c.now().Before(rest.retryAt) {
			continue
		}
		err := c.deliverFile(ctx, name, info)
		if err == nil || errors.Is(err, fs.ErrNotExist) {
			delete(c.resting, name)
			c.backlog.Add(-info.Size())
			continue
		}
		if c.failures.Inc(); stopsAll(err) {
			return err
		}
		rest.failed(c.now(), err)
		c.resting[name] = rest
		c.log.ErrorContext(ctx, "a CDN log was not delivered", "file", name, "retryIn", rest.rest, "error", err)
	}
	return listErr
}

func (c *cdnShipper) fileSetAside() error {
	for name, rest := range c.resting {
		return fmt.Errorf("%s: %w", name, rest.cause)
	}
	return nil
}

// list returns what it can, and the last failure. Hidden names are other tools' unfinished copies.
func (c *cdnShipper) list() (files map[string]fs.FileInfo, failure error) {
	files = map[string]fs.FileInfo{}
	folder := os.DirFS(c.logDir)
	_ = fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			failure = fmt.Errorf("WAYPOST_CDN_LOG_DIR: %w", err)
		case name != "." && strings.HasPrefix(entry.Name(), "."):
			if entry.IsDir() {
				return fs.SkipDir
			}
		default:
			if info, err := fs.Stat(folder, name); err == nil && info.Mode().IsRegular() {
				files[name] = info
			}
		}
		return nil
	})
	return files, failure
}

func (c *cdnShipper) settled(info fs.FileInfo) bool { return c.now().Sub(info.ModTime()) >= settleTime }

func (c *cdnShipper) due(name string, info fs.FileInfo) bool {
	was := c.shipped[name]
	return was.Size != info.Size() || was.Modified != info.ModTime().UnixNano() || was.HeldBack && c.settled(info)
}

func (c *cdnShipper) deliverFile(ctx context.Context, name string, info fs.FileInfo) error {
	file, err := os.Open(filepath.Join(c.logDir, name))
	if err != nil {
		return err
	}
	defer file.Close()
	// No further than it was when it was judged to have settled or not.
	report, err := c.reader.Read(io.LimitReader(file, info.Size()), c.settled(info), func(batch cdnlog.Batch) error {
		return c.api.sendJSON(ctx, cdnlog.IngestPath, batch)
	})
	if err != nil {
		return err
	}
	if report.Damaged > 0 {
		c.damaged.Add(float64(report.Damaged))
		c.log.WarnContext(ctx, "skipped part of a CDN log", "file", name, "lines", report.Damaged, "first",
			report.FirstProblem)
	}
	c.shipped[name] = shippedAs{Size: info.Size(), Modified: info.ModTime().UnixNano(), HeldBack: report.HeldBack}
	return nil
}

// remember may fail, as in a read-only folder: that costs only sending again.
func (c *cdnShipper) remember(before map[string]shippedAs) {
	if maps.Equal(before, c.shipped) {
		return
	}
	if data, err := json.Marshal(c.shipped); err == nil {
		_ = os.WriteFile(filepath.Join(c.logDir, shippedFile), data, 0o600)
	}
}
