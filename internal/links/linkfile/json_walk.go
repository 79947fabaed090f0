package linkfile

import (
	"encoding/json"
	"errors"
	"io"
	"slices"

	"github.com/tidwall/gjson"
)

var errTooDeep = errors.New("it is nested too deeply")

// jsonWalk streams through a document, or several pages one after another, to the list of links.
type jsonWalk struct {
	input   rationed
	decoder *json.Decoder
	emit    func(text string) error
	count   int
	// listPath is where the first list of links was. Lists elsewhere are of something else.
	listPath string
	// inTables means that the outer list holds tables, of which any may have links.
	inTables bool
}

func (w *jsonWalk) all(bare bool) error {
	for w.more() {
		var err error
		if bare {
			err = w.item()
		} else {
			err = w.value("", 0)
		}
		if err != nil {
			return err
		}
	}
	if _, err := w.token(); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

func (w *jsonWalk) more() bool {
	w.input.renew()
	return w.decoder.More()
}

func (w *jsonWalk) token() (json.Token, error) {
	w.input.renew()
	return w.decoder.Token()
}

func (w *jsonWalk) raw() (string, error) {
	w.input.renew()
	var text json.RawMessage
	err := w.decoder.Decode(&text)
	return string(text), err
}

func (w *jsonWalk) item() error {
	text, err := w.raw()
	if err != nil {
		return err
	}
	return w.emit(text)
}

func (w *jsonWalk) value(path string, depth int) error {
	if depth > 4*maxJSONDepth {
		return errTooDeep
	}
	token, err := w.token()
	switch {
	case err != nil:
		return err
	case token == json.Delim('[') && w.inTables && depth == 0:
		for err == nil && w.more() {
			w.listPath = ""
			err = w.value("/table", depth+1)
		}
	case token == json.Delim('['):
		err = w.list(path)
	case token == json.Delim('{'):
		err = w.members(path, depth)
	default:
		return nil
	}
	if err == nil {
		_, err = w.token()
	}
	return err
}

func (w *jsonWalk) members(path string, depth int) error {
	for w.more() {
		token, err := w.token()
		if err != nil {
			return err
		}
		if name, _ := token.(string); numberedLink.MatchString(name) {
			err = w.item()
		} else {
			err = w.value(path+"/"+clip(name, 100), depth+1)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *jsonWalk) list(path string) error {
	for w.more() {
		text, err := w.raw()
		if err != nil {
			return err
		}
		if w.listPath == "" && path != "" && isLinkList(path, gjson.Parse(text)) {
			w.listPath = path
		}
		if path == "" || path == w.listPath {
			if err := w.emit(text); err != nil {
				return err
			}
		}
	}
	return nil
}

func isLinkList(path string, item gjson.Result) bool {
	found := slices.Contains([]string{"/links", "/data", "/items", "/results", "/urls"}, path)
	if item.IsObject() && !found {
		item.ForEach(func(key, value gjson.Result) bool {
			found = value.Type == gjson.String && namesDestination(keyOf(key.Str))
			return !found
		})
	}
	return found
}
