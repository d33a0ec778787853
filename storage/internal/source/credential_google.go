package source

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/ravelsql/ravel/internal/base/fault"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/jwt"
)

const (
	googleTokenURL  = "https://oauth2.googleapis.com/token"
	googleReadScope = "https://www.googleapis.com/auth/devstorage.read_only"
)

// googleKeyFile is an application default credentials file.
type googleKeyFile struct {
	Type         string `json:"type"`
	TokenURI     string `json:"token_uri"`
	ClientEmail  string `json:"client_email"`
	PrivateKey   string `json:"private_key"`
	PrivateKeyID string `json:"private_key_id"`
	ClientID     string `json:"client_id"`
	ClientSecret string `json:"client_secret"`
	RefreshToken string `json:"refresh_token"`
}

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
	var key googleKeyFile
	switch {
	case err != nil && !chosen && options.InstanceMetadata:
		host := cmp.Or(os.Getenv("GCE_METADATA_HOST"), "metadata.google.internal")
		return grantedAccess("the metadata service", c.renewing("google "+host, func(ctx context.Context) (credential, error) {
			return c.gceCredential(ctx, host)
		}))
	case err != nil && !chosen:
		return missingAccess("run `gcloud auth application-default login`, set GOOGLE_APPLICATION_CREDENTIALS")
	case err != nil || json.Unmarshal(text, &key) != nil:
		return unusableAccess(origin + " is missing or is not JSON")
	case key.Type != "service_account" && key.Type != "authorized_user":
		return unusableAccess(origin + " has the type \"" + plainWord(key.Type) + "\", which is not supported")
	}
	return grantedAccess(origin, c.renewing(string(text), func(ctx context.Context) (credential, error) {
		return key.exchange(ctx, c.transport, origin)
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

// exchange trades the key for an access token.
func (k *googleKeyFile) exchange(ctx context.Context, transport http.RoundTripper, origin string) (credential, error) {
	// Package jwt neither passes the context on nor wraps the network's errors.
	var unreachable *failure
	bound := &http.Client{
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: roundTripFunc(func(request *http.Request) (*http.Response, error) {
			response, err := transport.RoundTrip(request.WithContext(ctx))
			if err != nil {
				unreachable = broken(cmp.Or(context.Cause(ctx), err))
			}
			return response, err
		}),
	}
	token, err := k.tokenSource(context.WithValue(ctx, oauth2.HTTPClient, bound)).Token()
	if err == nil {
		return credential{token: token.AccessToken, expires: token.Expiry}, nil
	}
	prefix := "cannot sign in to Google with " + origin + " (" + publicHint + "): "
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

func (k *googleKeyFile) tokenSource(ctx context.Context) oauth2.TokenSource {
	tokenURL := cmp.Or(k.TokenURI, googleTokenURL)
	if k.Type == "service_account" {
		account := jwt.Config{
			Email: k.ClientEmail, PrivateKey: []byte(k.PrivateKey), PrivateKeyID: k.PrivateKeyID,
			Scopes: []string{googleReadScope}, TokenURL: tokenURL,
		}
		return account.TokenSource(ctx)
	}
	user := oauth2.Config{
		ClientID: k.ClientID, ClientSecret: k.ClientSecret,
		Endpoint: oauth2.Endpoint{TokenURL: tokenURL, AuthStyle: oauth2.AuthStyleInParams},
	}
	return user.TokenSource(ctx, &oauth2.Token{RefreshToken: k.RefreshToken})
}

type roundTripFunc func(*http.Request) (*http.Response, error)

func (send roundTripFunc) RoundTrip(request *http.Request) (*http.Response, error) {
	return send(request)
}

func (c *client) gceCredential(ctx context.Context, host string) (credential, error) {
	address := "http://" + host + "/computeMetadata/v1/instance/service-accounts/default/token"
	body, err := c.askMetadata(ctx, http.MethodGet, address, "Metadata-Flavor", "Google")
	if err != nil {
		return credential{}, err
	}
	var token oauth2.Token
	if json.Unmarshal(body, &token) != nil || token.AccessToken == "" {
		return credential{}, badMetadata()
	}
	return credential{token: token.AccessToken, expires: time.Now().Add(time.Duration(token.ExpiresIn) * time.Second)}, nil
}
