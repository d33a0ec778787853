package spill

import (
	"cmp"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/exec/internal/sinktest"
	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/scratch"
)

func randomTiles(n, spread int) []*vec.Batch {
	random := rand.New(rand.NewPCG(1, 1))
	columns := sinktest.Table(types.Int64, types.Bool, types.Timestamp, types.Float32, types.Float64, types.String).Out
	return sinktest.RandomTiles(random, n, columns, func(c int) types.Value { return sinktest.RandomValue(random, columns[c].Type, spread) })
}

func rowsOf(t *testing.T, each func(pipe.Push) error) (rows []sinktest.Row) {
	t.Helper()
	if err := each(func(b *vec.Batch) error { rows = append(rows, sinktest.Rows(b)...); return nil }); err != nil {
		t.Fatal(err)
	}
	return rows
}

func TestRowsComeBackInOrder(t *testing.T) {
	env, tiles := sinktest.NewEnv(t, 1, 100, 1<<30), randomTiles(300, 200)
	f := NewFile(env, BufferBytes)
	for i, tile := range tiles {
		if err := f.Write(new(vec.Flattener).Flatten(tile)); err != nil {
			t.Fatal(err)
		}
		if i%100 != 99 {
			continue
		}
		want := sinktest.Rows(tiles[:i+1]...)
		if !slices.EqualFunc(rowsOf(t, f.Each), want, slices.Equal) || !slices.EqualFunc(rowsOf(t, f.Gather), want, slices.Equal) {
			t.Fatalf("the rows of %d tiles differ", i+1)
		}
	}
	if got := env.Meter.Spilled.Load(); got == 0 || got != f.disk.Size() {
		t.Errorf("counted %d bytes of %d", got, f.disk.Size())
	}
	f.Close()
	if err := f.Each(func(*vec.Batch) error { return nil }); !errors.Is(err, fault.ErrIO) {
		t.Errorf("reading a closed file gave %v", err)
	}
}

func TestTilesComeBackByHandle(t *testing.T) {
	f, tiles := scratch.NewFile(sinktest.NewEnv(t, 1, 100, 1<<30).Disk()), randomTiles(100, 200)
	defer f.Close()
	refs := map[scratch.Ref]*vec.Batch{}
	for _, tile := range tiles {
		ref, err := f.PutBatch(tile)
		if refs[ref] = tile; err != nil {
			t.Fatal(err)
		}
	}
	var decoder scratch.Decoder
	for ref, want := range refs {
		got, err := f.GetBatch(ref, &decoder)
		if err != nil || got.Footprint() != want.Footprint() || !slices.EqualFunc(sinktest.Rows(got), sinktest.Rows(want), slices.Equal) {
			t.Fatalf("the tile at %v differs: %v", ref, err)
		}
	}
}

func TestCutsEndAtOneKeyInEachPart(t *testing.T) {
	env, tiles := sinktest.NewEnv(t, 1, 100, 1<<20), randomTiles(50, 40)
	got, want := map[types.Value]int{}, map[types.Value]int{}
	for _, row := range sinktest.Rows(tiles...) {
		want[row[0]]++
	}
	var divide func(Cut, func(pipe.Push) error)
	divide = func(cut Cut, each func(pipe.Push) error) {
		parts := NewParts(env, cut)
		defer parts.Close()
		rowsOf(t, func(pipe.Push) error {
			return each(func(b *vec.Batch) error { return new(Splitter).Write(parts, b, b.Cols[:1]) })
		})
		for _, part := range parts.Written() {
			if part.Mixed {
				divide(cut.Deeper(), part.Each)
			} else {
				got[rowsOf(t, part.Each)[0][0]] = int(part.Rows())
			}
		}
	}
	divide(FirstCut(env), func(push pipe.Push) (err error) {
		for _, tile := range tiles {
			err = cmp.Or(err, push(new(vec.Flattener).Flatten(tile)))
		}
		return err
	})
	if !maps.Equal(got, want) {
		t.Errorf("the parts hold %v, want %v", got, want)
	}
}
