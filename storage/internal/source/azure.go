package source

import (
	"cmp"
	"context"
	"encoding/xml"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
)

// azureContainer is a container of Azure Blob Storage that is public, or that a SAS token opens.
type azureContainer struct {
	access
	container, endpoint, token string
}

func newAzure(name string, options Options) (bucket, error) {
	own := cmp.Or(os.Getenv("AZURE_STORAGE_ACCOUNT_NAME"), os.Getenv("AZURE_STORAGE_ACCOUNT"))
	account := cmp.Or(options.Account, own)
	if options.Endpoint == "" && plainWord(account) == "" {
		return nil, fault.New(fault.ErrQuery, "az://%s needs its storage account, in the option `account` or in AZURE_STORAGE_ACCOUNT_NAME", name)
	}
	b := &azureContainer{access: anonymousAccess(options), container: name}
	if !options.Anonymous {
		b.note = "set AZURE_STORAGE_SAS_TOKEN to a token of this account that has not expired; keys and Entra ID are not supported"
		if own == "" || own == account {
			b.token = strings.TrimPrefix(os.Getenv("AZURE_STORAGE_SAS_TOKEN"), "?")
		}
	}
	var err error
	b.endpoint, err = parseEndpoint(cmp.Or(options.Endpoint, account+".blob.core.windows.net"), "https")
	return b, err
}

func (b *azureContainer) request(ctx context.Context, path, query string) (*http.Request, error) {
	request, err := newRequest(ctx, http.MethodGet, b.endpoint+"/"+b.container+path)
	if err == nil {
		request.URL.RawQuery = strings.Trim(query+"&"+b.token, "&")
		request.Header.Set("X-Ms-Version", "2021-08-06")
	}
	return request, err
}

func (b *azureContainer) object(ctx context.Context, path string) (*http.Request, error) {
	if path == "" {
		return nil, notFound("a file at " + b.name(path))
	}
	return b.request(ctx, "/"+escapePath(path), "")
}

func (b *azureContainer) name(path string) string { return joinKey("az://"+b.container, path) }
func (b *azureContainer) relocate(*refusal) bool  { return false }

func (b *azureContainer) listing(ctx context.Context, prefix, token string) (*http.Request, error) {
	query := "restype=container&comp=list&delimiter=%2F&prefix=" + escapeComponent(prefix)
	if token != "" {
		query += "&marker=" + escapeComponent(token)
	}
	return b.request(ctx, "", query)
}

func (*azureContainer) parseListing(body []byte) (page, error) {
	type blob struct {
		Name struct {
			Text    string `xml:",chardata"`
			Encoded bool   `xml:",attr"`
		}
		ETag string `xml:"Properties>Etag"`
	}
	var result struct {
		XMLName    xml.Name `xml:"EnumerationResults"`
		Blobs      []blob   `xml:"Blobs>Blob"`
		Folders    []blob   `xml:"Blobs>BlobPrefix"`
		NextMarker string
	}
	err := xml.Unmarshal(body, &result)
	listed := page{next: result.NextMarker}
	for _, item := range append(result.Blobs, result.Folders...) {
		if item.Name.Encoded && err == nil {
			item.Name.Text, err = url.PathUnescape(item.Name.Text)
		}
		listed.keys, listed.versions = append(listed.keys, item.Name.Text), append(listed.versions, item.ETag)
	}
	return listed, err
}
