package links

import (
	"cmp"
	"slices"
	"time"

	"waypost/ent"
	"waypost/internal/core/fault"
	"waypost/internal/edge/routing"
)

// Patch is one field of an edit: left alone unless Set, and cleared by a nil Value.
type Patch[T any] struct {
	Set   bool
	Value *T
}

// To returns a patch that sets the value.
func To[T any](value T) Patch[T] { return Patch[T]{Set: true, Value: &value} }

// ToOptional returns a patch that sets the value, or clears the field if it is nil.
func ToOptional[T any](value *T) Patch[T] { return Patch[T]{Set: true, Value: value} }

func (p Patch[T]) orZero() (value T) {
	if p.Value != nil {
		value = *p.Value
	}
	return value
}

func (p Patch[T]) assign(field *T) {
	if p.Set {
		*field = p.orZero()
	}
}

func (p Patch[T]) assignOptional(field **T) {
	if p.Set {
		*field = p.Value
	}
}

// UpdateInput is an edit. A creation and a restore are edits too, of every field.
type UpdateInput struct {
	URL, Title, Notes, ExpiredURL, Password      Patch[string]
	StartsAt, ExpiresAt                          Patch[time.Time]
	RedirectStatus                               Patch[int]
	ClickCap                                     Patch[int64]
	Private, Archived, ForwardQuery, ForwardPath Patch[bool]
	Rules                                        Patch[[]routing.Rule]
	Variants                                     Patch[[]routing.Variant]
	Card                                         Patch[routing.Card]
	Tags                                         Patch[[]string]
	// ExpectedRevision is the one that the edit began from, if its maker cares.
	ExpectedRevision *int
}

// checked is an edit whose fields are as they will be stored: destinations screened, and the password hashed.
type checked struct {
	UpdateInput
	// doubtful links are screened again at once.
	doubtful bool
}

func routingOf(row *ent.Link) routing.Options { return *cmp.Or(row.Routing, &routing.Options{}) }

// apply makes the edit, and checks what depends on more than one field. It changes nothing that the row shares.
func (c *checked) apply(row *ent.Link) error {
	c.URL.assign(&row.URL)
	c.Title.assignOptional(&row.Title)
	c.Notes.assignOptional(&row.Notes)
	c.StartsAt.assignOptional(&row.StartsAt)
	c.ExpiresAt.assignOptional(&row.ExpiresAt)
	c.RedirectStatus.assign(&row.RedirectStatus)
	c.ClickCap.assignOptional(&row.ClickCap)
	c.Private.assign(&row.Private)
	c.Archived.assign(&row.Archived)
	c.Tags.assign(&row.Tags)

	earlier := routingOf(row)
	options := earlier
	c.Rules.assign(&options.Rules)
	c.Variants.assign(&options.Variants)
	c.ExpiredURL.assign(&options.ExpiredURL)
	c.Password.assign(&options.PasswordHash)
	c.ForwardQuery.assign(&options.ForwardQuery)
	c.ForwardPath.assign(&options.ForwardPath)
	c.Card.assignOptional(&options.Card)
	number(&options, &earlier)
	if row.Routing = &options; isPlain(&options) {
		row.Routing = nil
	}

	size := 0
	for _, location := range destinationsOf(row) {
		size += len(location)
	}
	switch {
	case size > maxDestinationBytes:
		return fault.At("rules", fault.InvalidInput, "A link's destinations may be %d KiB in all.",
			maxDestinationBytes>>10)
	case c.StartsAt.Value != nil && row.ExpiresAt != nil && !row.StartsAt.Before(*row.ExpiresAt):
		return fault.At("startsAt", fault.InvalidInput, "The link would start after it expires.")
	}
	return nil
}

func isPlain(p *routing.Options) bool {
	return len(p.Destinations()) == 0 && p.Numbered == 0 && p.PasswordHash == "" && !p.ForwardQuery &&
		!p.ForwardPath && p.Card == nil
}

// number lets each rule and variant keep its number, and so its clicks, for as long as it keeps its destination.
// One that is restored gets its old number back.
func number(options, earlier *routing.Options) {
	options.Rules, options.Variants = slices.Clone(options.Rules), slices.Clone(options.Variants)
	type target struct {
		isRule bool
		url    string
	}
	kept, taken := map[target][]uint8{}, map[uint8]bool{0: true}
	for _, rule := range earlier.Rules {
		kept[target{true, rule.URL}], taken[rule.Number] = append(kept[target{true, rule.URL}], rule.Number), true
	}
	for _, variant := range earlier.Variants {
		kept[target{false, variant.URL}], taken[variant.Number] = append(kept[target{false, variant.URL}],
			variant.Number), true
	}
	next := func(t target, restored uint8) uint8 {
		if numbers := kept[t]; len(numbers) > 0 {
			kept[t] = numbers[1:]
			return numbers[0]
		}
		if !taken[restored] {
			taken[restored] = true
			return restored
		}
		for options.Numbered++; taken[options.Numbered]; { // After 255 the numbers of those long gone come round again.
			options.Numbered++
		}
		return options.Numbered
	}
	for i := range options.Rules {
		options.Rules[i].Number = next(target{true, options.Rules[i].URL}, options.Rules[i].Number)
	}
	for i := range options.Variants {
		options.Variants[i].Number = next(target{false, options.Variants[i].URL}, options.Variants[i].Number)
	}
}

// destinationsOf lists everywhere that a link can send a visitor, each once.
func destinationsOf(row *ent.Link) []string {
	if row.Routing == nil {
		return []string{row.URL}
	}
	locations := append(row.Routing.Destinations(), row.URL)
	slices.Sort(locations)
	return slices.Compact(locations)
}
