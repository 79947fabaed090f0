package publisher

import (
	"bytes"
	"encoding/json"
	"time"

	"waypost/ent"
	"waypost/ent/link"
	"waypost/ent/tenant"
	"waypost/internal/edge/routing"
)

// Impact is what a change means to the redirect plane.
type Impact int

// In rising order.
const (
	// Unseen changes nothing that a visitor gets.
	Unseen Impact = iota
	// Routine goes through the changes stream.
	Routine
	// Stop makes something serve less, or lifts such a change. A lifting takes the same channel,
	// so that it replaces the stop in each node's deny-set.
	Stop
)

// rules gives every column of a table its impact. Nil says that visitors never see a change to it.
type rules[Row any] map[string]func(before, after *Row) Impact

var linkRules = rules[ent.Link]{
	link.FieldURL: func(a, b *ent.Link) Impact { return when(a.URL != b.URL, Routine) },
	link.FieldRedirectStatus: func(a, b *ent.Link) Impact {
		return when(a.RedirectStatus != b.RedirectStatus, Routine)
	},
	link.FieldExpiresAt:   func(a, b *ent.Link) Impact { return expiryImpact(a.ExpiresAt, b.ExpiresAt) },
	link.FieldDeactivated: func(a, b *ent.Link) Impact { return when(a.Deactivated != b.Deactivated, Stop) },
	link.FieldBlockReason: func(a, b *ent.Link) Impact {
		return when(value(a.BlockReason) != value(b.BlockReason), Stop)
	},
	link.FieldBlockCredit: func(a, b *ent.Link) Impact {
		return when(value(a.BlockCredit) != value(b.BlockCredit), Stop)
	},
	link.FieldClickCap: func(a, b *ent.Link) Impact {
		return when(value(a.ClickCap) != value(b.ClickCap), Routine)
	},
	link.FieldCapReached: func(a, b *ent.Link) Impact { return when(a.CapReached != b.CapReached, Stop) },
	link.FieldPrivate:    func(a, b *ent.Link) Impact { return when(a.Private != b.Private, Stop) },
	link.FieldStartsAt:   func(a, b *ent.Link) Impact { return startImpact(value(a.StartsAt), value(b.StartsAt)) },
	link.FieldRouting:    func(a, b *ent.Link) Impact { return routingImpact(value(a.Routing), value(b.Routing)) },
	link.FieldDeletedAt: func(a, b *ent.Link) Impact {
		return when((a.DeletedAt == nil) != (b.DeletedAt == nil), Stop)
	},

	link.FieldID: nil, link.FieldTenantID: nil, link.FieldDomainID: nil, link.FieldHostname: nil, link.FieldCode: nil,
	link.FieldAnyCase: nil, link.FieldURLDigest: nil, link.FieldTitle: nil, link.FieldModerationNote: nil,
	link.FieldTags: nil, link.FieldNotes: nil, link.FieldArchived: nil, link.FieldRevision: nil,
	link.FieldCreatedBy: nil, link.FieldExternalID: nil, link.FieldMetadata: nil, link.FieldOrigin: nil,
	link.FieldFolderID:    nil,
	link.FieldEverStopped: nil, link.FieldVersion: nil, link.FieldCreatedAt: nil, link.FieldUpdatedAt: nil,
}

var tenantRules = rules[ent.Tenant]{
	tenant.FieldSuspendedAt: func(a, b *ent.Tenant) Impact {
		return when((a.SuspendedAt == nil) != (b.SuspendedAt == nil), Stop)
	},
	tenant.FieldDeletedAt: func(a, b *ent.Tenant) Impact {
		return when((a.DeletedAt == nil) != (b.DeletedAt == nil), Stop)
	},

	tenant.FieldID: nil, tenant.FieldName: nil, tenant.FieldTimeZone: nil, tenant.FieldSuspendNote: nil,
	tenant.FieldVersion: nil, tenant.FieldCreatedAt: nil, tenant.FieldSandboxOf: nil,
	tenant.FieldIsOrganisation: nil, tenant.FieldOrganisationID: nil, tenant.FieldRequiresTwoStep: nil,
}

// Classify is the one place that decides what is a stop.
func Classify[Row ent.Link | ent.Tenant](before, after *Row) Impact {
	table, ok := any(linkRules).(rules[Row])
	if !ok {
		table = any(tenantRules).(rules[Row])
	}
	impact := Unseen
	for _, rule := range table {
		if rule != nil {
			impact = max(impact, rule(before, after))
		}
	}
	return impact
}

func expiryImpact(before, after *time.Time) Impact {
	if after != nil && (before == nil || after.Before(*before)) {
		return Stop
	}
	return when(!value(before).Equal(value(after)), Routine)
}

func when(changed bool, impact Impact) Impact {
	if changed {
		return impact
	}
	return Unseen
}

func value[T any](pointer *T) (v T) {
	if pointer != nil {
		v = *pointer
	}
	return v
}

// startImpact takes the zero time for no start.
func startImpact(before, after time.Time) Impact {
	return max(when(after.After(before), Stop), when(after.Before(before), Routine))
}

func routingImpact(before, after routing.Options) Impact {
	if before.PasswordHash != after.PasswordHash || before.ConfirmVisit != after.ConfirmVisit ||
		(before.ExpiredURL != "" && after.ExpiredURL == "") {
		return Stop
	}
	// As they are stored, so that an empty list is the same as none.
	was, _ := json.Marshal(before) //nolint:errchkjson // Its times have been checked.
	is, _ := json.Marshal(after)   //nolint:errchkjson // As above.
	return when(!bytes.Equal(was, is), Routine)
}
