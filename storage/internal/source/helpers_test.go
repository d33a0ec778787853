package source

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/run/meter"
)

// secret stands for every credential; no message may have it.
const secret = "s3cr3t"

func noise(n int) []byte {
	data := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// wantError requires one kind of error, with some words in it and no secret.
func wantError(t *testing.T, err, kind error, words ...string) {
	t.Helper()
	if !errors.Is(err, kind) || errors.Is(err, fault.ErrNotFound) != errors.Is(kind, fault.ErrNotFound) {
		t.Fatalf("got error %v, want the kind %q", err, kind)
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			t.Errorf("%q lacks %q", err, word)
		}
	}
	for ; err != nil; err = errors.Unwrap(err) {
		if strings.Contains(err.Error(), secret) {
			t.Errorf("%q shows a secret", err)
		}
	}
}

func read(t *testing.T, file File) ([]byte, error) { return file.ReadAll(t.Context(), nil, 1<<30) }

func readError(t *testing.T, file File) error {
	_, err := read(t, file)
	return err
}

func wantContent(t *testing.T, file File, want string) {
	t.Helper()
	if got, err := read(t, file); err != nil || string(got) != want {
		t.Fatalf("%s: got %q, %v; want %q", file.Name(), got, err, want)
	}
}

// wantListing takes names separated by spaces, with a slash after a folder's.
func wantListing(t *testing.T, store Store, folder, want string) {
	t.Helper()
	entries, err := store.List(t.Context(), folder)
	check(t, err)
	var names []string
	for _, entry := range entries {
		if entry.Folder {
			entry.Name += "/"
		}
		names = append(names, entry.Name)
	}
	if got := strings.Join(names, " "); got != want {
		t.Errorf("listing %q: got %q, want %q", folder, got, want)
	}
}

// checkFile tries the whole File contract, each part on a file that knows nothing yet.
func checkFile(t *testing.T, open func() File, want []byte) {
	t.Helper()
	ctx, size := t.Context(), len(want)
	wantContent(t, open(), string(want))
	if got, err := open().Size(ctx); err != nil || got != int64(size) {
		t.Errorf("Size: got %d, %v; want %d", got, err, size)
	}
	for _, n := range []int{0, 1, 1000, size, size + 7} {
		kept := min(n, size)
		got, total, err := open().ReadHead(ctx, int64(n))
		if err != nil || total != int64(size) || !bytes.Equal(got, want[:kept]) {
			t.Errorf("ReadHead(%d): got %d bytes of %d, %v", n, len(got), total, err)
		}
		got, total, err = open().ReadTail(ctx, int64(n))
		if err != nil || total != int64(size) || !bytes.Equal(got, want[size-kept:]) {
			t.Errorf("ReadTail(%d): got %d bytes of %d, %v", n, len(got), total, err)
		}
	}
	file := open()
	for _, offset := range []int{size / 2, size / 3, 0} {
		got := make([]byte, size/2)
		if err := file.ReadAt(ctx, got, int64(offset)); err != nil || !bytes.Equal(got, want[offset:][:len(got)]) {
			t.Errorf("ReadAt(%d): wrong bytes, %v", offset, err)
		}
	}
	file.Release()
	for _, offset := range []int64{-1, int64(size) - 1, int64(size) + 50, 1<<63 - 1} {
		wantError(t, open().ReadAt(ctx, make([]byte, 2), offset), fault.ErrCorrupt)
	}
	buf := make([]byte, size+1)
	if got, err := file.ReadAll(ctx, buf, int64(size)); err != nil || size > 0 && &got[0] != &buf[0] {
		t.Errorf("ReadAll did not use its buffer: %v", err)
	}
	if size > 0 {
		_, err := open().ReadAll(ctx, nil, int64(size)-1)
		wantError(t, err, fault.ErrLimit)
	}
}

// tree is the content of the stores that checkStore tests.
func tree() map[string][]byte {
	return map[string][]byte{
		"big": noise(100_000), "empty": {}, ".hidden": []byte("h"),
		"a/0": []byte("a0"), "a/b/1": []byte("ab1"), "a-b": []byte("dash"), "odd/é +%41&=#~$": []byte("odd"),
	}
}

func checkStore(t *testing.T, store Store, lists bool) {
	t.Helper()
	for key, want := range tree() {
		checkFile(t, func() File { return store.File(key) }, want)
	}
	wantContent(t, Sub(Sub(store, "a"), "b/").File("./1"), "ab1")
	for _, key := range []string{"nothing", "a/nothing", "big/below"} {
		wantError(t, readError(t, store.File(key)), fault.ErrNotFound, key)
	}
	for _, key := range []string{"..", "../x", "a/../big", "/big", `a\..\..\x`} {
		wantError(t, readError(t, store.File(key)), fault.ErrPermission)
		wantError(t, readError(t, Sub(store, "a").File(key)), fault.ErrPermission)
		wantError(t, readError(t, Sub(store, key).File("x")), fault.ErrPermission)
		_, err := store.List(t.Context(), key)
		wantError(t, err, fault.ErrPermission)
	}
	_, err := store.List(t.Context(), "nothing")
	if !lists {
		wantError(t, err, fault.ErrUnsupported)
		return
	}
	wantError(t, err, fault.ErrNotFound)
	wantListing(t, store, "", ".hidden a/ a-b big empty odd/")
	wantListing(t, Sub(store, "a"), "", "0 b/")
	wantListing(t, store, "odd", "é +%41&=#~$")
}

func writeTree(t testing.TB, files map[string][]byte) string {
	dir := t.TempDir()
	for key, data := range files {
		path := filepath.Join(dir, key)
		check(t, os.MkdirAll(filepath.Dir(path), 0o700))
		check(t, os.WriteFile(path, data, 0o600))
	}
	return dir
}

func newResolver(t *testing.T, config Config) *Resolver {
	if config.Backoff == 0 {
		config.Backoff = time.Microsecond
	}
	resolver := NewResolver(config)
	// Whatever a provider's library makes of its settings, nothing leaves the machine.
	resolver.client.transport.Proxy = nil
	resolver.client.transport.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		if to, err := netip.ParseAddrPort(address); err != nil || !to.Addr().IsLoopback() {
			t.Errorf("%s is not on loopback", address)
			return nil, net.ErrClosed
		}
		return new(net.Dialer).DialContext(ctx, network, address)
	}
	t.Cleanup(resolver.Close)
	return resolver
}

func resolveWith(t *testing.T, resolver *Resolver, location string, options Options) Location {
	t.Helper()
	locations, err := resolver.Resolve(t.Context(), location, options)
	if err != nil || len(locations) != 1 {
		t.Fatalf("%s: got %d locations, %v", location, len(locations), err)
	}
	return locations[0]
}

func resolve(t *testing.T, location string, options Options) Location {
	t.Helper()
	return resolveWith(t, newResolver(t, Config{}), location, options)
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func send(w http.ResponseWriter, r *http.Request, data []byte) {
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(data))
}

func reply(w http.ResponseWriter, status int, body string) {
	w.WriteHeader(status)
	_, _ = w.Write([]byte(body))
}

func refuse(w http.ResponseWriter, status int, code string) {
	reply(w, status, "<Error><Code>"+code+"</Code><Message>"+secret+"</Message></Error>")
}

func metered(t *testing.T) (context.Context, *meter.Traffic) {
	traffic := new(meter.Traffic)
	return meter.WithTraffic(t.Context(), traffic), traffic
}

// isolate hides the developer's credentials, and gives the test a home folder with some files.
func isolate(t *testing.T, files map[string][]byte) string {
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		for _, prefix := range []string{"AWS_", "GOOGLE_", "GCE_", "CLOUDSDK_", "STORAGE_EMULATOR_", "AZURE_", "EARTHDATA_", "NETRC"} {
			if strings.HasPrefix(name, prefix) {
				t.Setenv(name, "") // which restores it afterwards
				check(t, os.Unsetenv(name))
			}
		}
	}
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	home := writeTree(t, files)
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	t.Setenv("APPDATA", filepath.Join(home, ".config"))
	return home
}
