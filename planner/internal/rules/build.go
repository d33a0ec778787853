package rules

import (
	"slices"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

func filter(input plan.Node, conds []plan.Expr) plan.Node {
	if len(conds) == 0 {
		return input
	}
	return &plan.Filter{Unary: plan.Unary{Input: input}, Cond: plan.And(conds...)}
}

func project(input plan.Node, items []plan.Named) *plan.Project {
	return &plan.Project{Unary: plan.Unary{Input: input}, Items: items}
}

// passing returns items that pass columns through.
func passing(columns []*plan.Column) []plan.Named {
	items := make([]plan.Named, len(columns))
	for i, column := range columns {
		items[i] = plan.Named{Column: column, Expr: column}
	}
	return items
}

// definitions maps each item's column to its expression, leaving out volatile ones, which must not be copied.
func definitions(items []plan.Named, steady plan.Steady) map[*plan.Column]plan.Expr {
	defined := make(map[*plan.Column]plan.Expr, len(items))
	for _, item := range items {
		if !steady.IsVolatile(item.Expr) {
			defined[item.Column] = item.Expr
		}
	}
	return defined
}

// below restates an expression of items' columns in terms of their input, if it can.
func below(e plan.Expr, defined map[*plan.Column]plan.Expr) (plan.Expr, bool) {
	if slices.ContainsFunc(plan.ColumnsOf(e), func(c *plan.Column) bool { return defined[c] == nil }) {
		return nil, false
	}
	return plan.Substitute(e, defined), true
}

type columnSet map[*plan.Column]bool

func setOf(columns []*plan.Column) columnSet {
	return columnSet{}.with(columns...)
}

func (s columnSet) with(columns ...*plan.Column) columnSet {
	for _, column := range columns {
		s[column] = true
	}
	return s
}

func (s columnSet) has(column *plan.Column) bool { return s[column] }

// covers reports whether e reads only columns of the set.
func (s columnSet) covers(e plan.Expr) bool {
	return !slices.ContainsFunc(plan.ColumnsOf(e), func(c *plan.Column) bool { return !s[c] })
}

// meets reports whether e reads any column of the set.
func (s columnSet) meets(e plan.Expr) bool {
	return slices.ContainsFunc(plan.ColumnsOf(e), s.has)
}

// split returns the items for which test holds, and the others.
func split[T any](items []T, test func(T) bool) (yes, no []T) {
	for _, item := range items {
		if test(item) {
			yes = append(yes, item)
		} else {
			no = append(no, item)
		}
	}
	return yes, no
}

// callOf returns e as a call with one of the names, or nil.
func callOf(e plan.Expr, names ...string) *plan.Call {
	if call, ok := e.(*plan.Call); ok && slices.Contains(names, call.Name) {
		return call
	}
	return nil
}

// comparisonOf reads a condition as subject, operator, constant. The constant is nil if it is anything else, or NULL.
func comparisonOf(cond plan.Expr) (subject plan.Expr, operator string, bound *plan.Const) {
	compare := callOf(cond, "=", "<", "<=", ">", ">=")
	if compare == nil {
		return nil, "", nil
	}
	subject, value, operator := compare.Args[0], compare.Args[1], compare.Name
	if isConst(subject) {
		subject, value, operator = value, subject, map[string]string{"=": "=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}[operator]
	}
	if bound, ok := value.(*plan.Const); ok && !bound.Value.Null {
		return subject, operator, bound
	}
	return nil, "", nil
}

func isConst(e plan.Expr) bool {
	_, ok := e.(*plan.Const)
	return ok
}

func boolean(b bool) plan.Expr { return &plan.Const{Value: types.BoolValue(b)} }

// isBool reports whether e is the constant b.
func isBool(e plan.Expr, b bool) bool {
	constant, ok := e.(*plan.Const)
	return ok && constant.Value == types.BoolValue(b)
}

// singleAxis returns the one axis of a scan that e depends on.
func singleAxis(scan *plan.Scan, e plan.Expr) (int, bool) {
	axes, ok := scan.AxesOf(e)
	axis, single := axes.Only()
	return axis, ok && single
}

func axisList(axes vec.Dims, scan *plan.Scan) (list []int) {
	for d := range scan.Dims {
		if axes.Has(d) {
			list = append(list, d)
		}
	}
	return list
}
