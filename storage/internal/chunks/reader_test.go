package chunks

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/cache"
	"github.com/ravelsql/ravel/internal/run/meter"
)

const plenty = 1 << 40

func randomBox(random *rand.Rand, shape []int) grid.Box {
	box := boxOf(shape...)
	for d, length := range shape {
		if random.IntN(3) == 0 {
			continue
		}
		box[d] = nil
		for lo := random.IntN(length); lo < length; {
			hi := lo + 1 + random.IntN(length-lo)
			box[d], lo = append(box[d], grid.Range{Lo: lo, Hi: hi}), hi+1+random.IntN(length)
		}
	}
	return box
}

func randomFake(random *rand.Rand, shape []int) *fake {
	f := &fake{
		shape: shape, compressed: random.IntN(2) == 0, isRemote: random.IntN(3) == 0,
		kind: []types.Kind{types.Int32, types.Float32, types.Float64}[random.IntN(3)],
	}
	for _, length := range shape {
		f.chunk = append(f.chunk, []int{length, 1 + length/8 + random.IntN(length+1)}[random.IntN(2)])
	}
	if random.IntN(2) == 0 {
		f.absent = func(index []int) bool { return len(index) == 0 || (index[0]+index[len(index)-1])%3 == 1 }
	}
	return f
}

func randomShape(random *rand.Rand, rank int) []int {
	shape := make([]int, rank)
	for d := range shape {
		shape[d] = 1 + random.IntN(7)
	}
	return shape
}

// checkBoxes reads random boxes with one reader, and compares each cell with want, which gives fakeMissing for NULL.
func checkBoxes(t *testing.T, random *rand.Rand, v *grid.Variable, shape []int, want func(place []int) int) {
	t.Helper()
	access := grid.Access(random.IntN(3))
	r := newSession(t, 8<<20).NewReader(v, access, new(meter.Clock))
	defer r.Close()
	var dst vec.Vector
	for range 4 {
		box := randomBox(random, shape)
		must(t, r.Read(t.Context(), box, &dst))
		i := 0
		for place := range positions(box) {
			got := dst.Value(i)
			if number := want(place); got.Type != v.Type || got.Null != (number == fakeMissing) || !got.Null && int(got.Int)+int(got.Float) != number {
				t.Fatalf("chunks %v, access %d, box %v, place %v: got %v, want %d", v.Chunks, access, box, place, got, number)
			}
			i++
		}
		if dst.Len() != i {
			t.Fatalf("got %d values, want %d", dst.Len(), i)
		}
	}
}

func TestAnyBoxOfAnArray(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 600 {
		shape := randomShape(random, i%5)
		if i%100 == 0 {
			shape = [][]int{{40, 3000}, {150000}, {30000, 3}}[i/100%3] // with long runs, wide gaps and many runs
		}
		f := randomFake(random, shape)
		checkBoxes(t, random, f.variable(t), shape, f.value)
	}
}

func TestAnyBoxOfJoinedFiles(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for i := range 300 {
		shape := randomShape(random, 1+i%3)
		axis, stacked := random.IntN(len(shape)), i%4 == 0
		var files []*fake
		var parts []grid.Cells
		var starts grid.Edges
		for n := range 1 + random.IntN(4) {
			lengths, routes := slices.Clone(shape), make([]Route, len(shape))
			for d := range routes {
				routes[d].Axis = d
			}
			lengths[axis] = 1 + random.IntN(4)
			own := slices.Clone(lengths)
			if stacked { // and so repeated along the axis
				own, routes = slices.Delete(own, axis, axis+1), slices.Delete(routes, axis, axis+1)
			}
			f := randomFake(random, own)
			f.base, files = 1000*n, append(files, f)
			parts = append(parts, Map(f.variable(t).Cells, routes, lengths, types.Of(types.Float64)).Simplest())
			if n > 0 && random.IntN(6) == 0 {
				parts[n] = nil
			}
			starts.Starts, starts.Len = append(starts.Starts, starts.Len), starts.Len+lengths[axis]
		}
		shape[axis] = starts.Len
		checkBoxes(t, random, variableOf(Join(axis, starts, parts)), shape, func(place []int) int {
			n := starts.Find(place[axis])
			if parts[n] == nil {
				return fakeMissing
			}
			place = slices.Clone(place)
			if place[axis] -= starts.Starts[n]; stacked {
				place = slices.Delete(place, axis, axis+1)
			}
			return files[n].value(place)
		})
	}
}

// countingBlocks holds each row's own number.
type countingBlocks struct{ edges grid.Edges }

func (b countingBlocks) ReadBlock(_ context.Context, i int, dst *vec.Vector, _ *meter.Clock) error {
	rows := b.edges.Chunk(i)
	dst.Reset(types.Of(types.Int64), rows.Len())
	for row := rows.Lo; row < rows.Hi; row++ {
		dst.Set(row-rows.Lo, types.Value{Int: int64(row), Null: row == fakeMissing})
	}
	return nil
}

func TestAnyBoxOfBlocks(t *testing.T) {
	random, edges := rand.New(rand.NewPCG(5, 6)), grid.Edges{Len: 30, Starts: []int{0, 2, 9, 10, 25}}
	v := &grid.Variable{Type: types.Of(types.Int64), Cells: &Blocks{Kind: types.Of(types.Int64), Rows: edges, Decode: countingBlocks{edges}.ReadBlock}, Chunks: []grid.Edges{edges}}
	for range 50 {
		checkBoxes(t, random, v, []int{edges.Len}, func(place []int) int { return place[0] })
	}
}

func rows(lo, hi, width int) grid.Box { return grid.Box{{{Lo: lo, Hi: hi}}, {{Hi: width}}} }

func TestSplitChunkIsDecodedAndCountedOnce(t *testing.T) {
	for _, compressed := range []bool{false, true} {
		f := &fake{shape: []int{8, 50}, chunk: []int{8, 50}, compressed: compressed}
		v, s := f.variable(t), newSession(t, plenty)
		clocks := make([]meter.Clock, 8)
		var workers sync.WaitGroup
		for i := range clocks {
			workers.Go(func() {
				r := s.NewReader(v, grid.Split, &clocks[i])
				defer r.Close()
				if err := r.Read(t.Context(), rows(i, i+1, 50), new(vec.Vector)); err != nil {
					t.Error(err)
				}
			})
		}
		workers.Wait()
		var read, used int64
		for _, clock := range clocks {
			read, used = read+clock.ChunksRead, used+clock.BytesUsed
		}
		if read != 1 || used != 1600 || compressed && f.decodes.Load() != 1 {
			t.Errorf("compressed %v: counted %d chunks and %d bytes used, in %d decodes", compressed, read, used, f.decodes.Load())
		}
	}
}

func TestLargeChunkIsReadByRangeWithoutAllocating(t *testing.T) {
	f := &fake{shape: []int{300, 1000}, chunk: []int{300, 1000}}
	s, clock := newSession(t, plenty), new(meter.Clock)
	r := s.NewReader(f.variable(t), grid.Once, clock)
	defer r.Close()
	var dst vec.Vector
	box := rows(10, 20, 1000)
	if allocations := testing.AllocsPerRun(4, func() { must(t, r.Read(t.Context(), box, &dst)) }); allocations > 1 {
		t.Errorf("%v allocations for each read, where the file itself makes at most one", allocations)
	}
	if f.longest.Load() != 40_000 || clock.BytesRead != 5*40_000 || s.memory.Peak() != 0 {
		t.Errorf("read %d bytes, up to %d at once, and reserved %d", clock.BytesRead, f.longest.Load(), s.memory.Peak())
	}
}

func TestCacheKeepsWithinItsShareAndKeepsWhatIsInUse(t *testing.T) {
	const limit = 1 << 20
	f := &fake{shape: []int{80, 2500}, chunk: []int{2, 2500}, compressed: true}
	s := newSession(t, limit)
	r := s.NewReader(f.variable(t), grid.Revisited, nil)
	defer r.Close()
	for row := range 79 {
		for range 3 {
			must(t, r.Read(t.Context(), rows(row, row+2, 10), new(vec.Vector)))
		}
	}
	if f.decodes.Load() != 40 || s.memory.Peak() > limit/4+2*20_000 {
		t.Errorf("%d decodes of 40 chunks, with a peak of %d bytes", f.decodes.Load(), s.memory.Peak())
	}
}

func TestCacheGrowsForChunksThatLieAcrossTheReads(t *testing.T) {
	const height, series, chunkBytes = 100, 40, 100 * 5 * 4
	for _, compressed := range []bool{false, true} {
		for limit, mostPasses := range map[int64]int64{plenty: patience + 3, 2 * series * chunkBytes: height} {
			f := &fake{shape: []int{height, 5 * series}, chunk: []int{height, 5}, compressed: compressed}
			s := newSession(t, limit)
			s.decoded, s.cacheShare = cache.NewSpace[cacheKey, decoded](s.owner, cache.Room{Bytes: 8 * chunkBytes}), 2*chunkBytes
			r := s.NewReader(f.variable(t), grid.Revisited, nil)
			for row := range height {
				var dst vec.Vector
				if must(t, r.Read(t.Context(), rows(row, row+1, 5*series), &dst)); dst.Value(77).Int != int64(f.value([]int{row, 77})) {
					t.Fatalf("row %d has %v", row, dst.Value(77))
				}
			}
			if r.Close(); f.reads.Load() > mostPasses*series || s.memory.Peak() > limit/2 {
				t.Errorf("compressed %v, within %d bytes: %d reads of %d chunks, with a peak of %d", compressed, limit, f.reads.Load(), series, s.memory.Peak())
			}
		}
	}
}

func TestChunkOverTheMemoryLimit(t *testing.T) {
	f := &fake{shape: []int{10, 1000}, chunk: []int{10, 1000}, compressed: true}
	for _, access := range []grid.Access{grid.Once, grid.Split} {
		err := newSession(t, 30_000).NewReader(f.variable(t), access, nil).Read(t.Context(), rows(0, 1, 1), new(vec.Vector))
		if !errors.Is(err, fault.ErrMemory) || f.reads.Load() != 0 {
			t.Errorf("got %v after %d reads", err, f.reads.Load())
		}
	}
}

func TestAChunkIsRefusedBeforeItIsDecodedOrNotAtAll(t *testing.T) {
	const chunkBytes = 40_000
	for _, access := range []grid.Access{grid.Once, grid.Split, grid.Revisited} {
		for limit := int64(chunkBytes); limit < 3*chunkBytes; limit += chunkBytes / 8 {
			f := &fake{shape: []int{10, 1000}, chunk: []int{10, 1000}, compressed: true, isRemote: limit%2000 == 0}
			r := newSession(t, limit).NewReader(f.variable(t), access, nil)
			err := r.Read(t.Context(), rows(0, 1, 1), new(vec.Vector))
			r.Close()
			if fits := limit > 2*chunkBytes+cache.EntryBytes; err != nil && (fits || f.decodes.Load() > 0) {
				t.Errorf("access %d within %d bytes: %v, after %d decodings", access, limit, err, f.decodes.Load())
			}
		}
	}
}

func TestErrorNamesItsChunkAndIsNotRemembered(t *testing.T) {
	for i := range 6 {
		f := &fake{shape: []int{4, 4}, chunk: []int{2, 2}, compressed: true, isRemote: i >= 3}
		f.beforeRead = func(context.Context) error { return fault.New(fault.ErrIO, "broken") }
		r := newSession(t, plenty).NewReader(f.variable(t), grid.Access(i%3), nil)
		err := r.Read(t.Context(), rows(2, 3, 1), new(vec.Vector))
		if in, ok := errors.AsType[*fault.InChunk](err); !ok || !errors.Is(err, fault.ErrIO) || in.Source+in.Variable+in.Key != "storev[1 0]" {
			t.Errorf("got %v", err)
		}
		f.beforeRead = nil
		must(t, r.Read(t.Context(), rows(2, 3, 1), new(vec.Vector)))
		r.Close()
	}
}

func TestWarnsOnlyIfAllChunksAreAbsent(t *testing.T) {
	for _, c := range []struct{ present, asked, warnings int }{{-1, 4, 1}, {-1, 3, 0}, {2, 4, 0}} {
		f := &fake{shape: []int{4, 1}, chunk: []int{1, 1}, absent: func(index []int) bool { return index[0] != c.present }}
		s, clock := newSession(t, plenty), new(meter.Clock)
		r := s.NewReader(f.variable(t), grid.Revisited, clock)
		for range 2 {
			must(t, r.Read(t.Context(), rows(0, c.asked, 1), new(vec.Vector)))
		}
		r.Close()
		warnings := s.Close()
		if strings.Count(strings.Join(warnings, ""), "every chunk of v is absent") != c.warnings || int(clock.ChunksAbsent+clock.ChunksRead) != c.asked {
			t.Errorf("%+v: got %q, and counted %+v", c, warnings, clock.Counts)
		}
	}
}

func TestAxisIsReadOnceAndSurvivesCancellation(t *testing.T) {
	f := &fake{shape: []int{100}, chunk: []int{7}, compressed: true}
	ctx, cancel := context.WithCancel(t.Context())
	f.beforeRead = func(ctx context.Context) error { cancel(); return ctx.Err() }
	v, session := f.variable(t), newSession(t, plenty)
	v.Axis = grid.NewLazy[*vec.Vector]()
	axis := func(ctx context.Context) (*vec.Vector, error) { return session.Axis(ctx, v) }
	if _, err := axis(ctx); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	values, err := axis(t.Context())
	must(t, err)
	if again, _ := axis(t.Context()); again != values || values.Len() != 100 || values.Value(99).Int != 99 || !values.IsNull(fakeMissing) || values.IsNull(53) {
		t.Errorf("got %v with NULLs %v", vec.Values[int64](values), values.Nulls)
	}
}

func BenchmarkRead(b *testing.B) {
	for name, width := range map[string]int{"whole rows": 1000, "narrow gaps": 900, "one column": 1} {
		b.Run(name, func(b *testing.B) {
			f := &fake{shape: []int{256, 1000}, chunk: []int{256, 1000}, kind: types.Float32}
			r := newSession(b, plenty).NewReader(f.variable(b), grid.Once, new(meter.Clock))
			defer r.Close()
			var dst vec.Vector
			box := rows(32, 64, width)
			b.SetBytes(int64(4 * box.Cells()))
			b.ReportAllocs()
			for b.Loop() {
				must(b, r.Read(b.Context(), box, &dst))
			}
		})
	}
}
