package bind

import (
	"cmp"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/function"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// value binds a whole expression, so that a literal takes its own type.
func (s site) value(e ast.Expr) (plan.Expr, error) {
	bound, err := s.expr(e)
	if err == nil {
		bound, err = s.settled.Settle(bound)
	}
	return bound, fault.At(e.Offset(), err)
}

// condition binds an expression as a BOOLEAN.
func (s site) condition(e ast.Expr) (plan.Expr, error) {
	s.scope.StandIns.Learn(e, types.Of(types.Bool))
	bound, err := s.expr(e)
	if err == nil {
		bound, err = function.Condition(bound)
	}
	return bound, fault.At(e.Offset(), err)
}

// expr binds an operand, whose type may still be loose.
func (s site) expr(e ast.Expr) (plan.Expr, error) {
	s.work++
	if s.aliasesFirst {
		if key := s.groupKey(e); key != nil {
			return key, nil
		}
	}
	uses := s.scope.StandIns.Uses()
	bound, err := s.dispatch(e)
	return bound, s.scope.StandIns.Judge(fault.At(e.Offset(), err), uses)
}

func (s site) dispatch(e ast.Expr) (plan.Expr, error) {
	switch e := e.(type) {
	case *ast.Name:
		return s.name(e)
	case *ast.Literal:
		return literal(e)
	case *ast.Param:
		return s.givenValue(e)
	case *prepared:
		return e.bind(s)
	case *ast.Each:
		return s.each(e)
	case *ast.List:
		return nil, errListValue
	case *ast.Named:
		return nil, fault.New(fault.ErrUnsupported, "a named argument is not supported here; only macros and table functions take them")
	case *ast.Columns:
		return nil, fault.New(fault.ErrUnsupported, "COLUMNS can stand only in a select list, WHERE, ORDER BY or UNPIVOT, and *COLUMNS only among arguments")
	case *ast.Interval:
		return s.singleInterval(e)
	case *ast.Call:
		return s.call(e)
	case *ast.Logic:
		args, err := mapAll(e.Args, s.condition)
		return &plan.Logic{Or: e.Or, Args: args}, err
	case *ast.Between:
		return s.between(e)
	case *ast.In:
		return s.isIn(e)
	case *ast.Case:
		return s.caseOf(e)
	case *ast.Cast:
		return s.cast(e)
	case *ast.Subquery:
		if e.Exists {
			return s.exists(e.Query)
		}
		return s.scalar(e.Query)
	case *ast.Row:
		return nil, fault.New(fault.ErrUnsupported, "a list in parentheses can only be compared with =, <> or IN")
	default:
		return nil, fault.New(fault.ErrQuery, "* can only stand alone in a select list, or in COUNT(*)")
	}
}

func literal(e *ast.Literal) (plan.Expr, error) {
	switch e.Kind {
	case ast.BoolLiteral:
		return boolean(e.Text == "true"), nil
	case ast.NumberLiteral:
		return function.Number(e.Text)
	case ast.StringLiteral:
		return &plan.Const{Value: types.TextValue(e.Text), Literal: plan.TextLiteral}, nil
	default:
		return null(types.Of(types.Null)), nil
	}
}

// interval returns an interval's months and its fixed part, or the one that it has.
func (s site) interval(e *ast.Interval) ([]plan.Expr, error) {
	if e.Unit != "" {
		s.scope.StandIns.Learn(e.Value, types.Of(types.Int64))
	}
	value, err := s.expr(e.Value)
	if err != nil {
		return nil, err
	}
	parts, err := function.Interval(value, e.Unit)
	return parts, fault.At(e.Offset(), err)
}

func (s site) singleInterval(e *ast.Interval) (plan.Expr, error) {
	parts, err := s.interval(e)
	if err != nil {
		return nil, err
	}
	if len(parts) > 1 {
		return nil, fault.New(fault.ErrUnsupported, "an interval of both months and days or less can only be added to a time, or subtracted from one")
	}
	return parts[0], nil
}

func (s site) between(e *ast.Between) (plan.Expr, error) {
	args, err := mapAll([]ast.Expr{e.Expr, e.Low, e.High}, s.expr)
	if err != nil {
		return nil, err
	}
	s.warnOfNaN([]ast.Expr{e.Expr, e.Low, e.High}, args)
	s.learnAlike([]ast.Expr{e.Expr, e.Low, e.High}, args)
	low, err := function.Call(">=", args[0], args[1])
	if err != nil {
		return nil, fault.At(e.Low.Offset(), err)
	}
	high, err := function.Call("<=", args[0], args[2])
	return plan.And(low, high), fault.At(e.High.Offset(), err)
}

func (s site) cast(e *ast.Cast) (plan.Expr, error) {
	s.scope.StandIns.Learn(e.Expr, types.Of(e.To.Kind))
	operand, err := s.expr(e.Expr)
	if err != nil {
		return nil, err
	}
	return function.CastAs(operand, e.To, e.Try)
}

// row binds a list in parentheses, or one value as a list of one.
func (s site) row(e ast.Expr) ([]plan.Expr, error) {
	if row, ok := e.(*ast.Row); ok {
		return mapAll(row.Items, s.expr)
	}
	return mapAll([]ast.Expr{e}, s.expr)
}

// rowEquals compares a bound row with another.
func (s site) rowEquals(left []plan.Expr, other ast.Expr) (plan.Expr, error) {
	right, err := s.row(other)
	if err != nil {
		return nil, err
	}
	if len(left) != len(right) {
		return nil, invalid(other.Offset(), "a list of %d cannot be compared with a list of %d", len(left), len(right))
	}
	s.warnOfNaN([]ast.Expr{other}, left)
	var f formula
	equal := plan.And(f.pairwise("=", left, right)...)
	return equal, fault.At(other.Offset(), f.err)
}

func (s site) isIn(e *ast.In) (plan.Expr, error) {
	if e.Operator != "" {
		return s.anyOf(e)
	}
	if e.Query != nil {
		m, err := s.membership(e)
		if err != nil {
			return nil, err
		}
		return m.value()
	}
	left, err := s.row(e.Expr)
	if err != nil {
		return nil, err
	}
	written, err := s.spread(e.List)
	if err != nil || len(written) == 0 {
		return boolean(false), err
	}
	if len(left) > 1 {
		equalities, err := mapAll(written, func(other ast.Expr) (plan.Expr, error) { return s.rowEquals(left, other) })
		return or(equalities...), err
	}
	list, err := mapAll(written, s.expr)
	if err != nil {
		return nil, err
	}
	s.warnOfNaN(written, left)
	if s.scope.StandIns != nil {
		s.learnAlike(append([]ast.Expr{e.Expr}, written...), append(left, list...))
	}
	return function.In(left[0], list)
}

func (s site) caseOf(e *ast.Case) (plan.Expr, error) {
	test := s.condition
	if e.Operand != nil {
		operand, err := s.row(e.Operand)
		if err != nil {
			return nil, err
		}
		test = func(other ast.Expr) (plan.Expr, error) { return s.rowEquals(operand, other) }
	}
	var f formula
	var conds, results []plan.Expr
	var written []ast.Expr
	for _, arm := range e.Whens {
		conds, results = append(conds, f.keep(test(arm.Cond))), append(results, f.keep(s.expr(arm.Then)))
		written = append(written, arm.Then)
		if f.err != nil {
			return nil, f.err
		}
	}
	otherwise, err := s.expr(cmp.Or[ast.Expr](e.Else, &ast.Literal{Pos: e.Pos}))
	if err != nil {
		return nil, err
	}
	results = append(results, otherwise)
	s.learnAlike(append(written, e.Else), results)
	if results, err = function.Unify(results...); err != nil {
		return nil, err
	}
	return &plan.Case{Conds: conds, Results: results[:len(conds):len(conds)], Else: results[len(conds)]}, nil
}
