package graph

import (
	"context"
	"strings"

	"waypost/graph/generated"
	"waypost/internal/core/ids"
	"waypost/internal/links/transfers"
)

func presentTransfer(t transfers.Transfer) generated.Transfer {
	return generated.Transfer{
		ID: ids.Transfer.Format(t.ID), Incoming: t.Incoming, OtherTenantID: ids.Tenant.Format(t.OtherID),
		OtherName: t.OtherName,
		Hostname:  t.Hostname, State: toEnum[generated.TransferState](t.State), Total: t.Total, Moved: t.Moved,
		Examples: t.Examples, CreatedAt: t.CreatedAt,
	}
}

func transferPayload(ctx context.Context, t transfers.Transfer, err error) (*generated.TransferPayload, error) {
	if err != nil {
		problems, err := userErrors(ctx, err)
		return &generated.TransferPayload{UserErrors: problems}, err
	}
	return &generated.TransferPayload{Transfer: new(presentTransfer(t))}, nil
}

func (r linksAPI) Transfers(ctx context.Context) ([]generated.Transfer, error) {
	found, err := r.transfers.List(ctx)
	return each(found, presentTransfer), err
}

func (r linksAPI) TransferOffer(
	ctx context.Context, in generated.TransferOfferInput,
) (*generated.TransferPayload, error) {
	offered, err := r.transfers.Offer(ctx, transfers.Offer{
		Receiver: ids.Tenant.Parse(strings.TrimSpace(in.ToTenantID)), Domain: optionalID(ids.Domain, in.DomainID),
		Links: bulkRequest(generated.LinksChangeInput{
			Ids: in.Ids, Filter: in.Filter, ExpectedCount: in.ExpectedCount, ExceptIds: in.ExceptIds,
		}),
	})
	return transferPayload(ctx, offered, err)
}

func (r linksAPI) TransferAccept(ctx context.Context, id string) (*generated.TransferPayload, error) {
	accepted, err := r.transfers.Accept(ctx, ids.Transfer.Parse(id))
	return transferPayload(ctx, accepted, err)
}

func (r linksAPI) TransferRefuse(ctx context.Context, id string) (*generated.TransferPayload, error) {
	refused, err := r.transfers.Refuse(ctx, ids.Transfer.Parse(id))
	return transferPayload(ctx, refused, err)
}
