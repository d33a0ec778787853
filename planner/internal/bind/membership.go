package bind

import (
	"slices"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// maxNullableWidth bounds the columns of an IN whose NULLs matter: it takes 3^n joins.
const maxNullableWidth = 4

// membership is x IN (subquery). It is true if some row equals x. Otherwise it is
// NULL if some row differs from x only where one of them is NULL, and else false.
type membership struct {
	formula
	*block
	flat
	left        []plan.Expr
	correlation *correlation
}

func (s site) membership(e *ast.In) (*membership, error) {
	left, err := s.row(e.Expr)
	if err != nil {
		return nil, err
	}
	node, c, err := s.subplan(e.Query, len(left))
	if err != nil {
		return nil, err
	}
	rows, err := s.flatten(node, c)
	return &membership{block: s.block, flat: rows, left: left, correlation: c}, err
}

// value returns the three-valued result.
func (m *membership) value() (plan.Expr, error) {
	if m.right == nil {
		equal := plan.And(m.pairwise("=", m.left, m.values)...)
		return choose(plan.And(m.conds...), equal, boolean(false)), m.err
	}
	found, unknown := m.tests()
	return &plan.Case{
		Conds:   []plan.Expr{found, unknown},
		Results: []plan.Expr{boolean(true), null(types.Of(types.Bool))},
		Else:    boolean(false),
	}, m.err
}

// holds returns a condition that is true just where IN, or NOT IN, is.
func (m *membership) holds(negated bool) (plan.Expr, error) {
	var cond plan.Expr
	switch {
	case !negated:
		cond = m.onlyFilters(m.keep(m.anyRow(m.right, m.correlation.domain, append(m.pairwise("=", m.left, m.values), m.conds...))))
	case m.right == nil:
		cond = m.call("not", m.keep(m.value()))
	default:
		found, unknown := m.tests()
		cond = plan.And(m.call("not", m.onlyFilters(found)), m.call("not", unknown))
	}
	return cond, m.err
}

// The ways in which a column of a row can fail to differ from x's.
const (
	bothEqual = iota
	rowIsNull
	leftIsNull
	ways
)

// tests returns whether a row equals x, and whether one might but for NULLs. Each
// combination of ways gets a join of its own, so that all can be on plain equalities.
func (m *membership) tests() (found, unknown plan.Expr) {
	if len(m.left) > maxNullableWidth {
		refused := m.keep(nil, fault.New(fault.ErrUnsupported, "NOT IN, or IN as a value, compares at most %d columns with a subquery; use EXISTS", maxNullableWidth))
		return refused, refused
	}
	needed := inner(m.right, slices.Concat(m.values, m.conds)...)
	shared := &plan.Shared{Name: "subquery", Plan: distinct(m.right, needed)}
	combinations := 1
	for range m.left {
		combinations *= ways
	}
	tests := make([]plan.Expr, combinations)
	for combination := range tests {
		reader := reuse(shared)
		columns := replacing(needed, reader.Out)
		tests[combination] = m.test(combination, reader, substituteAll(m.values, columns), slices.Clip(substituteAll(m.conds, columns)))
	}
	return tests[0], or(tests[1:]...)
}

// test looks for a row that agrees with x in the ways given by a number's digits.
func (m *membership) test(combination int, right plan.Node, values, conds []plan.Expr) plan.Expr {
	var onLeft []plan.Expr
	for i, value := range values {
		switch way := combination % ways; {
		case way == bothEqual:
			conds = append(conds, m.call("=", m.left[i], value))
		case way == leftIsNull:
			onLeft = append(onLeft, m.call("is null", m.left[i]))
		case m.correlation.reads(value):
			conds = append(conds, m.call("is null", value))
		default:
			right = filter(right, m.call("is null", value))
		}
		combination /= ways
	}
	return plan.And(append(onLeft, m.keep(m.anyRow(right, m.correlation.domain, conds)))...)
}
