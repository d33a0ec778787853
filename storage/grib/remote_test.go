package grib_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ravelsql/ravel/internal/data/grid"
)

// messageBytes is more than the head of a file that is read to recognise it.
const messageBytes = 300_000

// enlarged returns a fixture whose data sections are padded to a forecast's size, and its index.
func enlarged(t *testing.T, name string) (file []byte, index string) {
	rest := fixture(t, name+".grib")
	for i, line := range strings.Split(string(fixture(t, name+".lines")), "\n") {
		length := int(binary.BigEndian.Uint64(rest[8:]))
		message := slices.Concat(rest[:length-4], make([]byte, messageBytes-length), []byte("7777"))
		at := 16
		for message[at+4] != 7 {
			at += int(binary.BigEndian.Uint32(message[at:]))
		}
		binary.BigEndian.PutUint64(message[8:], messageBytes)
		binary.BigEndian.PutUint32(message[at:], uint32(messageBytes-4-at))
		if name == "ncep" {
			index += fmt.Sprintf("%d:%d:%s\n", i+1, len(file), line)
		} else {
			index += fmt.Sprintf("{%s, \"_offset\": %d, \"_length\": %d}\n", line, len(file), messageBytes)
		}
		file, rest = append(file, message...), rest[length:]
	}
	return file, index
}

type server struct {
	url             string
	requests, bytes atomic.Int64
}

type countingWriter struct {
	http.ResponseWriter
	bytes *atomic.Int64
}

func (w countingWriter) Write(p []byte) (int, error) {
	w.bytes.Add(int64(len(p)))
	return w.ResponseWriter.Write(p)
}

func serve(t *testing.T, files map[string]string) *server {
	s := new(server)
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.requests.Add(1)
		if content, found := files[r.URL.Path]; found {
			http.ServeContent(countingWriter{w, &s.bytes}, r, "", time.Unix(1e9, 0), bytes.NewReader([]byte(content)))
		} else {
			w.WriteHeader(http.StatusNotFound)
		}
	}))
	t.Cleanup(web.Close)
	s.url = web.URL
	return s
}

func TestARemoteFieldCostsItsOwnMessage(t *testing.T) {
	const head, header = 256 << 10, 4 << 10
	for _, c := range []struct {
		fixture, index    string
		requests, headers int64
	}{
		{"ncep", "/f.grib2.idx", 4, 2}, // the head, the index, an unknown parameter and the last message
		{"ecmwf", "/f.index", 5, 2},    // the head, no .idx, the index, the second parameter and the last message
		{"ncep", "/none", 9, 6},        // the head, no index of either kind, and the end of each message with the start of the next
	} {
		file, index := enlarged(t, c.fixture)
		s := serve(t, map[string]string{"/f.grib2": string(file), c.index: index})
		dataset := must(open(t, s.url+"/f.grib2", nil, nil))
		requests, sent := s.requests.Swap(0), s.bytes.Swap(0)
		if requests != c.requests || sent > head+int64(len(index))+c.headers*header || len(dataset.Warnings) > 0 {
			t.Errorf("%s: opening took %d requests and %d bytes; warnings: %v", c.index, requests, sent, dataset.Warnings)
		}
		fields := expected(t, c.fixture)
		fields[1].check(t, dataset)
		if requests, sent := s.requests.Load(), s.bytes.Load(); requests != 1 || sent > messageBytes {
			t.Errorf("%s: a field took %d requests and %d bytes", c.index, requests, sent)
		}
		for _, f := range fields {
			f.check(t, dataset)
		}
	}
}

func TestAnIndexIsNotTrusted(t *testing.T) {
	file, index := enlarged(t, "ncep")
	lines := strings.SplitAfter(index, "\n")
	for _, stale := range []string{
		strings.Join(lines[:4], ""), lines[0] + strings.Join(lines[2:], ""), strings.ReplaceAll(index, "d=2007", "d=2008"), "<html>", "",
	} {
		s := serve(t, map[string]string{"/f.grib2": string(file), "/f.grib2.idx": stale})
		dataset := must(open(t, s.url+"/f.grib2", nil, nil))
		if len(dataset.Warnings) != 1 || !strings.Contains(dataset.Warnings[0], "is not used") {
			t.Errorf("warnings: %v", dataset.Warnings)
		}
		for _, f := range expected(t, "ncep") {
			f.check(t, dataset)
		}
	}
	s := serve(t, map[string]string{"/f.grib2": string(file), "/f.grib2.idx": strings.Replace(index, "850 mb", "700 mb", 1)})
	v := find(must(open(t, s.url+"/f.grib2", nil, nil)), "t")
	if _, err := read(t, v, map[*grid.Dim]int{v.Dims[0]: 0}); err == nil || !strings.Contains(err.Error(), "index = false") {
		t.Errorf("a field that the index misplaces: %v", err)
	}
	expected(t, "ncep")[1].check(t, must(open(t, s.url+"/f.grib2", nil, map[string]string{"index": "false"})))

	renumbered := lines[0]
	for i, line := range lines[2 : len(lines)-1] {
		renumbered += fmt.Sprint(i+2, line[strings.IndexByte(line, ':'):])
	}
	s = serve(t, map[string]string{"/f.grib2": string(file), "/f.grib2.idx": renumbered})
	if _, err := read(t, find(must(open(t, s.url+"/f.grib2", nil, nil)), expected(t, "ncep")[0].Name), nil); err == nil || !strings.Contains(err.Error(), "leaves out") {
		t.Errorf("the field before one that the index leaves out: %v", err)
	}
}
