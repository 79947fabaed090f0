package prints

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"

	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/core/paging"
	"waypost/internal/links"
	"waypost/internal/links/campaigns"
	"waypost/internal/links/qr"
)

const (
	maxCodes = 5000
	// maxPixels bounds the work on one archive of PNG files.
	maxPixels = maxCodes * 1024 * 1024
	// Phones read smaller squares only from very close, and only if the print is sharp.
	leastSquareMM = 0.4
	// That is the same at 300 dots an inch.
	leastSquarePixels = 5
)

// Format is a kind of file. The values are stored.
type Format string

// The first two are ZIP archives, with a picture of each code.
const (
	SVG Format = "svg"
	PNG Format = "png"
	PDF Format = "pdf"
)

// Request names its links in one of three ways.
type Request struct {
	IDs      []uuid.UUID
	Campaign *uuid.UUID
	Filter   *links.Filter
	Except   []uuid.UUID

	Format Format
	Style  Choice
	Sheet
}

// entry is a link as it was when its print was asked for.
type entry struct {
	qr.Subject
	Code string `json:"code"`
	URL  string `json:"url"`
}

// Plan is a checked request. Its JSON form is stored.
type Plan struct {
	Format  Format   `json:"format"`
	Style   qr.Style `json:"style"`
	Sheet   Sheet    `json:"sheet"`
	Entries []entry  `json:"entries"`

	Warnings []string `json:"-"`
}

// Pages is how many a PDF has.
func (p *Plan) Pages() int {
	if p.Format != PDF {
		return 0
	}
	each := len(p.Sheet.layOut().cells)
	return (len(p.Entries) + each - 1) / each
}

// Plan works out what a request would print, and what might keep it from being scanned.
func (s *Service) Plan(ctx context.Context, in Request) (*Plan, error) {
	if _, err := access.Require(ctx, access.LinksRead); err != nil {
		return nil, err
	}
	in.Style.PNG = in.Format == PNG
	style, err := s.resolve(ctx, in.Style)
	if err != nil {
		return nil, err
	}
	painter, err := style.NewPainter()
	if err = cmp.Or(err, in.check()); err != nil {
		return nil, err
	}
	chosen, err := s.choose(ctx, in)
	switch side := *style.WithDefaults().Size; {
	case err != nil:
		return nil, err
	case len(chosen) == 0:
		return nil, fault.New(fault.NotFound, "No link matches, so there is nothing to print.")
	case len(chosen) > maxCodes:
		return nil, fault.New(fault.InvalidInput, "One file holds at most %d codes. Choose fewer links.", maxCodes)
	case style.PNG && len(chosen)*side*side > maxPixels:
		return nil, fault.At("size", fault.InvalidInput, "At this size one file holds at most %d codes.",
			maxPixels/side/side)
	}
	plan := &Plan{Format: in.Format, Style: style, Sheet: in.Sheet}
	for _, l := range chosen {
		plan.Entries = append(plan.Entries, entry{subjectOf(l), l.Code, l.URL})
	}
	return plan, plan.warn(painter, chosen)
}

func (s *Service) choose(ctx context.Context, in Request) (chosen []links.Link, err error) {
	named := 0
	for _, given := range []bool{len(in.IDs) > 0, in.Campaign != nil, in.Filter != nil} {
		if given {
			named++
		}
	}
	switch {
	case named != 1:
		return nil, fault.New(fault.InvalidInput, "Name the links by their IDs, a campaign or a filter.")
	case in.Filter != nil:
		chosen, err = s.matching(ctx, *in.Filter, maxCodes+min(len(in.Except), maxCodes))
	case in.Campaign != nil:
		campaign, err := campaigns.Find(ctx, s.Store, *in.Campaign)
		if err != nil {
			return nil, err
		}
		in.IDs = campaign.LinkIDs
		fallthrough
	default:
		chosen, err = s.named(ctx, in.IDs[:min(len(in.IDs), maxCodes+1)], in.Campaign == nil)
	}
	return slices.DeleteFunc(chosen, func(l links.Link) bool { return slices.Contains(in.Except, l.ID) }), err
}

func (s *Service) named(ctx context.Context, ids []uuid.UUID, strictly bool) (chosen []links.Link, err error) {
	found, err := s.Links.DescribeAll(ctx, ids)
	for _, id := range ids {
		if l, ok := found[id]; ok && l.DeletedAt == nil {
			chosen = append(chosen, l)
		} else if strictly {
			return nil, cmp.Or(err, error(fault.At("ids", fault.NotFound, "%s", links.ErrNotFound.Message)))
		}
	}
	return chosen, err
}

// matching stops once it has more than enough.
func (s *Service) matching(ctx context.Context, filter links.Filter, enough int) (chosen []links.Link, err error) {
	for request := (paging.Request{First: new(paging.MaxSize)}); ; {
		page, err := s.Links.List(ctx, filter, links.Oldest, request)
		for _, listed := range page.Items {
			chosen, request.After = append(chosen, listed.Link), &listed.Cursor
		}
		if err != nil || !page.HasMore || len(chosen) > enough {
			return chosen, err
		}
	}
}

func (p *Plan) warn(painter *qr.Painter, chosen []links.Link) error {
	subjects, idle := make([]qr.Subject, len(chosen)), 0
	for i, l := range chosen {
		if subjects[i] = p.Entries[i].Subject; !l.DomainVerified || l.DeletedAt != nil ||
			l.State != links.Active && l.State != links.Scheduled {
			idle++
		}
	}
	p.Warnings = append([]string{}, painter.Warnings(subjects...)...)
	add := func(holds bool, format string, args ...any) {
		if holds {
			p.Warnings = append(p.Warnings, fmt.Sprintf(format, args...))
		}
	}
	longest := slices.MaxFunc(subjects, func(a, b qr.Subject) int { return len(a.ShortURL) - len(b.ShortURL) })
	densest, err := painter.Pattern(longest)
	if err != nil {
		return err
	}
	switch p.Format {
	case PDF:
		code, _ := p.Sheet.layOut().cells[0].divide(densest.Caption != "")
		square := code.Width / float64(densest.Across)
		add(square < leastSquareMM, "The squares would be %.2f mm wide, which is too small for many phones. "+
			"Choose a larger layout, a shorter link or no logo.", square)
		add(len(chosen) > 1 && !strings.Contains(p.Style.Caption, "{title}") &&
			!strings.Contains(p.Style.Caption, "{link}"),
			"Without {title} or {link} in the caption, nobody can tell these codes apart.")
	case PNG:
		add(*p.Style.WithDefaults().Size < leastSquarePixels*densest.Across,
			"At 300 dots an inch these pictures are too small for many phones. Choose a larger size.")
		_, err = painter.Draw(longest)
	case SVG:
	}
	add(idle > 0, "%d of these links do not work now, as they have expired, are stopped or have lost their domain.",
		idle)
	return err
}
