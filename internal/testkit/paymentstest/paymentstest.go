// Package paymentstest owns loopback stand-ins for Paystack and Stripe, which check requests as the
// providers' documentation says that they do, and sign webhooks.
package paymentstest

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"waypost/internal/billing/payments/provider"
)

const (
	secretKey     = "sk_test_4f9c27d1b8e3"
	webhookSecret = "whsec_test"
)

// Object is a JSON object.
type Object = map[string]any

// Server plays both providers.
type Server struct {
	*httptest.Server

	mu     sync.Mutex
	orders map[string]*Order
	// Oldest first.
	references        []string
	refunds, disputes []takenBack
	bank              Bank
	charges           int
}

// Order is a checkout that was asked for.
type Order struct {
	Reference, Email, Currency string
	Amount                     int64
	Metadata                   map[string]string
	// Channels is Paystack's. At Stripe, ["card"] stands for a session that saves its card.
	Channels     []string
	paid, failed bool
	number       int
	created      time.Time
}

// Start returns a server that stops with the test.
func Start(t testing.TB) *Server {
	t.Helper()
	s := &Server{orders: map[string]*Order{}}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /transaction/initialize", s.handle(s.initialize))
	mux.HandleFunc("GET /transaction/verify/{reference}", s.handle(s.verify))
	mux.HandleFunc("POST /v1/checkout/sessions", s.handle(s.createSession))
	mux.HandleFunc("GET /v1/checkout/sessions/{id}", s.handle(s.getSession))
	s.routeLists(mux)
	s.routeCards(mux)
	s.Server = httptest.NewServer(mux)
	t.Cleanup(s.Close)
	return s
}

// Settings turn one provider on, in a currency that it takes, as "NAME=value".
func (s *Server) Settings(name string) []string {
	if name == "stripe" {
		return []string{
			"STRIPE_SECRET_KEY=" + secretKey, "STRIPE_WEBHOOK_SECRET=" + webhookSecret, "STRIPE_URL=" + s.URL,
			"CURRENCY=USD",
		}
	}
	return []string{"PAYSTACK_SECRET_KEY=" + secretKey, "PAYSTACK_URL=" + s.URL}
}

// Order returns what a checkout page is for.
func (s *Server) Order(checkoutURL string) Order {
	s.mu.Lock()
	defer s.mu.Unlock()
	return *s.orders[path.Base(checkoutURL)]
}

// Pay is the customer paying on a checkout page. It sends no webhook.
func (s *Server) Pay(checkoutURL string) Order {
	s.mu.Lock()
	defer s.mu.Unlock()
	order := s.orders[path.Base(checkoutURL)]
	order.paid = true
	return *order
}

func (s *Server) handle(answer func(*http.Request) (Object, bool)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		w.Header().Set("Request-Id", "req_1")
		if r.Header.Get("X-Stripe-Client-Telemetry") != "" {
			http.Error(w, "Waypost must send no telemetry.", http.StatusBadRequest)
		} else if r.Header.Get("Authorization") != "Bearer "+secretKey {
			refuse(w, http.StatusUnauthorized, "Invalid key")
		} else if reply, ok := answer(r); !ok {
			refuse(w, http.StatusBadRequest, "Invalid request")
		} else {
			if reply["error"] != nil {
				w.WriteHeader(http.StatusPaymentRequired)
			}
			_ = json.NewEncoder(w).Encode(reply)
		}
	}
}

// refuse answers in both providers' shapes at once.
func refuse(w http.ResponseWriter, status int, message string) {
	const body = `{"status": false, "message": %q, "error": {"type": "invalid_request_error", "message": %[1]q}}`
	http.Error(w, fmt.Sprintf(body, message), status)
}

func (s *Server) open(order Order) (url string, ok bool) {
	if order.Amount <= 0 || !strings.Contains(order.Email, "@") || len(order.Currency) != 3 ||
		s.orders[order.Reference] != nil {
		return "", false
	}
	s.references = append(s.references, order.Reference)
	order.number, order.created = len(s.references), time.Now()
	s.orders[order.Reference] = &order
	return s.URL + "/pay/" + order.Reference, true
}

func (s *Server) initialize(r *http.Request) (Object, bool) {
	var order Order
	if r.Header.Get("Content-Type") != "application/json" || json.NewDecoder(r.Body).Decode(&order) != nil ||
		!regexp.MustCompile(`^[A-Za-z0-9.=-]+$`).MatchString(order.Reference) {
		return nil, false
	}
	url, ok := s.open(order)
	return Object{"status": true, "data": Object{"authorization_url": url, "reference": order.Reference}}, ok
}

func (s *Server) verify(r *http.Request) (Object, bool) {
	order, ok := s.orders[r.PathValue("reference")]
	if !ok {
		return nil, false
	}
	return Object{"status": true, "data": order.Transaction()}, true
}

func (s *Server) createSession(r *http.Request) (Object, bool) {
	const item = "line_items[0]"
	amount, _ := strconv.ParseInt(r.PostFormValue(item+"[price_data][unit_amount]"), 10, 64)
	order := Order{
		Reference: r.PostFormValue("client_reference_id"), Email: r.PostFormValue("customer_email"), Amount: amount,
		Currency: r.PostFormValue(item + "[price_data][currency]"),
	}
	if r.PostFormValue("mode") != "payment" || r.PostFormValue(item+"[quantity]") != "1" ||
		r.PostFormValue(item+"[price_data][product_data][name]") == "" ||
		!strings.HasPrefix(r.PostFormValue("success_url"), "http") ||
		order.Currency != strings.ToLower(order.Currency) {
		return nil, false
	}
	// A new account has Managed Payments on, which older versions cannot turn off, and may add tax by default.
	if r.PostFormValue("managed_payments[enabled]") != "false" || r.Header.Get("Stripe-Version") < "2026-04-22" ||
		order.Currency == "ghs" || order.Amount < 50 {
		return nil, false
	}
	if r.PostFormValue("automatic_tax[enabled]") != "false" {
		order.Amount += order.Amount / 5
	}
	order.Metadata = map[string]string{provider.TenantField: r.PostFormValue("metadata[" + provider.TenantField + "]")}
	if r.PostFormValue("payment_intent_data[setup_future_usage]") == "off_session" &&
		r.PostFormValue("customer_creation") == "always" {
		order.Channels = []string{"card"}
	}
	url, ok := s.open(order)
	session := order.Session()
	session["url"] = url
	return session, ok
}

func (s *Server) getSession(r *http.Request) (Object, bool) {
	order, ok := s.orders[strings.TrimPrefix(r.PathValue("id"), "cs_")]
	if !ok {
		return nil, false
	}
	return order.Session(), true
}

// Transaction is the order as Paystack shows it.
func (o Order) Transaction() Object {
	status := map[bool]string{true: "success", false: "abandoned"}[o.paid]
	if o.failed {
		status = "failed"
	}
	return Object{
		"authorization": Object{
			"authorization_code": "AUTH_" + o.Reference, "card_type": "visa ", "last4": "4081",
			"reusable": slices.Equal(o.Channels, []string{"card"}),
		},
		"customer": Object{"email": o.Email},
		"id":       o.number, "reference": o.Reference, "status": status, "amount": o.Amount,
		"requested_amount": o.Amount,
		"currency":         o.Currency,
		"metadata":         o.Metadata, "created_at": o.created,
	}
}

// Session is the order as Stripe shows it.
func (o Order) Session() Object {
	session := Object{
		"customer_email": o.Email,
		"id":             "cs_" + o.Reference, "client_reference_id": o.Reference, "amount_total": o.Amount,
		"currency": o.Currency,
		"status":   "open", "payment_status": "unpaid", "payment_intent": nil, "metadata": o.Metadata,
		"created": o.created.Unix(),
	}
	if o.paid {
		session["status"], session["payment_status"], session["payment_intent"] = "complete", "paid", o.PaymentIntent()
	}
	return session
}

// PaymentIntent is what Stripe's refunds and disputes name.
func (o Order) PaymentIntent() string { return "pi_" + o.Reference }

// Webhook is a signed event.
type Webhook struct {
	Path   string
	Header http.Header
	Body   []byte
}

// Paystack signs an event as Paystack does.
func Paystack(event string, data Object) Webhook {
	body, _ := json.Marshal(Object{"event": event, "data": data})
	mac := hmac.New(sha512.New, []byte(secretKey))
	mac.Write(body)
	return Webhook{"/webhooks/paystack", http.Header{"X-Paystack-Signature": {fmt.Sprintf("%x", mac.Sum(nil))}}, body}
}

// Stripe signs an event as Stripe does while a secret is being rolled: with an old key too.
func Stripe(at time.Time, event string, object Object) Webhook {
	body, _ := json.Marshal(Object{
		"id": "evt_1", "api_version": "2020-08-27", "type": event, "data": Object{"object": object},
	})
	mac := hmac.New(sha256.New, []byte(webhookSecret))
	fmt.Fprintf(mac, "%d.%s", at.Unix(), body)
	return Webhook{"/webhooks/stripe", http.Header{
		"Stripe-Signature": {fmt.Sprintf("t=%d,v1=00,v1=%x", at.Unix(), mac.Sum(nil))},
	}, body}
}

// Request is the webhook's delivery to an API.
func (w Webhook) Request(t testing.TB, apiURL string) *http.Request {
	t.Helper()
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, apiURL+w.Path, bytes.NewReader(w.Body))
	request.Header = w.Header.Clone()
	return request
}
