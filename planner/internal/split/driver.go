package split

import (
	"math/bits"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// maxBlocks is the most that Selection.Count counts exactly.
const maxBlocks = 1 << 53

// driver is a scan whose surviving blocks are shared out. A task takes a run of
// them in the scan's own order, so the tasks' rows in turn are the whole scan's rows.
type driver struct {
	scan   *plan.Scan
	edges  []grid.Edges
	blocks *grid.Selection
	all    []grid.Range
	count  float64
}

func newDriver(scan *plan.Scan) *driver {
	d := &driver{scan: scan}
	if len(scan.Variables()) > 0 {
		d.edges = scan.BlockEdges()
	} else {
		d.edges = slabEdges(scan)
	}
	d.countBlocks()
	return d
}

func (d *driver) countBlocks() {
	d.blocks, d.all = d.scan.Selection.Chunks(d.edges)
	d.count = d.blocks.Count(d.all)
}

// mostBands is how many tasks may share each chunk, where chunks span the free axes. Each of them decodes it.
const mostBands = 4

// cutOnly leaves the blocks whole along all but some axes, and if they are then few, cuts the first of those into bands.
func (d *driver) cutOnly(free vec.Dims, tasks int) {
	for axis, edges := range d.edges {
		if !free.Has(axis) {
			d.edges[axis] = grid.Edges{Len: edges.Len, Step: max(edges.Len, 1)}
		}
	}
	d.countBlocks()
	bands := min(tasks, mostBands)
	if hull, _ := d.scan.Selection.Hull(d.scan.Bounds()); hull != nil && int(2*d.count) <= bands {
		axis := bits.TrailingZeros32(uint32(free))
		span := hull[axis][len(hull[axis])-1].Hi - hull[axis][0].Lo
		d.edges[axis] = grid.Edges{Len: d.edges[axis].Len, Step: (span-1)/bands + 1}
		d.countBlocks()
	}
}

// slabEdges cuts a scan that reads no chunks along its outermost axis. It stays
// whole if it costs little, or if it goes box by box, an order that slabs would change.
func slabEdges(scan *plan.Scan) []grid.Edges {
	edges := make([]grid.Edges, len(scan.Dims))
	for d, dim := range scan.Dims {
		edges[d] = grid.Edges{Len: dim.Len, Step: max(dim.Len, 1)}
	}
	if hull, isBox := scan.Selection.Hull(scan.Bounds()); isBox && (scan.Spans == nil || work(scan) >= smallCells) {
		for d, positions := range hull {
			if positions.Len() > 1 {
				edges[d].Step = positions.Len()>>32 + 1
				break
			}
		}
	}
	return edges
}

// narrow leaves the scan with the blocks from lo up to hi, which may reach past its own.
func (d *driver) narrow(lo, hi int64) {
	share := grid.Nothing
	if lo, hi = max(lo, 0), min(hi, int64(d.count)); lo < hi {
		share = grid.Between(d.edges, d.blocks.Nth(d.all, lo), d.blocks.Nth(d.all, hi-1))
	}
	d.scan.Selection = grid.Intersect(d.scan.Selection, share)
}

func (s *stage) blocks() (count int64) {
	for _, d := range s.drivers {
		count += int64(d.count)
	}
	return count
}

// narrow leaves the stage with one of some even parts of its blocks.
func (s *stage) narrow(part, parts int) {
	boundary := func(part int) int64 {
		hi, lo := bits.Mul64(uint64(s.blocks()), uint64(part))
		quotient, _ := bits.Div64(hi, lo, uint64(parts))
		return int64(quotient)
	}
	lo, hi := boundary(part), boundary(part+1)
	for _, d := range s.drivers {
		d.narrow(lo, hi)
		lo, hi = lo-int64(d.count), hi-int64(d.count)
	}
}
