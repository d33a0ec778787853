package plan

import (
	"slices"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/vec"
)

// Lineage says how an expression locates a row. The zero value is for a measurement, which does not.
type Lineage struct {
	// Scan is set if the value is Expr, a function of the coordinates on some of the scan's Axes.
	// A constant has Expr alone.
	Scan *Scan
	Expr Expr
	Axes vec.Dims
	// Keys are the GROUP BY keys that it is a function of, and IsKey is set if it is one of them.
	Keys  []*Column
	IsKey bool
	Way
}

// Way is what has happened to rows between a scan and a node above it.
type Way uint8

// The things that can happen.
const (
	// Narrowed rows have passed a join or a LIMIT, so the scan's selection no longer says which values there are.
	Narrowed Way = 1 << iota
	// Grouped rows each stand for many cells.
	Grouped
	// Entangled rows depend on one another, so leaving a cell out of the scan would change the rest.
	Entangled
	// Loose rows need not be the scan's own: they may be padded with NULLs, or come of a shared plan or another branch.
	Loose
)

// Was reports whether any of some things has happened.
func (w Way) Was(some Way) bool { return w&some != 0 }

// Variable returns the source's coordinate that the value is, unchanged, or nil.
func (l Lineage) Variable() *grid.Variable {
	if column, ok := l.Expr.(*Column); ok && l.Scan != nil {
		read, _ := l.Scan.ReadOf(column)
		return read.Variable
	}
	return nil
}

// OwnAxis returns the axis whose own coordinate the value is.
func (l Lineage) OwnAxis() (axis int, ok bool) {
	axis, ok = l.Axes.Only()
	return axis, ok && l.Variable() != nil && l.Variable() == l.Scan.Dims[axis].Column
}

// Tracer follows expressions down a plan, which must not change meanwhile. The zero value is ready.
type Tracer struct {
	// Elsewhere holds columns of other operators, which are left as they are.
	Elsewhere map[*Column]bool
	// Equalities gives a key of a join's grouped side the lineage of the cells that it
	// equals, so that the month of a climatology is seen to follow from the time.
	Equalities bool
	// Series takes data variables of one dimension for coordinates, as the text of WRF's Times is one.
	Series bool

	known map[columnOf]Lineage
}

type columnOf struct {
	node   Node
	column *Column
}

// Of returns the lineage of an expression of a node's columns.
func (t *Tracer) Of(n Node, e Expr) (out Lineage) {
	if column, ok := e.(*Column); ok {
		return t.ofColumn(n, column)
	}
	if IsVolatile(e) {
		return out
	}
	exprs, located, grouped := map[*Column]Expr{}, true, true
	for _, column := range ColumnsOf(e) {
		in := t.ofColumn(n, column)
		if in.Scan != nil && out.Scan == nil {
			out.Scan = in.Scan
		}
		located = located && in.Expr != nil && (in.Scan == nil || in.Scan == out.Scan)
		grouped = grouped && in.Keys != nil
		exprs[column] = in.Expr
		out.Axes, out.Keys, out.Way = out.Axes|in.Axes, append(out.Keys, in.Keys...), out.Way|in.Way
	}
	if !grouped {
		out.Keys = nil
	}
	if call, ok := e.(*Call); ok && call.OneToOne {
		out.IsKey = t.Of(n, call.Args[0]).IsKey
	}
	if !located {
		return Lineage{Keys: out.Keys, IsKey: out.IsKey}
	}
	out.Expr = Substitute(e, exprs)
	return out
}

func (t *Tracer) ofColumn(n Node, column *Column) Lineage {
	if t.Elsewhere[column] {
		return Lineage{Expr: column}
	}
	l, ok := t.known[columnOf{n, column}]
	if !ok {
		l = t.follow(n, column)
		if t.known == nil {
			t.known = map[columnOf]Lineage{}
		}
		t.known[columnOf{n, column}] = l
	}
	return l
}

func (t *Tracer) follow(n Node, column *Column) Lineage {
	switch n := n.(type) {
	case *Scan:
		return n.lineageOf(column, t.Series)
	case *Project:
		if i := slices.IndexFunc(n.Items, func(item Named) bool { return item.Column == column }); i >= 0 {
			return t.Of(n.Input, n.Items[i].Expr)
		}
	case *Filter:
		return t.ofColumn(n.Input, column)
	case *Blocks:
		return t.ofColumn(n.Input, column)
	case *Sort:
		return t.ofColumn(n.Input, column).after(Entangled)
	case *Window:
		return t.ofColumn(n.Input, column).after(Entangled)
	case *Limit:
		return t.ofColumn(n.Input, column).after(Entangled | Narrowed)
	case *Aggregate:
		return t.ofKey(n, column)
	case *Join:
		if n.OneEach {
			return t.ofJoined(n, column)
		}
		return t.ofJoined(n, column).after(Narrowed)
	case *Reuse:
		return t.byPosition(n.Out, column, n.Shared.Plan).after(Loose)
	case *Union:
		return t.byPosition(n.Out, column, n.Branches[0]).after(Loose | Narrowed)
	}
	return Lineage{}
}

func (l Lineage) after(way Way) Lineage {
	l.Way |= way
	return l
}

func (s *Scan) lineageOf(column *Column, series bool) Lineage {
	read, ok := s.ReadOf(column)
	switch {
	case !ok || read.Variable != nil && read.Variable.Role == grid.Data && (!series || len(read.Variable.Dims) != 1):
		return Lineage{}
	case read.Variable == nil:
		return Lineage{Scan: s, Expr: column, Axes: vec.Dim(read.Axis)}
	}
	return Lineage{Scan: s, Expr: column, Axes: s.DimsOf(read.Variable)}
}

func (t *Tracer) ofKey(a *Aggregate, column *Column) Lineage {
	key := slices.IndexFunc(a.Keys, func(key Named) bool { return key.Column == column })
	call := slices.IndexFunc(a.Calls, func(call *AggCall) bool { return call.Column == column && call.OfKey })
	var l Lineage
	switch {
	case key >= 0:
		l = t.Of(a.Input, a.Keys[key].Expr)
	case call >= 0:
		l = t.Of(a.Input, a.Calls[call].Args[0])
	default:
		return l
	}
	// Dense keys are not evaluated, so the columns that they are made of may have left the input.
	for _, dense := range a.Dense {
		if i := slices.Index(dense.Keys, key); i >= 0 {
			l = t.Of(a.Input, dense.Position)
			l.Expr = dense.Exprs[i]
		}
	}
	l.Keys, l.IsKey = []*Column{column}, true
	return l.after(Grouped)
}

func (t *Tracer) byPosition(columns []*Column, column *Column, from Node) Lineage {
	if i := slices.Index(columns, column); i >= 0 {
		return t.ofColumn(from, from.Columns()[i])
	}
	return Lineage{}
}

func (t *Tracer) ofJoined(j *Join, column *Column) Lineage {
	// A long chain of joins that only pass the column on is walked, not remembered at every step.
	for !t.Equalities && !j.Kind.KeepsRight() && !slices.Contains(j.Right.Columns(), column) {
		below, chained := j.Left.(*Join)
		if !chained {
			break
		}
		j = below
	}
	side, other, padded := j.Left, j.Right, j.Kind.KeepsRight()
	onRight := slices.Contains(j.Right.Columns(), column) // the left is long to list, in a chain of joins
	if onRight {
		side, other, padded = j.Right, j.Left, j.Kind != Inner && j.Kind != Right
	}
	l := t.ofColumn(side, column)
	if padded {
		return l.after(Loose)
	}
	if !t.Equalities || !l.IsKey || j.Kind != Inner {
		return l
	}
	for _, key := range slices.Concat(j.Keys, j.Compared) {
		own, equal := key.Left, key.Right
		if onRight {
			own, equal = equal, own
		}
		if cells := t.Of(other, equal); own == Expr(column) && cells.Scan != nil && cells.Keys == nil {
			cells.Keys, cells.IsKey = l.Keys, true
			l = cells
		}
	}
	return l
}
