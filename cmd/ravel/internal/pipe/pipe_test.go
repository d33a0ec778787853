package pipe

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/internal/testing/golden"
)

type fields map[string]any

// client talks to a server of its own.
type client struct {
	*testing.T
	requests io.Writer
	replies  *bufio.Reader
}

func connect(t *testing.T) client {
	in, requests := io.Pipe()
	replies, out := io.Pipe()
	ended := make(chan error)
	go func() { ended <- Serve(t.Context(), in, out) }()
	t.Cleanup(func() {
		if err := errors.Join(requests.Close(), replies.Close(), <-ended); err != nil {
			t.Error(err)
		}
	})
	return client{t, requests, bufio.NewReader(replies)}
}

func greeted(t *testing.T) client {
	c := connect(t)
	c.succeed(fields{"op": "hello", "protocol": 1, "threads": 2})
	return c
}

func (c client) ask(request fields) *reply {
	c.Helper()
	c.send(request)
	return c.receive()
}

func (c client) send(request fields, payload ...byte) {
	c.Helper()
	request["bytes"] = len(payload)
	line, err := json.Marshal(request)
	if err == nil {
		_, err = c.requests.Write(slices.Concat(line, []byte("\n"), payload))
	}
	if err != nil {
		c.Fatal(err)
	}
}

func (c client) receive() *reply {
	c.Helper()
	r := new(reply)
	line, err := c.replies.ReadBytes('\n')
	err = errors.Join(err, json.Unmarshal(line, r))
	r.payload = make([]byte, r.Bytes)
	if _, readErr := io.ReadFull(c.replies, r.payload); err != nil || readErr != nil {
		c.Fatal(err, readErr)
	}
	return r
}

func (c client) succeed(request fields) *reply {
	c.Helper()
	r := c.ask(request)
	if r.Error != nil {
		c.Fatal(r.Error.Message)
	}
	return r
}

func (c client) rows(r *reply) []string {
	c.Helper()
	records, err := ipc.NewReader(bytes.NewReader(r.payload))
	if err != nil {
		c.Fatal(err)
	}
	rows, err := golden.Rows(records)
	if err != nil {
		c.Fatal(err)
	}
	return rows
}

func TestResultsComeInPiecesSideBySide(t *testing.T) {
	c := greeted(t)
	r := c.succeed(fields{"id": 1, "op": "query", "sql": "CREATE VIEW v AS SELECT * FROM range(600000); SELECT * FROM v"})
	if other := c.succeed(fields{"id": 2, "op": "query", "sql": "SELECT max(range) FROM v"}); r.Done || !other.Done || c.rows(other)[0] != "599999" {
		t.Fatalf("got %v, with the first query done: %v", c.rows(other), r.Done)
	}
	rows := len(c.rows(r))
	for !r.Done {
		r = c.succeed(fields{"id": 1, "op": "more"})
		rows += len(c.rows(r))
	}
	if rows != 600000 || r.Profile == nil {
		t.Errorf("got %d rows and the profile %v", rows, r.Profile)
	}
	c.succeed(fields{"id": 3, "op": "query", "sql": "SELECT * FROM range(1000000000000)"})
	if r := c.ask(fields{"id": 3, "op": "cancel"}); !r.Done || r.Error.Kind != "cancelled" {
		t.Errorf("got %+v", r.Error)
	}
}

func TestErrorsHaveKinds(t *testing.T) {
	if r := connect(t).ask(fields{"op": "hello", "protocol": 2}); r.Error == nil || r.Error.Kind != "unsupported" {
		t.Errorf("another protocol: got %+v", r.Error)
	}
	c := greeted(t)
	for want, request := range map[string]fields{
		"syntax 2":      {"op": "query", "sql": "SELECT\n1 + + FROM"},
		"syntax 0":      {"op": "query"},
		"value 0":       {"op": "query", "sql": "SELECT ('x' || range)::INT FROM range(3); SELECT 1"},
		"not_found 0":   {"op": "register", "name": "a", "source": "absent.nc"},
		"corrupt 0":     {"op": "merge", "spec": "{"},
		"query 0":       {"op": "split", "tasks": "many"},
		"unsupported 0": {"op": "dance"},
	} {
		if r := c.ask(request); r.Error == nil || fmt.Sprint(r.Error.Kind, " ", r.Error.Line) != want {
			t.Errorf("%v: got %+v, want %s", request, r.Error, want)
		}
	}
}

func TestTasksTravelInFiles(t *testing.T) {
	c, file := greeted(t), filepath.Join(t.TempDir(), "results")
	tasks := c.succeed(fields{"op": "split", "tasks": 3, "sql": "SELECT sum(range), first(range) FROM range(1, 101) WHERE random() < 2"}).Tasks
	var all []byte
	var sizes []int
	for _, task := range tasks[:3] {
		c.succeed(fields{"op": "run", "spec": task.Spec, "output": file})
		result, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		all, sizes = append(all, result...), append(sizes, len(result))
	}
	if err := os.WriteFile(file, all, 0o600); err != nil {
		t.Fatal(err)
	}
	if rows := c.rows(c.succeed(fields{"op": "merge", "spec": tasks[3].Spec, "inputs": file, "input_sizes": sizes})); rows[0] != "5050 | 1" {
		t.Errorf("got %v", rows)
	}
}

func FuzzReadRequest(f *testing.F) {
	f.Add("{\"id\": 1, \"op\": \"register\", \"bytes\": 3}\nabc")
	f.Add("{\"bytes\": 9000000000000}\n")
	f.Add("{\"bytes\": -1}")
	f.Fuzz(func(t *testing.T, input string) {
		r, err := readRequest(bufio.NewReader(strings.NewReader(input)))
		if err == nil && int64(len(r.payload)) != r.Bytes {
			t.Errorf("got %d bytes of %d", len(r.payload), r.Bytes)
		}
		if err != nil && input != "" && !errors.Is(err, ravel.ErrCorrupt) && !errors.Is(err, ravel.ErrIO) {
			t.Errorf("%v has no kind", err)
		}
	})
}
