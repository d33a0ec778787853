// Package pipe is `ravel pipe`: one engine that another program drives through
// standard input and output. docs/pipe.md describes the protocol.
package pipe

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/output/export/gridding"
	"github.com/ravelsql/ravel/stats"
)

// protocol changes when a field is removed or changes its meaning, not when one is added.
const protocol = 1

// request has the fields of every operation.
type request struct {
	ID    int64  `json:"id"`
	Op    string `json:"op"`
	Bytes int64  `json:"bytes"`
	Dir   string `json:"dir"`

	Protocol    int    `json:"protocol"`
	Threads     int    `json:"threads"`
	MemoryLimit string `json:"memory_limit"`
	TempDir     string `json:"temp_dir"`

	Name       string            `json:"name"`
	Source     string            `json:"source"`
	Settings   map[string]string `json:"settings"`
	TableNames map[string]string `json:"table_names"`
	Dataset    *datasetEntry     `json:"dataset"`

	Path      string  `json:"path"`
	SlotBytes int     `json:"slot_bytes"`
	Ask       int64   `json:"ask"`
	Slot      *int    `json:"slot"`
	Length    int     `json:"length"`
	Failure   *string `json:"failure"`

	SQL      string `json:"sql"`
	Tasks    int    `json:"tasks"`
	Keep     bool   `json:"keep"`
	Head     int    `json:"head"`
	Early    bool   `json:"early"`
	Progress bool   `json:"progress"`

	Of   int64    `json:"of"`
	Dims []string `json:"dims"`

	Options   map[string][]string        `json:"options"`
	Attrs     map[string]json.RawMessage `json:"attrs"`
	Style     styleEntry                 `json:"style"`
	Names     *int64                     `json:"names"`
	OfPayload bool                       `json:"of_payload"`

	Spec       string  `json:"spec"`
	Inputs     string  `json:"inputs"`
	InputSizes []int64 `json:"input_sizes"`
	Output     string  `json:"output"`

	payload []byte
	invalid error // a field of the wrong type, which fails only this request
}

// reply has the fields of every answer.
type reply struct {
	ID    int64 `json:"id"`
	Bytes int   `json:"bytes,omitempty"`
	Done  bool  `json:"done,omitempty"`

	Error    *failure       `json:"error,omitempty"`
	Warnings []string       `json:"warnings,omitempty"`
	Profile  *stats.Profile `json:"profile,omitempty"`
	Grid     *gridEntry     `json:"grid,omitempty"`
	Rows     int64          `json:"rows,omitempty"`
	Head     [][]string     `json:"head,omitempty"`
	Early    bool           `json:"early,omitempty"`
	Again    *againEntry    `json:"again,omitempty"`
	Stale    bool           `json:"stale,omitempty"`

	// Each of these is a message of its own, which is not a reply.
	Progress  *progressEntry `json:"progress,omitempty"`
	Ask       *ask           `json:"ask,omitempty"`
	Withdrawn int64          `json:"withdrawn,omitempty"`
	Free      *int           `json:"free,omitempty"`
	Released  int64          `json:"released,omitempty"`

	Ravel    string      `json:"ravel,omitempty"`
	Tasks    []taskEntry `json:"tasks,omitempty"`
	InMemory []string    `json:"in_memory,omitempty"`

	payload []byte
	sketch  *gridding.Sketch // that Grid was made from
}

type failure struct {
	Kind     string `json:"kind"`
	Message  string `json:"message"`
	Line     int    `json:"line,omitempty"`
	Column   int    `json:"column,omitempty"`
	Source   string `json:"source,omitempty"`
	Variable string `json:"variable,omitempty"`
	Chunk    string `json:"chunk,omitempty"`
	Ask      int64  `json:"ask,omitempty"`
}

func failureOf(err error) *failure {
	if err == nil {
		return nil
	}
	f := &failure{Kind: kindOf(err), Message: err.Error()}
	if e, ok := errors.AsType[*ravel.Error](err); ok {
		f.Line, f.Column, f.Source, f.Variable, f.Chunk = e.Line, e.Column, e.Source, e.Variable, e.Chunk
	}
	if e, ok := errors.AsType[*askFailure](err); ok {
		f.Ask = e.number
	}
	return f
}

func kindOf(err error) string {
	for _, kind := range []struct {
		name string
		err  error
	}{
		{"cancelled", context.Canceled}, {"syntax", ravel.ErrSyntax}, {"query", ravel.ErrQuery}, {"value", ravel.ErrValue},
		{"unsupported", ravel.ErrUnsupported}, {"not_found", ravel.ErrNotFound}, {"permission", ravel.ErrPermission},
		{"corrupt", ravel.ErrCorrupt}, {"limit", ravel.ErrLimit}, {"memory", ravel.ErrMemory}, {"io", ravel.ErrIO},
	} {
		if errors.Is(err, kind.err) {
			return kind.name
		}
	}
	return "internal"
}

// readRequest returns io.EOF at the end of the input. After any other error, the stream is out of step.
func readRequest(in *bufio.Reader) (*request, error) {
	line, err := in.ReadBytes('\n')
	if len(line) == 0 {
		return nil, err
	}
	r := new(request)
	err = json.Unmarshal(line, r)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && !slices.Contains([]string{"", "id", "bytes"}, wrong.Field) {
		r.invalid, err = fault.New(fault.ErrQuery, "%s cannot be the %s given", wrong.Field, wrong.Value), nil
	}
	if err != nil || r.Bytes < 0 {
		return nil, fault.New(fault.ErrCorrupt, "a request is not a line of JSON as docs/pipe.md describes")
	}
	var payload bytes.Buffer // it grows with what arrives, not with what was announced
	if _, err := io.CopyN(&payload, in, r.Bytes); err != nil {
		return nil, fault.New(fault.ErrIO, "request %d ends after %d of its %d bytes", r.ID, payload.Len(), r.Bytes)
	}
	r.payload = payload.Bytes()
	return r, nil
}

func (r *reply) write(out io.Writer) error {
	r.Bytes = len(r.payload)
	if err := json.NewEncoder(out).Encode(r); err != nil || r.Bytes == 0 {
		return err
	}
	_, err := out.Write(r.payload)
	return err
}
