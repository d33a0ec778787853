package source

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/xml"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/aws/smithy-go/aws-http-auth/credentials"
	"github.com/aws/smithy-go/aws-http-auth/sigv4"
	v4 "github.com/aws/smithy-go/aws-http-auth/v4"

	"github.com/ravelsql/ravel/internal/base/fault"
)

const (
	regionHeader      = "X-Amz-Bucket-Region"
	payloadHashHeader = "X-Amz-Content-Sha256"
	emptyPayloadHash  = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"
)

// s3Bucket is a bucket on Amazon S3 or on a server that is compatible with it.
type s3Bucket struct {
	access
	client           *client
	signer           *sigv4.Signer
	bucket, endpoint string
	firstRegion      string // to try, until the server names the right one
	pays             bool   // the requester does
	inHost           bool   // the bucket's name goes before the endpoint's host
}

func newS3(c *client, name string, setup awsSetup, options Options) (_ bucket, err error) {
	b := &s3Bucket{
		access:      setup.orAnonymous(options),
		client:      c,
		signer:      sigv4.New(func(o *v4.SignerOptions) { o.DisableDoublePathEscape = true }),
		bucket:      name,
		endpoint:    cmp.Or(options.Endpoint, setup.endpoint),
		firstRegion: setup.region,
		pays:        options.RequesterPays,
		inHost:      options.VirtualHosted,
	}
	if plainWord(b.firstRegion) == "" {
		return nil, fault.New(fault.ErrQuery, "the `region` %q is not valid", b.firstRegion)
	}
	if b.endpoint != "" {
		b.endpoint, err = parseEndpoint(b.endpoint, "https")
	}
	return b, err
}

func (b *s3Bucket) region() string {
	if discovered, ok := b.client.regions.Load(b.endpoint + "/" + b.bucket); ok {
		return discovered.(string)
	}
	return b.firstRegion
}

func (b *s3Bucket) relocate(r *refusal) bool {
	moved := r.region != "" && (r.status/100 == 3 || r.status == http.StatusBadRequest)
	if moved {
		b.client.regions.Store(b.endpoint+"/"+b.bucket, r.region)
	}
	return moved
}

// address returns the bucket's URL. Its name goes in the path if it is not one
// valid label of a host name: Amazon's certificate does not cover dotted names.
func (b *s3Bucket) address(region string) string {
	if b.endpoint != "" && b.inHost {
		return strings.Replace(b.endpoint, "://", "://"+b.bucket+".", 1)
	}
	if b.endpoint != "" {
		return b.endpoint + "/" + b.bucket
	}
	host := "s3." + region + ".amazonaws.com"
	if strings.HasPrefix(region, "cn-") {
		host += ".cn"
	}
	if strings.ContainsAny(b.bucket, "._") || b.bucket != strings.ToLower(b.bucket) {
		return "https://" + host + "/" + b.bucket
	}
	return "https://" + b.bucket + "." + host
}

func (b *s3Bucket) request(ctx context.Context, pathAndQuery string) (*http.Request, error) {
	region := b.region()
	request, err := newRequest(ctx, http.MethodGet, b.address(region)+pathAndQuery)
	if err != nil {
		return nil, err
	}
	request.Header.Set(payloadHashHeader, emptyPayloadHash)
	key, err := b.signIn(ctx)
	if err != nil || key.id == "" {
		return request, err
	}
	if b.pays {
		request.Header.Set("X-Amz-Request-Payer", "requester")
	}
	err = b.signer.SignRequest(&sigv4.SignRequestInput{
		Request: request, PayloadHash: sha256.New().Sum(nil), Service: "s3", Region: region,
		Credentials: credentials.Credentials{AccessKeyID: key.id, SecretAccessKey: key.secret, SessionToken: key.token},
	})
	if err != nil {
		return nil, &failure{cause: "the request cannot be signed", final: true}
	}
	return request, nil
}

func (b *s3Bucket) object(ctx context.Context, path string) (*http.Request, error) {
	if path == "" { // that request would return a listing
		return nil, notFound("a file at " + b.name(path))
	}
	return b.request(ctx, "/"+escapePath(path))
}

func (b *s3Bucket) name(path string) string { return joinKey("s3://"+b.bucket, path) }

func (b *s3Bucket) listing(ctx context.Context, prefix, token string) (*http.Request, error) {
	query := "/?list-type=2&delimiter=%2F&encoding-type=url&prefix=" + escapeComponent(prefix)
	if token != "" {
		query += "&continuation-token=" + escapeComponent(token)
	}
	return b.request(ctx, query)
}

func (*s3Bucket) parseListing(body []byte) (page, error) {
	var result struct {
		XMLName               xml.Name `xml:"ListBucketResult"`
		Contents              []struct{ Key, ETag, LastModified string }
		Folders               []string `xml:"CommonPrefixes>Prefix"`
		EncodingType          string
		IsTruncated           bool
		NextContinuationToken string
	}
	err := xml.Unmarshal(body, &result)
	var listed page
	for _, object := range result.Contents {
		listed.keys, listed.versions = append(listed.keys, object.Key), append(listed.versions, object.ETag+object.LastModified)
	}
	listed.keys = append(listed.keys, result.Folders...)
	for i := 0; err == nil && result.EncodingType == "url" && i < len(listed.keys); i++ {
		listed.keys[i], err = url.QueryUnescape(listed.keys[i])
	}
	if result.IsTruncated {
		if listed.next = result.NextContinuationToken; listed.next == "" {
			return page{}, errors.New("it is incomplete, and has no continuation token")
		}
	}
	return listed, err
}
