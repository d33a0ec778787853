package places

import (
	"context"
	"iter"
	"sync"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/earth/projection"
	"github.com/ravelsql/ravel/internal/run/budget"
)

// formula fills dst with a value for each cell of a block, row by row.
type formula func(dst []float64, g *projection.Grid, rows, columns grid.Range)

// Computed is the grid.Cells of a value that follows from a projection, over y and x.
type Computed struct {
	y, x       *grid.Variable
	edges      []grid.Edges // those of the data, so that a scan's blocks stay as they are
	projection *projection.Projection
	axes       *grid.Lazy[*projection.Grid]
	formula    formula
	kept       *keptTiles // nil if each cell is read once
}

func (c *Computed) variable(name string, f formula) *grid.Variable {
	cells := *c
	cells.formula, cells.kept = f, nil
	return &grid.Variable{
		Name: name, Role: grid.Coordinate, Hidden: true, Type: c.Type(),
		Dims: []*grid.Dim{c.y.Dims[0], c.x.Dims[0]}, Chunks: c.edges, Seekable: true, Cells: &cells,
	}
}

// Type implements grid.Cells.
func (*Computed) Type() types.Type { return types.Of(types.Float64) }

// Edges implements grid.Cells.
func (c *Computed) Edges() []grid.Edges { return c.edges }

// Remote implements grid.Cells.
func (*Computed) Remote() bool { return false }

// Arrays implements grid.Cells.
func (*Computed) Arrays(grid.Box) iter.Seq2[grid.Cells, grid.Box] { return grid.NoArrays }

// Grid returns the projection with its axes.
func (c *Computed) Grid(ctx context.Context, session grid.Session) (*projection.Grid, error) {
	return c.load(ctx, func(axis *grid.Variable) (*vec.Vector, error) { return session.Axis(ctx, axis) })
}

func (c *Computed) load(ctx context.Context, read func(axis *grid.Variable) (*vec.Vector, error)) (*projection.Grid, error) {
	return c.axes.Get(ctx, func() (*projection.Grid, error) {
		y, err := read(c.y)
		if err != nil {
			return nil, err
		}
		x, err := read(c.x)
		if err != nil {
			return nil, err
		}
		return &projection.Grid{Projection: c.projection, Y: vec.Doubles(y, nil), X: vec.Doubles(x, nil)}, nil
	})
}

// Read implements grid.Cells.
func (c *Computed) Read(ctx context.Context, w grid.Worker, box grid.Box, dst *vec.Vector) error {
	g, err := c.load(ctx, func(axis *grid.Variable) (*vec.Vector, error) {
		values := new(vec.Vector)
		return values, axis.Cells.Read(ctx, w, grid.Box{{{Hi: axis.Dims[0].Len}}}, values)
	})
	if err != nil {
		return err
	}
	dst.Reset(c.Type(), box.Cells())
	values, width := vec.Values[float64](dst), box[1].Len()
	var scratch []float64
	for top, rows := range byTile(box[0]) {
		for left, columns := range byTile(box[1]) {
			block, from := c.kept.tile(c, g, rows.Lo/tileSide, columns.Lo/tileSide)
			if block == nil {
				scratch = vec.Resize(scratch, rows.Len()*columns.Len())
				block, from = scratch, [2]grid.Range{rows, columns}
				c.formula(block, g, rows, columns)
			}
			for row := range rows.Len() {
				copy(values[(top+row)*width+left:][:columns.Len()], block[(rows.Lo+row-from[0].Lo)*from[1].Len()+columns.Lo-from[1].Lo:])
			}
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

const tileSide = 64

// byTile yields positions in ranges that are each in one tile, after the number of positions before.
func byTile(positions grid.Ranges) iter.Seq2[int, grid.Range] {
	return func(yield func(int, grid.Range) bool) {
		before := 0
		for _, r := range positions {
			for r.Len() > 0 {
				part := grid.Range{Lo: r.Lo, Hi: min(r.Hi, (r.Lo/tileSide+1)*tileSide)}
				if !yield(before, part) {
					return
				}
				before, r.Lo = before+part.Len(), part.Hi
			}
		}
	}
}

// keptTiles is what a statement has computed of one variable, as far as its memory allows.
type keptTiles struct {
	memory *budget.Budget
	mu     sync.Mutex
	tiles  map[[2]int]func() []float64
}

// Keep returns a variable that computes each cell once, for a scan that comes back to it at each time.
// Any other than a computed one is returned as it is.
func Keep(v *grid.Variable, memory *budget.Budget) *grid.Variable {
	computed, ok := v.Cells.(*Computed)
	if !ok {
		return v
	}
	kept, cells := *v, *computed
	kept.Cells, cells.kept = &cells, &keptTiles{memory: memory.Child(), tiles: map[[2]int]func() []float64{}}
	return &kept
}

// tile returns a tile's values and its extent, or nil if it is not kept.
func (k *keptTiles) tile(c *Computed, g *projection.Grid, row, column int) ([]float64, [2]grid.Range) {
	extent := [2]grid.Range{grid.Edges{Len: len(g.Y), Step: tileSide}.Chunk(row), grid.Edges{Len: len(g.X), Step: tileSide}.Chunk(column)}
	if k == nil {
		return nil, extent
	}
	cells := extent[0].Len() * extent[1].Len()
	k.mu.Lock()
	values := k.tiles[[2]int{row, column}]
	if values == nil && k.memory.Used() < k.memory.Share(budget.ComputedCells) && k.memory.TryReserve(8*int64(cells)) {
		values = sync.OnceValue(func() []float64 {
			values := make([]float64, cells)
			c.formula(values, g, extent[0], extent[1])
			return values
		})
		k.tiles[[2]int{row, column}] = values
	}
	k.mu.Unlock()
	if values == nil {
		return nil, extent
	}
	return values(), extent
}
