package graph

import (
	"context"

	"waypost/graph/generated"
	"waypost/internal/core/access"
	"waypost/internal/core/ids"
	"waypost/internal/core/paging"
	"waypost/internal/moderation/abuse"
	"waypost/internal/safety/screening"
)

var severities = map[abuse.Severity]generated.Severity{
	abuse.Low: generated.SeverityLow, abuse.Medium: generated.SeverityMedium, abuse.High: generated.SeverityHigh,
}

func (r moderationAPI) Cases(
	ctx context.Context, first *int, closed *bool, source *generated.CaseSource,
) (*generated.CaseList, error) {
	cases, total, err := r.abuse.Cases(ctx, first, value(closed), fromEnum[abuse.Source](value(source)))
	return &generated.CaseList{
		TotalCount: total, Nodes: each(cases, func(c abuse.Case) generated.Case { return presentCase(ctx, c) }),
	}, err
}

func (r moderationAPI) Case(ctx context.Context, id string) (*generated.Case, error) {
	found, err := r.abuse.Case(ctx, ids.Case.Parse(id))
	if err != nil {
		return nil, nullIfNotFound(err)
	}
	return new(presentCase(ctx, found)), nil
}

func (r moderationAPI) Evidence(
	ctx context.Context, first *int, after, search *string,
) (*generated.EvidenceConnection, error) {
	page, err := r.abuse.Evidence(ctx, value(search), paging.Request{First: first, After: after})
	return &generated.EvidenceConnection{
		Nodes: each(page.Items, presentEvidence), PageInfo: pageInfo(page, func(e abuse.Evidence) string {
			return paging.Cursor(e.At, e.ID)
		}),
	}, err
}

func (r moderationAPI) LinkReport(ctx context.Context, in generated.LinkReportInput) (*generated.Outcome, error) {
	return outcome(ctx, r.abuse.Report(ctx, abuse.Letter{
		ShortURL: in.ShortURL, Message: value(in.Message), Email: value(in.Email),
	}, blockReasons[in.Reason]))
}

func (r moderationAPI) LinkAppeal(ctx context.Context, in generated.LinkAppealInput) (*generated.Outcome, error) {
	return outcome(ctx, r.abuse.Appeal(ctx, abuse.Letter{
		ShortURL: in.ShortURL, Message: in.Message, Email: value(in.Email),
	}))
}

func (r moderationAPI) CaseClaim(ctx context.Context, id string) (*generated.Outcome, error) {
	return outcome(ctx, r.abuse.Claim(ctx, ids.Case.Parse(id)))
}

func (r moderationAPI) CaseRelease(ctx context.Context, id string) (*generated.Outcome, error) {
	return outcome(ctx, r.abuse.Release(ctx, ids.Case.Parse(id)))
}

func (r moderationAPI) CaseDecide(
	ctx context.Context, id string, in generated.CaseDecisionInput,
) (*generated.ModerationPayload, error) {
	ruled, err := r.abuse.Decide(ctx, ids.Case.Parse(id), abuse.Decision{
		Action: fromEnum[abuse.Action](in.Action), Reason: fromEnum[string](value(in.Reason)), Note: value(in.Note),
	})
	return moderationPayload(ctx, ruled, err)
}

func presentCase(ctx context.Context, c abuse.Case) generated.Case {
	shown := generated.Case{
		Source: c, ID: ids.Case.Format(c.ID), OpenedAt: c.OpenedAt, Severity: severities[c.Severity],
		Sources: each(c.Sources, toEnum[generated.CaseSource]),
		Reports: c.Reports, ClicksPerMinute: c.ClicksPerMinute, TenantName: c.TenantName,
		HeldEntry: defanged(c.HeldEntry),
		ClaimedBy: c.ClaimantName, ClaimedByMe: c.Claimant.Valid && c.Claimant == access.Actor(ctx),
		Actions:  each(c.Actions(), toEnum[generated.CaseAction]),
		ClosedAt: c.ClosedAt, Outcome: toOptionalEnum[generated.CaseAction](c.Outcome), DecidedBy: c.DecidedBy,
		Note: c.Note,
	}
	if c.Link != nil {
		shown.Link = new(presentReviewed(*c.Link))
	}
	if c.TenantID.Valid {
		shown.TenantID = new(ids.Tenant.Format(c.TenantID.UUID))
	}
	return shown
}

func (r moderationOfCase) File(ctx context.Context, c *generated.Case) (*generated.CaseFile, error) {
	file, err := r.abuse.File(ctx, c.Source)
	shown := &generated.CaseFile{
		Findings: each(file.Findings, func(f abuse.Finding) generated.Finding {
			return generated.Finding{
				Source: toEnum[generated.CaseSource](f.Source), At: f.At, Title: screening.Title(f.Title),
				Detail: screening.Defang(f.Detail), Contact: f.Contact,
			}
		}),
		Destinations: each(file.Destinations, func(d abuse.Checked) generated.CheckedDestination {
			return generated.CheckedDestination{
				URL: screening.Defang(d.Location), CheckedAt: d.CheckedAt, Chain: each(d.Chain, presentStep),
				Problem: defanged(d.Problem),
			}
		}),
		Edits: each(file.Edits, func(e abuse.Edit) generated.DestinationEdit {
			return generated.DestinationEdit{At: e.At, From: screening.Defang(e.From), To: screening.Defang(e.To)}
		}),
		Content: defanged(&file.Content),
		Trend:   each(file.Trend, func(visits int64) int { return int(visits) }),
		Related: each(file.Related, presentReviewed), RelatedCount: file.RelatedCount,
	}
	if err != nil || file.Tenant == nil {
		return shown, err
	}
	h, tenant := file.Tenant, c.Source.TenantID.UUID
	standings, err := r.standingsOf(ctx, tenant)
	shown.Tenant = &generated.TenantHistory{
		CreatedAt: h.CreatedAt, Suspended: h.Suspended, Standing: standings[tenant], Links: h.Links,
		BlockedLinks: h.BlockedLinks,
		OtherCases:   h.OtherCases, Evidence: each(h.Evidence, presentEvidence),
	}
	return shown, err
}

func presentStep(step screening.Step) generated.Hop {
	hop := generated.Hop{URL: screening.Defang(step.Location), Verdicts: each(step.Opinions,
		func(o screening.Opinion) generated.FeedVerdict {
			return generated.FeedVerdict{
				Feed: screening.Title(o.Feed), Result: toEnum[generated.VerdictResult](o.Result),
				Detail: screening.Defang(o.Detail),
			}
		})}
	if step.Status != 0 {
		hop.Status = &step.Status
	}
	return hop
}

func presentReviewed(l abuse.Reviewed) generated.ReviewedLink {
	return generated.ReviewedLink{
		ID: ids.Link.Format(l.ID), ShortURL: l.ShortURL, URL: screening.Defang(l.URL),
		State: generated.LinkState(l.State), Deleted: l.DeletedAt != nil || l.TenantDeleted,
		BlockReason: toOptionalEnum[generated.BlockReason](l.BlockReason), CreatedAt: l.CreatedAt,
		TenantID: ids.Tenant.Format(l.TenantID), TenantName: l.TenantName, TenantSuspended: l.TenantSuspended,
	}
}

func presentEvidence(e abuse.Evidence) generated.Evidence {
	return generated.Evidence{
		ID: ids.Evidence.Format(e.ID), At: e.At, Action: toEnum[generated.EvidenceAction](e.Action),
		TenantID: ids.Tenant.Format(e.TenantID), TenantName: e.TenantName, TenantSuspended: e.TenantSuspended,
		Link: e.Link, Destination: defanged(e.Destination), Reason: toOptionalEnum[generated.BlockReason](e.Reason),
		Feed: orNull(screening.Title(value(e.Feed))), Match: defanged(e.Match), Score: e.Score, Reviewer: e.Reviewer,
		Note: e.Note,
	}
}

func defanged(text *string) *string { return orNull(screening.Defang(value(text))) }

func (r moderationAPI) TenantAppeal(ctx context.Context, message string) (*generated.Outcome, error) {
	return outcome(ctx, r.abuse.AppealSuspension(ctx, message))
}
