package projection

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"waypost/internal/edge/destination"
	"waypost/internal/edge/routing"
)

// A link's routing is read on each visit, so it is not stored as JSON.

const (
	routingForwardsQuery = 1 << iota
	routingForwardsPath
	routingHasCard
	// capPrefix is no routing's first byte. It puts a click cap ahead of the routing, as the record has no flag left.
	capPrefix
	routingHasLanguage
	routingConfirms
	// clickKeyPrefix does the same for a click key, which follows any cap.
	clickKeyPrefix
	// routingHasMore says that an app fallback and a page follow the variants.
	routingHasMore
	routingFlags = routingForwardsQuery | routingForwardsPath | routingHasCard | routingHasLanguage | routingConfirms |
		routingHasMore
)

const (
	ruleHasFrom = 1 << iota
	ruleHasUntil
	ruleHasValue
)

var errDamagedRouting = fmt.Errorf("%w: not routing of this format", ErrUnreadable)

// takeRouting gives a record, whose state and location are set, a row's routing.
func (r *Record) takeRouting(stored []byte) {
	if len(stored) == 0 {
		return
	}
	var options routing.Options
	if json.Unmarshal(stored, &options) != nil {
		r.Routing = []byte{routingHasMore} // Nodes answer 503: one row must neither fail a build nor lose its password.
		return
	}
	if r.State != Live { // It keeps only what says which paths are its own.
		options = routing.Options{ForwardPath: options.ForwardPath}
	}
	// So that a visit has nothing to work out.
	if options.UTM != nil || options.Detour != nil {
		r.Location = []byte(options.UTM.On(options.Detour.Around(string(r.Location))))
		for _, location := range options.Served() {
			*location = options.UTM.On(options.Detour.Around(*location))
		}
	}
	r.Routing = EncodeRouting(&options)
}

// becomeTestPage leaves a sandbox's link nothing that a node could redirect to. The page names only the destination's
// host, so that it cannot pass a long address on either.
func (r *Record) becomeTestPage() {
	page := &routing.Page{Title: "Test link", Text: "This link was made in a sandbox, so it leads nowhere."}
	if parsed, err := destination.Parse(string(r.Location)); err == nil {
		page.Text += " A real one would go to a page on " + parsed.Host + "."
	}
	r.Location, r.ClickKey, r.Routing = []byte(destination.OwnPage), nil, EncodeRouting(&routing.Options{Page: page})
}

// ForwardsPath reports whether the paths under the link's code are its own.
func (r *Record) ForwardsPath() bool {
	return len(r.Routing) > 0 && r.Routing[0]&routingForwardsPath != 0
}

// EncodeRouting returns the stored form, which is empty for options that do nothing.
func EncodeRouting(p *routing.Options) []byte {
	flags := flagIf(p.ForwardQuery, routingForwardsQuery) | flagIf(p.ForwardPath, routingForwardsPath) |
		flagIf(p.Card != nil, routingHasCard) | flagIf(p.Language != "", routingHasLanguage) |
		flagIf(p.ConfirmVisit, routingConfirms) | flagIf(p.Page != nil || p.AppFallbackURL != "", routingHasMore)
	if flags == 0 && p.PasswordHash == "" && len(p.Served()) == 0 {
		return nil
	}
	out := appendTexts([]byte{flags}, p.ExpiredURL, p.PasswordHash)
	if p.Card != nil {
		out = appendTexts(out, p.Card.Title, p.Card.Description, p.Card.ImageURL)
	}
	if p.Language != "" {
		out = appendTexts(out, p.Language)
	}
	out = binary.AppendUvarint(out, uint64(len(p.Rules)))
	for i := range p.Rules {
		out = appendRule(out, &p.Rules[i])
	}
	out = binary.AppendUvarint(out, uint64(len(p.Variants)))
	for _, v := range p.Variants {
		out = appendTexts(appendNumbers(out, int64(v.Number), int64(v.Weight)), v.URL)
	}
	if flags&routingHasMore != 0 {
		out = appendPage(appendTexts(out, p.AppFallbackURL), cmp.Or(p.Page, &routing.Page{}))
	}
	return out
}

// appendPage writes no page as one without a title, and no contact card as one without a name.
func appendPage(out []byte, page *routing.Page) []byte {
	out = appendNumbers(appendTexts(out, page.Title, page.Text, page.Picture), int64(len(page.Buttons)))
	for _, b := range page.Buttons {
		out = appendTexts(appendNumbers(out, int64(b.Number)), b.Label, b.URL)
	}
	for _, field := range cmp.Or(page.Contact, &routing.Contact{}).Fields() {
		out = appendTexts(out, *field)
	}
	return out
}

func appendRule(out []byte, r *routing.Rule) []byte {
	flags := flagIf(r.From != nil, ruleHasFrom) | flagIf(r.Until != nil,
		ruleHasUntil) | flagIf(r.QueryValue != nil, ruleHasValue)
	out = appendNumbers(out, int64(r.Number), int64(flags), microseconds(r.From), microseconds(r.Until))
	platforms := make([]string, len(r.Platforms))
	for i, platform := range r.Platforms {
		platforms[i] = string(platform)
	}
	return appendTexts(out, strings.Join(r.Countries, ","), strings.Join(platforms, ","),
		strings.Join(r.Languages, ","),
		r.QueryName, *cmp.Or(r.QueryValue, new("")), r.URL)
}

func appendNumbers(out []byte, numbers ...int64) []byte {
	for _, number := range numbers {
		out = binary.AppendUvarint(out, uint64(number))
	}
	return out
}

func appendTexts(out []byte, texts ...string) []byte {
	for _, text := range texts {
		out = appendField(out, []byte(text))
	}
	return out
}

// DecodeRouting reads what EncodeRouting wrote. The result does not point into raw.
func DecodeRouting(raw []byte) (*routing.Options, error) {
	if len(raw) == 0 {
		return &routing.Options{}, nil
	}
	flags, in := raw[0], routingReader{raw: raw, copied: string(raw), at: 1}
	p := &routing.Options{
		ForwardQuery: flags&routingForwardsQuery != 0, ForwardPath: flags&routingForwardsPath != 0,
		ConfirmVisit: flags&routingConfirms != 0, ExpiredURL: in.text(), PasswordHash: in.text(),
	}
	if flags&routingHasCard != 0 {
		p.Card = &routing.Card{Title: in.text(), Description: in.text(), ImageURL: in.text()}
	}
	if flags&routingHasLanguage != 0 {
		p.Language = in.text()
	}
	for range in.size() {
		p.Rules = append(p.Rules, in.rule())
	}
	for range in.size() {
		p.Variants = append(p.Variants, routing.Variant{
			Number: uint8(in.number()), Weight: int(in.number()), URL: in.text(),
		})
	}
	if flags&routingHasMore != 0 {
		p.AppFallbackURL, p.Page = in.text(), in.page()
	}
	if in.failed || in.at != len(raw) || flags&^routingFlags != 0 {
		return nil, errDamagedRouting
	}
	return p, nil
}

// routingReader cuts every text from one copy of the bytes.
type routingReader struct {
	raw    []byte
	copied string
	at     int
	failed bool
}

func (in *routingReader) number() uint64 {
	number, used := binary.Uvarint(in.raw[in.at:])
	in.at, in.failed = in.at+max(used, 0), in.failed || used <= 0
	return number
}

// size reads a number that cannot be more than the bytes that are left.
func (in *routingReader) size() int {
	size := in.number()
	if in.failed = in.failed || size > uint64(len(in.raw)-in.at); in.failed {
		return 0
	}
	return int(size)
}

func (in *routingReader) text() string {
	size := in.size()
	in.at += size
	return in.copied[in.at-size : in.at]
}

func (in *routingReader) list() []string {
	if text := in.text(); text != "" {
		return strings.Split(text, ",")
	}
	return nil
}

func (in *routingReader) instant(present bool) *time.Time {
	if micros := in.number(); present {
		return new(time.UnixMicro(int64(micros)).UTC())
	}
	return nil
}

func (in *routingReader) rule() routing.Rule {
	number, flags := in.number(), in.number()
	r := routing.Rule{
		Number: uint8(number), From: in.instant(flags&ruleHasFrom != 0), Until: in.instant(flags&ruleHasUntil != 0),
		Countries: in.list(),
	}
	for _, platform := range in.list() {
		r.Platforms = append(r.Platforms, routing.Platform(platform))
	}
	r.Languages, r.QueryName = in.list(), in.text()
	if value := in.text(); flags&ruleHasValue != 0 {
		r.QueryValue = new(value)
	}
	r.URL = in.text()
	return r
}

func (in *routingReader) page() *routing.Page {
	page, contact := &routing.Page{Title: in.text(), Text: in.text(), Picture: in.text()}, &routing.Contact{}
	for range in.size() {
		page.Buttons = append(page.Buttons, routing.Button{Number: uint8(in.number()), Label: in.text(),
			URL: in.text()})
	}
	for _, field := range contact.Fields() {
		*field = in.text()
	}
	if contact.Name != "" {
		page.Contact = contact
	}
	if page.Title == "" {
		return nil
	}
	return page
}
