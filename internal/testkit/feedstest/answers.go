package feedstest

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"waypost/internal/safety/feeds"
)

type object = map[string]any

func (s *Server) webRisk(w http.ResponseWriter, r *http.Request) {
	uri, types := r.URL.Query().Get("uri"), r.URL.Query()["threatTypes"]
	if uri == "" || len(types) == 0 {
		http.Error(w, "uri and threatTypes are required", http.StatusBadRequest)
		return
	}
	answer := object{}
	s.with(feeds.WebRisk, func(f *feed) {
		expiry := s.expiry
		if expiry.IsZero() {
			expiry = time.Now().Add(5 * time.Minute)
		}
		if f.urls[uri] && slices.Contains(types, "SOCIAL_ENGINEERING") {
			answer["threat"] = object{"threatTypes": []string{"SOCIAL_ENGINEERING"}, "expireTime": expiry.UTC()}
		}
	})
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(answer)
}

func (s *Server) urlhaus(w http.ResponseWriter, _ *http.Request) {
	fmt.Fprint(w, "################\r\n# URLhaus Database Dump (CSV - recent URLs only)\r\n#\r\n",
		"# id,dateadded,url,url_status,last_online,threat,tags,urlhaus_link,reporter\r\n")
	const row = `"%d","2026-01-02 03:04:05","%s","online","2026-01-02 03:04:05","malware_download","elf,mips",` +
		`"https://urlhaus.example/url/%[1]d/","anonymous"` + "\r\n"
	for i, url := range s.listed(feeds.URLhaus) {
		fmt.Fprintf(w, row, i+1, strings.ReplaceAll(url, `"`, `""`))
	}
}

func (s *Server) phishTank(w http.ResponseWriter, r *http.Request) {
	if !strings.HasPrefix(r.UserAgent(), "phishtank/") {
		http.Error(w, "a descriptive User-Agent is required", http.StatusForbidden)
		return
	}
	file, _ := gzip.NewWriterLevel(w, gzip.BestSpeed) // The level is valid.
	defer func() { _ = file.Close() }()
	fmt.Fprint(file, "[")
	for i, url := range s.listed(feeds.PhishTank) {
		if i > 0 {
			fmt.Fprint(file, ",")
		}
		_ = json.NewEncoder(file).Encode(object{
			"phish_id": i + 1, "url": url,
			"phish_detail_url": fmt.Sprint("https://phishtank.example/phish_detail.php?phish_id=", i+1),
			"submission_time":  "2026-01-02T03:04:05+00:00", "verified": "yes",
			"verification_time": "2026-01-02T03:14:05+00:00",
			"online":            "yes", "target": "Other",
		})
	}
	fmt.Fprint(file, "]")
}

func (s *Server) openPhish(w http.ResponseWriter, _ *http.Request) {
	for _, url := range s.listed(feeds.OpenPhish) {
		fmt.Fprintln(w, url)
	}
}
