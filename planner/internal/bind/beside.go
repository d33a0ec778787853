package bind

import (
	"slices"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/sql/aggregate"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// beside has a node give a variable that the query does not name, from the same cell as one of its
// columns. It returns nil if there is no way through: past a union or a shared plan, or unless grouped is set, a GROUP BY.
func (b *binder) beside(n plan.Node, known *plan.Column, v *grid.Variable, grouped bool) *plan.Column {
	from := func(input plan.Node, items []plan.Named) *plan.Column {
		if i := slices.IndexFunc(items, func(item plan.Named) bool { return item.Column == known }); i >= 0 {
			if source, ok := items[i].Expr.(*plan.Column); ok {
				return b.beside(input, source, v, grouped)
			}
		}
		return nil
	}
	switch n := n.(type) {
	case nil, *plan.Union, *plan.OneRow:
	case *plan.Scan:
		if scan := b.scanOf[known]; scan != nil && scan.node == n {
			return scan.unnamed(v)
		}
	case *plan.Project:
		inner := from(n.Input, n.Items)
		if inner == nil {
			return nil
		}
		i := slices.IndexFunc(n.Items, func(item plan.Named) bool { return item.Expr == plan.Expr(inner) })
		if i < 0 {
			i, n.Items = len(n.Items), append(n.Items, named(inner.Name, inner))
		}
		return n.Items[i].Column
	case *plan.Aggregate:
		if !grouped {
			return nil
		}
		if inner := from(n.Input, n.Keys); inner != nil {
			call, _ := aggregate.Bind("any_value", []plan.Expr{inner}) // which takes any type
			n.Calls = append(n.Calls, call)
			return call.Column
		}
	default:
		for _, input := range n.Inputs() {
			if column := b.beside(*input, known, v, grouped); column != nil {
				return column
			}
		}
	}
	return nil
}

// unnamed is read for a variable that lies along the dimensions of one already read, so it has no say in the choice of grid.
func (g *gridScan) unnamed(v *grid.Variable) *plan.Column {
	mentions := g.mentions
	column := g.read(v, 0)
	if g.mentions = mentions; g.node.Dims != nil {
		g.keepComputed()
	}
	return column
}

// counter returns a variable that counts a dimension from 0.
func (b *binder) counter(dim *grid.Dim) *grid.Variable {
	if b.counters[dim] == nil {
		b.counters[dim] = &grid.Variable{Name: "#" + dim.Name, Role: grid.Index, Type: types.Of(types.Int64), Dims: []*grid.Dim{dim}}
	}
	return b.counters[dim]
}
