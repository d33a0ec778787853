package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/vec"
)

// Blocks passes on a grid's rows in blocks that are independent for the windows and aggregates above
// it, so that one worker takes a block through all of them, and nothing is held but the block.
type Blocks struct {
	Unary
	Grid Grid
	// Groups says, by axis, which positions those operators need together.
	Groups []*grid.Groups
	// Tiling is the blocks. In a sweep, its Fastest axis is the one swept, and its boxes are the steps.
	Tiling grid.Tiling
	Way    BlockWay
	// Falling is set if a sweep goes from the last position to the first.
	Falling bool
	// Tiled is set if each batch must have whole groups too, and its place in the grid.
	Tiled bool
	// Holds is set if a transposed grid may stay in memory, as its values are needed whole anyway.
	Holds bool
	// Positions are the input's columns of positions, by axis: nil for an axis that has only one.
	Positions []Expr
}

// BlockWay is how rows get into their blocks.
type BlockWay uint8

// The ways.
const (
	// InPlace has the scan read one block after another.
	InPlace BlockWay = iota
	// Swept has the scan go along an axis in order, while windows carry what they need from step to step.
	Swept
	// Transposed takes the rows as they come, and sorts them into blocks in memory or on disk.
	Transposed
)

func (w BlockWay) String() string { return [...]string{"in place", "swept", "transposed"}[w] }

// Expressions implements Node.
func (b *Blocks) Expressions() []*Expr { return present(pointers(b.Positions)...) }

func (b *Blocks) check() error { return below(b.Input, b.Grid.Scan) }

// text says how the work is cut.
func (b *Blocks) text() string {
	var extents []string
	for axis, parts := range b.Tiling.Parts {
		if b.Grid.Varying().Has(axis) {
			longest := slices.MaxFunc(parts, func(a, b grid.Ranges) int { return a.Len() - b.Len() })
			extents = append(extents, fmt.Sprint(longest.Len(), " ", b.Grid.Scan.Dims[axis].Name))
		}
	}
	cut := clauses(fmt.Sprint(b.Tiling.Count()), labelled("of", strings.Join(extents, " × ")))
	if b.Way != Swept {
		return cut
	}
	return fmt.Sprint(cut, map[bool]string{false: ", up ", true: ", down "}[b.Falling], b.Grid.Scan.Dims[b.Tiling.Fastest].Name)
}

// Along is how a window keeps the grid. Its line is the axes that its partitions run
// along. At each position of the others, which are free, is a lane with a line of its own.
type Along struct {
	Blocks *Blocks
	Axes   vec.Dims
	// Line is the window in terms of the scan's columns, if all lanes have the same order and
	// frames, so that a kernel can take a step for many at once. It has a call for each of the window's.
	Line *Window
	// Steps says how each call is computed, if there is a Line.
	Steps []Step
	// Splits are the keys of the partitions that vary along the line, for the step Split.
	Splits []Expr
	// Counts is set if a call counts rows, and some cells of a line may be none. In a tile that has such
	// cells, each lane's rows are moved together if ClosesUp is set, and otherwise computed lane by lane.
	Counts, ClosesUp bool
	// Swept is set if a line comes in steps, rather than whole.
	Swept bool
}

// Step is a way to compute a window's call across lanes.
type Step uint8

// The steps.
const (
	// OfLine is the same in every lane, as a rank by an axis is.
	OfLine Step = iota
	// Picked is the value at another position of the line.
	Picked
	// Folded combines the layers of each frame with a kernel.
	Folded
	// Accumulated adds layer after layer to an aggregate's accumulator.
	Accumulated
	// Ordered keeps the layers of a short frame sorted, for a quantile.
	Ordered
	// Sorted ranks the cells of each lane by the window's first key, which its Line then lacks.
	Sorted
	// Split is Accumulated for partitions that differ from lane to lane. Its Line is one partition.
	Split
)

// LongestSortedLine is the most positions that the step Sorted takes.
const LongestSortedLine = 1 << 16

func (s Step) String() string {
	return [...]string{"ranked", "picked", "folded", "accumulated", "ordered", "sorted", "split"}[s]
}

// Method names the ways in which the calls are computed.
func (a *Along) Method() string {
	if a.Line == nil {
		return "grid, lane by lane"
	}
	names := []string{"grid"}
	for _, step := range slices.Compact(slices.Sorted(slices.Values(a.Steps))) {
		names = append(names, step.String())
	}
	return strings.Join(names, ", ")
}

// CoversPartition reports whether every row's frame is its whole partition.
func (w *Window) CoversPartition(frame Frame) bool {
	return frame.Start.Unbounded && frame.End.Unbounded || frame.Range && len(w.OrderBy) == 0
}

// Numbers reports whether the window only counts the rows of its whole input, in their order.
func (w *Window) Numbers() bool {
	return len(w.PartitionBy)+len(w.OrderBy) == 0 && !slices.ContainsFunc(w.Calls, func(call *WindowCall) bool { return call.Name != "row_number" })
}

// Closing says when an aggregate's groups have all their rows.
type Closing uint8

// The closings.
const (
	AtEnd Closing = iota
	ByBlock
	ByTile
	// ByRun is for groups that are each a run of cells in one lane of a sweep.
	ByRun
)
