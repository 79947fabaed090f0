package vault

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

// One part is in memory at a time, and S3 takes 10,000 of them: a backup can have 625 GiB.
const partBytes = 64 << 20

type bucket struct {
	client       *minio.Client
	name, prefix string
}

func openBucket(address *url.URL) (Place, error) {
	if address.User != nil {
		return nil,
			errors.New("give the bucket's credentials in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, not in its URL")
	}
	query := address.Query()
	endpoint, err := url.Parse(cmp.Or(query.Get("endpoint"), os.Getenv("AWS_ENDPOINT_URL"), "https://s3.amazonaws.com"))
	if err != nil || (endpoint.Scheme != "https" && endpoint.Scheme != "http") {
		return nil, errors.New("the endpoint must be a URL such as https://s3.example.com")
	}
	sources := []credentials.Provider{&credentials.EnvAWS{}, &credentials.FileAWSCredentials{}}
	if query.Get("credentials") == "role" {
		sources = []credentials.Provider{&credentials.IAM{}}
	}
	client, err := minio.New(endpoint.Host, &minio.Options{
		Creds:      credentials.NewChainCredentials(sources),
		Secure:     endpoint.Scheme == "https",
		Region:     cmp.Or(query.Get("region"), os.Getenv("AWS_REGION")),
		MaxRetries: 2, // The callers try again, and say meanwhile that the place is down.
	})
	if err != nil {
		return nil, err
	}
	prefix := strings.TrimPrefix(strings.Trim(address.Path, "/")+"/", "/")
	return &bucket{client: client, name: address.Host, prefix: prefix}, nil
}

func (b *bucket) Prepare() error { return nil }

func (b *bucket) Put(ctx context.Context, name string, content io.Reader, size int64) error {
	_, err := b.client.PutObject(ctx, b.name, b.prefix+name, content, size, minio.PutObjectOptions{
		PartSize: partBytes, SendContentMd5: true, DisableContentSha256: true,
	})
	return b.explain(err)
}

func (b *bucket) Get(ctx context.Context, name string) (io.ReadCloser, error) {
	content, _, _, err := minio.Core{Client: b.client}.GetObject(ctx, b.name, b.prefix+name, minio.GetObjectOptions{})
	if minio.ToErrorResponse(err).Code == minio.NoSuchKey {
		return nil, fs.ErrNotExist
	}
	return content, b.explain(err)
}

func (b *bucket) List(ctx context.Context, dir string) (files []File, err error) {
	options := minio.ListObjectsOptions{Prefix: b.prefix + dir + "/", Recursive: true}
	for object := range b.client.ListObjectsIter(ctx, b.name, options) {
		if object.Err != nil {
			return nil, b.explain(object.Err)
		}
		files = append(files, File{Name: strings.TrimPrefix(object.Key, b.prefix), Modified: object.LastModified})
	}
	return files, ctx.Err() // A listing that is cancelled only ends early.
}

func (b *bucket) Delete(ctx context.Context, name string) error {
	return b.explain(b.client.RemoveObject(ctx, b.name, b.prefix+name, minio.RemoveObjectOptions{}))
}

func (b *bucket) explain(err error) error {
	if err != nil {
		return fmt.Errorf("the bucket %s: %w", b.name, err)
	}
	return nil
}
