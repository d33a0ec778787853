package geotiff_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/ravelsql/ravel/internal/testing/enginetest"
)

// counting is a server of the working folder that counts what it is asked, and what it sends.
type counting struct{ requests, bytes atomic.Int64 }

type countingWriter struct {
	http.ResponseWriter
	bytes *atomic.Int64
}

func (w countingWriter) Write(p []byte) (int, error) {
	w.bytes.Add(int64(len(p)))
	return w.ResponseWriter.Write(p)
}

func (c *counting) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c.requests.Add(1)
	http.FileServer(http.Dir(".")).ServeHTTP(countingWriter{w, &c.bytes}, r)
}

func TestOnePointOfARemoteCOG(t *testing.T) {
	fixtures(t)
	const head, tile = 256 << 10, 128 * 128 // noise, which deflate makes a little longer
	if size := len(read(t, "cog.tif")); size < 4*head {
		t.Fatalf("a file of %d bytes is too small to show anything", size)
	}
	var traffic counting
	server := httptest.NewServer(&traffic)
	defer server.Close()
	sql := fmt.Sprintf("SELECT band_1 FROM '%s/cog.tif' WHERE nearest(x, 509003) AND nearest(y, 4992996)", server.URL)
	rows, err := enginetest.Rows(t.Context(), newEngine(t), sql)
	if err != nil || !slices.Equal(rows, []string{"42"}) {
		t.Fatalf("got %q, %v", rows, err)
	}
	if requests, bytes := traffic.requests.Load(), traffic.bytes.Load(); requests != 2 || bytes < head+tile || bytes > head+tile+100 {
		t.Errorf("%d requests for %d bytes, want one for the first %d and one for a tile of about %d", requests, bytes, head, tile)
	}
}

func TestBandsShareTheirTile(t *testing.T) {
	fixtures(t)
	result, err := newEngine(t).Query(t.Context(), "SELECT SUM(band_1 + band_2 + band_3) FROM 'uint16_predictor.tif'")
	must(t, err)
	for result.Next() {
	}
	must(t, result.Err())
	result.Release()
	const tiles, tileBytes = 6, 16 * 16 * 3 * 2
	if decoded := result.Profile().BytesDecoded; decoded != tiles*tileBytes {
		t.Errorf("decoded %d bytes, want %d", decoded, tiles*tileBytes)
	}
}
