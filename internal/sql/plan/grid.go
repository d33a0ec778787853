package plan

import (
	"errors"
	"slices"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/vec"
)

// Grid says that each row of a node is a different cell of a scan's grid. The row
// of a dense aggregate is at the first position of its group on each axis.
type Grid struct {
	Scan *Scan
	// Box holds every row.
	Box grid.Box
	// Holes are the axes along which a cell that is a row can be followed by one that is not.
	Holes vec.Dims
	// Full is set if every cell of the box is a row.
	Full bool
	// Direct is set if the rows stream from the scan, which can then read them in any order.
	Direct bool
}

// Varying returns the axes that have more than one position.
func (g Grid) Varying() (axes vec.Dims) {
	for axis, positions := range g.Box {
		if positions.Len() > 1 {
			axes |= vec.Dim(axis)
		}
	}
	return axes
}

// Why a node's rows are not a grid.
var (
	errNoCells  = errors.New("its input has no rows")
	errRepeated = errors.New("a join below it repeats or adds rows")
	errHashed   = errors.New("an aggregate below it has keys that are not axes")
	errNotAGrid = errors.New("its input is not a grid")
)

// GridOf returns the grid of a node's rows, or why they are not one. A join is taken
// to find one match at most; whether it does shows only when its right side is built.
func GridOf(n Node) (g Grid, err error) {
	switch n := n.(type) {
	case *Scan:
		return n.grid()
	case *Project:
		return GridOf(n.Input)
	case *Filter:
		g, err = GridOf(n.Input)
		g.Holes, g.Full = g.Holes|g.AxesOf(n.Input, n.Cond), false
	case *Window:
		g, err = GridOf(n.Input)
		g.Direct = false
	case *Blocks:
		g = n.Grid
		g.Direct = false
	case *Join:
		return n.grid()
	case *Aggregate:
		return n.grid()
	default:
		err = errNotAGrid
	}
	return g, err
}

func (s *Scan) grid() (Grid, error) {
	hull, filled := s.Selection.Hull(s.Bounds())
	if hull == nil {
		return Grid{}, errNoCells
	}
	g := Grid{Scan: s, Box: hull, Full: filled, Direct: true}
	for _, axis := range s.Selection.Dims() {
		if !filled {
			g.Holes |= vec.Dim(axis)
		}
	}
	return g, nil
}

func (j *Join) grid() (Grid, error) {
	if j.Kind.KeepsRight() || j.Kind.Pairs() && j.Kind != Single && len(j.Keys) == 0 && !hasOneRow(j.Right) {
		return Grid{}, errRepeated
	}
	g, err := GridOf(j.Left)
	if j.MatchesAll || j.Kind.KeepsLeft() && j.Kind != Anti && (j.Closest == nil || !j.Closest.Required) {
		return g, err
	}
	g.Full = false
	for _, e := range j.Expressions() {
		if !slices.ContainsFunc(j.Keys, func(key JoinKey) bool { return key.Right == *e }) {
			g.Holes |= g.AxesOf(j.Left, *e)
		}
	}
	return g, err
}

func hasOneRow(n Node) bool {
	switch n := n.(type) {
	case *Project:
		return hasOneRow(n.Input)
	case *Aggregate:
		return len(n.Keys) == 0
	case *Values:
		return len(n.Rows) == 1
	case *Reuse:
		return hasOneRow(n.Shared.Plan)
	default:
		_, scalar := n.(*OneRow)
		return scalar
	}
}

func (a *Aggregate) grid() (Grid, error) {
	if !a.IsDense() || a.Phase != Whole {
		return Grid{}, errHashed
	}
	if below(a.Input, a.Dense[0].Scan) != nil { // it is another task's
		return Grid{}, errNotAGrid
	}
	g, err := a.Dense[0].Scan.grid()
	if err != nil {
		return g, err
	}
	selected := slices.Clone(g.Box)
	g.Direct, g.Full, g.Holes = false, false, ^vec.Dims(0)
	if in, err := GridOf(a.Input); err == nil && in.Scan == g.Scan {
		g.Full, g.Holes = in.Full, in.Holes
	}
	for axis, positions := range g.Box {
		g.Box[axis] = positions.Slice(0, 1)
	}
	for _, dense := range a.Dense {
		// A task may have only some of the positions that were numbered.
		g.Box[dense.Axis] = selected[dense.Axis].Within(dense.First)
	}
	return g, nil
}

// AxesOf returns the axes along which an expression of a node's columns can vary.
func (g Grid) AxesOf(n Node, e Expr) (axes vec.Dims) {
	if g.Scan == nil || IsVolatile(e) {
		return ^axes
	}
	var tracer Tracer
	for _, column := range ColumnsOf(e) {
		if l := tracer.Of(n, column); l.Scan == g.Scan && !l.Was(Loose) {
			axes |= l.Axes
		} else if read, ok := g.Scan.ReadOf(column); ok && read.Variable != nil {
			axes |= g.Scan.DimsOf(read.Variable)
		} else {
			return ^vec.Dims(0)
		}
	}
	return axes
}

// OnAxes restates those of a node's columns that follow from the grid's positions, in terms of its scan's columns.
func (g Grid) OnAxes(n Node) map[*Column]Expr {
	var tracer Tracer
	restated := map[*Column]Expr{}
	for _, column := range n.Columns() {
		l := tracer.Of(n, column)
		if l.Expr == nil || l.Was(Loose) {
			continue
		}
		if _, ok := g.Scan.AxesOf(l.Expr); ok {
			restated[column] = l.Expr
		}
	}
	return restated
}
