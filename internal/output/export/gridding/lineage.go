package gridding

import (
	"maps"
	"slices"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// lineage says how a column locates a row. The zero value is for a measurement, which does not.
type lineage struct {
	// scan is set if the column is expr, a function of the coordinates on some of the scan's axes.
	scan *plan.Scan
	expr plan.Expr
	axes vec.Dims
	// keys are the GROUP BY keys that it is a function of, and isKey is set if it is one of them.
	keys  []*plan.Column
	isKey bool
	// narrowed is set past an operator, such as a join or LIMIT, after which the
	// scan's selection no longer says which values there are.
	narrowed bool
}

// variable returns the source's coordinate that the column is, unchanged, or nil.
func (l lineage) variable() *grid.Variable {
	if column, ok := l.expr.(*plan.Column); ok {
		read, _ := l.scan.ReadOf(column)
		return read.Variable
	}
	return nil
}

// ownAxis returns the axis whose own coordinate the column is.
func (l lineage) ownAxis() (axis int, ok bool) {
	axis, ok = l.axes.Only()
	return axis, ok && l.variable() != nil && l.variable() == l.scan.Dims[axis].Column
}

type lineages map[*plan.Column]lineage

// trace returns the lineages of a node's columns.
func trace(n plan.Node) lineages {
	out := lineages{}
	switch n := n.(type) {
	case *plan.Scan:
		for _, read := range slices.Concat(n.Reads, n.Unread) {
			if v := read.Variable; v != nil && v.Role != grid.Data {
				l := lineage{scan: n, expr: read.Column}
				for _, dim := range v.Dims {
					l.axes |= vec.Dim(slices.Index(n.Dims, dim))
				}
				out[read.Column] = l
			}
		}
	case *plan.Project:
		in := trace(n.Input)
		for _, item := range n.Items {
			out[item.Column] = in.of(item.Expr)
		}
	case *plan.Aggregate:
		return traceKeys(n)
	case *plan.Filter, *plan.Sort, *plan.Window:
		return trace(*n.Inputs()[0])
	case *plan.Limit:
		return trace(n.Input).narrow()
	case *plan.Join:
		return traceJoin(n).narrow()
	case *plan.Reuse:
		return traceByPosition(n.Out, n.Shared.Plan)
	case *plan.Union:
		return traceByPosition(n.Out, n.Branches[0]).narrow()
	}
	return out
}

func traceKeys(a *plan.Aggregate) lineages {
	in, out := trace(a.Input), lineages{}
	for _, key := range a.Keys {
		out[key.Column] = in.of(key.Expr)
	}
	// Dense keys are not evaluated, so the columns that they are made of may have left the input.
	scan, _ := cellsOf(a.Input)
	for _, dense := range a.Dense {
		for i, key := range dense.Keys {
			l := trace(dense.Scan).of(dense.Exprs[i])
			l.narrowed = scan == nil || isLimited(a.Input)
			out[a.Keys[key].Column] = l
		}
	}
	for column, l := range out {
		l.keys, l.isKey = []*plan.Column{column}, true
		out[column] = l
	}
	return out
}

func traceByPosition(columns []*plan.Column, from plan.Node) lineages {
	in, out := trace(from), lineages{}
	for i, column := range from.Columns() {
		out[columns[i]] = in[column]
	}
	return out
}

// traceJoin gives a key of a grouped side the lineage of the cells that it equals,
// so that the month of a climatology is seen to follow from the time.
func traceJoin(j *plan.Join) lineages {
	all := trace(j.Left)
	maps.Copy(all, trace(j.Right))
	for _, key := range j.Keys {
		for _, pair := range [][2]plan.Expr{{key.Left, key.Right}, {key.Right, key.Left}} {
			column, ok := pair[0].(*plan.Column)
			if other := all.of(pair[1]); ok && j.Kind == plan.Inner && all[column].isKey && other.scan != nil && other.keys == nil {
				other.keys, other.isKey = all[column].keys, true
				all[column] = other
			}
		}
	}
	return all
}

func (ls lineages) narrow() lineages {
	for column, l := range ls {
		l.narrowed = true
		ls[column] = l
	}
	return ls
}

// of returns the lineage of an expression of the columns.
func (ls lineages) of(e plan.Expr) (out lineage) {
	if column, ok := e.(*plan.Column); ok {
		return ls[column]
	}
	columns := plan.ColumnsOf(e)
	if len(columns) == 0 || plan.IsVolatile(e) {
		return out
	}
	out.scan = ls[columns[0]].scan
	exprs, grouped := map[*plan.Column]plan.Expr{}, true
	for _, column := range columns {
		in := ls[column]
		if in.scan != out.scan {
			out.scan = nil
		}
		exprs[column], grouped = in.expr, grouped && in.keys != nil
		out.axes, out.keys, out.narrowed = out.axes|in.axes, append(out.keys, in.keys...), out.narrowed || in.narrowed
	}
	if !grouped {
		out.keys = nil
	}
	if out.scan == nil {
		return lineage{keys: out.keys}
	}
	out.expr = plan.Substitute(e, exprs)
	return out
}

// cellsOf returns the scan whose cells a plan's rows are, if they are, and the projections on the way.
func cellsOf(n plan.Node) (scan *plan.Scan, projections []*plan.Project) {
	for {
		switch node := n.(type) {
		case *plan.Scan:
			return node, projections
		case *plan.Project:
			projections = append(projections, node)
		case *plan.Filter, *plan.Sort, *plan.Limit, *plan.Window:
		default:
			return nil, nil
		}
		n = *n.Inputs()[0]
	}
}

// dropOrder removes a final ORDER BY: a cell's place does not depend on when its row arrives.
func dropOrder(at *plan.Node) {
	switch n := (*at).(type) {
	case *plan.Project:
		dropOrder(&n.Input)
	case *plan.Sort:
		if n.Keep == plan.NoLimit {
			*at = n.Input
		}
	}
}
