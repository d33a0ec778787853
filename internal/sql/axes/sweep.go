package axes

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/earth"
	"github.com/ravelsql/ravel/internal/earth/places"
	"github.com/ravelsql/ravel/internal/earth/projection"
	"github.com/ravelsql/ravel/internal/run/statement"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

const (
	// maxSwept bounds the stored coordinates that are read ahead of a scan, and maxComputed those of a projection.
	maxSwept, maxComputed = 1 << 27, 1 << 34
	sweptCells            = 1 << 16
	projectedSide         = 128
)

// Spanned returns the dimensions of the coordinates that expressions read. It fails if they read anything else, or are volatile.
func Spanned(scan *plan.Scan, exprs ...plan.Expr) (span vec.Dims, ok bool) {
	for _, column := range plan.ColumnsOf(exprs...) {
		read, ok := scan.ReadOf(column)
		if d, onAxis := scan.AxisOf(read); ok && onAxis {
			span |= vec.Dim(d)
			continue
		}
		if !ok || read.Variable.Role == grid.Data || len(read.Variable.Dims) < 2 || !slices.IsSorted(axesOf(scan, read.Variable)) {
			return 0, false
		}
		for _, d := range axesOf(scan, read.Variable) {
			span |= vec.Dim(d)
		}
	}
	return span, !slices.ContainsFunc(exprs, plan.IsVolatile)
}

func axesOf(scan *plan.Scan, v *grid.Variable) []int {
	axes := make([]int, len(v.Dims))
	for own, dim := range v.Dims {
		axes[own] = slices.Index(scan.Dims, dim)
	}
	return axes
}

// Sweep goes through a scan's coordinates of several dimensions, tile by tile, to select cells by them.
// It holds none of them beyond a tile, and reads only the chunks that may hold a selected cell.
type Sweep struct {
	State *statement.State
	Scan  *plan.Scan
	// Within is the cells that matter. What is said of the others is arbitrary.
	Within *grid.Selection
	// Insist is set if there is no other way, so that the sweep goes on however many cells there are.
	Insist bool
	// Wanted, if set, reports whether a tile of a projected grid may matter, from the bounds of its places.
	Wanted func(earth.Bounds) bool
}

// tile is the values of a sweep's expressions in a box.
type tile struct {
	*vec.Batch
	box     grid.Box // over the swept dimensions
	span    vec.Dims
	lengths []int
}

// appendCells appends the numbers of the tile's cells whose flag is 1.
func (t tile) appendCells(cells []grid.Range, flags []uint8) []grid.Range {
	var runs grid.Ranges
	for r := range t.box.Flat(t.lengths) {
		runs = grid.Runs(runs[:0], flags[:r.Len()])
		for _, run := range runs {
			cells = append(cells, grid.Range{Lo: r.Lo + run.Lo, Hi: r.Lo + run.Hi})
		}
		flags = flags[r.Len():]
	}
	return cells
}

// Select returns the cells at which each of some conditions, for which Spanned holds, is true.
func (s *Sweep) Select(ctx context.Context, conds ...plan.Expr) ([]*grid.Selection, error) {
	return s.run(ctx, conds, len(conds), func(t tile, found [][]grid.Range) {
		var expander vec.Expander
		for i, flags := range t.Cols {
			found[i] = t.appendCells(found[i], expander.Over(flags, t.Shape, t.span).Bytes())
		}
	})
}

// run evaluates expressions on each tile, for visit to add its cells to some selections.
func (s *Sweep) run(ctx context.Context, exprs []plan.Expr, selections int, visit func(t tile, found [][]grid.Range)) ([]*grid.Selection, error) {
	span, _ := Spanned(s.Scan, exprs...)
	var dims, lengths []int
	for d, dim := range s.Scan.Dims {
		if span.Has(d) {
			dims, lengths = append(dims, d), append(lengths, dim.Len)
		}
	}
	blocks, projected, err := s.blocks(ctx, exprs, dims)
	if err != nil {
		return nil, err
	}
	var mu sync.Mutex
	found, spans := make([][]grid.Range, selections), 0
	shares := grid.Edges{Len: len(blocks), Step: max(len(blocks)/max(4*cap(s.State.Slots), 1), 1)}
	err = places.Each(ctx, s.State, shares.Count(), func(share int) error {
		reader, err := s.newReader(ctx, exprs)
		if err != nil {
			return err
		}
		defer reader.close()
		own := make([][]grid.Range, selections)
		for _, block := range blocks[shares.Chunk(share).Lo:shares.Chunk(share).Hi] {
			if projected != nil && s.Wanted != nil && !s.Wanted(projected.Bounds(block[0], block[1])) {
				continue
			}
			for _, box := range grid.BoxOf(block).Slabs(sweptCells) {
				values, err := reader.at(ctx, dims, box)
				if err != nil {
					return err
				}
				visit(tile{values, box, span, lengths}, own)
			}
			mu.Lock()
			for i, cells := range own {
				found[i], spans, own[i] = append(found[i], cells...), spans+len(cells), cells[:0]
			}
			scattered := spans > 4*maxSpans && !s.Insist
			if mu.Unlock(); scattered {
				return errScattered
			}
		}
		return nil
	})
	selected := make([]*grid.Selection, selections)
	for i := 0; i < selections && err == nil; i++ {
		slices.SortFunc(found[i], func(a, b grid.Range) int { return cmp.Compare(a.Lo, b.Lo) })
		merged := grid.Ranges(found[i][:0])
		for _, r := range found[i] {
			merged = merged.Add(r)
		}
		selected[i] = grid.FromFlat(merged, dims, lengths)
	}
	return selected, err
}

// blocks returns the parts of the swept dimensions to go through, and their projection if they are just its plane.
func (s *Sweep) blocks(ctx context.Context, exprs []plan.Expr, dims []int) (blocks [][]grid.Range, projected *projection.Grid, err error) {
	widest, most := new(grid.Variable), float64(maxSwept)
	for _, column := range plan.ColumnsOf(exprs...) {
		if read, _ := s.Scan.ReadOf(column); read.Variable != nil && len(read.Variable.Dims) > max(len(widest.Dims), 1) {
			widest = read.Variable
		}
	}
	edges := s.Scan.EdgesOf(widest)
	if computed, ok := widest.Cells.(*places.Computed); ok && len(dims) == 2 && widest.Unsupported == nil {
		if projected, err = computed.Grid(ctx, s.State.Session); err != nil {
			return nil, nil, err
		}
		for _, d := range dims {
			edges[d], most = grid.Edges{Len: edges[d].Len, Step: projectedSide}, maxComputed
		}
	}
	for d := range edges {
		if !slices.Contains(dims, d) {
			edges[d] = grid.Edges{Len: edges[d].Len, Step: max(edges[d].Len, 1)}
		}
	}
	chunks, all := s.Within.Chunks(edges)
	if most -= chunks.Count(all) * 1024; most < 0 && !s.Insist {
		return nil, nil, errScattered
	}
	for index := range chunks.Each(all) {
		whole := make([]grid.Range, len(edges))
		for d, i := range index {
			whole[d] = edges[d].Chunk(i)
		}
		hull, _ := s.Within.Hull(whole)
		block := make([]grid.Range, len(dims))
		for i, d := range dims {
			block[i] = grid.Range{Lo: hull[d][0].Lo, Hi: hull[d][len(hull[d])-1].Hi}
		}
		if blocks, most = append(blocks, block), most-grid.Everything.Count(block); most < 0 && !s.Insist {
			return nil, nil, errScattered
		}
	}
	return blocks, projected, nil
}
