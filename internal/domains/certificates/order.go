package certificates

import (
	"context"
	"crypto"
	"crypto/rand"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/mholt/acmez/v3/acme"

	"waypost/internal/platform/publisher"
	"waypost/internal/platform/store"
	"waypost/internal/platform/webhooks"
)

const orderPollInterval = time.Second

// obtain takes an order from wherever it stands to a certificate that serves. The order and its key
// are stored before the authority can issue, so a worker that is killed wastes no certificate.
func (a *attempt) obtain(ctx context.Context) (err error) {
	if a.account, err = a.openAccount(ctx, a.ca); err != nil {
		return err
	}
	order, err := a.resumeOrBegin(ctx)
	if err != nil {
		return err
	}
	key, err := a.open(hostPurpose(a.hostname), a.orderKey)
	if err != nil {
		return err
	}
	for order.Status != acme.StatusValid {
		if order, err = a.advance(ctx, order, key); err != nil {
			return err
		}
	}
	offered, err := a.ca.GetCertificateChain(ctx, a.account, order.Certificate)
	if err != nil {
		return err
	}
	return a.install(ctx, offered[0], key)
}

func (a *attempt) resumeOrBegin(ctx context.Context) (acme.Order, error) {
	if _, err := a.open(hostPurpose(a.hostname), a.orderKey); err == nil {
		order, err := a.ca.GetOrder(ctx, a.account, acme.Order{Location: a.orderURL})
		if gone := a.isRefusal(err) || order.Status == acme.StatusInvalid; !gone {
			return order, err
		}
	}
	request := acme.Order{Identifiers: []acme.Identifier{{Type: "dns", Value: a.hostname}}}
	if directory, err := a.ca.GetDirectory(ctx); err != nil {
		return request, err
	} else if a.current != nil && directory.RenewalInfo != "" {
		request.Replaces, _ = acme.ARIUniqueIdentifier(a.current[0]) // It only spares the rate limits.
	}
	order, err := a.ca.NewOrder(ctx, a.account, request)
	if request.Replaces != "" && a.ca.hold == 0 && errors.As(err, new(acme.Problem)) {
		// The certificate may be another authority's, or an order that was lost may have replaced it.
		request.Replaces = ""
		order, err = a.ca.NewOrder(ctx, a.account, request)
	}
	if err != nil {
		return order, err
	}
	if a.orderKey, err = a.newSealedKey(hostPurpose(a.hostname)); err != nil {
		return order, err
	}
	return order, a.save(ctx, `order_url = $2, order_key = $3`, order.Location, a.orderKey)
}

func (a *attempt) isRefusal(err error) bool {
	problem, answered := errors.AsType[acme.Problem](err)
	return answered && problem.Status < http.StatusInternalServerError && a.ca.hold == 0
}

func (a *attempt) advance(ctx context.Context, order acme.Order, key crypto.Signer) (acme.Order, error) {
	switch order.Status {
	case acme.StatusPending:
		for _, url := range order.Authorizations {
			if err := a.authorize(ctx, url); err != nil {
				return order, err
			}
		}
	case acme.StatusReady:
		request, err := x509.CreateCertificateRequest(rand.Reader,
			&x509.CertificateRequest{DNSNames: []string{a.hostname}}, key)
		if err != nil {
			return order, err
		}
		if order, err = a.ca.FinalizeOrder(ctx, a.account, order, request); order.Status != acme.StatusInvalid {
			return order, err
		}
	case acme.StatusProcessing:
	default:
		if order.Error != nil {
			return order, *order.Error
		}
		return order, acme.Problem{Detail: "the order is " + order.Status}
	}
	next, err := a.ca.GetOrder(ctx, a.account, acme.Order{Location: order.Location})
	if err == nil && next.Status == order.Status {
		err = sleep(ctx, orderPollInterval)
	}
	return next, err
}

func (a *attempt) authorize(ctx context.Context, url string) error {
	authorization, err := a.ca.GetAuthorization(ctx, a.account, url)
	if err != nil {
		return err
	}
	begun := slices.ContainsFunc(authorization.Challenges, func(c acme.Challenge) bool {
		return c.Status == acme.StatusProcessing
	})
	if authorization.Status == acme.StatusPending && !begun {
		kind, present := acme.ChallengeTypeHTTP01, a.presentByHTTP
		if a.byDNS && a.Settings.Zone != "" {
			kind, present = acme.ChallengeTypeDNS01, a.presentByDNS
		}
		i := slices.IndexFunc(authorization.Challenges, func(c acme.Challenge) bool { return c.Type == kind })
		if i < 0 {
			return acme.Problem{Detail: "it offers no " + kind + " challenge"}
		}
		if err := present(ctx, authorization.Challenges[i]); err != nil {
			return err
		}
		if _, err := a.ca.InitiateChallenge(ctx, a.account, authorization.Challenges[i]); err != nil {
			return err
		}
	}
	_, err = a.ca.PollAuthorization(ctx, a.account, authorization)
	return err
}

func (a *attempt) presentByDNS(ctx context.Context, challenge acme.Challenge) error {
	return a.save(ctx, `dns_answer = $2`, challenge.DNS01KeyAuthorization())
}

// presentByHTTP returns once every node has the answer, since the authority asks only once.
func (a *attempt) presentByHTTP(ctx context.Context, challenge acme.Challenge) error {
	bound, err := a.publish(ctx, "", `challenge_token = $2, challenge_answer = $3`,
		[]any{challenge.Token, challenge.KeyAuthorization}, `dns_answer = NULL`)
	if err != nil {
		return err
	}
	if bound >= publisher.UndeliveredBound {
		return publisher.ErrRedisDown
	}
	return sleep(ctx, publisher.Bound)
}

// install swaps the chain and its key in one write, so the old pair serves until the new one does.
func (a *attempt) install(ctx context.Context, offered acme.Certificate, key crypto.Signer) error {
	issued, err := parseChain(string(offered.ChainPEM))
	if err != nil {
		return acme.Problem{Detail: "its certificate cannot be read"}
	}
	leaf, now := issued[0], a.now()
	public, _ := key.Public().(interface{ Equal(crypto.PublicKey) bool })
	if leaf.VerifyHostname(a.hostname) != nil || !public.Equal(leaf.PublicKey) {
		return acme.Problem{Detail: "its certificate is for another name or key"}
	}
	// The order may be older than a rotation of the certificate key.
	sealed, err := a.seal(hostPurpose(a.hostname), key)
	if err != nil {
		return err
	}
	var advice acme.RenewalInfo
	if offered.RenewalInfo != nil {
		advice = *offered.RenewalInfo
	}
	next := planFor(leaf, advice, time.Time{}, now)
	_, err = a.publish(ctx, webhooks.CertificateIssued, `chain = $2, sealed_key = $3, `+noChallenge,
		[]any{issued.encode(), sealed},
		`issuer = $2, expires_at = $3, renew_at = $4, overdue_at = $5, due_at = $6, alarmed_days = NULL, `+noOrder+
			`, `+noFailure,
		issued.issuer(), leaf.NotAfter, next.renewAt, next.overdueAt, next.dueAt)
	if err != nil {
		return fmt.Errorf("store the certificate: %w", err)
	}
	a.metrics.attempts.WithLabelValues("issued").Inc()
	a.log.InfoContext(ctx, "a certificate was issued", "hostname", a.hostname, "expires", leaf.NotAfter,
		"renew", next.renewAt)
	return nil
}

// publish changes the host and the certificate's row together, with an event unless that is empty.
// It returns how soon the nodes will know.
func (a *attempt) publish(
	ctx context.Context, event webhooks.Type, ofHost string, hostValues []any, assignments string, values ...any,
) (time.Duration, error) {
	var change publisher.Change
	err := a.store.InTx(ctx, func(tx *store.Tx) (err error) {
		if change, err = changeHost(ctx, tx, a.hostname, ofHost, hostValues...); err != nil {
			return err
		}
		if err := a.saveIn(ctx, tx, assignments, values...); err != nil || event == "" {
			return err
		}
		return a.announce(ctx, tx, event, a.hostname)
	})
	if err != nil {
		return 0, err
	}
	return a.publisher.Deliver(ctx, change), nil
}

func sleep(ctx context.Context, wait time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(wait):
		return nil
	}
}
