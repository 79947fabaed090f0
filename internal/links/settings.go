package links

import (
	"cmp"
	"reflect"
	"strings"
	"time"

	"waypost/ent"
	"waypost/internal/core/metadata"
	"waypost/internal/edge/routing"
)

// Settings are all that a person can set on a link. Creating, editing, restoring and the history follow from this list.
//
// A link keeps each one in the column or the routing option of the same name. The JSON name is the APIs' own, and is
// stored with versions and hashed beside idempotency keys, so an unset one must be left out. The label is the
// history's.
type Settings struct {
	URL              string            `json:"url" label:"destination"`
	Title            *string           `json:"title,omitempty" label:"title"`
	Notes            *string           `json:"notes,omitempty" label:"notes"`
	Tags             []string          `json:"tags,omitempty" label:"tags"`
	ExternalID       *string           `json:"externalId,omitempty" label:"external ID"`
	Metadata         metadata.Object   `json:"metadata,omitempty" label:"metadata"`
	StartsAt         *time.Time        `json:"startsAt,omitempty" label:"start"`
	ExpiresAt        *time.Time        `json:"expiresAt,omitempty" label:"expiry"`
	ClickCap         *int64            `json:"clickCap,omitempty" label:"click cap"`
	RedirectStatus   *int              `json:"redirectStatus,omitempty" label:"redirect status"`
	Private          bool              `json:"private,omitempty" label:"privacy" whenOn:"private"`
	Archived         bool              `json:"archived,omitempty" label:"archiving" whenOn:"archived"`
	Rules            []routing.Rule    `json:"rules,omitempty" label:"rules"`
	Variants         []routing.Variant `json:"variants,omitempty" label:"split"`
	ExpiredURL       string            `json:"expiredUrl,omitempty" label:"destination after expiry"`
	ForwardQuery     bool              `json:"forwardQuery,omitempty" label:"query forwarding"`
	ForwardPath      bool              `json:"forwardPath,omitempty" label:"path forwarding"`
	UTM              *routing.UTM      `json:"utm,omitempty" label:"UTM parameters"`
	Card             *routing.Card     `json:"card,omitempty" label:"social card"`
	Language         string            `json:"language,omitempty" label:"language"`
	ConfirmVisit     *bool             `json:"confirmVisit,omitempty" label:"confirming button"`
	TrackConversions *bool             `json:"trackConversions,omitempty" label:"conversion tracking"`
	Page             *routing.Page     `json:"page,omitempty" label:"page"`
	BackupURL        string            `json:"backupUrl,omitempty" label:"backup destination"`
	AppFallbackURL   string            `json:"appFallbackUrl,omitempty" label:"fallback without the app"`
	Password         string            `json:"password,omitempty" label:"password" keptIn:"PasswordHash"`
}

// setting is one field of Settings.
type setting struct {
	name, label, whenOn string
	// These are indexes: in Settings, and in either ent.Link or routing.Options.
	field, column, option []int
}

var allSettings = func() (all []setting) {
	for field := range reflect.TypeFor[Settings]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		keptIn := cmp.Or(field.Tag.Get("keptIn"), field.Name)
		column, _ := reflect.TypeFor[ent.Link]().FieldByName(keptIn)
		option, _ := reflect.TypeFor[routing.Options]().FieldByName(keptIn)
		all = append(all, setting{
			name: name, label: field.Tag.Get("label"), whenOn: cmp.Or(field.Tag.Get("whenOn"), "on"),
			field: field.Index, column: column.Index, option: option.Index,
		})
	}
	return all
}()

// settingNames returns the names of the settings that pass a test.
func settingNames(wanted func(setting) bool) (names []string) {
	for _, one := range allSettings {
		if wanted(one) {
			names = append(names, one.name)
		}
	}
	return names
}

var everySetting = settingNames(func(setting) bool { return true })

func (s setting) in(settings *Settings) reflect.Value {
	return reflect.ValueOf(settings).Elem().FieldByIndex(s.field)
}

func (s setting) keptIn(row *ent.Link, options *routing.Options) reflect.Value {
	if s.column != nil {
		return reflect.ValueOf(row).Elem().FieldByIndex(s.column)
	}
	return reflect.ValueOf(options).Elem().FieldByIndex(s.option)
}

// assign lets a setting be optional where its column is not.
func assign(to, from reflect.Value) {
	switch {
	case to.Type() == from.Type():
		to.Set(from)
	case from.Kind() == reflect.Pointer && from.IsNil():
		to.SetZero()
	case from.Kind() == reflect.Pointer:
		to.Set(from.Elem())
	default:
		to.Set(reflect.New(from.Type()))
		to.Elem().Set(from)
	}
}

// settingsOf gives the password's hash in place of the password.
func settingsOf(row *ent.Link) (settings Settings) {
	options := routingOf(row)
	for _, one := range allSettings {
		assign(one.in(&settings), one.keptIn(row, &options))
	}
	return settings
}

func routingOf(row *ent.Link) routing.Options { return *cmp.Or(row.Routing, &routing.Options{}) }
