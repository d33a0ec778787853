package loopback

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/fstest"
)

func TestRequests(t *testing.T) {
	server := Start(fstest.MapFS{"a/one": {Data: []byte("0123456789")}, "a/b/two": {}, "other": {}}, 0)
	defer server.Close()
	for _, c := range []struct {
		path, bytes string
		status      int
		body        string
	}{
		{"/a/one", "", 200, "0123456789"},
		{"/a/one", "bytes=-3", 206, "789"},
		{"/a", "", 404, "NoSuchKey"},
		{"/a/none", "", 404, "NoSuchKey"},
		{"?list-type=2&delimiter=/&prefix=a/", "", 200, "<Prefix>a/b/</Prefix>"},
		{"/?list-type=2&prefix=a", "", 200, "<KeyCount>2</KeyCount>"},
		{"/?list-type=2&prefix=none/", "", 200, "<KeyCount>0</KeyCount>"},
	} {
		request, _ := http.NewRequest(http.MethodGet, server.URL+"/"+Bucket+c.path, nil)
		request.Header.Set("Range", c.bytes)
		response, err := server.Client().Do(request)
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(response.Body)
		response.Body.Close()
		if response.StatusCode != c.status || !strings.Contains(string(body), c.body) {
			t.Errorf("%+v: got %d %s", c, response.StatusCode, body)
		}
	}
}
