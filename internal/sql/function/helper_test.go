package function

import (
	"fmt"
	"testing"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/eval"
	"github.com/ravelsql/ravel/internal/sql/plan"
	"github.com/ravelsql/ravel/parser"
)

// table is some columns that the tests' SQL can name.
type table struct {
	columns []*plan.Column
	values  []*vec.Vector
}

func (tb *table) add(name string, values *vec.Vector) {
	tb.columns = append(tb.columns, &plan.Column{Name: name, Type: values.Type})
	tb.values = append(tb.values, values)
}

// fromText returns a vector of the values that the texts spell.
func fromText(t testing.TB, typ types.Type, texts ...string) *vec.Vector {
	t.Helper()
	values := vec.New(typ, len(texts))
	for i, text := range texts {
		if text == "NULL" {
			values.Set(i, types.NullOf(typ))
			continue
		}
		e, err := Cast(&plan.Const{Value: types.TextValue(text)}, typ, false)
		if err != nil {
			t.Fatal(err)
		}
		values.Set(i, constValue(e))
	}
	return values
}

// run evaluates e at the given rows.
func (tb *table) run(e plan.Expr, rows ...int32) (*vec.Vector, error) {
	batch := vec.Table(len(rows))
	for _, values := range tb.values {
		picked := new(vec.Vector)
		picked.Gather(values, rows)
		batch.Cols = append(batch.Cols, picked)
	}
	result, err := eval.New([]plan.Expr{e}, tb.columns).Run(batch)
	if err != nil {
		return nil, err
	}
	return new(vec.Expander).Over(result.Cols[0], batch.Shape, vec.Flat), nil
}

func (tb *table) bind(sql string) (plan.Expr, error) {
	statements, err := parser.Statements("SELECT " + sql)
	if err != nil {
		return nil, err
	}
	query, _ := statements[0].(*ast.Query)
	body, _ := query.Body.(*ast.Select)
	e, err := tb.expr(body.Items[0].Expr)
	if err != nil {
		return nil, err
	}
	return Settled{}.Settle(e)
}

func (tb *table) expr(e ast.Expr) (plan.Expr, error) {
	switch e := e.(type) {
	case *ast.Name:
		for _, column := range tb.columns {
			if column.Name == e.Parts[0] {
				return column, nil
			}
		}
	case *ast.Literal:
		return bindLiteral(e)
	case *ast.Call:
		return tb.apply(e.Args, func(args []plan.Expr) (plan.Expr, error) { return Call(e.Name, args...) })
	case *ast.In:
		return tb.apply(append([]ast.Expr{e.Expr}, e.List...), func(args []plan.Expr) (plan.Expr, error) { return In(args[0], args[1:]) })
	case *ast.Cast:
		return tb.apply([]ast.Expr{e.Expr}, func(args []plan.Expr) (plan.Expr, error) { return Cast(args[0], types.Of(e.To.Kind), e.Try) })
	case *ast.Interval:
		return tb.apply([]ast.Expr{e.Value}, func(args []plan.Expr) (plan.Expr, error) {
			parts, err := Interval(args[0], e.Unit)
			if err != nil {
				return nil, err
			}
			return parts[0], nil
		})
	}
	return nil, fmt.Errorf("the tests cannot bind %+v", e)
}

func (tb *table) apply(operands []ast.Expr, f func([]plan.Expr) (plan.Expr, error)) (_ plan.Expr, err error) {
	args := make([]plan.Expr, len(operands))
	for i, operand := range operands {
		if args[i], err = tb.expr(operand); err != nil {
			return nil, err
		}
	}
	return f(args)
}

func bindLiteral(e *ast.Literal) (plan.Expr, error) {
	switch e.Kind {
	case ast.NumberLiteral:
		return Number(e.Text)
	case ast.StringLiteral:
		return textLiteral(e.Text), nil
	case ast.BoolLiteral:
		return &plan.Const{Value: types.BoolValue(e.Text == "true")}, nil
	default:
		return null(types.Type{}), nil
	}
}

func textLiteral(text string) plan.Expr {
	return &plan.Const{Value: types.TextValue(text), Literal: plan.TextLiteral}
}
