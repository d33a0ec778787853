package main

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/metadata"
)

func TestTheToken(t *testing.T) {
	s := startWith(t, configure(t, "sesame\n"), nil)
	c := connect(t, s.address)
	c.wantFailure(t, "SELECT 1", codes.Unauthenticated, "Bearer TOKEN")
	_, err := c.ExecuteUpdate(t.Context(), "SELECT 1")
	wantStatus(t, err, codes.Unauthenticated, "Bearer TOKEN")
	for _, header := range []string{"Bearer sesam", "Bearer sesame2", "Bearer", "sesame", "Basic sesame", "Basic c2VzYW1lOg=="} {
		_, err := c.query(metadata.AppendToOutgoingContext(t.Context(), "authorization", header), "SELECT 1")
		wantStatus(t, err, codes.Unauthenticated, "the token is wrong")
	}
	if s.openSessions() > 0 {
		t.Error("a refused client has a session")
	}
	_, err = c.query(metadata.AppendToOutgoingContext(t.Context(), "authorization", "bearer sesame"), "SELECT 1")
	must(t, err)
	c.wantFailure(t, "SELECT 1", codes.Unauthenticated, "Bearer TOKEN") // each call needs it

	withBearer, err := c.Client.Client.AuthenticateBasicToken(t.Context(), "anyone", "sesame")
	must(t, err)
	_, err = c.query(withBearer, "SELECT 1")
	must(t, err)
	if log := s.logged.String(); strings.Contains(log, "sesam") || !strings.Contains(log, "refused") {
		t.Errorf("logged\n%s", log)
	}
}

// selfSigned returns the flags of a certificate for loopback, and the roots that trust it.
func selfSigned(t *testing.T) (flags []string, roots *x509.CertPool) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	must(t, err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	must(t, err)
	certFile, keyFile := filepath.Join(t.TempDir(), "cert.pem"), filepath.Join(t.TempDir(), "key.pem")
	certPEM := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})
	must(t, os.WriteFile(certFile, certPEM, 0o600))
	must(t, os.WriteFile(keyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}), 0o600))
	roots = x509.NewCertPool()
	roots.AppendCertsFromPEM(certPEM)
	return []string{"--tls-cert", certFile, "--tls-key", keyFile}, roots
}

func TestTLS(t *testing.T) {
	flags, roots := selfSigned(t)
	s := start(t, flags...)
	connect(t, s.address, grpc.WithTransportCredentials(credentials.NewClientTLSFromCert(roots, ""))).wantRows(t, "SELECT 1", "1")
	connect(t, s.address).wantFailure(t, "SELECT 1", codes.Unavailable, "")
}

// These are only parsed: nothing listens.
func TestWhichAddressesNeedATokenAndTLS(t *testing.T) {
	tls, _ := selfSigned(t)
	for _, c := range []struct {
		token string
		flags []string
		want  string
	}{
		{"", nil, ""},
		{"", []string{"--listen", "[::1]:1"}, ""},
		{"", []string{"--listen", ":1"}, "needs a token in RAVEL_TOKEN and TLS"},
		{"t", []string{"--listen", "0.0.0.0:1"}, "needs TLS"},
		{" ", append([]string{"--listen", "[::]:1"}, tls...), "needs a token in RAVEL_TOKEN, or else --insecure"},
		{"t", append([]string{"--listen", ":1"}, tls...), ""},
		{"", []string{"--listen", ":1", "--insecure"}, ""},
	} {
		_, err := parseFlags(append(c.flags, "--table", "a=a.zarr"), c.token)
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q with the token %q: got %v, want %q", c.flags, c.token, err, c.want)
		}
	}
}
