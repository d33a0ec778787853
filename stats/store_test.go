package stats_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/stats"
)

// The test store has a float32 variable v(t, y, x) in a chunk for each t, and a coordinate for t alone.
const (
	steps, side = 16, 256
	chunkCells  = side * side
	chunkBytes  = 4 * chunkCells
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %+v, want %+v", what, got, want)
	}
}

func littleEndian(t *testing.T, values any) []byte {
	var encoded bytes.Buffer
	check(t, binary.Write(&encoded, binary.LittleEndian, values))
	return encoded.Bytes()
}

// rawChunk holds each of the numbers 0 to 255 equally often, shuffled.
func rawChunk(t *testing.T) []byte {
	values := make([]float32, chunkCells)
	for i, place := range rand.New(rand.NewPCG(1, 2)).Perm(chunkCells) {
		values[place] = float32(i % side)
	}
	return littleEndian(t, values)
}

func newStore(t *testing.T, compressor string, chunk []byte) fstest.MapFS {
	const array = `{"zarr_format":2,"order":"C","filters":null,"fill_value":null,"dtype":%q,"shape":%s,"chunks":%s,"compressor":%s}`
	times := make([]int64, steps)
	store := fstest.MapFS{
		"s/.zgroup":   {Data: []byte(`{"zarr_format":2}`)},
		"s/t/.zarray": {Data: fmt.Appendf(nil, array, "<i8", "[16]", "[16]", "null")},
		"s/t/.zattrs": {Data: []byte(`{"_ARRAY_DIMENSIONS":["t"]}`)},
		"s/v/.zarray": {Data: fmt.Appendf(nil, array, "<f4", "[16,256,256]", "[1,256,256]", compressor)},
		"s/v/.zattrs": {Data: []byte(`{"_ARRAY_DIMENSIONS":["t","y","x"]}`)},
	}
	for i := range times {
		times[i], store[fmt.Sprintf("s/v/%d.0.0", i)] = int64(i), &fstest.MapFile{Data: chunk}
	}
	store["s/t/0"] = &fstest.MapFile{Data: littleEndian(t, times)}
	return store
}

func rawStore(t *testing.T) fstest.MapFS { return newStore(t, "null", rawChunk(t)) }

// slowFS sleeps before it opens a file whose name has a suffix.
type slowFS struct {
	files  fs.FS
	suffix string
	delay  time.Duration
}

func (s slowFS) Open(name string) (fs.File, error) {
	if strings.HasSuffix(name, s.suffix) {
		time.Sleep(s.delay)
	}
	return s.files.Open(name)
}

// newEngine has two threads, and the store as the table s.
func newEngine(t *testing.T, store fs.FS) *ravel.Engine {
	engine := ravel.New(ravel.Options{Threads: 2})
	t.Cleanup(func() { check(t, engine.Close()) })
	check(t, engine.Register(t.Context(), "s", "s", ravel.WithFS(store)))
	return engine
}

// addIdentity registers a function that returns its argument, after doing something else.
func addIdentity(t *testing.T, engine *ravel.Engine, name string, first func()) {
	float := arrow.PrimitiveTypes.Float64
	check(t, engine.RegisterFunction(name, ravel.Function{
		Args: []arrow.DataType{float}, Result: float,
		Eval: func(_ memory.Allocator, args []arrow.Array) (arrow.Array, error) {
			first()
			args[0].Retain()
			return args[0], nil
		},
	}))
}

// run reads a result to its end.
func run(ctx context.Context, engine *ravel.Engine, sql string) (*stats.Profile, error) {
	result, err := engine.Query(ctx, sql)
	if err != nil {
		return nil, err
	}
	defer result.Release()
	for more := true; more; {
		more = result.Next()
	}
	return result.Profile(), result.Err()
}

func profileOf(t *testing.T, engine *ravel.Engine, sql string) *stats.Profile {
	t.Helper()
	profile, err := run(t.Context(), engine, sql)
	check(t, err)
	return profile
}

func operator(t *testing.T, p *stats.Profile, name string) stats.Operator {
	t.Helper()
	for _, o := range p.Operators {
		if o.Name == name {
			return o
		}
	}
	t.Fatalf("no %s in\n%s", name, p)
	return stats.Operator{}
}
