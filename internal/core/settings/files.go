package settings

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
)

const (
	fileSuffix   = "_FILE"
	maxFileBytes = 64 << 10
)

// ReadFiles replaces each NAME_FILE among the variables with NAME and that file's text. It goes by
// the names given, so a setting such as WAYPOST_LOGO_FILE, which is a path by nature, is left alone.
func ReadFiles(variables map[string]string, names ...string) error {
	var problems []error
	for _, name := range names {
		pointer := name + fileSuffix
		path := variables[pointer]
		if path == "" || slices.Contains(names, pointer) {
			continue
		}
		delete(variables, pointer)
		if variables[name] != "" {
			problems = append(problems, fmt.Errorf("%s and %s are both set: keep one", name, pointer))
		} else if text, err := readValue(path); err != nil {
			problems = append(problems, fmt.Errorf("%s: the file cannot be read: %w", pointer, err))
		} else {
			variables[name] = text
		}
	}
	return errors.Join(problems...)
}

// AdoptFiles is ReadFiles on the process's own variables, for what reads those directly.
func AdoptFiles(names ...string) error {
	variables := Environment()
	problems := []error{ReadFiles(variables, names...)}
	remember(variables, names)
	for _, name := range names {
		if pointer := name + fileSuffix; os.Getenv(pointer) != variables[pointer] {
			problems = append(problems, os.Unsetenv(pointer), os.Setenv(name, variables[name]))
		}
	}
	return errors.Join(problems...)
}

// readValue keeps the path out of its errors, since a secret may have been given in its place.
func readValue(path string) (text string, err error) {
	defer func() {
		if failed, ok := errors.AsType[*fs.PathError](err); ok {
			err = failed.Err
		}
	}()
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if len(content) > maxFileBytes {
		return "", errors.New("it is over 64 KiB")
	}
	return strings.TrimRight(string(content), "\r\n"), err
}
