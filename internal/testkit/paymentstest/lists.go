package paymentstest

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// takenBack is a refund or a dispute.
type takenBack struct {
	order   Order
	amount  int64
	created time.Time
}

// Refund is the operator refunding part of a payment. It sends no webhook.
func (s *Server) Refund(order Order, amount int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.refunds = append(s.refunds, takenBack{order, amount, time.Now()})
}

// Dispute is the customer's bank disputing part of a payment. It sends no webhook.
func (s *Server) Dispute(order Order, amount int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.disputes = append(s.disputes, takenBack{order, amount, time.Now()})
}

// listed is an item as each provider shows it.
type listed struct {
	created          time.Time
	paystack, stripe Object
}

func (s *Server) routeLists(mux *http.ServeMux) {
	for _, list := range []struct {
		paystack, stripe string
		items            func() []listed
	}{
		{"/transaction", "/v1/checkout/sessions", s.listOrders},
		{"/refund", "/v1/refunds", s.listRefunds},
		{"/dispute", "/v1/disputes", s.listDisputes},
	} {
		mux.HandleFunc("GET "+list.paystack, s.handle(func(r *http.Request) (Object, bool) {
			return paystackPage(r, list.items())
		}))
		mux.HandleFunc("GET "+list.stripe, s.handle(func(r *http.Request) (Object, bool) {
			return stripePage(r, list.items())
		}))
	}
	mux.HandleFunc("GET /transaction/{id}", s.handle(func(r *http.Request) (Object, bool) {
		number, _ := strconv.Atoi(r.PathValue("id"))
		if number < 1 || number > len(s.references) {
			return nil, false
		}
		return Object{"status": true, "data": s.orders[s.references[number-1]].Transaction()}, true
	}))
}

func (s *Server) listOrders() (items []listed) {
	for _, reference := range s.references {
		order := s.orders[reference]
		items = append(items, listed{order.created, order.Transaction(), order.Session()})
	}
	return items
}

func (s *Server) listRefunds() (items []listed) {
	for i, r := range s.refunds {
		items = append(items, listed{
			r.created,
			Object{
				"id": i + 1, "transaction": r.order.number, "amount": r.amount,
				"currency": strings.ToUpper(r.order.Currency), "status": "processed",
			},
			Object{
				"id": fmt.Sprint("re_", i+1), "payment_intent": r.order.PaymentIntent(), "amount": r.amount,
				"currency": r.order.Currency, "status": "succeeded",
			},
		})
	}
	return items
}

func (s *Server) listDisputes() (items []listed) {
	for i, d := range s.disputes {
		items = append(items, listed{
			d.created,
			Object{
				"id": i + 1, "transaction": d.order.Transaction(), "refund_amount": d.amount,
				"status": "awaiting-merchant-feedback", "resolution": nil,
			},
			Object{
				"id": fmt.Sprint("dp_", i+1), "payment_intent": d.order.PaymentIntent(), "amount": d.amount,
				"currency": d.order.Currency, "status": "needs_response",
			},
		})
	}
	return items
}

func newestFirst(items []listed, from time.Time, show func(listed) Object) []Object {
	objects := []Object{}
	for _, item := range slices.Backward(items) {
		if !item.created.Before(from) {
			objects = append(objects, show(item))
		}
	}
	return objects
}

func paystackPage(r *http.Request, items []listed) (Object, bool) {
	from, err := time.Parse(time.RFC3339, r.FormValue("from"))
	size, _ := strconv.Atoi(r.FormValue("perPage"))
	page, _ := strconv.Atoi(r.FormValue("page"))
	if err != nil || size < 1 || page < 1 {
		return nil, false
	}
	all := newestFirst(items, from, func(item listed) Object { return item.paystack })
	return Object{"status": true, "data": all[min((page-1)*size, len(all)):min(page*size, len(all))]}, true
}

func stripePage(r *http.Request, items []listed) (Object, bool) {
	from, err := strconv.ParseInt(r.FormValue("created[gte]"), 10, 64)
	size, _ := strconv.Atoi(r.FormValue("limit"))
	if err != nil || size < 1 || size > 100 {
		return nil, false
	}
	all := newestFirst(items, time.Unix(from, 0), func(item listed) Object { return item.stripe })
	rest := all[1+slices.IndexFunc(all, func(o Object) bool { return o["id"] == r.FormValue("starting_after") }):]
	return Object{"object": "list", "data": rest[:min(size, len(rest))], "has_more": len(rest) > size}, true
}
