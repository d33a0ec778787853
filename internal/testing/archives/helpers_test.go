package archives

import (
	"encoding/binary"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/internal/testing/golden"
)

type object = map[string]any

// array is a variable of float64 or int64 cells, in one chunk.
type array struct {
	name   string
	dims   []string
	shape  []int
	values any
	attrs  object
}

// floats returns a variable. Its dimensions have spaces between them, and a shape only if there are several.
func floats(name, dims string, values ...float64) array {
	return array{name, strings.Fields(dims), []int{len(values)}[:min(len(dims), 1)], values, object{}}
}

func ints(name, dims string, values ...int64) array {
	return array{name, strings.Fields(dims), []int{len(values)}[:min(len(dims), 1)], values, object{}}
}

func axis(name string, values ...float64) array { return floats(name, name, values...) }

// days is an axis of time from the start of 2000.
func days(values ...float64) array {
	return axis("time", values...).with("units", "days since 2000-01-01")
}

func (a array) shaped(shape ...int) array {
	a.shape = shape
	return a
}

func (a array) with(attr string, value any) array {
	a.attrs = maps.Clone(a.attrs)
	a.attrs[attr] = value
	return a
}

// folder holds Zarr stores, which are as good as any other format to a set.
type folder fstest.MapFS

func (f folder) putJSON(name string, document object) {
	text, err := json.Marshal(document)
	if err != nil {
		panic(err)
	}
	f[name] = &fstest.MapFile{Data: text}
}

func (f folder) add(store string, arrays ...array) folder {
	f.putJSON(store+"/zarr.json", object{"zarr_format": 3, "node_type": "group"})
	for _, a := range arrays {
		kind := "float64"
		if _, whole := a.values.([]int64); whole {
			kind = "int64"
		}
		f.putJSON(store+"/"+a.name+"/zarr.json", object{
			"zarr_format": 3, "node_type": "array", "shape": a.shape, "data_type": kind, "fill_value": 0,
			"chunk_grid": object{"name": "regular", "configuration": object{"chunk_shape": a.shape}}, "chunk_key_encoding": object{"name": "default"},
			"codecs": []object{{"name": "bytes"}}, "dimension_names": a.dims, "attributes": a.attrs,
		})
		cells, err := binary.Append(nil, binary.LittleEndian, a.values)
		if err != nil {
			panic(err)
		}
		f[store+"/"+a.name+"/c"+strings.Repeat("/0", len(a.shape))] = &fstest.MapFile{Data: cells}
	}
	return f
}

// source is an engine that knows one source, as s.
type source struct {
	*testing.T
	engine *ravel.Engine
}

func (f folder) open(t *testing.T, location string, options ...ravel.SourceOption) source {
	t.Helper()
	engine := ravel.New(ravel.Options{})
	t.Cleanup(func() { engine.Close() })
	if err := engine.Register(t.Context(), "s", location, append(options, ravel.WithFS(fstest.MapFS(f)))...); err != nil {
		t.Fatal(err)
	}
	return source{t, engine}
}

func (s source) run(sql string) (rows, warnings []string, err error) {
	result, err := s.engine.Query(s.Context(), sql)
	if err != nil {
		return nil, nil, err
	}
	rows, err = golden.Rows(result)
	result.Release()
	return rows, result.Warnings(), err
}

// gives checks a query's rows, in order, and returns its warnings.
func (s source) gives(sql string, want ...string) string {
	s.Helper()
	rows, warnings, err := s.run(sql)
	if err != nil || !slices.Equal(rows, want) {
		s.Errorf("%s:\n got %q, %v\nwant %q", sql, rows, err, want)
	}
	return strings.Join(warnings, "\n")
}

// fails checks that a query's error has all of some words.
func (s source) fails(sql string, words ...string) {
	s.Helper()
	rows, _, err := s.run(sql)
	if err == nil || slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(err.Error(), word) }) {
		s.Errorf("%s: got %q, %v; want an error with %q", sql, rows, err, words)
	}
}
