package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strings"
	"sync"
)

// What a server allows by default.
const (
	maxURIBytes    = 1 << 20
	maxMemoryBytes = 1 << 30
)

// front answers as the HTTP interface of a ClickHouse server does: the statement in `query` or the body, data after
// it, param_NAME, external tables, and any other parameter as a setting.
type front struct {
	engine *engine

	mu   sync.Mutex
	idle []*session
	// running holds the query_id of each statement in progress.
	running sync.Map
}

func (f *front) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/ping" || r.Method == http.MethodGet && r.URL.RawQuery == "" {
		fmt.Fprintln(w, "Ok.")
		return
	}
	if err := f.serve(w, r); err != nil {
		var code int
		_, _ = fmt.Sscanf(err.Error(), "Code: %d", &code) // Ours have none.
		w.Header().Set("X-ClickHouse-Exception-Code", fmt.Sprint(code))
		http.Error(w, err.Error(), http.StatusInternalServerError)
	}
}

func (f *front) serve(w io.Writer, r *http.Request) (err error) {
	values := r.URL.Query()
	if id := values.Get("query_id"); id != "" {
		if _, taken := f.running.LoadOrStore(id, true); taken {
			return fmt.Errorf("Code: 216. Query with id = %s is already running", id) //nolint:staticcheck // As sent.
		}
		defer f.running.Delete(id)
	}
	s, err := f.take()
	if err != nil {
		return err
	}
	call := &call{session: s, params: map[string]string{}}
	defer func() {
		if call.undo() == nil {
			f.give(s)
		}
	}()
	sql, format := values.Get("query"), cmp.Or(values.Get("default_format"), "TabSeparated")
	switch err = r.ParseMultipartForm(maxMemoryBytes); {
	case err == nil:
		err = call.addTables(r, values)
	case !errors.Is(err, http.ErrNotMultipart):
	case insertOfData.MatchString(sql):
		sql, err = call.withData(sql, r.Body)
	default:
		var rest []byte
		rest, err = io.ReadAll(r.Body)
		sql += "\n" + string(rest)
	}
	if err == nil {
		err = call.apply(values)
	}
	if err != nil {
		return err
	}
	return s.run(w, []byte(sql), format, call.params)
}

func (f *front) take() (*session, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.idle) == 0 {
		return f.engine.newSession()
	}
	last := f.idle[len(f.idle)-1]
	f.idle = f.idle[:len(f.idle)-1]
	return last, nil
}

func (f *front) give(s *session) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.idle = append(f.idle, s)
}

// call is what one request changes in a session.
type call struct {
	*session
	params   map[string]string
	cleanups []string
	files    []string
}

var insertOfData = regexp.MustCompile(`(?is)^(\s*INSERT\s.*\s)(FORMAT\s+\w+\s*)$`)

// withData has an INSERT read from a file. chDB would take an empty line in data after the statement for its end.
func (c *call) withData(insert string, data io.Reader) (string, error) {
	file, err := os.CreateTemp("", "waypost-chdb-insert-")
	if err != nil {
		return "", err
	}
	c.files = append(c.files, file.Name())
	_, err = io.Copy(file, data)
	parts := insertOfData.FindStringSubmatch(insert)
	return parts[1] + "FROM INFILE '" + quoted.Replace(file.Name()) + "' " + parts[2], errors.Join(err, file.Close())
}

func (c *call) do(sql, undo string) error {
	err := c.run(io.Discard, []byte(sql), "TabSeparated", nil)
	if err == nil && undo != "" {
		c.cleanups = append(c.cleanups, undo)
	}
	return err
}

func (c *call) undo() (err error) {
	for _, name := range c.files {
		err = errors.Join(err, os.Remove(name))
	}
	for _, sql := range c.cleanups {
		err = errors.Join(err, c.do(sql, ""))
	}
	return err
}

func (c *call) addTables(r *http.Request, values url.Values) error {
	for name, files := range r.MultipartForm.File {
		structure, format := values.Get(name+"_structure"), cmp.Or(values.Get(name+"_format"), "TabSeparated")
		values.Del(name + "_structure")
		values.Del(name + "_format")
		file, err := files[0].Open()
		if err != nil {
			return err
		}
		insert, err := c.withData("INSERT INTO "+name+" FORMAT "+format, file)
		if err == nil {
			err = c.do("CREATE TEMPORARY TABLE "+name+" ("+structure+")", "DROP TEMPORARY TABLE "+name)
		}
		if err == nil && files[0].Size > 0 {
			err = c.do(insert, "")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

var quoted = strings.NewReplacer(`\`, `\\`, `'`, `\'`, "`", "\\`")

func (c *call) apply(values url.Values) error {
	var settings, resets []string
	for name := range values {
		switch name {
		case "query", "query_id", "default_format", "database", "user", "password", "wait_end_of_query":
		default:
			if param, ok := strings.CutPrefix(name, "param_"); ok {
				c.params[param] = values.Get(name)
				continue
			}
			setting := "`" + quoted.Replace(name) + "` = "
			settings = append(settings, setting+"'"+quoted.Replace(values.Get(name))+"'")
			resets = append(resets, setting+"DEFAULT")
		}
	}
	err := c.do("USE `"+quoted.Replace(cmp.Or(values.Get("database"), "default"))+"`", "")
	if err != nil || len(settings) == 0 {
		return err
	}
	return c.do("SET "+strings.Join(settings, ", "), "SET "+strings.Join(resets, ", "))
}
