// Package clickhouse speaks to ClickHouse's HTTP interface. Values travel as bound parameters or as RowBinary, and
// never in the text of a statement.
package clickhouse

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"
)

const (
	defaultDatabase = "waypost"
	maxErrorBytes   = 2000
	idleConnections = 16
)

// Name matches what can name a database or a cluster with no quoting.
var Name = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

// Client is safe for concurrent use.
type Client struct {
	// Database is where statements run.
	Database string

	server url.URL
	http   *http.Client
}

// New takes http[s]://[USER:PASSWORD@]HOST[:PORT][/DATABASE]. It connects when first used.
func New(address string) (*Client, error) {
	server, err := url.Parse(address)
	if err != nil || (server.Scheme != "http" && server.Scheme != "https") || server.Host == "" ||
		server.RawQuery != "" {
		return nil, errors.New("must be ClickHouse's HTTP interface, as in http://USER:PASSWORD@HOST:8123/DATABASE")
	}
	database := cmp.Or(strings.Trim(server.Path, "/"), defaultDatabase)
	if !Name.MatchString(database) {
		return nil, errors.New("must name a database of letters, digits and underscores")
	}
	server.Path, server.RawPath = "/", ""
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost, transport.DisableCompression = idleConnections, true
	return &Client{Database: database, server: *server, http: &http.Client{Transport: transport}}, nil
}

// Statement is one request.
type Statement struct {
	// SQL refers to each parameter as {name:Type}.
	SQL    string
	Params Params
	// Sets are tables of one column, id, that last for the statement. They may be larger than a parameter can.
	Sets map[string][]uuid.UUID
	// Data follows an INSERT's FORMAT.
	Data     io.Reader
	Settings map[string]string
	// NoDatabase is for a statement that must run before the database exists.
	NoDatabase bool
}

// Error is a statement that ClickHouse refused, or a reply that never came.
type Error struct {
	// Code is ClickHouse's own, or 0 if it did not answer.
	Code    int
	Message string
}

func (e *Error) Error() string { return "ClickHouse: " + e.Message }

// Absent reports whether err says that a table or the database does not exist.
func Absent(err error) bool {
	const unknownTable, unknownDatabase = 60, 81
	refused, ok := errors.AsType[*Error](err)
	return ok && (refused.Code == unknownTable || refused.Code == unknownDatabase)
}

// Unavailable reports whether err is the server's state, and no fault of the statement.
func Unavailable(err error) bool {
	// No answer; a timeout; too many queries; the network (twice); memory; read-only; no shard; the password (twice).
	codes := []int{0, 159, 202, 209, 210, 241, 242, 279, 194, 516}
	refused, ok := errors.AsType[*Error](err)
	return Absent(err) || ok && slices.Contains(codes, refused.Code)
}

// Run copies the statement's result to out. A query's is RowBinary, unless it names a FORMAT.
func (c *Client) Run(ctx context.Context, statement Statement, out io.Writer) error {
	request, err := c.request(ctx, statement)
	if err != nil {
		return err
	}
	response, err := c.http.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok { // Its own text holds the whole address.
		return &Error{Message: failure.Err.Error()}
	} else if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		text, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBytes))
		code, _ := strconv.Atoi(response.Header.Get("X-ClickHouse-Exception-Code"))
		return &Error{Code: code, Message: cmp.Or(string(bytes.TrimSpace(text)), response.Status)}
	}
	if _, err := io.Copy(out, response.Body); err != nil {
		return &Error{Message: err.Error()}
	}
	return nil
}

func (c *Client) request(ctx context.Context, s Statement) (*http.Request, error) {
	// Until the end is waited for, a failure can come after status 200.
	values := url.Values{"default_format": {"RowBinary"}, "wait_end_of_query": {"1"}}
	if !s.NoDatabase {
		values.Set("database", c.Database)
	}
	for name, value := range s.Settings {
		values.Set(name, value)
	}
	for name, value := range s.Params {
		values.Set("param_"+name, param(value))
	}
	body, mediaType := s.Data, "application/octet-stream"
	if len(s.Sets) > 0 {
		body, mediaType = external(s.Sets, values)
	}
	if body == nil {
		body = strings.NewReader(s.SQL)
	} else {
		values.Set("query", s.SQL)
	}
	address := c.server
	address.RawQuery = values.Encode()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address.String(), body)
	if err != nil {
		return nil, fmt.Errorf("ask ClickHouse: %w", err)
	}
	if pieces, ok := body.(*Pieces); ok {
		request.ContentLength = pieces.size()
	}
	request.Header.Set("Content-Type", mediaType)
	return request, nil
}

func external(sets map[string][]uuid.UUID, values url.Values) (body io.Reader, mediaType string) {
	var buffer bytes.Buffer
	form := multipart.NewWriter(&buffer)
	for name, ids := range sets {
		values.Set(name+"_structure", "id UUID")
		values.Set(name+"_format", "RowBinary")
		var rows []byte
		for _, id := range ids {
			rows = AppendUUID(rows, id)
		}
		part, _ := form.CreateFormFile(name, name) // Nothing fails in memory.
		_, _ = part.Write(rows)
	}
	_ = form.Close()
	return &buffer, form.FormDataContentType()
}
