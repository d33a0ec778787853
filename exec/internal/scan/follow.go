package scan

import (
	"context"
	"fmt"

	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/internal/data/grid"
)

// sparseCells is the share of the planned cells, as one in so many, below which those left are better taken as rows.
const sparseCells = 16

// route is boxes that an operator above wants as the scan's partitions.
type route struct {
	tiling *grid.Tiling
	box    grid.Box
	every  bool // even those with no selected cell
}

// Follow has each partition be one box of a tiling, unless joins leave few cells. It is called before the scan starts.
func (o *Operator) Follow(tiling *grid.Tiling, whole grid.Box, every bool) {
	o.route = &route{tiling, whole, every}
}

// IsNarrowed reports whether a join has left out cells. The answer holds once the scan has started.
func (o *Operator) IsNarrowed() bool { return o.selection != o.Node.Selection }

// IsSparse reports whether joins have left few of the planned cells.
func (o *Operator) IsSparse() bool {
	bounds := o.Node.Bounds()
	return sparseCells*o.selection.Count(bounds) < o.Node.Selection.Count(bounds)
}

// follow offers a partition for each box of the route.
func (o *Operator) follow(ctx context.Context, offer func(pipe.Partition) bool) error {
	if len(o.Node.Variables()) > 0 {
		o.layout = &layout{edges: o.blockEdges()}
		o.layout.split = o.layout.isCutBy(o.route.tiling)
	}
	for number := range o.route.tiling.Count() {
		region := &pipe.Region{Number: number, Box: o.route.tiling.Box(number)}
		selection := grid.Intersect(o.selection, region.Box.Selection())
		hull, _ := selection.Hull(o.Node.Bounds())
		var pieces []piece
		if hull != nil {
			pieces = append(pieces, piece{box: hull})
		} else if !o.route.every {
			continue
		}
		done, err := o.readAhead(ctx, pieces)
		if err != nil {
			return err
		}
		run := func(ctx context.Context, w *pipe.Worker, push pipe.Push) error {
			return o.read(ctx, w, o.piecesOf(selection), push)
		}
		chunks := func() string { return fmt.Sprint("block ", number) }
		if !offer(pipe.Partition{Run: run, Done: done, Chunks: chunks, Cells: true, Region: region}) {
			break
		}
	}
	return nil
}

// isCutBy reports whether some chunk is in two boxes of a tiling.
func (l *layout) isCutBy(tiling *grid.Tiling) bool {
	for axis, parts := range tiling.Parts {
		owners := map[int]int{}
		for number, part := range parts {
			for _, r := range part {
				for _, chunk := range []int{l.edges[axis].Find(r.Lo), l.edges[axis].Find(r.Hi - 1)} {
					if owner, taken := owners[chunk]; taken && owner != number {
						return true
					}
					owners[chunk] = number
				}
			}
		}
	}
	return false
}
