package bind

import (
	"slices"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/suggest"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// joined is the relation of a join. Each pair of USING columns is one field,
// in the left one's place.
type joined struct {
	left, right relation
	merged      map[field]field // by the left field
	dropped     map[field]bool  // the right fields
}

func (j *joined) combine(left, right []field) []field {
	var fields []field
	for _, f := range left {
		if key, ok := j.merged[f]; ok {
			f = key
		}
		fields = append(fields, f)
	}
	for _, f := range right {
		if !j.dropped[f] {
			fields = append(fields, f)
		}
	}
	return fields
}

func (j *joined) find(name string) []field { return j.combine(j.left.find(name), j.right.find(name)) }
func (j *joined) names() []string          { return slices.Concat(j.left.names(), j.right.names()) }

func (j *joined) star() ([]field, error) {
	left, err := j.left.star()
	if err != nil {
		return nil, err
	}
	right, err := j.right.star()
	return j.combine(left, right), err
}

func (b *block) join(syntax *ast.Join) (*namespace, error) {
	left, err := b.table(syntax.Left)
	if err != nil {
		return nil, err
	}
	right, lateral, err := b.rightOf(left, syntax.Right)
	if err != nil {
		return nil, err
	}
	kinds := [...]plan.JoinKind{
		ast.InnerJoin: plan.Inner, ast.LeftJoin: plan.Left, ast.RightJoin: plan.Right, ast.FullJoin: plan.Full, ast.SemiJoin: plan.Semi, ast.AntiJoin: plan.Anti,
	}
	node := &plan.Join{Kind: kinds[syntax.Kind], Left: left.node, Right: right.node}
	both := &joined{left.relation, right.relation, map[field]field{}, map[field]bool{}}
	from := &namespace{relation: both, node: node, tables: slices.Concat(left.tables, right.tables)}
	on, err := b.joinCondition(syntax, both, from)
	if err != nil {
		return nil, err
	}
	pairs := node.Kind.Pairs()
	if from.node, err = b.joinOn(node, on, syntax.AsOf); err == nil && syntax.AsOf {
		err = asOf(node, node.Left.Columns(), node.Right.Columns())
	}
	if err == nil && lateral != nil {
		err = b.joinLaterally(node, lateral)
	}
	if !pairs {
		from.relation, from.tables = left.relation, left.tables
	}
	if syntax.On != nil {
		err = fault.At(syntax.On.Offset(), err)
	}
	return from, err
}

// joinCondition binds ON, USING or NATURAL. It returns nil for a cross join.
func (b *block) joinCondition(syntax *ast.Join, both *joined, from *namespace) (_ plan.Expr, err error) {
	if syntax.On != nil {
		s := b.in("ON", 0)
		s.visible = from
		return s.filterCondition(syntax.On)
	}
	using := syntax.Using
	if syntax.Natural {
		if using, err = both.common(); err != nil {
			return nil, err
		}
	}
	conds := make([]plan.Expr, len(using))
	for i, name := range using {
		operator := "="
		if syntax.AsOf && i == len(using)-1 {
			operator = ">="
		}
		if conds[i], err = both.merge(name, operator, syntax); err != nil {
			return nil, err
		}
	}
	return plan.And(conds...), nil
}

// common returns the names that a NATURAL JOIN is on.
func (j *joined) common() ([]string, error) {
	left, err := j.left.star()
	if err != nil {
		return nil, err
	}
	right, err := j.right.star()
	if err != nil {
		return nil, err
	}
	onRight := setOf(right)
	var names []string
	for _, f := range left {
		if slices.ContainsFunc(j.right.find(f.name), func(other field) bool { return onRight[other] }) {
			names = append(names, f.name)
		}
	}
	if names == nil {
		return nil, fault.New(fault.ErrQuery, "the tables of this NATURAL JOIN have no column in common; use ON or CROSS JOIN")
	}
	return names, nil
}

// merge makes one field of a USING column, and returns its comparison.
func (j *joined) merge(name, operator string, syntax *ast.Join) (plan.Expr, error) {
	left, err := usingField(j.left, name, "left")
	if err != nil {
		return nil, err
	}
	right, err := usingField(j.right, name, "right")
	if err != nil {
		return nil, err
	}
	var f formula
	a, b := left.use(syntax.Offset()), right.use(syntax.Offset())
	equal := f.call(operator, a, b)
	switch j.dropped[right] = true; syntax.Kind {
	case ast.RightJoin:
		j.merged[left] = field{name: left.name, expr: b}
	case ast.FullJoin:
		j.merged[left] = field{name: left.name, expr: f.call("coalesce", a, b)}
	}
	return equal, f.err
}

func usingField(r relation, name, side string) (field, error) {
	switch found := matching(name, r.find(name), fieldName); len(found) {
	case 0:
		return field{}, fault.New(fault.ErrQuery, "column %q of USING is not on the %s of the join%s", name, side, suggest.HintOrList(name, "columns", r.names()))
	case 1:
		return found[0], nil
	default:
		return field{}, fault.New(fault.ErrQuery, "column %q is ambiguous on the %s of the join; use ON", name, side)
	}
}

// joinOn gives a join its condition, and finds a place for the subqueries in it.
func (b *block) joinOn(join *plan.Join, on plan.Expr, asOf bool) (plan.Node, error) {
	if join.Kind == plan.Inner && !asOf {
		plain, later := b.bySubqueries(on)
		join.Cond = plan.And(plain...)
		return b.filter(join, plan.And(later...)), nil
	}
	join.Cond = on
	for _, column := range plan.ColumnsOf(on) {
		if b.subqueries[column] == nil {
			continue
		}
		needs := setOf(b.reads(column))
		feeds := func(side plan.Node) bool {
			return slices.ContainsFunc(side.Columns(), func(c *plan.Column) bool { return needs[c] && b.subqueries[c] == nil })
		}
		switch {
		case !feeds(join.Right):
			join.Left = b.attach(join.Left, column)
		case !feeds(join.Left):
			join.Right = b.attach(join.Right, column)
		default:
			return nil, fault.New(fault.ErrUnsupported, "a subquery in the ON of an outer join cannot use columns of both sides")
		}
	}
	return join, nil
}
