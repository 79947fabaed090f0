package links

import (
	"reflect"
	"slices"

	"waypost/ent"
	"waypost/internal/core/fault"
	"waypost/internal/edge/destination"
	"waypost/internal/edge/routing"
)

// UpdateInput is an edit.
type UpdateInput struct {
	// A setting that is empty is left alone, unless Sent has its JSON name: then it is cleared.
	Settings
	Sent []string
	// FolderID is empty to leave the link where it is, unless Sent has it.
	FolderID string
	// ExpectedRevision is the one that the edit began from, if its maker cares.
	ExpectedRevision *int
}

func (in *UpdateInput) changed() []string {
	return settingNames(func(one setting) bool {
		given := one.in(&in.Settings)
		empty := given.IsZero() || given.Kind() == reflect.Slice && given.Len() == 0
		return !empty || slices.Contains(in.Sent, one.name)
	})
}

// edit is some settings on their way to a link. A creation is an edit of all of them.
type edit struct {
	Settings
	changed []string
	// doubtful links are screened again at once.
	doubtful bool
}

func (e *edit) changes(name string) bool { return slices.Contains(e.changed, name) }

// apply makes the edit, and checks what depends on more than one setting. It changes nothing that the row shares.
func (e *edit) apply(row *ent.Link) error {
	earlier := routingOf(row)
	options, named := earlier, row.ExternalID
	for _, one := range allSettings {
		if e.changes(one.name) {
			assign(one.keptIn(row, &options), one.in(&e.Settings))
		}
	}
	if named != nil && (row.ExternalID == nil || *row.ExternalID != *named) {
		return errExternalIDStays
	}
	limitTestLife(row)
	if options.BackupURL != earlier.BackupURL { // The check that follows an edit makes another, if need be.
		options.Detour = nil
	}
	if err := refuseMixedKinds(row.URL, &options); err != nil {
		return err
	}
	number(&options, &earlier)
	if row.Routing = &options; reflect.ValueOf(options).IsZero() {
		row.Routing = nil
	}

	size := 0
	for _, location := range locationsOf(row) {
		sent := len(options.UTM.On(location))
		if size += sent; sent > destination.MaxBytes {
			return fault.At("utm", fault.InvalidInput, "With its UTM parameters, a destination is over %d bytes.",
				destination.MaxBytes)
		}
	}
	backwards := row.StartsAt != nil && row.ExpiresAt != nil && !row.StartsAt.Before(*row.ExpiresAt)
	switch {
	case size > maxDestinationBytes:
		return fault.At("rules", fault.InvalidInput, "A link's destinations may be %d KiB in all.",
			maxDestinationBytes>>10)
	case backwards && e.changes("startsAt"):
		return fault.At("startsAt", fault.InvalidInput, "The link would start after it expires.")
	case backwards && e.changes("expiresAt"):
		return fault.At("expiresAt", fault.InvalidInput,
			"The link would expire before it starts. To stop it now, deactivate it.")
	}
	return nil
}

// number lets each rule, variant and button keep its number, and so its clicks, for as long as it keeps its
// destination, or a button its label. One that is restored gets its old number back.
func number(options, earlier *routing.Options) {
	options.Rules, options.Variants = slices.Clone(options.Rules), slices.Clone(options.Variants)
	options.Page = clonePage(options.Page)
	type target struct{ kind, knownBy string }
	each := func(o *routing.Options, visit func(target, *uint8)) {
		for i := range o.Rules {
			visit(target{"rule", o.Rules[i].URL}, &o.Rules[i].Number)
		}
		for i := range o.Variants {
			visit(target{"variant", o.Variants[i].URL}, &o.Variants[i].Number)
		}
		for i := 0; o.Page != nil && i < len(o.Page.Buttons); i++ {
			visit(target{"button", o.Page.Buttons[i].Label}, &o.Page.Buttons[i].Number)
		}
	}
	kept, taken := map[target][]uint8{}, map[uint8]bool{0: true, routing.ContactNumber: options.Page != nil}
	each(earlier, func(t target, number *uint8) { kept[t], taken[*number] = append(kept[t], *number), true })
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
	each(options, func(t target, number *uint8) { *number = next(t, *number) })
}

// locationsOf lists everywhere that a link can send a visitor, as it is stored, each once.
func locationsOf(row *ent.Link) []string {
	if row.Routing == nil {
		return []string{row.URL}
	}
	locations := append(row.Routing.Destinations(), row.URL)
	slices.Sort(locations)
	return slices.Compact(locations)
}

// destinationsOf lists the web addresses among and within those, which are what is screened.
func destinationsOf(row *ent.Link) (addresses []string) {
	for _, location := range locationsOf(row) {
		addresses = append(addresses, destination.WebIn(location)...)
	}
	slices.Sort(addresses)
	return slices.Compact(addresses)
}
