package links

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"waypost/ent"
	"waypost/internal/core/access"
	"waypost/internal/core/brand"
	"waypost/internal/core/fault"
	"waypost/internal/edge/destination"
	"waypost/internal/edge/pages"
	"waypost/internal/edge/projection"
	"waypost/internal/edge/routing"
)

// These keep a page under 30 KB without its picture, however much of its text must be escaped.
const (
	maxPageTitleChars = 100
	maxPageTextChars  = 1000
	maxPageLines      = 40
	maxButtons        = 20
	maxLabelChars     = 60
	maxContactChars   = 200
	maxPictureBytes   = 24 << 10
)

func clonePage(page *routing.Page) *routing.Page {
	if page == nil {
		return nil
	}
	clone := *page
	if clone.Buttons = slices.Clone(page.Buttons); page.Contact != nil {
		clone.Contact = new(*page.Contact)
	}
	return &clone
}

// checkPage returns a copy, tidied. It leaves the buttons' addresses to the checks of every destination.
func checkPage(given *routing.Page) (page *routing.Page, err error) {
	if page = clonePage(given); page == nil {
		return page, nil
	}
	page.Title, page.Text = strings.TrimSpace(page.Title), strings.TrimSpace(page.Text)
	switch {
	case page.Title == "":
		return nil, fault.At("page.title", fault.InvalidInput, "A page needs a title.")
	case strings.Count(page.Text, "\n") >= maxPageLines:
		return nil, fault.At("page.text", fault.InvalidInput, "A page's text has at most %d lines.", maxPageLines)
	case len(page.Buttons) > maxButtons:
		return nil, fault.At("page.buttons", fault.InvalidInput, "A page has at most %d buttons.", maxButtons)
	case page.Picture != "" && !brand.IsPicture(page.Picture, maxPictureBytes):
		return nil, fault.At("page.picture", fault.InvalidInput,
			"The picture must be a PNG, JPEG or WebP of at most %d KiB.", maxPictureBytes>>10)
	}
	err = cmp.Or(checkTextAt("page.", "title", page.Title, maxPageTitleChars),
		checkTextAt("page.", "text", page.Text, maxPageTextChars))
	for i := range page.Buttons {
		label, within := &page.Buttons[i].Label, fmt.Sprintf("page.buttons.%d.", i)
		if *label = strings.TrimSpace(*label); *label == "" {
			err = cmp.Or(err, error(fault.At(within+"label", fault.InvalidInput, "Give the button its words.")))
		}
		err = cmp.Or(err, checkTextAt(within, "label", *label, maxLabelChars))
	}
	if page.Contact == nil {
		return page, err
	}
	for i, text := range page.Contact.Fields() {
		*text = strings.TrimSpace(*text)
		err = cmp.Or(err, checkTextAt("page.contact.", routing.ContactFields[i], *text, maxContactChars))
	}
	if err == nil && page.Contact.Name == "" {
		err = fault.At("page.contact.name", fault.InvalidInput, "A contact card needs a name.")
	}
	return page, err
}

// settlePage lets an edit give only a page, or only a destination, to make the link that.
func (e *edit) settlePage() {
	switch {
	case e.Page != nil && strings.TrimSpace(e.URL) == "":
		e.URL, e.changed = destination.OwnPage, append(slices.Clip(e.changed), "url")
	case e.changes("url") && e.URL != destination.OwnPage:
		e.changed = append(slices.Clip(e.changed), "page")
	}
}

func refuseMixedKinds(url string, options *routing.Options) error {
	routes := len(options.Rules)+len(options.Variants) > 0
	switch kind := kindOf(url); {
	case kind == Page && options.Page == nil:
		return fault.At("url", fault.InvalidURL, "Give the link a destination, or a page.")
	case kind != Page && options.Page != nil:
		return fault.At("url", fault.InvalidInput, "A link has a destination or a page, and not both.")
	case kind == Page && (routes || options.HasForm() || options.ForwardPath || options.ForwardQuery):
		return fault.At("page", fault.InvalidInput,
			"A page cannot have rules, a split, forwarding, a password or a confirming button.")
	case kind == Unassigned && routes:
		return fault.At("url", fault.InvalidURL, "Give the link a destination first.")
	}
	return nil
}

// PreviewPage returns a page as a redirect node would send it on the named domain, or on the caller's default.
func (s *Service) PreviewPage(ctx context.Context, page *routing.Page, domain string) (string, error) {
	if _, err := access.Require(ctx, access.LinksRead); err != nil {
		return "", err
	}
	page, err := checkPage(page)
	if err != nil {
		return "", err
	}
	on, err := s.Domains.ForNewLink(ctx, domain)
	if err != nil {
		return "", err
	}
	var own projection.Pages
	err = s.Store.QueryRow(ctx, `SELECT pages FROM domains WHERE id = $1`, on.ID).Scan(&own)
	return string(pages.Visitor{Look: own[projection.Look], AppURL: s.Domains.App.String()}.Own(page)), err
}

// ContentOf returns in words what a link shows or opens that is no web address: its page, and its app links.
func ContentOf(row *ent.Link) string {
	var lines []string
	if page := routingOf(row).Page; page != nil {
		lines = append(lines, pageInWords(page))
	}
	for _, location := range locationsOf(row) {
		if len(destination.SchemesIn(location)) > 0 {
			lines = append(lines, location)
		}
	}
	return strings.Join(lines, "\n")
}
