package bench

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/ravelsql/ravel"
)

type object = map[string]any

// rawStore writes an uncompressed Zarr v3 store of float32 variables on time, lat and lon, whose coordinates count from 0.
type rawStore struct {
	path          string
	shape, chunks [3]int
}

var storeDims = []string{"time", "lat", "lon"}

func newRawStore(b *testing.B, shape, chunks [3]int, variables ...string) *rawStore {
	b.Helper()
	s, arrays := &rawStore{b.TempDir(), shape, chunks}, object{}
	for d, dim := range storeDims {
		arrays[dim] = arrayMetadata("float64", shape[d:d+1], shape[d:d+1], storeDims[d:d+1])
		values := make([]float64, shape[d])
		for i := range values {
			values[i] = float64(i)
		}
		s.write(b, dim+"/c/0", values)
	}
	for _, name := range variables {
		arrays[name] = arrayMetadata("float32", shape[:], chunks[:], storeDims)
	}
	root, err := json.Marshal(object{
		"zarr_format": 3, "node_type": "group", "consolidated_metadata": object{"kind": "inline", "metadata": arrays},
	})
	must(b, err)
	s.write(b, "zarr.json", root)
	return s
}

func arrayMetadata(dataType string, shape, chunks []int, dims []string) object {
	return object{
		"zarr_format": 3, "node_type": "array", "data_type": dataType, "shape": shape, "dimension_names": dims, "fill_value": "NaN",
		"chunk_grid":         object{"name": "regular", "configuration": object{"chunk_shape": chunks}},
		"chunk_key_encoding": object{"name": "default"},
		"codecs":             []object{{"name": "bytes", "configuration": object{"endian": "little"}}},
	}
}

// fill stores random values in the chunks of a variable's first times, at the grid's corner.
func (s *rawStore) fill(b *testing.B, variable string, chunks int) *rawStore {
	b.Helper()
	random, values := rand.New(rand.NewPCG(1, 2)), make([]float32, s.chunks[0]*s.chunks[1]*s.chunks[2])
	for t := range chunks {
		for i := range values {
			values[i] = random.Float32()
		}
		s.write(b, fmt.Sprintf("%s/c/%d/0/0", variable, t), values)
	}
	return s
}

func (s *rawStore) write(b *testing.B, key string, values any) {
	b.Helper()
	data, err := binary.Append(nil, binary.LittleEndian, values)
	must(b, err)
	path := filepath.Join(s.path, key)
	must(b, os.MkdirAll(filepath.Dir(path), 0o755))
	must(b, os.WriteFile(path, data, 0o644))
}

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// openAndQuery does all that a user's first query does, and checks its number of rows.
func openAndQuery(b *testing.B, options ravel.Options, source, sql string, wantRows int64) {
	b.Helper()
	engine := ravel.New(options)
	defer engine.Close()
	must(b, engine.Register(b.Context(), "g", source))
	result, err := engine.Query(b.Context(), sql)
	must(b, err)
	defer result.Release()
	var rows int64
	for result.Next() {
		rows += result.RecordBatch().NumRows()
	}
	if must(b, result.Err()); rows != wantRows {
		b.Fatalf("got %d rows, want %d", rows, wantRows)
	}
}
