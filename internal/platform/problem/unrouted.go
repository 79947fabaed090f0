package problem

import (
	"net/http"
	"strings"

	"waypost/internal/core/fault"
)

// Unrouted explains a request that fell through to a mux's pattern "/": 405, for which it sets Allow, or else 404.
func Unrouted(mux *http.ServeMux, w http.ResponseWriter, r *http.Request) *Details {
	var allowed []string
	for _, method := range []string{
		http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete,
	} {
		if _, pattern := mux.Handler(&http.Request{Method: method, Host: r.Host, URL: r.URL}); pattern != "/" {
			allowed = append(allowed, method)
		}
	}
	if len(allowed) == 0 {
		return WithStatus(http.StatusNotFound, fault.New(fault.NotFound, "This API has no operation at this path."))
	}
	list := strings.Join(allowed, ", ")
	w.Header().Set("Allow", list)
	return WithStatus(http.StatusMethodNotAllowed, fault.New(fault.InvalidInput, "This path takes only %s.", list))
}
