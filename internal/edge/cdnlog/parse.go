package cdnlog

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

var errMayGrow = errors.New("the line may not be whole")

// parser reads JSON lines, and tab-separated lines under the last #Fields that it saw.
type parser struct{ columns []string }

// parse returns no record for a line that holds no request. Its errors never quote the line, which
// may hold an address. mayGrow says that the line has no end yet.
func (p *parser) parse(line string, mayGrow bool) (record, error) {
	line = strings.TrimRight(strings.TrimPrefix(line, "\ufeff"), "\r\n")
	trimmed := strings.TrimSpace(line)
	if strings.Contains(trimmed, "\r") { // Or a whole file could pass for one comment.
		return nil, errors.New("it holds a carriage return; lines must end with a line feed")
	}
	if names, ok := strings.CutPrefix(trimmed, "#Fields:"); ok {
		p.columns = strings.Fields(strings.ToLower(names))
	}
	if trimmed == "" || trimmed[0] == '#' {
		return nil, nil
	}
	r, err := p.fields(line, trimmed[0] == '{')
	// Text has no closing brace, so only a last column that is not needed proves the others whole.
	if mayGrow && (err != nil || trimmed[0] != '{' && slices.Contains(cloudFrontReads, p.columns[len(p.columns)-1])) {
		return nil, errMayGrow
	}
	return r, err
}

func (p *parser) fields(line string, isJSON bool) (record, error) {
	if isJSON {
		return jsonFields(line)
	}
	if len(p.columns) == 0 {
		return nil, errors.New("it is neither JSON nor under a #Fields line")
	}
	values := strings.Split(line, "\t")
	if len(values) != len(p.columns) {
		return nil, fmt.Errorf("it has %d tab-separated fields, and #Fields names %d", len(values), len(p.columns))
	}
	r := record{"sc-status": ""} // Only CloudFront writes text, so a missing field is named in its terms.
	for i, name := range p.columns {
		r[name] = strings.TrimSpace(values[i])
	}
	return r, nil
}

func jsonFields(line string) (record, error) {
	if !gjson.Valid(line) {
		return nil, errors.New("it is not valid JSON")
	}
	r := record{}
	for key, value := range gjson.Parse(line).ForEach {
		name := strings.ToLower(key.Str)
		if !value.IsObject() {
			r[name] = value.String()
			continue
		}
		for inner, value := range value.ForEach {
			r[name+"."+strings.ToLower(inner.Str)] = value.String()
		}
	}
	if _, isProbe := r["content"]; isProbe && r["rayid"] == "" { // Logpush's test of a destination
		return nil, nil
	}
	return r, nil
}
