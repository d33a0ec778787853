package join

import (
	"math/bits"
	"slices"

	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/internal/base/shortcut"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/scratch"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// sparse is the share of the keys, as one in so many, below which those that match are gathered rather than masked.
const sparse = 4

// listing is the pairs that a tile's keys make: cells, numbered over the keys' dimensions alone, and rows of the table.
type listing struct {
	cells, rows []int32
	// inPlace is set instead if the tile is better left as it is, or makes too many pairs to list.
	inPlace bool
}

// gatherer joins tiles of which few cells match, or some match several rows. It folds the
// dimensions that the keys vary along into one of pairs, and keeps the rest: some
// hours of a map become those hours of each station, with the stations' columns broadcast.
type gatherer struct {
	// Tiles come back to the same places on a map, so listings are kept by the keys' values.
	known      map[string]*listing
	knownBytes int
	name       []byte
	scratch    listing
	stamps     []vec.Stamp
	current    *listing
	pairs      grid.Range // of those, that are being produced
	// edition changes with the pairs, and shown is the one that the right's columns hold.
	edition, shown int

	right     []*vec.Vector
	columns   []foldedColumn // the last is the mask
	out       vec.Batch
	sieve     vec.Sieve
	keyShape  vec.Shape
	positions []int32
}

// foldedColumn is a column of the left at the pairs' cells.
type foldedColumn struct {
	vec.Vector
	// What the indexes, and the values, were made from.
	edition int
	shape   vec.Shape
	dims    vec.Dims
	stamp   vec.Stamp
	indexes offsetSum
}

// gathers reports whether each pair that the join keeps stands alone, so that a tile need not be accounted for as a whole.
func (t *table) gathers() bool {
	alone := t.Node.Kind == plan.Inner || t.Node.Kind == plan.Semi && t.Node.Cond == nil
	return alone && t.index != nil && t.rounds == nil && !t.Env.Off.Has(shortcut.GatheredPairs)
}

// listingFor returns the pairs of a tile's keys, which vary along dims.
func (p *prober) listingFor(keys *vec.Batch, dims vec.Dims) *listing {
	g := p.gatherer
	if !changed(&g.stamps, keys.Cols...) {
		return g.current
	}
	g.edition++
	named := g.nameKeys(keys, dims)
	if g.current = g.known[string(g.name)]; named && g.current != nil {
		return g.current
	}
	g.current = p.list(p.finder.find(keys.Cols, keys.Shape))
	if size := len(g.name) + 8*len(g.current.cells) + 128; named && g.knownBytes+size < p.listingRoom() {
		g.knownBytes += size
		g.known[string(g.name)] = &listing{slices.Clone(g.current.cells), slices.Clone(g.current.rows), g.current.inPlace}
	}
	return g.current
}

// listingRoom is the bytes that one worker's listings may take: what the table's rows were charged for, and little more.
func (t *table) listingRoom() int { return t.rows*indexBytesPerRow/t.Env.Threads + 1<<19 }

// nameKeys sets name to the keys' values, if they are far fewer than their cells.
func (g *gatherer) nameKeys(keys *vec.Batch, dims vec.Dims) bool {
	g.name = g.name[:0]
	for _, key := range keys.Cols {
		if 4*key.Len() > keys.Shape.Cells(dims) {
			return false
		}
		g.name = scratch.AppendNumbers(g.name, int(key.Dims))
		for d, extent := range keys.Shape {
			if key.Dims.Has(d) {
				g.name = scratch.AppendNumbers(g.name, extent)
			}
		}
		g.name = scratch.AppendValues(g.name, key, 0, key.Len())
	}
	return true
}

func (p *prober) list(groups []int32) *listing {
	l, most := &p.gatherer.scratch, len(groups)/sparse
	if !p.unique && p.kind.Pairs() {
		most = len(groups) + 4*p.Env.BatchCells
	}
	l.cells, l.rows, l.inPlace = l.cells[:0], l.rows[:0], false
	for cell, group := range groups {
		if group < 0 {
			continue
		}
		i, end := p.group(group)
		if !p.kind.Pairs() {
			end = min(end, i+1)
		}
		if len(l.cells)+int(end-i) > most {
			l.cells, l.rows, l.inPlace = l.cells[:0], l.rows[:0], true
			break
		}
		for ; i < end; i++ {
			l.cells, l.rows = append(l.cells, int32(cell)), append(l.rows, p.member(i))
		}
	}
	return l
}

// probeListed produces a listing's pairs, in tiles of about a batch.
func (p *prober) probeListed(b *vec.Batch, l *listing, dims vec.Dims, push pipe.Push) error {
	g, step := p.gatherer, max(1, max(p.Env.BatchCells, b.Cells())/b.Shape.Cells(^dims))
	for lo := 0; lo < len(l.cells); lo += step {
		hi := min(lo+step, len(l.cells))
		if some := (grid.Range{Lo: lo, Hi: hi}); some != g.pairs {
			g.pairs, g.edition = some, g.edition+1
		}
		left, along := g.fold(b, l.cells[lo:hi], dims)
		if g.shown != g.edition {
			p.gather(g.right, l.rows[lo:hi], along)
			g.shown = g.edition
		}
		if left == nil {
			continue
		}
		var err error
		if p.kind.Pairs() {
			left, err = p.test(left, g.right, nil)
		}
		if left != nil {
			err = push(left)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// fold returns a tile at some cells of dims, which lie along the last of those, or nil if all are masked.
func (g *gatherer) fold(b *vec.Batch, cells []int32, dims vec.Dims) (_ *vec.Batch, along vec.Dims) {
	last := bits.Len32(uint32(dims)) - 1
	g.out.Shape, g.keyShape = append(g.out.Shape[:0], b.Shape...), append(g.keyShape[:0], b.Shape...)
	for d := range b.Shape {
		if dims.Has(d) {
			g.out.Shape[d] = 1
		} else {
			g.keyShape[d] = 1
		}
	}
	g.out.Shape[last], g.out.Cols = len(cells), g.out.Cols[:0]
	for c, col := range b.Cols {
		g.out.Cols = append(g.out.Cols, g.foldColumn(&g.columns[c], col, b.Shape, cells, dims))
	}
	if b.Mask == nil {
		return &g.out, vec.Dim(last)
	}
	return g.sieve.Mask(&g.out, g.foldColumn(&g.columns[len(b.Cols)], b.Mask, b.Shape, cells, dims)), vec.Dim(last)
}

func (g *gatherer) foldColumn(f *foldedColumn, col *vec.Vector, shape vec.Shape, cells []int32, dims vec.Dims) *vec.Vector {
	if col.Dims&dims == 0 {
		return col
	}
	along := vec.Dim(bits.Len32(uint32(dims)) - 1)
	outDims := col.Dims&^dims | along
	if shape.Varying(col.Dims) == shape.Varying(dims) {
		if f.edition != g.edition || f.stamp != col.Stamp() {
			f.Gather(col, cells)
		}
		f.edition, f.shape, f.stamp, f.Dims = g.edition, f.shape[:0], col.Stamp(), outDims
		return &f.Vector
	}
	if f.edition != g.edition || f.dims != col.Dims || !slices.Equal(f.shape, shape) {
		f.edition, f.dims, f.shape, f.stamp = g.edition, col.Dims, append(f.shape[:0], shape...), vec.Stamp{}
		f.indexes.reset(g.out.Shape, outDims)
		for d, stride := len(shape)-1, 1; d >= 0; d-- {
			switch {
			case !col.Dims.Has(d) || shape[d] == 1:
				continue
			case dims.Has(d):
				g.positions = vec.Locate(g.positions, cells, g.keyShape, vec.Dim(d))
				f.indexes.add(g.positions, along, int32(stride))
			default:
				g.positions = grid.AppendPositions(g.positions[:0], grid.Ranges{{Hi: shape[d]}})
				f.indexes.add(g.positions, vec.Dim(d), int32(stride))
			}
			stride *= shape[d]
		}
	}
	if f.stamp != col.Stamp() {
		f.Gather(col, f.indexes.total)
		f.stamp, f.Dims = col.Stamp(), outDims
	}
	return &f.Vector
}
