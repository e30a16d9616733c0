package archive

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

// A bucket is the objects under one prefix of an S3 bucket.
type bucket struct {
	client       *minio.Client
	name, prefix string // which is empty, or ends in a slash
}

// openBucket takes all else from the variables that AWS's own tools read. It asks no other service for keys.
func openBucket(bucketAndPrefix string) (Place, error) {
	id, secret := os.Getenv("AWS_ACCESS_KEY_ID"), os.Getenv("AWS_SECRET_ACCESS_KEY")
	if id == "" || secret == "" {
		return nil, errors.New("set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY to the keys of the bucket")
	}
	endpoint, err := url.Parse(cmp.Or(os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"), "https://s3.amazonaws.com"))
	if err != nil || endpoint.Scheme != "http" && endpoint.Scheme != "https" || endpoint.User != nil || strings.Trim(endpoint.Path, "/") != "" {
		return nil, errors.New("AWS_ENDPOINT_URL must be http:// or https:// and a host, with nothing after its port")
	}
	client, err := minio.New(endpoint.Host, &minio.Options{
		Creds:      credentials.NewStaticV4(id, secret, os.Getenv("AWS_SESSION_TOKEN")),
		Secure:     endpoint.Scheme == "https",
		Region:     cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION")),
		MaxRetries: 4,
	})
	if err != nil {
		return nil, fmt.Errorf("AWS_ENDPOINT_URL: %w", err)
	}
	name, prefix, _ := strings.Cut(bucketAndPrefix, "/")
	return &bucket{client, name, strings.TrimLeft(path.Join("/", prefix)+"/", "/")}, nil
}

func (b *bucket) String() string { return "s3://" + path.Join(b.name, b.prefix) }

// patiently bounds a transfer, so that a connection which has gone dead is given up.
func patiently(ctx context.Context, size int) (context.Context, context.CancelFunc) {
	const leastSpeed = 64 << 10 // bytes a second
	return context.WithTimeout(ctx, 20*time.Second+time.Duration(size/leastSpeed)*time.Second)
}

func (b *bucket) List(ctx context.Context, folder string) (names []string, err error) {
	ctx, cancel := patiently(ctx, pieceSize)
	defer cancel()
	prefix := b.prefix + strings.TrimPrefix(folder+"/", "/")
	for object := range b.client.ListObjectsIter(ctx, b.name, minio.ListObjectsOptions{Prefix: prefix}) {
		if object.Err != nil {
			return nil, b.failed("list", folder, object.Err)
		}
		if name := strings.Trim(strings.TrimPrefix(object.Key, prefix), "/"); name != "" {
			names = append(names, name)
		}
	}
	return names, b.failed("list", folder, ctx.Err()) // which ends a listing without a word
}

func (b *bucket) Get(ctx context.Context, name string) ([]byte, error) {
	ctx, cancel := patiently(ctx, downloads*pieceSize)
	defer cancel()
	body, _, _, err := minio.Core{Client: b.client}.GetObject(ctx, b.name, b.prefix+name, minio.GetObjectOptions{})
	if minio.ToErrorResponse(err).Code == minio.NoSuchKey {
		err = fs.ErrNotExist
	}
	if err != nil {
		return nil, b.failed("read", name, err)
	}
	defer body.Close()
	content, err := io.ReadAll(body)
	return content, b.failed("read", name, err)
}

func (b *bucket) Make(string) error { return nil }

func (b *bucket) Put(ctx context.Context, name string, content []byte) error {
	ctx, cancel := patiently(ctx, len(content))
	defer cancel()
	options := minio.PutObjectOptions{SendContentMd5: true, DisableMultipart: true}
	_, err := b.client.PutObject(ctx, b.name, b.prefix+name, bytes.NewReader(content), int64(len(content)), options)
	return b.failed("write", name, err)
}

func (b *bucket) Remove(ctx context.Context, name string) error {
	inside, err := b.List(ctx, name)
	if err != nil {
		return err
	}
	if inside == nil {
		return b.failed("remove", name, b.client.RemoveObject(ctx, b.name, b.prefix+name, minio.RemoveObjectOptions{}))
	}
	objects := make(chan minio.ObjectInfo, len(inside))
	for _, file := range inside {
		objects <- minio.ObjectInfo{Key: b.prefix + name + "/" + file}
	}
	close(objects)
	for failure := range b.client.RemoveObjects(ctx, b.name, objects, minio.RemoveObjectsOptions{}) {
		err = cmp.Or(err, failure.Err)
	}
	return b.failed("remove", name, err)
}

func (b *bucket) failed(verb, name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot %s s3://%s: %w", verb, path.Join(b.name, b.prefix, name), err)
}
