package main

import (
	"errors"
	"fmt"
	"io"
	"runtime"
	"unsafe"

	"github.com/ebitengine/purego"
)

// engine is libchdb, with its data in one folder.
type engine struct {
	dir string

	handleSignals func(enabled int32)
	connect       func(argc int32, argv **byte) *uintptr
	query         func(conn uintptr, sql *byte, sqlSize uintptr, format *byte, formatSize uintptr,
		names **byte, nameSizes *uintptr, values **byte, valueSizes *uintptr, count uintptr) uintptr
	failure func(result uintptr) string
	buffer  func(result uintptr) *byte
	length  func(result uintptr) uintptr
	destroy func(result uintptr)
}

func openEngine(library, dir string) (*engine, error) {
	handle, err := purego.Dlopen(library, purego.RTLD_NOW|purego.RTLD_GLOBAL)
	if err != nil {
		return nil, fmt.Errorf("load %s: %w", library, err)
	}
	e := &engine{dir: dir}
	for name, function := range map[string]any{
		"chdb_set_signal_handlers_enabled": &e.handleSignals, "chdb_connect": &e.connect,
		"chdb_query_with_params_n": &e.query, "chdb_result_error": &e.failure, "chdb_result_buffer": &e.buffer,
		"chdb_result_length": &e.length, "chdb_destroy_query_result": &e.destroy,
	} {
		purego.RegisterLibFunc(function, handle, name)
	}
	e.handleSignals(0) // They are Go's.
	return e, nil
}

// session is one connection. It runs one statement at a time, and keeps its settings between them.
type session struct {
	*engine
	conn uintptr
}

func (e *engine) newSession() (*session, error) {
	argv, _ := cStrings([]string{"clickhouse", "--path=" + e.dir})
	conn := e.connect(2, &argv[0])
	if conn == nil {
		return nil, fmt.Errorf("chDB cannot open %s", e.dir)
	}
	return &session{e, *conn}, nil
}

func (s *session) run(out io.Writer, sql []byte, format string, params map[string]string) error {
	var names, values []string
	for name, value := range params {
		names, values = append(names, name), append(values, value)
	}
	cNames, nameSizes := cStrings(names)
	cValues, valueSizes := cStrings(values)
	result := s.query(s.conn, unsafe.SliceData(sql), uintptr(len(sql)), unsafe.StringData(format), uintptr(len(format)),
		unsafe.SliceData(cNames), unsafe.SliceData(nameSizes), unsafe.SliceData(cValues), unsafe.SliceData(valueSizes),
		uintptr(len(params)))
	runtime.KeepAlive([]any{sql, cNames, cValues})
	defer s.destroy(result)
	if message := s.failure(result); message != "" {
		return errors.New(message)
	}
	_, err := out.Write(unsafe.Slice(s.buffer(result), s.length(result)))
	return err
}

func cStrings(texts []string) (pointers []*byte, sizes []uintptr) {
	for _, text := range texts {
		pointers, sizes = append(pointers, &append([]byte(text), 0)[0]), append(sizes, uintptr(len(text)))
	}
	return pointers, sizes
}
