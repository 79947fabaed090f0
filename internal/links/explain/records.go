package explain

import (
	"context"
	"errors"

	"github.com/google/uuid"

	"waypost/ent"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/edge/projection"
	"waypost/internal/edge/routing"
)

// records are what a node would read for a link.
type records struct {
	// The owner is the hostname's, and is zero if it has none.
	link, tenant, owner projection.Record
	host                projection.Host
	site                projection.Site
	options             *routing.Options
	// entries are those that Redis should hold.
	entries []projection.Entry
}

func (s *Service) load(ctx context.Context, link *ent.Link) (*records, error) {
	ctx = access.AcrossTenants(ctx) // A visitor's answer also rests on whoever owns the hostname now.
	source := projection.Source{DB: s.Store}
	links, err := source.Links(ctx, link.ID)
	if err != nil {
		return nil, err
	}
	if len(links) == 0 {
		return nil, fault.New(fault.NotFound, "There is no such link.")
	}
	parents, err := source.Find(ctx, projection.TenantKey(link.TenantID),
		projection.HostKey(projection.KindHost, link.Hostname))
	if err != nil {
		return nil, err
	}
	r := &records{}
	for _, row := range append(links, parents...) {
		err = errors.Join(err, r.take(row.Entry))
	}
	if err != nil {
		return nil, err
	}
	if r.host.Owner != uuid.Nil {
		owners, err := source.Tenants(ctx, r.host.Owner)
		if err == nil && len(owners) > 0 {
			err = r.owner.Decode(owners[0].Record)
		}
		if err != nil {
			return nil, err
		}
	}
	r.options, err = projection.DecodeRouting(r.link.Routing)
	return r, err
}

func (r *records) take(entry projection.Entry) (err error) {
	var needed bool
	switch entry.Key.Kind() {
	case projection.KindLink:
		needed, err = true, r.link.Decode(entry.Record)
	case projection.KindHost:
		needed, err = true, r.host.Decode(entry.Record)
	case projection.KindSite:
		err = r.site.Decode(entry.Record)
	case projection.KindTenant:
		err = r.tenant.Decode(entry.Record)
		needed = uint32(r.tenant.Version) > 1 // One that was never stopped has no record in Redis.
	case projection.KindCertificate: // It has no say in an answer.
	}
	if needed {
		r.entries = append(r.entries, entry)
	}
	return err
}
