package rules

import (
	"slices"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/aggregate"
	"github.com/ravelsql/ravel/internal/sql/axes"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// placeKeys has positions stand for keys that are coordinates of several dimensions, if those tell the positions apart.
// So GROUP BY latitude, longitude keeps a curvilinear or projected grid, as it does a regular one.
func placeKeys(p *pass, n plan.Node) plan.Node {
	switch n := n.(type) {
	case *plan.Window:
		if found := cellKeysOf(n.Input, n.PartitionBy); p.identify(found) {
			_, others := split(n.PartitionBy, found.has)
			n.PartitionBy = append(others, plan.Exprs(found.positions)...)
		}
	case *plan.Aggregate:
		p.groupByPositions(n)
	}
	return n
}

// cellKeys is what some keys of a node say of the cells of a scan.
type cellKeys struct {
	node plan.Node
	all  []plan.Expr
	// keys read coordinates of several dimensions, which are the axes of span.
	keys []plan.Expr
	scan *plan.Scan
	span vec.Dims
	// coordinates are the scan's columns for those of all the keys that are its coordinates within span, unchanged.
	coordinates []plan.Expr
	positions   []*plan.Column // on span, once carried
}

func (f *cellKeys) has(key plan.Expr) bool { return slices.Contains(f.keys, key) }

func cellKeysOf(n plan.Node, keys []plan.Expr) *cellKeys {
	found, lineages := &cellKeys{node: n, all: keys}, make([]plan.Lineage, len(keys))
	var tracer plan.Tracer
	for k, key := range keys {
		from := tracer.Of(n, key)
		if from.Scan == nil || from.Was(plan.Loose) {
			continue
		}
		if lineages[k] = from; (found.scan == nil || from.Scan == found.scan) && isSwept(from.Scan, from.Expr) {
			found.scan, found.span, found.keys = from.Scan, found.span|from.Axes, append(found.keys, key)
		}
	}
	for _, from := range lineages {
		if from.Scan == found.scan && from.Variable() != nil && from.Axes&^found.span == 0 {
			found.coordinates = append(found.coordinates, from.Expr)
		}
	}
	return found
}

// areWorthwhile reports whether there are such keys, the scan has other axes along which they repeat, and most places have rows at a node.
func (f *cellKeys) areWorthwhile(at plan.Node) bool {
	if f.scan == nil {
		return false
	}
	g, err := plan.GridOf(f.scan)
	if err != nil || g.Varying()&^f.span == 0 {
		return false
	}
	few := 1.0 / sparseCells
	for _, axis := range axisList(f.span, f.scan) {
		few *= float64(g.Box[axis].Len())
	}
	for n := range plan.Walk(at) {
		if f.picksPlaces(n, few) {
			return false
		}
	}
	return true
}

// picksPlaces reports whether a node is a LIMIT of few rows, or joins the places to few, as to stations.
func (f *cellKeys) picksPlaces(n plan.Node, few float64) bool {
	switch n := n.(type) {
	case *plan.Limit:
		return estimate(n) < few
	case *plan.Join:
		var tracer plan.Tracer
		isPlace := func(e *plan.Expr) bool {
			return slices.ContainsFunc(plan.ColumnsOf(*e), func(column *plan.Column) bool {
				from := tracer.Of(n, column)
				return from.Scan == f.scan && from.Axes&f.span != 0
			})
		}
		return min(estimate(n.Left), estimate(n.Right)) < few && slices.ContainsFunc(n.Expressions(), isPlace)
	default:
		return false
	}
}

// carry has the node give its positions, and reports whether it can.
func (f *cellKeys) carry() bool {
	for _, axis := range axisList(f.span, f.scan) {
		f.positions = append(f.positions, plan.CarryPosition(f.node, f.scan, axis))
	}
	return !slices.Contains(f.positions, nil)
}

// identify carries the positions if rows with equal keys have the same, and reports whether it did.
func (p *pass) identify(f *cellKeys) bool {
	if !f.areWorthwhile(f.node) {
		return false
	}
	g, _ := plan.GridOf(f.scan)
	groups := p.partitionsOf(f.node, f.all, g)
	byAxes := !slices.ContainsFunc(axisList(f.span, f.scan), func(axis int) bool { return groups[axis] != nil })
	return (byAxes || p.tellApart(f, f.scan.Selection)) && f.carry()
}

// tellApart reads the coordinates, to find whether they differ at all the positions of a selection.
func (p *pass) tellApart(f *cellKeys, within *grid.Selection) bool {
	if span, ok := axes.Spanned(f.scan, f.coordinates...); !ok || span != f.span {
		return false
	}
	distinct, err := (&axes.Sweep{State: p.state, Scan: f.scan, Within: within}).TellsApart(p.ctx, f.coordinates)
	p.failUnlessValue(err)
	return distinct
}

func (p *pass) groupByPositions(a *plan.Aggregate) {
	found := cellKeysOf(a.Input, a.KeyExprs())
	if len(a.Calls) == 0 || !p.identify(found) {
		return
	}
	var keys []plan.Named
	var tracer plan.Tracer
	for _, key := range a.Keys {
		if found.has(key.Expr) && tracer.Of(a.Input, key.Expr).Variable() != nil {
			if call, err := aggregate.Bind("max", []plan.Expr{key.Expr}); err == nil && call.Column.Type == key.Column.Type {
				call.Column, call.OfKey = key.Column, true
				a.Calls = append(a.Calls, call)
				continue
			}
		}
		keys = append(keys, key)
	}
	for _, position := range found.positions {
		keys = append(keys, plan.Named{Column: new(*position), Expr: position})
	}
	a.Keys = keys
}

// placeJoin is placeKeys for a join of two readings of one grid, such as its cells and their climatology.
func placeJoin(p *pass, n plan.Node) plan.Node {
	join, ok := n.(*plan.Join)
	if !ok || !join.Kind.Pairs() || join.Closest != nil { // the others would have to compare all the rows of a place
		return n
	}
	var tracer plan.Tracer
	coordinates, others := split(join.Keys, func(key plan.JoinKey) bool {
		v := tracer.Of(join.Right, key.Right).Variable()
		return v != nil && len(v.Dims) > 1 && v == tracer.Of(join.Left, key.Left).Variable()
	})
	var leftKeys, rightKeys []plan.Expr
	for _, key := range coordinates {
		leftKeys, rightKeys = append(leftKeys, key.Left), append(rightKeys, key.Right)
	}
	left, right := cellKeysOf(join.Left, leftKeys), cellKeysOf(join.Right, rightKeys)
	if !left.areWorthwhile(join) || min(len(left.keys), len(right.keys)) < len(coordinates) || !slices.Equal(left.scan.Dims, right.scan.Dims) {
		return n
	}
	if !p.tellApart(left, grid.Union(left.scan.Selection, right.scan.Selection)) || !left.carry() || !right.carry() {
		return n
	}
	for i, position := range left.positions {
		others = append(others, plan.JoinKey{Left: position, Right: right.positions[i]})
	}
	p.keyJoinBy(join, others, coordinates) // a coordinate can be NULL
	return n
}
