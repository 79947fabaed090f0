package abuse

import (
	"context"
	"fmt"
	"strings"

	"github.com/google/uuid"

	"waypost/ent"
	"waypost/internal/platform/mail"
	"waypost/internal/platform/store"
)

const linksInAMail = 10

var blockedFor = map[string]string{
	"phishing": "suspected phishing", "malware": "suspected malware", "spam": "spam", "legal": "a legal order",
	"other": "a breach of this service's rules",
}

// tellOwners sends each tenant one mail. It names no destination, which would get the mail itself filtered.
func (s *Service) tellOwners(ctx context.Context, tx *store.Tx, before []*ent.Link, r ruling) error {
	byTenant := map[uuid.UUID][]*ent.Link{}
	for _, row := range before {
		if wasBlocked := row.BlockReason != nil; wasBlocked == (r.Reason == "") && row.DeletedAt == nil {
			byTenant[row.TenantID] = append(byTenant[row.TenantID], row)
		}
	}
	for tenant, rows := range byTenant {
		if err := s.Mail.EnqueueToAdmins(ctx, tx, tenant, rulingMail(tenant, rows, r.Reason)); err != nil {
			return err
		}
	}
	return nil
}

func rulingMail(tenant uuid.UUID, rows []*ent.Link, reason string) mail.Message {
	var names []string
	for _, row := range rows[:min(len(rows), linksInAMail)] {
		names = append(names, row.Hostname+"/"+row.Code)
	}
	listed := strings.Join(names, ", ")
	if more := len(rows) - len(names); more > 0 {
		listed += fmt.Sprintf(" and %d more", more)
	}
	what, message := "Your link "+listed+" has", mail.Message{
		Button: "See the link", Path: mail.LinkPath(tenant, rows[0].ID),
	}
	if len(rows) > 1 {
		what, message = fmt.Sprintf("%d of your links have", len(rows)), mail.Message{
			Button: "See your links", Path: mail.LinksPath(tenant),
		}
	}
	if reason == "" {
		message.Subject, message.Paragraphs = what+" been reinstated", []string{
			"We have lifted the block on " + listed + ".",
		}
		return message
	}
	message.Subject = what + " been blocked"
	message.Paragraphs = []string{
		"We have blocked " + listed + " because of " + blockedFor[reason] +
			". Visitors now get a warning instead of the destination.",
		"If this is a mistake, or you have mended the page, you can appeal from the link's page.",
	}
	return message
}

func suspensionMail(tenant uuid.UUID, suspended bool) mail.Message {
	if suspended {
		return toWorkspace(tenant, "Your workspace has been suspended",
			"Its links and API keys have stopped working. You can still sign in to see your data and to appeal.")
	}
	return toWorkspace(tenant, "Your workspace has been reinstated", "Its links and API keys work again.")
}

func trustMail(tenant uuid.UUID, granted bool) mail.Message {
	if granted {
		return toWorkspace(tenant, "Your workspace is now trusted", "It no longer has a daily limit on new links.")
	}
	return toWorkspace(tenant, "About your request for higher limits",
		"We have looked at your request, and are keeping the workspace's limits for now.")
}

func appealRefusedMail(tenant uuid.UUID, what string) mail.Message {
	return toWorkspace(tenant, "The appeal for "+what+" was not upheld",
		"An analyst has looked at the appeal for "+what+", and our decision stands.")
}

// appellantMail is for someone who appealed while signed out. A nil link means a suspension.
func appellantMail(to string, link *string, stopped bool) mail.Message {
	what, outcome := "a suspended workspace", "the suspension is lifted"
	if link != nil {
		what, outcome = *link, "the block is lifted"
	}
	if stopped {
		outcome = "our decision stands"
	}
	return mail.Message{
		To: to, Subject: "The outcome of your appeal",
		Paragraphs: []string{"We have looked at the appeal for " + what + ", and " + outcome + "."},
		Footnote:   "If you sent no appeal, ignore this mail.",
	}
}

func toWorkspace(tenant uuid.UUID, subject, text string) mail.Message {
	return mail.Message{
		Subject: subject, Paragraphs: []string{text}, Button: "Open the workspace", Path: mail.LinksPath(tenant),
	}
}
