package feeds

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"
	"time"

	"waypost/internal/edge/destination"
)

const (
	askTimeout     = 10 * time.Second
	maxAnswerBytes = 64 << 10

	socialEngineering = "SOCIAL_ENGINEERING"
)

type webRisk struct {
	endpoint
	limits Limits
}

type webRiskAnswer struct {
	Error  any
	Threat *struct {
		ThreatTypes []string
		ExpireTime  time.Time
	}
}

func (w *webRisk) Limits() Limits { return w.limits }

func (w *webRisk) Ask(ctx context.Context, u destination.URL) (Listing, bool, error) {
	answer, err := w.search(ctx, u)
	if err != nil {
		return Listing{}, false, w.failure(err)
	}
	if answer.Threat == nil {
		return Listing{}, false, nil
	}
	types := answer.Threat.ThreatTypes
	listing := Listing{Threat: Malware, Detail: strings.Join(types, ", "), Score: 95, Until: answer.Threat.ExpireTime}
	if slices.Contains(types, socialEngineering) {
		listing.Threat = Phishing
	}
	return listing, true, nil
}

func (w *webRisk) search(ctx context.Context, u destination.URL) (*webRiskAnswer, error) {
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	page, _, _ := strings.Cut(u.Location, "#") // A fragment is never matched, and may be a secret.
	response, err := w.get(ctx, url.Values{
		"uri": {page}, "threatTypes": {"MALWARE", socialEngineering}, "key": {w.key},
	})
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes))
	if err != nil {
		return nil, err
	}
	var answer *webRiskAnswer
	if err := json.Unmarshal(body, &answer); err != nil {
		return nil, fmt.Errorf("the answer is malformed: %w", err)
	}
	if answer == nil || answer.Error != nil || answer.Threat != nil && len(answer.Threat.ThreatTypes) == 0 {
		return nil, errors.New("the answer holds no verdict")
	}
	return answer, nil
}
