package source

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/ravelsql/ravel/internal/base/fault"
)

func setAWSKey(t *testing.T, id string) {
	t.Setenv("AWS_ACCESS_KEY_ID", id)
	t.Setenv("AWS_SECRET_ACCESS_KEY", secret)
	t.Setenv("AWS_SESSION_TOKEN", secret+"-session")
}

// echoServer denies anonymous requests, and answers others with their credentials.
func echoServer(t *testing.T) string {
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == "" {
			refuse(w, http.StatusForbidden, "AccessDenied")
			return
		}
		reply(w, http.StatusOK, r.Header.Get("Authorization")+" "+r.Header.Get("X-Amz-Security-Token"))
	})
}

func wantSent(t *testing.T, file File, words ...string) {
	t.Helper()
	sent, err := read(t, file)
	for _, word := range words {
		if !strings.Contains(string(sent), word) {
			t.Errorf("sent %q, %v; want %q in it", sent, err, word)
		}
	}
}

func TestAWSCredentials(t *testing.T) {
	isolate(t, map[string][]byte{
		".aws/credentials": []byte("[default]\naws_access_key_id=HOME\naws_secret_access_key=x\n" +
			"# note\r\n[work]\r\naws_access_key_id = WORK\r\naws_secret_access_key = x\r\n"),
		".aws/config": []byte("[profile work]\nregion = eu-north-1\ns3 =\n  region = nested\n"),
	})
	endpoint := echoServer(t)
	file := func(options Options) File {
		options.Endpoint = endpoint
		return resolve(t, "s3://bucket/key", options).File
	}
	wantSent(t, file(Options{}), "Credential=HOME/", "/us-east-1/")
	t.Setenv("AWS_PROFILE", "work")
	wantSent(t, file(Options{}), "Credential=WORK/", "/eu-north-1/")
	setAWSKey(t, "ENV")
	t.Setenv("AWS_REGION", "ap-south-1")
	wantSent(t, file(Options{}), "Credential=ENV/", "/ap-south-1/", secret+"-session")
	wantSent(t, file(Options{Profile: "default", Region: "sa-east-1"}), "Credential=HOME/", "/sa-east-1/")
	wantError(t, readError(t, file(Options{Anonymous: true})), fault.ErrPermission, "`anonymous`")
	for name, options := range map[string]Options{
		"`profile`": {Profile: "none"}, "`region`": {Region: "a/b"}, "`endpoint`": {Endpoint: "http://u:" + secret + "@localhost"},
	} {
		_, err := newResolver(t, Config{}).Resolve(t.Context(), "s3://bucket", options)
		wantError(t, err, fault.ErrQuery, name)
	}
}

func TestGoogleCredentials(t *testing.T) {
	var exchanges atomic.Int32
	tokenURL := serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch {
		case exchanges.Add(1) == 1:
			w.WriteHeader(http.StatusServiceUnavailable)
		case r.FormValue("refresh_token") == "good":
			reply(w, http.StatusOK, `{"access_token": "user", "expires_in": 3600}`)
		case strings.Count(r.FormValue("assertion"), ".") == 2:
			reply(w, http.StatusOK, `{"access_token": "robot", "expires_in": 10}`)
		default:
			reply(w, http.StatusBadRequest, `{"error": "invalid_grant", "error_description": "`+secret+`"}`)
		}
	})
	private, err := rsa.GenerateKey(rand.Reader, 1024)
	check(t, err)
	keyFile := func(kind, field, value string) []byte {
		text, err := json.Marshal(map[string]string{"type": kind, "token_uri": tokenURL, field: value})
		check(t, err)
		return text
	}
	block := pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(private)})
	home := isolate(t, map[string][]byte{
		".config/gcloud/application_default_credentials.json": keyFile("authorized_user", "refresh_token", "good"),

		"robot":   keyFile("service_account", "private_key", string(block)),
		"revoked": keyFile("authorized_user", "refresh_token", secret),
		"garbled": keyFile("service_account", "private_key", secret),
	})
	resolver, options := newResolver(t, Config{}), Options{Endpoint: echoServer(t)}
	file := func() File { return resolveWith(t, resolver, "gs://bucket/key", options).File }
	readTwice := func(token string, wantExchanges int32) {
		wantSent(t, file(), "Bearer "+token)
		if wantSent(t, file(), "Bearer "+token); exchanges.Load() != wantExchanges {
			t.Errorf("%s: %d exchanges, want %d", token, exchanges.Load(), wantExchanges)
		}
	}
	readTwice("user", 2) // one is retried, then the token is kept
	t.Setenv("GOOGLE_APPLICATION_CREDENTIALS", filepath.Join(home, "robot"))
	readTwice("robot", 4) // a token about to expire is renewed
	for name, word := range map[string]string{"revoked": "invalid_grant", "garbled": "not valid", secret: "missing"} {
		t.Setenv("GOOGLE_APPLICATION_CREDENTIALS", filepath.Join(home, name))
		wantError(t, readError(t, file()), fault.ErrPermission, word)
	}
}

func TestMetadataServiceIsOptIn(t *testing.T) {
	var asked atomic.Int32
	mock := serve(t, func(w http.ResponseWriter, r *http.Request) {
		asked.Add(1)
		w.Header().Set("X-Aws-Ec2-Metadata-Token-Ttl-Seconds", "300")
		const roles = "GET /latest/meta-data/iam/security-credentials/"
		body, found := map[string]string{
			"PUT /latest/api/token ": "session",
			roles + " session":       "role\n",
			roles + "role session":   `{"Code": "Success", "AccessKeyId": "MACHINE", "SecretAccessKey": "x", "Token": "t", "Expiration": "2999-01-01T00:00:00Z"}`,

			"GET /computeMetadata/v1/instance/service-accounts/default/token Google": `{"access_token": "MACHINE", "token_type": "Bearer", "expires_in": 3600}`,
		}[r.Method+" "+r.URL.Path+" "+r.Header.Get("X-Aws-Ec2-Metadata-Token")+r.Header.Get("Metadata-Flavor")]
		if !found {
			w.WriteHeader(http.StatusUnauthorized)
		}
		_, _ = w.Write([]byte(body))
	})
	isolate(t, nil)
	t.Setenv("AWS_EC2_METADATA_SERVICE_ENDPOINT", mock)
	t.Setenv("AWS_EC2_METADATA_DISABLED", "") // it is the mock
	t.Setenv("GCE_METADATA_HOST", strings.TrimPrefix(mock, "http://"))
	endpoint := echoServer(t)
	for location, requests := range map[string]int32{"s3://bucket/key": 3, "gs://bucket/key": 1} {
		asked.Store(0)
		off := resolve(t, location, Options{Endpoint: endpoint}).File
		if wantError(t, readError(t, off), fault.ErrPermission, "`instance_metadata=true`"); asked.Load() != 0 {
			t.Errorf("%s: the service was asked with the option off", location)
		}
		on := resolve(t, location, Options{Endpoint: endpoint, InstanceMetadata: true}).File
		wantSent(t, on, "MACHINE")
		if wantSent(t, on, "MACHINE"); asked.Load() != requests {
			t.Errorf("%s: the service was asked %d times, want %d", location, asked.Load(), requests)
		}
	}
}
