package rules

import (
	"slices"

	"github.com/ravelsql/ravel/internal/sql/plan"
	"github.com/ravelsql/ravel/planner/internal/guard"
)

// pushPredicates moves each condition as far down as it keeps its meaning.
// One that can fail does not pass an earlier one that may protect it.
func pushPredicates(p *pass, root plan.Node) plan.Node { return p.pushInto(root, nil) }

// pushInto returns n with only the rows that meet the conditions.
func (p *pass) pushInto(n plan.Node, conds []plan.Expr) plan.Node {
	if p.ctx.Err() != nil {
		return filter(n, conds)
	}
	var down, stay []plan.Expr
	switch n := n.(type) {
	case *plan.Filter:
		own := slices.DeleteFunc(plan.Conjuncts(n.Cond), func(cond plan.Expr) bool { return isBool(cond, true) })
		return p.pushInto(n.Input, append(own, conds...))
	case *plan.Join:
		down, stay = p.movable(n, conds, guard.Set{}, anywhere)
		return filter(p.pushIntoJoin(n, down), stay)
	case *plan.Union:
		down, stay = p.movable(n, conds, guard.Set{}, anywhere)
		for i, branch := range n.Branches {
			defined := map[*plan.Column]plan.Expr{}
			for c, column := range branch.Columns() {
				defined[n.Out[c]] = column
			}
			n.Branches[i] = pinned(p.pushInto(branch, plan.Operands(plan.Substitute(&plan.Logic{Args: down}, defined))))
		}
		return filter(n, stay)
	case *plan.Project:
		down, stay = p.through(n, conds, definitions(n.Items, p.steady))
	case *plan.Aggregate:
		if stay = conds; len(n.Keys) > 0 {
			down, stay = p.through(n, conds, definitions(n.Keys, p.steady))
		}
	case *plan.Window:
		down, stay = p.through(n, conds, partitionColumns(n))
	case *plan.Sort:
		down, stay = p.movable(n, conds, guard.Set{}, anywhere)
	default:
		stay = conds
	}
	for _, input := range n.Inputs() {
		*input = p.pushInto(*input, down)
	}
	return filter(n, stay)
}

// through restates the conditions that can go below a node, and returns the others too.
// Any that stays may be a guard: HAVING min(x) > 0 protects ln(x), without reading the key x.
func (p *pass) through(n plan.Node, conds []plan.Expr, defined map[*plan.Column]plan.Expr) (down, stay []plan.Expr) {
	for _, cond := range conds {
		restated, ok := below(cond, defined)
		if !ok || p.steady.IsVolatile(cond) || stay != nil && p.canFail(restated, *n.Inputs()[0]) {
			stay = append(stay, cond)
		} else {
			down = append(down, plan.Conjuncts(restated)...)
		}
	}
	return down, stay
}

// movable returns the conditions that fit below, and can pass the guards and those that stay, to meet all of a node's rows.
func (p *pass) movable(n plan.Node, conds []plan.Expr, guards guard.Set, fits func(plan.Expr) bool) (moved, stay []plan.Expr) {
	return split(conds, func(cond plan.Expr) bool {
		if fits(cond) && !p.steady.IsVolatile(cond) && (!guards.Protects(cond) || !p.canFail(cond, n)) {
			return true
		}
		guards.Add(p.columnsOf(cond)...)
		return false
	})
}

// columnsOf remembers its answers, since a condition may pass a thousand joins on its way down.
func (p *pass) columnsOf(cond plan.Expr) []*plan.Column {
	if _, known := p.columns[cond]; !known {
		p.columns[cond] = plan.ColumnsOf(cond)
	}
	return p.columns[cond]
}

func anywhere(plan.Expr) bool { return true }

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

func (p *pass) pushIntoJoin(join *plan.Join, above []plan.Expr) plan.Node {
	left, right := setOf(join.Left.Columns()), setOf(join.Right.Columns())
	tighten(join, above, left, right)
	on := plan.Conjuncts(join.Cond)
	if join.Kind == plan.Inner {
		on, above = append(on, above...), nil
	}
	var toLeft, toRight []plan.Expr
	move := func(from *[]plan.Expr, guards guard.Set, side plan.Node, columns columnSet) (moved []plan.Expr) {
		moved, *from = p.movable(side, *from, guards, func(cond plan.Expr) bool {
			return !slices.ContainsFunc(p.columnsOf(cond), func(c *plan.Column) bool { return !columns[c] })
		})
		return moved
	}
	if !join.Kind.KeepsRight() {
		var matching guard.Set // where a row needs a match, or what that gives is tested
		if join.Kind == plan.Semi || join.Kind == plan.Anti || !left.covers(&plan.Logic{Args: above}) {
			matching.Add(plan.ColumnsOf(on...)...)
		}
		toLeft, toRight = move(&above, matching, join.Left, left), move(&on, guard.Set{}, join.Right, right)
	} else if join.Kind == plan.Right {
		toRight = move(&above, guard.Set{}, join.Right, right)
	}
	if !join.Kind.KeepsLeft() {
		toLeft = append(toLeft, move(&on, guard.Set{}, join.Left, left)...)
	}
	fromLeft, fromRight := implied(toLeft, on, right), implied(toRight, on, left)
	if !join.Kind.KeepsRight() {
		toRight = append(toRight, fromLeft...)
	}
	if !join.Kind.KeepsLeft() {
		toLeft = append(toLeft, fromRight...)
	}
	join.Left, join.Right, join.Cond = p.pushInto(join.Left, toLeft), p.pushInto(join.Right, toRight), plan.And(on...)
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
		compare := callOf(cond, "=", "<", "<=", ">", ">=", "in", "in_ranges")
		if compare == nil || slices.ContainsFunc(compare.Args, func(arg plan.Expr) bool { return plan.Operands(arg) != nil }) {
			continue
		}
		if restated, ok := below(cond, twins); ok {
			carried = append(carried, restated)
		}
	}
	return carried
}
