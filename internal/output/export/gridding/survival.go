package gridding

import (
	"context"
	"errors"
	"slices"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/axes"
	"github.com/ravelsql/ravel/internal/sql/eval"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// along returns the dimension's key at some positions of the source's axis, or nil if only the rows can tell.
func (a *axis) along(ctx context.Context, positions grid.Ranges) (*vec.Vector, error) {
	scan, exprs := a.from.Scan, []plan.Expr{a.from.Expr}
	_, onAxis := scan.AxesOf(exprs...)
	switch {
	case positions.Len() > axes.MaxListed:
		return nil, nil
	case onAxis:
		values, err := axes.Along(ctx, a.session, scan, exprs, a.sourceAxis(), positions)
		if err != nil {
			return nil, err
		}
		return values[0], nil
	case isParsedTime(a.from):
		return a.parse(ctx, positions)
	default:
		return nil, nil
	}
}

// parse evaluates a time whose variables are not axes.
func (a *axis) parse(ctx context.Context, positions grid.Ranges) (*vec.Vector, error) {
	columns, batch := plan.ColumnsOf(a.from.Expr), vec.Table(positions.Len())
	for _, column := range columns {
		read, _ := a.from.Scan.ReadOf(column)
		if read.Variable == nil || read.Variable.Cells == nil {
			return nil, nil
		}
		all, err := a.session.ReadAll(ctx, read.Variable)
		if err != nil {
			return nil, err
		}
		rows, values := grid.AppendPositions[int32](nil, positions), new(vec.Vector)
		if len(read.Variable.Dims) == 0 {
			clear(rows)
		}
		values.Gather(all, rows)
		batch.Cols = append(batch.Cols, values)
	}
	times, err := eval.New([]plan.Expr{a.from.Expr}, columns).Run(batch)
	if err != nil {
		return nil, err
	}
	return new(vec.Flattener).Flatten(times).Cols[0], nil
}

// standsForAxis reports whether the dimension is the positions of a source's axis under other names, rather than groups of them.
func (a *axis) standsForAxis() bool {
	_, single := a.from.Axes.Only()
	return single && (a.of.Place != nil || isParsedTime(a.from))
}

// selected returns the positions that the scan reads on the source's axis, with the dimension's key at each if that is known.
func (a *axis) selected(ctx context.Context) (grid.Ranges, *vec.Vector, error) {
	hull, _ := a.from.Scan.Selection.Hull(a.from.Scan.Bounds())
	if hull == nil {
		return nil, nil, nil
	}
	keys, err := a.along(ctx, hull[a.sourceAxis()])
	if errors.Is(err, fault.ErrValue) { // it may be at a position that no row has
		err = nil
	}
	return hull[a.sourceAxis()], keys, err
}

func (a *axis) isDistinct(ctx context.Context) bool {
	_, keys, _ := a.selected(ctx) // the scan reports an error
	return keys != nil && tableOf(keys).Len() == keys.Len()
}

// findSources returns the source's dimension of which each of the settled dimension's positions is one, or nil.
func (a *axis) findSources(ctx context.Context) (source *grid.Dim, whole bool, err error) {
	if !a.positional && !a.standsForAxis() {
		return nil, false, nil
	}
	if source = a.from.Scan.Dims[a.sourceAxis()]; a.positional {
		return source, a.len == source.Len, nil
	}
	positions, keys, err := a.selected(ctx)
	if keys == nil {
		return nil, false, err
	}
	found, sources := make([]int32, keys.Len()), slices.Repeat([]int32{-1}, a.len)
	a.table.Find([]*vec.Vector{keys}, len(found), found)
	for i, position := range grid.AppendPositions[int32](nil, positions) {
		if at := found[i]; at >= 0 && sources[at] >= 0 {
			return nil, false, nil
		} else if at >= 0 {
			sources[at] = position
		}
	}
	if slices.Contains(sources, -1) {
		return nil, false, nil
	}
	a.sources = sources
	return source, a.len == source.Len && slices.IsSorted(sources) && a.of.Source != nil, nil
}

// sourcePositions returns where n of the dimension's positions, from the first given, lie on the source's axis.
func (a *axis) sourcePositions(first, n int) []int32 {
	if !a.positional {
		return a.sources[first:][:n]
	}
	positions := make([]int32, 0, n)
	for r, within := range a.ranges {
		lo, hi := max(first-a.starts[r], 0), min(first+n-a.starts[r], within.Len())
		positions = grid.AppendPositions(positions, grid.Ranges{{Lo: within.Lo + lo, Hi: within.Lo + hi}})
	}
	return positions
}
