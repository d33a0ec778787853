package plan

import (
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/earth"
)

// Raster finds the cells of a grid at which a call of a shape, an x and a y is true, or is above 0,
// without computing the call at each. It takes the first argument, which is not NULL.
type Raster func(shape types.Value) (Region, error)

// Region is the part of the plane in which such a call holds.
type Region interface {
	// Meets reports whether the region may hold a point of a box.
	Meets(earth.Bounds) bool
	// Holds reports whether it holds a point.
	Holds(x, y float64) bool
	// Lines returns what finds the positions of the xs that it holds, on the line at each y.
	Lines(xs []float64) func(y float64) grid.Ranges
}

// Cover is a join's condition that gives each built row a region on a scan.
type Cover struct {
	Scan *Scan
	// Cond is the condition, for plans to show. It stays in the join's own if it does not hold in all of a region.
	Cond   Expr
	Raster Raster
	// Shape is of the right's columns. X and Y are of the scan's coordinates.
	Shape, X, Y Expr
	// Positions holds the left's column of positions on each of Axes, which are those of X and Y, in order.
	Axes      []int
	Positions []Expr
	// Narrows is set if the scan may leave out the cells that are in no region.
	Narrows bool
}
