package source

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"runtime"

	"github.com/ravelsql/ravel/internal/base/fault"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"
)

const (
	googleReadScope  = "https://www.googleapis.com/auth/devstorage.read_only"
	googleCloudScope = "https://www.googleapis.com/auth/cloud-platform"
)

// googleAccess finds application default credentials.
func googleAccess(c *client, options Options) access {
	if options.Anonymous {
		return anonymousAccess(options)
	}
	// The variable is named rather than quoted: people put the key itself in it by mistake.
	origin, path := "the file in GOOGLE_APPLICATION_CREDENTIALS", os.Getenv("GOOGLE_APPLICATION_CREDENTIALS")
	chosen := path != ""
	if !chosen {
		origin, path = "gcloud's application default file", gcloudKeyPath()
	}
	text, err := os.ReadFile(path)
	var key struct{ Type google.CredentialsType }
	switch {
	case err != nil && !chosen && options.InstanceMetadata:
		origin = "the metadata service"
		return grantedAccess(origin, c.renewing("google "+os.Getenv("GCE_METADATA_HOST"), c.stall, func(ctx context.Context) (credential, error) {
			return c.googleToken(ctx, origin, options, func(context.Context) (*oauth2.Token, error) { return google.ComputeTokenSource("").Token() })
		}))
	case err != nil && !chosen:
		return missingAccess("run `gcloud auth application-default login`, set GOOGLE_APPLICATION_CREDENTIALS")
	case err != nil || json.Unmarshal(text, &key) != nil:
		return unusableAccess(origin + " is missing or is not JSON")
	}
	scope := googleReadScope
	if key.Type == google.ImpersonatedServiceAccount {
		scope = googleCloudScope // the library asks for the first token with it too, which must be let into IAM
	}
	return grantedAccess(origin, c.renewing(string(text), c.stall, func(ctx context.Context) (credential, error) {
		return c.googleToken(ctx, origin, options, func(ctx context.Context) (*oauth2.Token, error) {
			found, err := google.CredentialsFromJSONWithType(ctx, text, key.Type, scope)
			if err != nil {
				return nil, err
			}
			return found.TokenSource.Token()
		})
	}))
}

func gcloudKeyPath() string {
	folder := inHome(".config/gcloud")
	if runtime.GOOS == "windows" {
		folder = filepath.Join(os.Getenv("APPDATA"), "gcloud")
	}
	if folder = cmp.Or(os.Getenv("CLOUDSDK_CONFIG"), folder); folder == "" {
		return ""
	}
	return filepath.Join(folder, "application_default_credentials.json")
}

// googleToken has Google's library get an access token, through our connections.
func (c *client) googleToken(ctx context.Context, origin string, options Options, get func(context.Context) (*oauth2.Token, error)) (credential, error) {
	// The library neither passes the context on nor wraps the network's errors.
	var unreachable *failure
	bound := &http.Client{
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: roundTripFunc(func(request *http.Request) (*http.Response, error) {
			if !options.InstanceMetadata && isMetadataService(request.URL.Hostname()) {
				unreachable = &failure{cause: errMetadataOff.Error(), final: true}
				return nil, errMetadataOff
			}
			response, err := c.transport.RoundTrip(request.WithContext(ctx))
			if err != nil {
				unreachable = broken(cmp.Or(context.Cause(ctx), err))
			}
			return response, err
		}),
	}
	token, err := get(context.WithValue(ctx, oauth2.HTTPClient, bound))
	if err == nil {
		return credential{token: token.AccessToken, expires: token.Expiry}, nil
	}
	prefix := "cannot sign in to Google with " + origin + " (" + publicHint + "): "
	if unreachable != nil && unreachable.final {
		return credential{}, fault.New(fault.ErrPermission, "%s%s", prefix, unreachable.cause)
	}
	if unreachable != nil {
		unreachable.cause = prefix + unreachable.cause
		return credential{}, unreachable
	}
	why := "the key or the server's reply is not valid"
	if rejected, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		why = (&refusal{status: rejected.Response.StatusCode, code: plainWord(rejected.ErrorCode)}).Error()
		if passing(rejected.Response.StatusCode) {
			return credential{}, &failure{cause: prefix + why}
		}
	}
	return credential{}, fault.New(fault.ErrPermission, "%s%s", prefix, why)
}

// isMetadataService tells the hosts from which an external account may ask to get its own credentials.
func isMetadataService(host string) bool {
	address, _ := netip.ParseAddr(host) // a name is no address
	return address.IsLinkLocalUnicast() || host == "metadata.google.internal" || host == "metadata" || host == "fd00:ec2::254"
}

type roundTripFunc func(*http.Request) (*http.Response, error)

func (send roundTripFunc) RoundTrip(request *http.Request) (*http.Response, error) {
	return send(request)
}
