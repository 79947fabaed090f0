package webhooks_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"waypost/internal/core/fault"
	"waypost/internal/core/paging"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/webhooks"
)

func TestTheAuditLogKeepsWhatAWebhookWasAndNoneOfItsPath(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	owner := f.Tenant(0)
	made, _, err := f.Webhooks.Create(owner, "https://old.example/hidden", "", webhooks.Types, "")
	require.NoError(t, err)
	must(f.Webhooks.Update(owner, made.ID, webhooks.Input{URL: new("https://new.example/hidden")}))(t)
	require.NoError(t, f.Webhooks.Delete(owner, made.ID))
	log := must(f.Audit.List(owner, paging.Request{}))(t).Items
	require.Equal(t, []string{"new.example", "old.example", "old.example"},
		[]string{*log[0].Subject, *log[1].Subject, *log[2].Subject})
	require.Equal(t, audit.Changes{{Field: "endpoint", From: "old.example", To: "new.example"}}, log[1].Changes)
}

func TestARepeatedCreationMakesOneWebhook(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	owner := f.Tenant(0)
	create := func(location string) (string, error) {
		_, secret, err := f.Webhooks.Create(owner, location, "", webhooks.Types, "one key")
		return secret, err
	}
	first := must(create("a.example"))(t)
	require.Equal(t, first, must(create("a.example"))(t))
	_, err := create("b.example")
	require.Equal(t, fault.IdempotencyConflict, fault.CodeOf(err))
	f.Advance(2 * time.Hour)
	_, err = create("a.example")
	require.Equal(t, fault.IdempotencyConflict, fault.CodeOf(err))
	require.Len(t, must(f.Webhooks.List(owner))(t), 1)
}

func TestAFailedResendLeavesADeliveryDelivered(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	r := f.receiver(f.Tenant(0))
	r.queue(1)
	f.sendDue()
	r.answers(status(http.StatusInternalServerError))
	resent := must(f.Webhooks.Resend(r.owner, r.log(webhooks.Delivered)[0].ID))(t)
	require.Equal(t, []any{webhooks.Delivered, http.StatusInternalServerError},
		[]any{resent.Status, *resent.ResponseStatus})
}
