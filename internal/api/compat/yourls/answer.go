package yourls

import (
	"cmp"
	"encoding/json"
	"encoding/xml"
	"io"
	"net/http"
	"strconv"

	"waypost/internal/api/compat"
)

// answer is an action's result, in whichever format.
type answer struct {
	// status is 200 unless set.
	status int
	simple string
	fields record
}

func (a answer) write(w http.ResponseWriter, format string) {
	status := cmp.Or(a.status, http.StatusOK)
	a.fields = append(a.fields, field{"statusCode", strconv.Itoa(status)})
	switch format {
	case "json":
		compat.WriteJSON(w, status, "application/json", a.fields)
	case "simple":
		compat.Begin(w, status, "text/plain; charset=utf-8")
		_, _ = io.WriteString(w, cmp.Or(a.simple, "These figures need the json or xml format."))
	default:
		compat.Begin(w, status, "application/xml; charset=utf-8")
		_, _ = io.WriteString(w, xml.Header)
		// The client has gone.
		_ = xml.NewEncoder(w).EncodeElement(a.fields, xml.StartElement{Name: xml.Name{Local: "root"}})
	}
}

// record is an object that keeps its order, since a list of links is sent as one.
type record []field

type field struct {
	name  string
	value any
}

func (r record) MarshalJSON() ([]byte, error) {
	encoded := []byte{'{'}
	for i, f := range r {
		value, err := json.Marshal(f.value)
		if err != nil {
			return nil, err
		}
		if i > 0 {
			encoded = append(encoded, ',')
		}
		encoded = append(append(strconv.AppendQuote(encoded, f.name), ':'), value...)
	}
	return append(encoded, '}'), nil
}

func (r record) MarshalXML(encoder *xml.Encoder, start xml.StartElement) error {
	err := encoder.EncodeToken(start)
	for i := 0; i < len(r) && err == nil; i++ {
		err = encoder.EncodeElement(r[i].value, xml.StartElement{Name: xml.Name{Local: r[i].name}})
	}
	if err != nil {
		return err
	}
	return encoder.EncodeToken(start.End())
}
