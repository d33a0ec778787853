package join

import (
	"cmp"
	"context"
	"slices"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/axes"
	"github.com/ravelsql/ravel/internal/sql/eval"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// regionShapes is how many shapes are held, decoded, while their cells are found.
const regionShapes = 4096

// findRegions gives each row the cells of its shape, and the box around them.
func (t *table) findRegions(ctx context.Context) error {
	cover, window := t.Node.Cover, t.newWindow()
	sweep := &axes.Sweep{State: t.Env.State, Scan: cover.Scan, Within: cover.Scan.Selection, Insist: true}
	program := eval.New([]plan.Expr{cover.Shape}, t.Node.Right.Columns())
	t.regions, t.boxes = make([]*grid.Selection, 0, t.rows), make([]grid.Box, t.rows)
	for len(t.regions) < t.rows {
		regions := make([]plan.Region, min(regionShapes, t.rows-len(t.regions)))
		for i := range regions {
			shapes, err := program.Run(vec.Table(1, window.row(len(t.regions)+i)...))
			if err == nil && !shapes.Cols[0].IsNull(0) {
				regions[i], err = cover.Raster(shapes.Cols[0].Value(0))
			}
			if err = cmp.Or(err, ctx.Err()); err != nil {
				return err
			}
		}
		selected, err := sweep.Regions(ctx, cover.X, cover.Y, regions)
		if err != nil {
			return err
		}
		t.regions = append(t.regions, selected...)
	}
	const lineBytes = 128 // of a line's spans in a selection, about
	for row, region := range t.regions {
		t.boxes[row] = make(grid.Box, len(cover.Axes))
		if hull, _ := region.Hull(cover.Scan.Bounds()); hull != nil {
			for i, axis := range cover.Axes {
				t.boxes[row][i] = hull[axis]
			}
		}
		if err := t.Env.Memory.Reserve(lineBytes*int64(t.boxes[row][0].Len()+1), "the join"); err != nil {
			return err
		}
	}
	return nil
}

// narrowToRegions leaves out of the scan the chunks that are in no region, and what is outside the box around
// them all. It would gain nothing by masking the other cells, since each region has a mask of its own.
func (t *table) narrowToRegions() {
	cover := t.Node.Cover
	if cover == nil || !cover.Narrows || t.Scans[cover.Scan] == nil {
		return
	}
	cells, bounds := grid.Union(t.regions...), cover.Scan.Bounds()
	hull, _ := cells.Hull(bounds)
	if hull == nil || len(cover.Scan.Variables()) == 0 {
		t.Scans[cover.Scan].Narrow(cells)
		return
	}
	var limits []*grid.Selection
	for _, axis := range cover.Axes {
		limits = append(limits, grid.Along(axis, grid.Ranges{{Lo: hull[axis][0].Lo, Hi: hull[axis][len(hull[axis])-1].Hi}}))
	}
	for _, v := range cover.Scan.Variables() {
		limits = append(limits, cells.Rounded(cover.Scan.EdgesOf(v)))
	}
	t.Scans[cover.Scan].Narrow(grid.Intersect(limits...))
}

// masker flags the cells of tiles that are in regions, for one worker.
type masker struct {
	cover   *plan.Cover
	columns []int // of the positions, among the left's

	box       grid.Box
	cell      []int
	expanders []vec.Expander
	flags     vec.Vector
}

func newMasker(cover *plan.Cover, input []*plan.Column) *masker {
	m := &masker{cover: cover, box: make(grid.Box, len(cover.Scan.Dims)), cell: make([]int, len(cover.Scan.Dims)), expanders: make([]vec.Expander, len(cover.Axes))}
	for _, position := range cover.Positions {
		m.columns = append(m.columns, slices.Index(input, position.(*plan.Column)))
	}
	return m
}

// inside returns the flags of a tile's cells that are in a region.
func (m *masker) inside(b *vec.Batch, region *grid.Selection) *vec.Vector {
	var span vec.Dims
	boxed := true // the tile is still a box of the scan, in order
	for i, c := range m.columns {
		own := b.Shape.Varying(b.Cols[c].Dims)
		_, single := own.Only()
		boxed = boxed && (own == 0 || single && own > span) && m.takeRanges(m.cover.Axes[i], vec.Values[int64](b.Cols[c]))
		span |= own
	}
	m.flags.Reset(types.Of(types.Bool), b.Shape.Cells(span))
	m.flags.Dims = span
	flags := m.flags.Bytes()
	if boxed {
		region.Flags(flags, m.box, m.cover.Axes)
		return &m.flags
	}
	positions := make([][]int64, len(m.columns))
	for i, c := range m.columns {
		positions[i] = vec.Values[int64](m.expanders[i].Over(b.Cols[c], b.Shape, span|b.Cols[c].Dims))
	}
	for cell := range flags {
		for i, axis := range m.cover.Axes {
			m.cell[axis] = int(positions[i][cell])
		}
		if flags[cell] = 0; region.Has(m.cell) {
			flags[cell] = 1
		}
	}
	return &m.flags
}

// takeRanges sets the box's positions on an axis, and reports whether they ascend.
func (m *masker) takeRanges(axis int, positions []int64) bool {
	m.box[axis] = m.box[axis][:0]
	for i, position := range positions {
		if position < 0 || i > 0 && position <= positions[i-1] {
			return false
		}
		m.box[axis] = m.box[axis].Add(grid.Range{Lo: int(position), Hi: int(position) + 1})
	}
	return true
}
