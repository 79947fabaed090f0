package links

import (
	"cmp"
	"context"

	"waypost/ent"
	"waypost/internal/domains"
	"waypost/internal/fault"
)

// admission is how a new or edited link got past screening.
type admission struct {
	trusted bool
	// doubtful links are screened again at once.
	doubtful bool
}

var errPrivateNeedsTrust = fault.At("private", fault.InvalidInput, "Only a trusted workspace can make a link private. You can ask for that in its settings.")

// admitNew screens a draft's destinations, and rewrites them as they will be served.
func (s *Service) admitNew(ctx context.Context, row *ent.Link, onShared bool) (entry admission, err error) {
	standing, err := s.Trust.ForNewLink(ctx)
	if err != nil {
		return entry, err
	}
	if entry.trusted = standing.TrustedOn(onShared); row.Private && !entry.trusted {
		return entry, errPrivateNeedsTrust
	}
	if err := s.Trust.MayCreate(ctx, standing, onShared, 1); err != nil {
		return entry, err
	}
	admitted, err := s.Domains.Admit(ctx, "url", row.URL, domains.Applicant{Trusted: entry.trusted})
	row.URL, entry.doubtful = admitted.Location, admitted.Doubtful
	return entry, err
}

// editor returns who an edit of the link is by, unless the link or its tenant may not be edited now.
func (s *Service) editor(ctx context.Context, row *ent.Link) (by domains.Applicant, err error) {
	if row.BlockReason != nil {
		return by, errBlocked
	}
	standing, err := s.Trust.Current(ctx)
	home, homeErr := s.Domains.Home(ctx, row.DomainID)
	return domains.Applicant{Trusted: standing.TrustedOn(home.Shared), Link: row.ID}, cmp.Or(err, homeErr, standing.MayEdit(home.Shared))
}

// readmit screens a link that is about to serve again.
func (s *Service) readmit(ctx context.Context, row *ent.Link) error {
	by, err := s.editor(ctx, row)
	for _, location := range destinationsOf(row) {
		if err == nil {
			_, err = s.Domains.Admit(ctx, "url", location, by)
		}
	}
	return err
}

// destinationsOf lists everywhere that a link can send a visitor.
func destinationsOf(row *ent.Link) []string { return []string{row.URL} }
