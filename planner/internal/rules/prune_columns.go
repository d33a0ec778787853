package rules

import (
	"maps"
	"slices"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// pruneColumns drops what nothing above uses, so that scans read only the variables that matter.
func pruneColumns(p *pass, root plan.Node) plan.Node {
	if p.shared != nil {
		// Readers take its columns by position, so one that none wants becomes NULL.
		items := passing(root.Columns())
		for i, item := range items {
			if reused := p.reused[p.shared]; reused == nil || !reused[i] {
				items[i] = plan.Named{Column: new(*item.Column), Expr: &plan.Const{Value: types.NullOf(item.Column.Type)}}
			}
		}
		root = project(root, items)
	}
	return p.keepOnly(root, setOf(root.Columns()))
}

// keepOnly returns n with at least the wanted columns. It adds to the set.
func (p *pass) keepOnly(n plan.Node, wanted columnSet) plan.Node {
	switch n := n.(type) {
	case *plan.Scan:
		n.Unread, n.Reads = split(n.Reads, func(read plan.Read) bool { return !wanted[read.Column] })
	case *plan.Project:
		n.Items = slices.DeleteFunc(n.Items, func(item plan.Named) bool { return !wanted[item.Column] })
		wanted = columnSet{}
	case *plan.Aggregate:
		n.Calls = slices.DeleteFunc(n.Calls, func(call *plan.AggCall) bool { return !wanted[call.Column] })
		wanted = columnSet{}
	case *plan.Window:
		if n.Calls = slices.DeleteFunc(n.Calls, func(call *plan.WindowCall) bool { return !wanted[call.Column] }); len(n.Calls) == 0 {
			return p.keepOnly(n.Input, wanted)
		}
	case *plan.Join:
		if n.Cover != nil {
			wanted.with(plan.ColumnsOf(n.Cover.Shape)...)
		}
		if n.Closest != nil {
			wanted.with(plan.ColumnsOf(n.Closest.Right)...)
		}
		if n.Crop != nil {
			wanted.with(plan.ColumnsOf(n.Crop.Whole)...)
		}
		_, n.KeysOnly = split(n.Right.Columns(), wanted.with(plan.ColumnsOf(plan.Conjuncts(n.Cond)...)...).has)
	case *plan.Reuse:
		if p.reused[n.Shared] == nil {
			p.reused[n.Shared] = make([]bool, len(n.Out))
		}
		for i, column := range n.Out {
			p.reused[n.Shared][i] = p.reused[n.Shared][i] || wanted[column]
		}
	case *plan.Recursive:
		wanted = setOf(slices.Concat(n.Anchor.Columns(), n.Step.Columns()))
	case *plan.Union:
		return p.keepInUnion(n, wanted)
	}
	places := n.Expressions()
	if aggregate, ok := n.(*plan.Aggregate); ok {
		places = aggregate.Evaluated()
	}
	var exprs []plan.Expr
	for _, e := range places {
		exprs = append(exprs, *e)
	}
	wanted.with(plan.ColumnsOf(exprs...)...)
	for i, input := range n.Inputs() {
		*input = p.keepOnly(*input, maps.Clone(wanted))
		if holdsInput(n, i) {
			*input = narrowed(*input, wanted)
		}
	}
	if project, ok := n.(*plan.Project); ok {
		return p.mergeProjects(project)
	}
	return n
}

// holdsInput reports whether a node keeps whole rows of an input in memory.
func holdsInput(n plan.Node, input int) bool {
	switch n := n.(type) {
	case *plan.Sort, *plan.Window:
		return true
	case *plan.Join:
		return input == 1 && n.Method != plan.Lookup
	default:
		return false
	}
}

func narrowed(n plan.Node, wanted columnSet) plan.Node {
	kept, dropped := split(n.Columns(), wanted.has)
	if len(dropped) == 0 {
		return n
	}
	return project(n, passing(kept))
}

func (p *pass) keepInUnion(union *plan.Union, wanted columnSet) plan.Node {
	for i, branch := range union.Branches {
		var kept []*plan.Column
		for c, column := range branch.Columns() {
			if wanted[union.Out[c]] {
				kept = append(kept, column)
			}
		}
		union.Branches[i] = p.keepOnly(project(branch, passing(kept)), setOf(kept))
	}
	union.Out, _ = split(union.Out, wanted.has)
	return union
}
