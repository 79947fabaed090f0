package graph

import (
	"cmp"
	"context"
	"slices"

	"github.com/google/uuid"

	"waypost/graph/generated"
	"waypost/internal/analytics"
	"waypost/internal/core/ids"
)

// optionalID gives one that no row has for a malformed ID, since uuid.Nil stands for none.
func optionalID(kind ids.Kind, id *string) *uuid.UUID {
	if id == nil {
		return nil
	}
	return new(cmp.Or(kind.Parse(*id), uuid.Max))
}

func selectionOf(link *string, given *generated.StatsSelection) analytics.Selection {
	in := value(given)
	return analytics.Selection{
		Link: value(optionalID(ids.Link, link)), Campaign: optionalID(ids.Campaign, in.CampaignID),
		Domain: value(in.Domain), Tag: value(in.Tag), Filter: conditions(in.Filter),
	}
}

func (r analyticsAPI) StatsShare(ctx context.Context, link *string, in *generated.StatsSelection) (*string, error) {
	shares, err := r.StatsShares(ctx, link, new(value(in)))
	if len(shares) == 0 {
		return nil, err
	}
	return &shares[0].URL, err
}

func (r analyticsAPI) StatsShares(
	ctx context.Context, link *string, in *generated.StatsSelection,
) ([]generated.StatsShare, error) {
	var only *uuid.UUID
	if link != nil || in != nil {
		id, err := r.analytics.ShareID(ctx, selectionOf(link, in))
		if only = &id; err != nil {
			return []generated.StatsShare{}, nullIfNotFound(err)
		}
	}
	shares, err := r.analytics.Shares(ctx, only)
	return each(shares, func(s analytics.Share) generated.StatsShare {
		return generated.StatsShare{
			ID: ids.Share.Format(s.ID), URL: s.URL, Title: s.Title, Narrowing: s.Narrowing, HasPassword: s.HasPassword,
			WithConversions: s.WithConversions, EndsAt: s.EndsAt,
		}
	}), err
}

func (r analyticsAPI) SharedStats(ctx context.Context, token string, pass *string) (*analytics.Shared, error) {
	page, err := r.analytics.Shared(ctx, token, value(pass))
	if err != nil {
		return nil, nullIfNotFound(err)
	}
	return &page, nil
}

func (r analyticsAPI) StatsShareCreate(
	ctx context.Context, link *string, in *generated.StatsSelection, given *generated.StatsShareOptions,
) (*generated.StatsSharePayload, error) {
	sent, wanted := fieldsSent(ctx, "options"), value(given)
	options := analytics.ShareOptions{
		WithConversions: wanted.WithConversions, EndsAt: wanted.EndsAt, NeverEnds: slices.Contains(sent, "endsAt"),
	}
	if slices.Contains(sent, "password") {
		options.Password = new(value(wanted.Password))
	}
	share, err := r.analytics.Share(ctx, selectionOf(link, in), options)
	problems, err := userErrors(ctx, err)
	return &generated.StatsSharePayload{URL: orNull(share.URL), UserErrors: problems}, err
}

func (r analyticsAPI) StatsShareRevoke(
	ctx context.Context, link *string, in *generated.StatsSelection, named *string,
) (*generated.Outcome, error) {
	if named != nil {
		return outcome(ctx, r.analytics.Unshare(ctx, ids.Share.Parse(*named)))
	}
	id, err := r.analytics.ShareID(ctx, selectionOf(link, in))
	if err == nil {
		err = r.analytics.Unshare(ctx, id)
	}
	return outcome(ctx, err)
}

func (r analyticsAPI) StatsShareUnlock(
	ctx context.Context, token, password string,
) (*generated.StatsPassPayload, error) {
	pass, err := r.analytics.Unlock(ctx, token, password)
	problems, err := userErrors(ctx, err)
	return &generated.StatsPassPayload{Pass: orNull(pass), UserErrors: problems}, err
}

func presentDigest(d analytics.Digest) generated.Digest {
	return generated.Digest{
		ID: ids.Digest.Format(d.ID), Cadence: toEnum[generated.DigestCadence](d.Cadence), Email: d.Email,
		Confirmed: d.Confirmed, Title: d.Caption.Title, Narrowing: d.Caption.Narrowing,
		WithConversions: d.WithConversions,
		DueAt:           d.DueAt,
	}
}

func (r analyticsAPI) Digests(ctx context.Context) ([]generated.Digest, error) {
	digests, err := r.analytics.Digests(ctx)
	return each(digests, presentDigest), err
}

func (r analyticsAPI) DigestWithToken(ctx context.Context, token string) (*generated.Digest, error) {
	digest, err := r.analytics.DigestWithToken(ctx, token)
	if err != nil {
		return nil, nullIfNotFound(err)
	}
	return new(presentDigest(digest)), nil
}

func (r analyticsAPI) DigestCreate(ctx context.Context, in generated.DigestInput) (*generated.DigestPayload, error) {
	digest, err := r.analytics.Subscribe(ctx, analytics.Digest{
		Selection: selectionOf(in.LinkID, in.Selection), Cadence: fromEnum[analytics.Cadence](in.Cadence),
		Email: value(in.Email), WithConversions: value(in.WithConversions),
	})
	if err != nil {
		problems, err := userErrors(ctx, err)
		return &generated.DigestPayload{UserErrors: problems}, err
	}
	return &generated.DigestPayload{Digest: new(presentDigest(digest))}, nil
}

func (r analyticsAPI) DigestDelete(ctx context.Context, id string) (*generated.Outcome, error) {
	return outcome(ctx, r.analytics.StopDigest(ctx, ids.Digest.Parse(id)))
}

func (r analyticsAPI) DigestConfirm(ctx context.Context, token string) (*generated.Outcome, error) {
	return outcome(ctx, r.analytics.ConfirmDigest(ctx, token))
}

func (r analyticsAPI) DigestUnsubscribe(ctx context.Context, token string) (*generated.Outcome, error) {
	return outcome(ctx, r.analytics.Unsubscribe(ctx, token))
}
