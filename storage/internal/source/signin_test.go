package source

import (
	"bytes"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/ravelsql/ravel/internal/base/fault"
)

func TestAWSRoles(t *testing.T) {
	var assumed atomic.Int32
	sts := serve(t, func(w http.ResponseWriter, r *http.Request) {
		action, role := r.FormValue("Action"), filepath.Base(r.FormValue("RoleArn"))
		if role == "closed" || !strings.Contains(r.Header.Get("Authorization"), "Credential=HOME/") && r.FormValue("WebIdentityToken") != "jwt" {
			reply(w, http.StatusForbidden, "<ErrorResponse><Error><Code>NotTrusted</Code><Message>"+secret+"</Message></Error></ErrorResponse>")
			return
		}
		assumed.Add(1)
		reply(w, http.StatusOK, fmt.Sprintf(`<%[1]sResponse><%[1]sResult><Credentials><AccessKeyId>%s</AccessKeyId><SecretAccessKey>x</SecretAccessKey>
			<SessionToken>session</SessionToken><Expiration>2999-01-01T00:00:00Z</Expiration></Credentials></%[1]sResult></%[1]sResponse>`, action, role))
	})
	const arn = "arn:aws:iam::123456789012:role/"
	home := isolate(t, map[string][]byte{
		"token":            []byte("jwt"),
		".aws/credentials": []byte("[default]\naws_access_key_id=HOME\naws_secret_access_key=x\n"),
		".aws/config":      []byte("[profile reader]\nsource_profile=default\nrole_arn=" + arn + "reader\n[profile closed]\nsource_profile=default\nrole_arn=" + arn + "closed\n"),
	})
	t.Setenv("AWS_ENDPOINT_URL", sts)
	t.Setenv("AWS_ENDPOINT_URL_S3", echoServer(t))
	resolver := newResolver(t, Config{})
	file := func(options Options) File { return resolveWith(t, resolver, "s3://bucket/key", options).File }
	wantSent(t, file(Options{Profile: "reader"}), "Credential=reader/", "session")
	if wantSent(t, file(Options{Profile: "reader", RequesterPays: true}), "x-amz-request-payer"); assumed.Load() != 1 {
		t.Errorf("the role was assumed %d times", assumed.Load())
	}
	wantError(t, readError(t, file(Options{Profile: "closed"})), fault.ErrPermission, "403", "NotTrusted")
	wantError(t, readError(t, file(Options{Profile: "closed", ForbiddenIsAbsent: true})), fault.ErrPermission, "NotTrusted")
	t.Setenv("AWS_WEB_IDENTITY_TOKEN_FILE", filepath.Join(home, "token"))
	t.Setenv("AWS_ROLE_ARN", arn+"web")
	wantSent(t, file(Options{}), "Credential=web/") // which wins over the profile's keys

	t.Setenv("AWS_ENDPOINT_URL", "")
	private := fmt.Appendf(nil, "[profile private]\nendpoint_url=%s\nrole_arn=%sprivate\nweb_identity_token_file=%s\n", sts, arn, filepath.Join(home, "token"))
	check(t, os.WriteFile(filepath.Join(home, ".aws/config"), private, 0o600))
	wantSent(t, file(Options{Profile: "private"}), "Credential=private/")
}

func TestAWSCertificates(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { reply(w, http.StatusOK, "trusted") }))
	defer server.Close()
	home := isolate(t, map[string][]byte{"ca": pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})})
	t.Setenv("AWS_CA_BUNDLE", filepath.Join(home, "ca"))
	wantContent(t, resolve(t, "s3://bucket/key", Options{Endpoint: server.URL}).File, "trusted")
}

func TestVirtualHostedAddress(t *testing.T) {
	if got := (&s3Bucket{bucket: "era5", endpoint: "https://store.example:9000", inHost: true}).address(""); got != "https://era5.store.example:9000" {
		t.Errorf("got %s", got)
	}
}

func TestGoogleExternalAccount(t *testing.T) {
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.FormValue("subject_token") == "jwt":
			reply(w, http.StatusOK, `{"access_token": "federated", "token_type": "Bearer", "expires_in": 3600}`)
		case r.Header.Get("Authorization") == "Bearer federated":
			reply(w, http.StatusOK, `{"accessToken": "impersonated", "expireTime": "2999-01-01T00:00:00Z"}`)
		default:
			reply(w, http.StatusOK, r.Header.Get("Authorization")+" "+r.Header.Get("X-Goog-User-Project"))
		}
	})
	home := isolate(t, map[string][]byte{"token": []byte("jwt")})
	check(t, os.WriteFile(filepath.Join(home, "key"), fmt.Appendf(nil, `{"type": "external_account", "audience": "pool", "subject_token_type": "jwt",
		"token_url": %q, "service_account_impersonation_url": %[1]q, "credential_source": {"file": %q}}`, address, filepath.Join(home, "token")), 0o600))
	t.Setenv("GOOGLE_APPLICATION_CREDENTIALS", filepath.Join(home, "key"))
	wantContent(t, resolve(t, "gs://bucket/key", Options{Endpoint: address, BillingProject: "mine"}).File, "Bearer impersonated mine")
}

func TestGoogleImpersonationByAServiceAccount(t *testing.T) {
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		parts := strings.Split(r.FormValue("assertion"), ".")
		claims, _ := base64.RawURLEncoding.DecodeString(parts[len(parts)/2])
		switch {
		case bytes.Contains(claims, []byte("/auth/cloud-platform")): // IAM takes no narrower scope
			reply(w, http.StatusOK, `{"access_token": "robot", "expires_in": 3600}`)
		case r.Header.Get("Authorization") == "Bearer robot":
			reply(w, http.StatusOK, `{"accessToken": "impersonated", "expireTime": "2999-01-01T00:00:00Z"}`)
		default:
			reply(w, http.StatusOK, r.Header.Get("Authorization"))
		}
	})
	private, err := rsa.GenerateKey(rand.Reader, 1024)
	check(t, err)
	block := pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(private)})
	home := isolate(t, map[string][]byte{"key": fmt.Appendf(nil, `{"type": "impersonated_service_account", "service_account_impersonation_url": %q,
		"source_credentials": {"type": "service_account", "token_uri": %[1]q, "private_key": %q}}`, address, block)})
	t.Setenv("GOOGLE_APPLICATION_CREDENTIALS", filepath.Join(home, "key"))
	wantContent(t, resolve(t, "gs://bucket/key", Options{Endpoint: address}).File, "Bearer impersonated")
}

func TestAzure(t *testing.T) {
	isolate(t, nil)
	t.Setenv("AZURE_STORAGE_SAS_TOKEN", "?sig="+secret)
	options := Options{Endpoint: serve(t, func(w http.ResponseWriter, r *http.Request) {
		listing := func(body string) { reply(w, http.StatusOK, "<EnumerationResults>"+body+"</EnumerationResults>") }
		switch {
		case r.FormValue("sig") != secret:
			refuse(w, http.StatusNotFound, "ResourceNotFound")
		case r.FormValue("marker") == "more":
			listing(`<Blobs><Blob><Name Encoded="true">d/b%20.nc</Name></Blob></Blobs><NextMarker/>`)
		case r.FormValue("comp") == "list":
			listing(`<Blobs><Blob><Name>d/a.nc</Name></Blob><BlobPrefix><Name>d/sub/</Name></BlobPrefix></Blobs><NextMarker>more</NextMarker>`)
		case r.URL.Path == "/box/d/b .nc":
			reply(w, http.StatusOK, "b")
		default:
			refuse(w, http.StatusNotFound, "BlobNotFound")
		}
	})}
	store := resolve(t, "az://box/d", options).Store
	wantListing(t, store, "", "a.nc b .nc sub/")
	wantError(t, readError(t, store.File("none")), fault.ErrNotFound)
	wantContent(t, resolve(t, "az://box/d/b*.nc", options).File, "b")
	options.Anonymous = true
	wantError(t, readError(t, resolve(t, "az://box/d/a.nc", options).File), fault.ErrIO, "ResourceNotFound")
}
