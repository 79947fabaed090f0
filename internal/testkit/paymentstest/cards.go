package paymentstest

import (
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
)

// Bank is how the issuer of a saved card answers.
type Bank int

// With LosesReply the card is charged, and the caller does not hear of it.
const (
	Approves Bank = iota
	Declines
	NeedsHolder
	LosesReply
)

// SetBank decides the next charges.
func (s *Server) SetBank(bank Bank) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.bank = bank
}

// Charges counts those that took money from a saved card.
func (s *Server) Charges() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.charges
}

func (s *Server) routeCards(mux *http.ServeMux) {
	mux.HandleFunc("POST /transaction/charge_authorization", s.handle(s.chargeAuthorization))
	mux.HandleFunc("POST /v1/payment_intents", s.handle(s.createIntent))
	mux.HandleFunc("GET /v1/payment_intents/{id}", s.handle(s.getIntent))
}

// charge takes a card only for the address with which it was saved.
func (s *Server) charge(order Order, saved *Order) (_ *Order, ok bool) {
	if saved == nil || !saved.paid || len(saved.Channels) == 0 || saved.Email != order.Email {
		return nil, false
	}
	order.paid, order.failed = s.bank == Approves || s.bank == LosesReply, s.bank == Declines
	if _, ok = s.open(order); ok && order.paid {
		s.charges++
	}
	if ok && s.bank == LosesReply {
		panic(http.ErrAbortHandler)
	}
	return s.orders[order.Reference], ok
}

func (s *Server) chargeAuthorization(r *http.Request) (Object, bool) {
	var asked struct {
		Order
		Code string `json:"authorization_code"`
	}
	_ = json.NewDecoder(r.Body).Decode(&asked) // An empty order is refused.
	order, ok := s.charge(asked.Order, s.orders[strings.TrimPrefix(asked.Code, "AUTH_")])
	if !ok {
		return nil, false
	} else if s.bank == NeedsHolder {
		return Object{"status": true, "data": Object{"paused": true, "reference": order.Reference}}, true
	}
	return Object{"status": true, "data": order.Transaction()}, true
}

func (s *Server) createIntent(r *http.Request) (Object, bool) {
	key, saved := r.Header.Get("Idempotency-Key"), s.orders[strings.TrimPrefix(r.PostFormValue("payment_method"),
		"pm_")]
	if saved == nil || r.PostFormValue("customer") != "cus_"+saved.Reference ||
		r.PostFormValue("off_session") != "true" || r.PostFormValue("confirm") != "true" {
		return nil, false
	}
	order, ok := s.orders[key]
	if !ok {
		amount, _ := strconv.ParseInt(r.PostFormValue("amount"), 10, 64)
		order, ok = s.charge(Order{
			Reference: key, Email: saved.Email, Amount: amount, Currency: r.PostFormValue("currency"),
		}, saved)
	}
	if !ok {
		return nil, false
	} else if order.paid {
		return order.intent(), true
	}
	code := map[bool]string{true: "card_declined", false: "authentication_required"}[order.failed]
	return Object{"error": Object{"type": "card_error", "code": code, "message": "Your card was declined."}}, true
}

func (s *Server) getIntent(r *http.Request) (Object, bool) {
	order, ok := s.orders[strings.TrimPrefix(r.PathValue("id"), "pi_")]
	if !ok {
		return nil, false
	}
	intent := order.intent()
	if len(order.Channels) > 0 {
		intent["customer"] = "cus_" + order.Reference
	}
	if intent["payment_method"] = "pm_" + order.Reference; r.FormValue("expand[0]") == "payment_method" {
		intent["payment_method"] = Object{"id": "pm_" + order.Reference, "card": Object{"brand": "visa",
			"last4": "4081"}}
	}
	return intent, true
}

func (o Order) intent() Object {
	status := map[bool]string{true: "succeeded", false: "requires_payment_method"}[o.paid]
	return Object{"id": o.PaymentIntent(), "status": status, "amount": o.Amount, "currency": o.Currency}
}
