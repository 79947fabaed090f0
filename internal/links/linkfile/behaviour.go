package linkfile

// This file reads what a link does at its source, beyond leading to one address.

import (
	"cmp"
	"encoding/json"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"waypost/internal/edge/routing"
)

// targeting is gathered from a row's cells, since the order of the rules is not that of the columns.
type targeting struct {
	options      routing.Options
	forwardQuery *bool
	shlinkRules  []ShlinkRule
	devices      map[Field]string
	countries    map[string]string
}

// set returns what the value should have been, if it is not.
func (t *targeting) set(field Field, value string) (wanted string) {
	switch field {
	case FieldExpiredURL:
		t.options.ExpiredURL = value
	case FieldForwardQuery:
		flag, ok := parseFlag(value)
		if t.forwardQuery = &flag; !ok {
			return "true or false"
		}
	case FieldCountryURLs:
		if json.Unmarshal([]byte(value), &t.countries) != nil {
			return `countries and their addresses, like {"GH": "https://…"}`
		}
	case FieldRedirectRules:
		if json.Unmarshal([]byte(value), &t.shlinkRules) != nil {
			return "a list of Shlink's redirect rules"
		}
	case FieldVariants:
		if !isJSONArray(value) {
			return `a list like [{"url": "https://…", "percentage": 50}]`
		}
		for _, item := range gjson.Parse(value).Array() {
			weight := cmp.Or(item.Get("percentage").Int(), item.Get("weight").Int())
			t.options.Variants = append(t.options.Variants,
				routing.Variant{URL: item.Get("url").Str, Weight: int(weight)})
		}
	default:
		if t.devices == nil {
			t.devices = map[Field]string{}
		}
		t.devices[field] = value
	}
	return ""
}

// addRules puts devices before countries, as Dub does. Countries that share an address share a rule.
func (t *targeting) addRules(to *routing.Options) {
	for _, device := range []struct {
		field    Field
		platform routing.Platform
	}{{FieldIOSURL, routing.IOS}, {FieldAndroidURL, routing.Android}, {FieldDesktopURL, routing.Desktop}} {
		if url := t.devices[device.field]; url != "" {
			to.Rules = append(to.Rules, routing.Rule{Platforms: []routing.Platform{device.platform}, URL: url})
		}
	}
	first := len(to.Rules)
	for _, country := range slices.Sorted(maps.Keys(t.countries)) {
		url := t.countries[country]
		at := first + slices.IndexFunc(to.Rules[first:], func(r routing.Rule) bool { return r.URL == url })
		if at < first {
			at, to.Rules = len(to.Rules), append(to.Rules, routing.Rule{URL: url})
		}
		to.Rules[at].Countries = append(to.Rules[at].Countries, country)
	}
}

// actAsAtSource gives the row its routing, with what its source does for every link without saying so.
func (m *rowMaker) actAsAtSource(d *draft, r record) {
	hadRouting := d.Routing != nil
	options := cmp.Or(d.Routing, &routing.Options{})
	d.Routing, options.ExpiredURL = options, cmp.Or(d.options.ExpiredURL, options.ExpiredURL)
	options.Variants = append(options.Variants, d.options.Variants...)
	forwards := options.ForwardQuery || m.Source == Dub || m.Source == Shlink
	options.ForwardQuery = *cmp.Or(d.forwardQuery, &forwards)
	AddShlinkRules(&d.Row, d.shlinkRules)
	d.addRules(options)
	switch m.Source {
	case Dub:
		d.AnyCase = true
		m.addDubsOptions(d, r)
	case nginxMap:
		d.AnyCase = true
	case Shlink:
		if has, _ := parseFlag(m.cellUnder(r, "hasredirectrules")); has && d.shlinkRules == nil {
			d.lose("its redirect rules, which only reading the Shlink account brings")
		}
	case Own:
		d.Losses = splitList(m.cellUnder(r, losesKey), "|")
	}
	for _, i := range m.unkept {
		if value := trim(r.cell(i)); isSet(value) {
			d.lose("what its column “" + m.Columns[i].Name + "” does")
		}
	}
	if (!hadRouting || m.Source != Own) && reflect.ValueOf(*options).IsZero() {
		d.Routing = nil
	}
}

func (m *rowMaker) addDubsOptions(d *draft, r record) {
	if custom, _ := parseFlag(m.cellUnder(r, "proxy")); custom && d.Title != "" {
		d.Routing.Card = &routing.Card{Title: d.Title, Description: clip(m.cellUnder(r, "description"), 490)}
		if image := m.cellUnder(r, "image"); isLink(image) {
			d.Routing.Card.ImageURL = image
		}
	}
	// Once a test is over, Dub has made its winner the link's own address.
	if end, ok := parseDate(m.cellUnder(r, "testcompletedat"), time.UTC); ok && len(d.Routing.Variants) > 0 {
		if end.dayFirst.After(m.now) {
			d.lose("the date on which its A/B test ends")
		} else {
			d.Routing.Variants = nil
		}
	}
}

// changesVisits matches the headers of what decides a visitor's answer, where no field here can hold it.
var changesVisits = regexp.MustCompile(
	`deeplink|cloak|^rewrite$|^rules$|targeting|^geo|rotat|^abtest|^split(?:url|test)|interstitial`)

func isSet(value string) bool {
	flag, ok := parseFlag(value)
	return !isNothing(value) && value != "[]" && value != "{}" && (flag || !ok)
}

func (r *Row) lose(what string) {
	if !slices.Contains(r.Losses, what) {
		r.Losses = append(r.Losses, what)
	}
}
