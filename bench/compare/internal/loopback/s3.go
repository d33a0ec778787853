// Package loopback serves a folder as a public S3 bucket on this machine, with added latency.
package loopback

import (
	"encoding/xml"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"time"
)

// Bucket is the name of the one bucket.
const Bucket = "bench"

// Start serves files until the server is closed. Each request waits for latency before it is answered.
func Start(files fs.FS, latency time.Duration) *httptest.Server {
	routes := http.NewServeMux()
	list := func(w http.ResponseWriter, r *http.Request) { serveListing(w, r, files) }
	routes.HandleFunc("GET /"+Bucket, list)
	routes.HandleFunc("GET /"+Bucket+"/{$}", list)
	routes.HandleFunc("GET /"+Bucket+"/{key...}", func(w http.ResponseWriter, r *http.Request) { serveObject(w, r, files) })
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(latency)
		routes.ServeHTTP(w, r)
	}))
}

func serveObject(w http.ResponseWriter, r *http.Request, files fs.FS) {
	if file, err := files.Open(r.PathValue("key")); err == nil {
		defer file.Close()
		if info, err := file.Stat(); err == nil && !info.IsDir() {
			w.Header().Set("Content-Type", "application/octet-stream")
			w.Header().Set("ETag", fmt.Sprintf(`"%x-%x"`, info.ModTime().UnixNano(), info.Size()))
			http.ServeContent(w, r, "", info.ModTime(), file.(io.ReadSeeker))
			return
		}
	}
	w.WriteHeader(http.StatusNotFound)
	fmt.Fprint(w, "<Error><Code>NoSuchKey</Code><Message>There is no such key.</Message></Error>")
}

type listing struct {
	XMLName        xml.Name `xml:"ListBucketResult"`
	KeyCount       int
	IsTruncated    bool
	Contents       []object
	CommonPrefixes []struct{ Prefix string }
}

type object struct {
	Key          string
	Size         int64
	LastModified time.Time
}

// serveListing answers in one page, however long.
func serveListing(w http.ResponseWriter, r *http.Request, files fs.FS) {
	var l listing
	prefix := r.FormValue("prefix")
	folder, _ := path.Split(prefix)
	l.add(files, folder, prefix, r.FormValue("delimiter") == "")
	l.KeyCount = len(l.Contents) + len(l.CommonPrefixes)
	_ = xml.NewEncoder(w).Encode(l) // fails only if the client has gone
}

func (l *listing) add(files fs.FS, folder, prefix string, deep bool) {
	entries, _ := fs.ReadDir(files, path.Clean(folder)) // a missing folder has no keys
	for _, entry := range entries {
		key := folder + entry.Name()
		if !strings.HasPrefix(key, prefix) {
			continue
		}
		switch info, err := fs.Stat(files, key); {
		case err != nil:
		case !info.IsDir():
			l.Contents = append(l.Contents, object{key, info.Size(), info.ModTime().UTC()})
		case deep:
			l.add(files, key+"/", prefix, deep)
		default:
			l.CommonPrefixes = append(l.CommonPrefixes, struct{ Prefix string }{key + "/"})
		}
	}
}
