package spill

import (
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/meter"
)

func create(tb testing.TB) (*File, *pipe.Env) {
	tb.Helper()
	env := &pipe.Env{TempDir: tb.TempDir(), Meter: new(meter.Operator)}
	f, err := Create(env)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(f.Close)
	return f, env
}

func randomBatch(random *rand.Rand, n int) *vec.Batch {
	b := vec.Table(n)
	for _, kind := range []types.Kind{types.Bool, types.Timestamp, types.Float32, types.Float64, types.String} {
		col, nulls := vec.New(types.Of(kind), n), float64(random.IntN(2))/4
		for i := range n {
			k := random.IntN(200)
			col.Set(i, types.Value{Int: int64(k % 2), Float: float64(k), Text: strings.Repeat("é", k), Null: random.Float64() < nulls})
		}
		b.Cols = append(b.Cols, col)
	}
	return b
}

func TestBatchesComeBackInOrder(t *testing.T) {
	f, env := create(t)
	random := rand.New(rand.NewPCG(1, 1))
	var written []*vec.Batch
	for _, n := range []int{3, 5000, 1, 200} {
		written = append(written, randomBatch(random, n))
		if err := f.Write(written[len(written)-1]); err != nil {
			t.Fatal(err)
		}
		read := 0
		err := f.Each(func(b *vec.Batch) error {
			for c, want := range written[read].Cols {
				for i := range max(want.Len(), b.Cells()) {
					if got := b.Cols[c].Value(i); got != want.Value(i) {
						t.Fatalf("batch %d, column %d, row %d: got %v, want %v", read, c, i, got, want.Value(i))
					}
				}
			}
			read++
			return nil
		})
		if err != nil || read != len(written) {
			t.Fatalf("read %d of %d batches: %v", read, len(written), err)
		}
	}
	info, err := f.disk.file.Stat()
	if err != nil || info.Size() != env.Meter.Spilled.Load() || f.Rows() != 5204 {
		t.Errorf("counted %d bytes and %d rows: %v", env.Meter.Spilled.Load(), f.Rows(), err)
	}
	f.Close()
	if left, _ := os.ReadDir(env.TempDir); len(left) > 0 {
		t.Error("Close left the file")
	}
}

func TestFailuresAreIOErrors(t *testing.T) {
	if _, err := Create(&pipe.Env{TempDir: filepath.Join(t.TempDir(), "absent")}); !errors.Is(err, fault.ErrIO) {
		t.Errorf("creating in no folder gave %v", err)
	}
	f, _ := create(t)
	b := randomBatch(rand.New(rand.NewPCG(1, 1)), 1000)
	if err := f.Write(b); err != nil {
		t.Fatal(err)
	}
	r, err := f.Reader()
	if err != nil {
		t.Fatal(err)
	}
	f.Close()
	if _, err := r.Next(); !errors.Is(err, fault.ErrIO) {
		t.Errorf("reading a closed file gave %v", err)
	}
	if err := f.Write(b); !errors.Is(err, fault.ErrIO) {
		t.Errorf("writing a closed file gave %v", err)
	}
}

func BenchmarkRoundTrip(b *testing.B) {
	const batches = 256
	batch := vec.Table(4096, vec.New(types.Of(types.Int64), 4096))
	b.SetBytes(batches * batch.Cols[0].Footprint())
	b.ReportAllocs()
	for b.Loop() {
		f, _ := create(b)
		for range batches {
			if err := f.Write(batch); err != nil {
				b.Fatal(err)
			}
		}
		if err := f.Each(func(*vec.Batch) error { return nil }); err != nil {
			b.Fatal(err)
		}
		f.Close()
	}
}
