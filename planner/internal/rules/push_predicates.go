package rules

import (
	"slices"

	"github.com/ravelsql/ravel/internal/plan"
)

// pushPredicates moves each condition as far down as it keeps its meaning.
func pushPredicates(_ *pass, root plan.Node) plan.Node { return pushInto(root, nil) }

// pushInto returns n with only the rows that meet the conditions.
func pushInto(n plan.Node, conds []plan.Expr) plan.Node {
	stay, conds := split(conds, plan.IsVolatile)
	var down []plan.Expr
	// through sends down the conditions that can be restated with some definitions.
	through := func(defined map[*plan.Column]plan.Expr) {
		for _, cond := range conds {
			if restated, ok := below(cond, defined); ok {
				down = append(down, plan.Conjuncts(restated)...)
			} else {
				stay = append(stay, cond)
			}
		}
	}
	switch n := n.(type) {
	case *plan.Filter:
		own := slices.DeleteFunc(plan.Conjuncts(n.Cond), func(cond plan.Expr) bool { return isBool(cond, true) })
		return filter(pushInto(n.Input, append(own, conds...)), stay)
	case *plan.Join:
		return filter(pushIntoJoin(n, conds), stay)
	case *plan.Union:
		for i, branch := range n.Branches {
			defined := map[*plan.Column]plan.Expr{}
			for c, column := range branch.Columns() {
				defined[n.Out[c]] = column
			}
			down = nil
			through(defined)
			n.Branches[i] = pinned(pushInto(branch, down))
		}
		return filter(n, stay)
	case *plan.Project:
		through(definitions(n.Items))
	case *plan.Aggregate:
		if len(n.Keys) == 0 {
			stay = append(stay, conds...)
		} else {
			through(definitions(n.Keys))
		}
	case *plan.Window:
		through(partitionColumns(n))
	case *plan.Sort:
		down = conds
	default:
		stay = append(stay, conds...)
	}
	for _, input := range n.Inputs() {
		*input = pushInto(*input, down)
	}
	return filter(n, stay)
}

// partitionColumns are those on which a condition keeps or drops whole partitions.
func partitionColumns(window *plan.Window) map[*plan.Column]plan.Expr {
	defined := map[*plan.Column]plan.Expr{}
	for _, key := range window.PartitionBy {
		if column, ok := key.(*plan.Column); ok {
			defined[column] = column
		}
	}
	return defined
}

func pushIntoJoin(join *plan.Join, above []plan.Expr) plan.Node {
	left, right := setOf(join.Left.Columns()), setOf(join.Right.Columns())
	tighten(join, above, left, right)
	on := plan.Conjuncts(join.Cond)
	if join.Kind == plan.Inner {
		on, above = append(on, above...), nil
	}
	var toLeft, toRight []plan.Expr
	move := func(from, to *[]plan.Expr, side columnSet) {
		moved, rest := split(*from, func(cond plan.Expr) bool { return side.covers(cond) && !plan.IsVolatile(cond) })
		*from, *to = rest, append(*to, moved...)
	}
	if !join.Kind.KeepsRight() {
		move(&above, &toLeft, left)
		move(&on, &toRight, right)
	} else if join.Kind == plan.Right {
		move(&above, &toRight, right)
	}
	if !join.Kind.KeepsLeft() {
		move(&on, &toLeft, left)
	}
	fromLeft, fromRight := implied(toLeft, on, right), implied(toRight, on, left)
	if !join.Kind.KeepsRight() {
		toRight = append(toRight, fromLeft...)
	}
	if !join.Kind.KeepsLeft() {
		toLeft = append(toLeft, fromRight...)
	}
	join.Left, join.Right, join.Cond = pushInto(join.Left, toLeft), pushInto(join.Right, toRight), plan.And(on...)
	return filter(join, above)
}

// tighten drops an outer join's padding where a condition above rejects it anyway.
func tighten(join *plan.Join, above []plan.Expr, left, right columnSet) {
	if join.Kind > plan.Full {
		return
	}
	rejects := func(side columnSet) bool {
		return slices.ContainsFunc(above, func(cond plan.Expr) bool {
			if test := callOf(cond, "is not null"); test != nil {
				cond = test.Args[0]
			}
			return isNullWith(cond, side, 8)
		})
	}
	keepsLeft, keepsRight := join.Kind.KeepsLeft() && !rejects(right), join.Kind.KeepsRight() && !rejects(left)
	join.Kind = map[[2]bool]plan.JoinKind{
		{false, false}: plan.Inner, {true, false}: plan.Left, {false, true}: plan.Right, {true, true}: plan.Full,
	}[[2]bool{keepsLeft, keepsRight}]
}

// isNullWith reports whether e must be NULL when all of a side's columns are, looking only so deep.
func isNullWith(e plan.Expr, side columnSet, depth int) bool {
	switch e := e.(type) {
	case *plan.Column:
		return side[e]
	case *plan.Call:
		return e.Strict && depth > 0 && slices.ContainsFunc(e.Args, func(arg plan.Expr) bool { return isNullWith(arg, side, depth-1) })
	default:
		return false
	}
}

// implied carries comparisons with constants across a join's equalities, to the other side.
func implied(conds, on []plan.Expr, other columnSet) (carried []plan.Expr) {
	twins := map[*plan.Column]plan.Expr{}
	for _, cond := range on {
		equal := callOf(cond, "=")
		if equal == nil {
			continue
		}
		for i, arg := range equal.Args {
			twin, isColumn := equal.Args[1-i].(*plan.Column)
			if column, ok := arg.(*plan.Column); ok && isColumn && other[twin] && !other[column] && twin.Type == column.Type {
				twins[column] = twin
			}
		}
	}
	for _, cond := range conds {
		// Only what cannot fail: the other side may hold values that this one does not.
		compare := callOf(cond, "=", "<", "<=", ">", ">=", "in")
		if compare == nil || slices.ContainsFunc(compare.Args, func(arg plan.Expr) bool { return plan.Operands(arg) != nil }) {
			continue
		}
		if restated, ok := below(cond, twins); ok {
			carried = append(carried, restated)
		}
	}
	return carried
}
