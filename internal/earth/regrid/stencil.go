package regrid

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"math"
	"slices"
	"sync"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/earth/remap"
)

// stencil is the cells of a variable that has weights for each target.
type stencil struct {
	*origin
	weights *remap.Weights // whose sources are the numbers of the source's places
	targets []grid.Edges

	mu      sync.Mutex
	routes  map[string]*route // by box of targets: a scan comes back to each at every time
	entries int
}

// route is how to compute a box of targets.
type route struct {
	pieces  []*piece
	outside []int32 // the targets that have no terms
}

// piece is a box of places within one chunk of the source, and what its cells add to the targets.
type piece struct {
	block   []grid.Range
	entries []entry
}

type entry struct {
	target, cell int32 // within their boxes
	share        float64
}

// Edges implements grid.Cells.
func (s *stencil) Edges() []grid.Edges { return slices.Concat(s.chunks[:s.others], s.targets) }

func lengthsOf(edges []grid.Edges) []int {
	lengths := make([]int, len(edges))
	for d, e := range edges {
		lengths[d] = e.Len
	}
	return lengths
}

// locate turns a cell's number into its positions, and returns the number of its chunk.
func locate(cell int, chunks []grid.Edges, positions []int) (chunk int) {
	for d := len(chunks) - 1; d >= 0; d-- {
		positions[d], cell = cell%chunks[d].Len, cell/chunks[d].Len
	}
	for d, e := range chunks {
		chunk = chunk*e.Count() + e.Find(positions[d])
	}
	return chunk
}

func (s *stencil) routeTo(targets grid.Box) *route {
	key := fmt.Sprint(targets)
	s.mu.Lock()
	defer s.mu.Unlock()
	if r := s.routes[key]; r != nil {
		return r
	}
	if s.routes == nil || s.entries > len(s.weights.Terms)+s.weights.Len() { // only if boxes overlap
		s.routes, s.entries = map[string]*route{}, 0
	}
	s.routes[key] = s.newRoute(targets)
	return s.routes[key]
}

func (s *stencil) newRoute(targets grid.Box) *route {
	chunks := s.chunks[s.others:]
	// A large chunk is read in bands.
	band, r := readCells, new(route)
	for _, e := range chunks[1:] {
		band = max(band/max(e.Chunk(0).Len(), 1), 1)
	}
	byPlace, positions, target := map[[2]int]*piece{}, make([]int, len(chunks)), int32(0)
	for run := range targets.Flat(lengthsOf(s.targets)) {
		for i := run.Lo; i < run.Hi; i, target = i+1, target+1 {
			if s.entries += max(len(s.weights.Of(i)), 1); len(s.weights.Of(i)) == 0 {
				r.outside = append(r.outside, target)
			}
			for _, term := range s.weights.Of(i) {
				place := [2]int{locate(term.Source, chunks, positions)}
				place[1] = (positions[0] - chunks[0].Chunk(chunks[0].Find(positions[0])).Lo) / band
				if byPlace[place] == nil {
					byPlace[place] = &piece{block: slices.Repeat([]grid.Range{{Lo: math.MaxInt}}, len(chunks))}
				}
				byPlace[place].add(positions, entry{target, int32(term.Source), term.Share})
			}
		}
	}
	for _, place := range slices.SortedFunc(maps.Keys(byPlace), func(a, b [2]int) int { return slices.Compare(a[:], b[:]) }) {
		p := byPlace[place]
		for i, e := range p.entries {
			locate(int(e.cell), chunks, positions)
			cell := 0
			for d, within := range p.block {
				cell = cell*within.Len() + positions[d] - within.Lo
			}
			p.entries[i].cell = int32(cell)
		}
		r.pieces = append(r.pieces, p)
	}
	return r
}

func (p *piece) add(positions []int, e entry) {
	for d, at := range positions {
		p.block[d] = grid.Range{Lo: min(p.block[d].Lo, at), Hi: max(p.block[d].Hi, at+1)}
	}
	p.entries = append(p.entries, e)
}

// Arrays implements grid.Cells.
func (s *stencil) Arrays(box grid.Box) iter.Seq2[grid.Cells, grid.Box] {
	var boxes []grid.Box
	for _, p := range s.routeTo(box[s.others:]).pieces {
		boxes = append(boxes, grid.BoxOf(p.block))
	}
	return s.arrays(box[:s.others], boxes...)
}

// Read implements grid.Cells. It finishes with one chunk of the source before it opens the next.
func (s *stencil) Read(ctx context.Context, w grid.Worker, box grid.Box, dst *vec.Vector) error {
	r, field, b := s.routeTo(box[s.others:]), box[s.others:].Cells(), s.buffers.Get().(*buffer)
	defer s.buffers.Put(b)
	dst.Fill(types.NullOf(s.result), box.Cells())
	b.sums = vec.Resize(b.sums, box.Cells())
	clear(b.sums)
	for _, p := range r.pieces {
		places := grid.BoxOf(p.block)
		size := places.Cells()
		for before, slab := range box[:s.others].Slabs(readCells / size) {
			values, err := s.read(ctx, w, slab, places, b)
			if err != nil {
				return err
			}
			switch s.result.Kind {
			case types.Float32:
				addTo(b.sums[before*field:], field, vec.Values[float32](values), size, p.entries)
			case types.Float64:
				addTo(b.sums[before*field:], field, b.asDoubles(values), size, p.entries)
			default: // which only the nearest cell can give
				for f := range slab.Cells() {
					for _, e := range p.entries {
						dst.Set((before+f)*field+int(e.target), values.Value(f*size+int(e.cell)))
					}
				}
			}
		}
	}
	for sums := range slices.Chunk(b.sums, field) {
		for _, target := range r.outside {
			sums[target] = math.NaN()
		}
	}
	switch s.result.Kind {
	case types.Float64:
		copy(vec.Values[float64](dst), b.sums)
	case types.Float32:
		floats := vec.Values[float32](dst)
		for i, sum := range b.sums {
			floats[i] = float32(sum)
		}
	}
	return nil
}

func addTo[T remap.Float](sums []float64, field int, values []T, size int, entries []entry) {
	for ; len(values) > 0; sums, values = sums[field:], values[size:] {
		for _, e := range entries {
			sums[e.target] += float64(e.share * float64(values[e.cell]))
		}
	}
}
