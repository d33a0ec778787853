package stored

import (
	"cmp"
	"context"
	"iter"
	"sync"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/scratch"
)

// pageCells is what is read at once, so it bounds the cost of reading one cell.
const pageCells = 8 << 10

// chunk is where a chunk's cells are: in C order, in pages of which all but the last are full.
type chunk []scratch.Ref

var buffers = sync.Pool{New: func() any { return new([]byte) }}

func putChunk(to *store, values *vec.Vector) (c chunk, err error) {
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	for lo := 0; lo < values.Len(); lo += pageCells {
		*buffer = scratch.AppendValues((*buffer)[:0], values, lo, min(pageCells, values.Len()-lo))
		ref, err := to.put(*buffer)
		if err != nil {
			return nil, err
		}
		c = append(c, ref)
	}
	return c, nil
}

// cells is the grid.Cells of a stored column.
type cells struct {
	shelf  *scratch.Shelf
	kind   types.Type
	edges  []grid.Edges
	chunks []chunk // in C order
}

func (c *cells) Type() types.Type                              { return c.kind }
func (c *cells) Edges() []grid.Edges                           { return c.edges }
func (*cells) Remote() bool                                    { return false }
func (*cells) Arrays(grid.Box) iter.Seq2[grid.Cells, grid.Box] { return grid.NoArrays }

func (c *cells) Read(ctx context.Context, _ grid.Worker, box grid.Box, dst *vec.Vector) error {
	dst.Reset(c.kind, box.Cells())
	r := &reading{cells: c, ctx: ctx, dst: dst, buffer: buffers.Get().(*[]byte), within: make([]part, len(box))}
	defer buffers.Put(r.buffer)
	for d, positions := range box {
		r.parts, r.lengths = append(r.parts, partsOf(c.edges[d], positions)), append(r.lengths, positions.Len())
	}
	r.eachChunk(0, 0, 1)
	return r.err
}

// run is cells, or positions, that are consecutive both in a chunk and in the box.
type run struct{ from, to, n int }

// part is the positions of a box that are in one chunk, along one dimension.
type part struct {
	chunk, length int
	runs          []run
}

func partsOf(edges grid.Edges, positions grid.Ranges) (parts []part) {
	to := 0
	for _, r := range positions {
		for r.Lo < r.Hi {
			number := edges.Find(r.Lo)
			bounds := edges.Chunk(number)
			if len(parts) == 0 || parts[len(parts)-1].chunk != number {
				parts = append(parts, part{chunk: number, length: bounds.Len()})
			}
			last, n := &parts[len(parts)-1], min(r.Hi, bounds.Hi)-r.Lo
			last.runs = append(last.runs, run{r.Lo - bounds.Lo, to, n})
			r.Lo, to = r.Lo+n, to+n
		}
	}
	return parts
}

// reading is one Read. It goes through each chunk in order, and so comes to a page once.
type reading struct {
	*cells
	ctx     context.Context
	dst     *vec.Vector
	parts   [][]part // along each dimension
	lengths []int    // of the box
	err     error

	// The chunk being read.
	within  []part
	pages   chunk
	size    int
	pending run

	// Its page that is open, with the texts decoded if it has them.
	page   int
	block  []byte
	buffer *[]byte
	texts  vec.Vector
}

func (r *reading) eachChunk(d, number, size int) {
	if d == len(r.parts) {
		r.pages, r.size, r.page, r.pending = r.chunks[number], size, -1, run{}
		r.eachRun(0, 0, 0)
		r.copy(r.pending)
		r.err = cmp.Or(r.err, r.ctx.Err())
		return
	}
	for i := 0; i < len(r.parts[d]) && r.err == nil; i++ {
		p := r.parts[d][i]
		r.within[d] = p
		r.eachChunk(d+1, number*r.edges[d].Count()+p.chunk, size*p.length)
	}
}

func (r *reading) eachRun(d, from, to int) {
	from, to = from*r.within[d].length, to*r.lengths[d]
	for _, along := range r.within[d].runs {
		switch next, last := (run{from + along.from, to + along.to, along.n}), &r.pending; {
		case d+1 < len(r.within):
			for i := range next.n {
				r.eachRun(d+1, next.from+i, next.to+i)
			}
		case last.from+last.n == next.from && last.to+last.n == next.to:
			last.n += next.n
		default:
			r.copy(*last)
			*last = next
		}
	}
}

func (r *reading) copy(cells run) {
	for cells.n > 0 && r.err == nil {
		page, from := cells.from/pageCells, cells.from%pageCells
		total := min(pageCells, r.size-page*pageCells)
		if r.open(page, total); r.err != nil {
			return
		}
		n := min(cells.n, total-from)
		if r.kind.Layout() != types.AsString {
			scratch.SomeValues(r.dst, cells.to, r.block, total, from, n)
		} else if copy(vec.Values[string](r.dst)[cells.to:], vec.Values[string](&r.texts)[from:][:n]); r.texts.Nulls != nil {
			copy(r.dst.MakeNulls()[cells.to:], r.texts.Nulls[from:][:n])
		}
		cells = run{cells.from + n, cells.to + n, cells.n - n}
	}
}

func (r *reading) open(page, total int) {
	if page == r.page {
		return
	}
	r.page = page
	if r.block, r.err = r.shelf.View(r.pages[page], r.buffer); r.err == nil && r.kind.Layout() == types.AsString {
		in := scratch.Reader(r.block)
		r.texts.Reset(r.kind, total)
		in.Values(&r.texts, 0, total)
	}
}
