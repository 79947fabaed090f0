package purge

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/google/uuid"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/minio/minio-go/v7/pkg/signer"

	"waypost/internal/edge/answer"
)

const maxReplyBytes = 64 << 10

var client = &http.Client{Timeout: 10 * time.Second}

// send decodes the reply if it can, and returns its status.
func send(request *http.Request, decode func([]byte, any) error, reply any) (int, error) {
	response, err := client.Do(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes))
	_ = decode(body, reply) // A gateway's own error page leaves the status to speak.
	return response.StatusCode, err
}

type cloudflare struct{ api, zone, token string }

func (c cloudflare) names() (own, limited string) { return "zone " + c.zone, "Cloudflare" }

func (c cloudflare) purge(ctx context.Context, links []uuid.UUID) error {
	var tags []string
	for _, link := range links {
		tags = append(tags, string(answer.AppendLinkTag(nil, &link)))
	}
	if len(tags) == 0 {
		tags = []string{answer.EveryLinkTag}
	}
	body, err := json.Marshal(map[string][]string{"tags": tags})
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost,
		c.api+"/client/v4/zones/"+url.PathEscape(c.zone)+"/purge_cache", bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	request.Header.Set("Content-Type", "application/json")
	var reply struct {
		Success bool
		Errors  []struct{ Message string }
	}
	status, err := send(request, json.Unmarshal, &reply)
	if err == nil && !reply.Success {
		err = fmt.Errorf("the answer from Cloudflare was %d", status)
		for _, reason := range reply.Errors {
			err = fmt.Errorf("%w: %s", err, reason.Message)
		}
	}
	return err
}

type cloudFront struct {
	api, distribution string
	keys              *credentials.Credentials
}

func (c cloudFront) names() (own, limited string) {
	return "distribution " + c.distribution, c.distribution
}

// CloudFront's paths match in one letter case and an alias in any, so only a wildcard for all is sure to find a link.
// It is billed as one path.
const invalidation = xml.Header + `<InvalidationBatch xmlns="http://cloudfront.amazonaws.com/doc/2020-05-31/">` +
	`<CallerReference>%s</CallerReference><Paths><Items><Path>/*</Path></Items><Quantity>1</Quantity></Paths>` +
	`</InvalidationBatch>`

func (c cloudFront) purge(ctx context.Context, _ []uuid.UUID) error {
	keys, err := c.keys.GetWithContext(nil)
	if err != nil {
		return err
	} else if keys.AccessKeyID == "" {
		return errors.New("CloudFront needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or WAYPOST_CLOUDFRONT_ROLE=on")
	}
	body := fmt.Appendf(nil, invalidation, uuid.New())
	request, err := http.NewRequestWithContext(ctx, http.MethodPost,
		c.api+"/2020-05-31/distribution/"+url.PathEscape(c.distribution)+"/invalidation", bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/xml")
	request.Header.Set("X-Amz-Content-Sha256", fmt.Sprintf("%x", sha256.Sum256(body)))
	request = signer.SignV4WithServiceType(*request, keys.AccessKeyID, keys.SecretAccessKey, keys.SessionToken,
		"us-east-1", "cloudfront")
	var reply struct {
		Error struct{ Code, Message string }
	}
	status, err := send(request, xml.Unmarshal, &reply)
	if err == nil && status != http.StatusCreated {
		err = fmt.Errorf("CloudFront answered %d: %s: %s", status, reply.Error.Code,
			reply.Error.Message)
	}
	return err
}
