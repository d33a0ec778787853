package bind

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/suggest"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/run/statement"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/catalog"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// given returns the value of a parameter or of getvariable(name). For anything else, ok is false.
func (b *binder) given(e ast.Expr) (value catalog.Constant, ok bool, err error) {
	switch e := e.(type) {
	case *ast.Param:
		value, err = b.param(e)
		return value, true, err
	case *ast.Call:
		if e.Name == "getvariable" {
			value, err = b.variable(e)
			return value, true, err
		}
	}
	return value, false, nil
}

func (b *binder) param(e *ast.Param) (catalog.Constant, error) {
	value, ok := b.scope.NamedParams[e.Name]
	switch given := len(b.scope.Params); {
	case b.scope.StandIns != nil && !ok && (e.Name != "" || e.Number > given):
		return b.scope.StandIns.For(e), nil
	case e.Name != "" && !ok:
		return value, fault.New(fault.ErrQuery, "no value was given for the parameter $%s%s", e.Name, suggest.Hint(e.Name, slices.Collect(maps.Keys(b.scope.NamedParams))))
	case e.Name == "" && (e.Number < 1 || e.Number > given):
		return value, fault.New(fault.ErrQuery, "no value was given for the parameter $%d; the query was given %d", e.Number, given)
	case e.Name == "":
		value = b.scope.Params[e.Number-1]
	}
	return value, nil
}

func (b *binder) variable(e *ast.Call) (value catalog.Constant, err error) {
	if len(e.Args) != 1 {
		return value, fault.New(fault.ErrQuery, "getvariable takes the name of a variable")
	}
	name, err := b.constantAs(e.Args[0], "the name of a variable", types.String)
	if err != nil {
		return value, err
	}
	key := strings.ToLower(name.Text)
	value, ok := b.scope.Variables[key]
	if !ok {
		b.state.Warn(fmt.Sprintf("the variable %q is not set, and so is NULL%s", name.Text, suggest.Hint(key, slices.Collect(maps.Keys(b.scope.Variables)))))
		return catalog.Constant{Value: types.NullOf(types.Of(types.Null))}, nil
	}
	if b.scope.UsedVariable != nil {
		b.scope.UsedVariable(key)
	}
	return value, nil
}

// givenValue binds a parameter or a variable.
func (b *binder) givenValue(e ast.Expr) (plan.Expr, error) {
	value, _, err := b.given(e)
	if value.Items != nil {
		return nil, errListValue
	}
	return asWritten(value.Value), err
}

// asWritten binds a value as if it had been written in its place.
func asWritten(value types.Value) *plan.Const {
	constant := &plan.Const{Value: value}
	switch {
	case value.Null:
		constant = null(types.Of(types.Null))
	case value.Type.Kind == types.Int64:
		constant.Literal = plan.IntegerLiteral
	case value.Type.Kind == types.Float64:
		constant.Literal = plan.ExponentLiteral
	case value.Type.Kind == types.String:
		constant.Literal = plan.TextLiteral
	case value.Type == types.Of(types.Timestamp) || value.Type == types.Of(types.Date):
		constant.Literal = plan.TimeLiteral
	}
	return constant
}

// constantAs evaluates an expression that may read no column.
func (b *binder) constantAs(e ast.Expr, what string, kind types.Kind) (types.Value, error) {
	b.scope.StandIns.Learn(e, types.Of(kind))
	uses := b.scope.StandIns.Uses()
	bound, err := b.constant(e, what)
	if err != nil {
		return types.Value{}, err
	}
	if b.scope.StandIns.Uses() > uses && kind != types.Float64 { // it may name a source or a column
		return types.Value{}, catalog.ErrNeedsValue
	}
	value, err := valueAs(bound, types.Of(kind))
	return value, fault.At(e.Offset(), err)
}

// texts evaluates a constant, or a list of them, as text.
func (b *binder) texts(e ast.Expr, what string) ([]string, error) {
	items, err := b.spread([]ast.Expr{e})
	if err != nil {
		return nil, err
	}
	return mapAll(items, func(item ast.Expr) (string, error) {
		value, err := b.constantAs(item, what, types.String)
		if err == nil && value.Null {
			err = invalid(item.Offset(), "%s cannot be NULL", what)
		}
		return value.Text, err
	})
}

// Resolve looks up the name of a table, or opens its sources.
func Resolve(ctx context.Context, state *statement.State, name *ast.TableName, scope *catalog.Scope) (catalog.Entry, error) {
	return newBinder(ctx, state, scope).lookUp(name)
}

func (b *binder) lookUp(name *ast.TableName) (entry catalog.Entry, err error) {
	if name.Parts != nil {
		return b.scope.Resolve(b.ctx, name)
	}
	sources, options := []string{name.Source}, slices.Clone(name.Options)
	if name.Sources != nil {
		if sources, err = b.texts(name.Sources, "a source"); err != nil {
			return entry, err
		}
	}
	if len(sources) == 0 || slices.Contains(sources, "") {
		return entry, invalid(name.Offset(), "the source is empty")
	}
	for i, option := range options {
		if option.Computed == nil {
			continue
		}
		if options[i].Values, err = b.texts(option.Computed, "the option "+option.Name); err != nil {
			return entry, err
		}
	}
	entry, err = b.scope.Quoted(b.ctx, sources, options)
	return entry, fault.At(name.Offset(), err)
}

// Value binds a query of a constant's value or, if that is a list, of its items.
func Value(ctx context.Context, state *statement.State, e ast.Expr, scope *catalog.Scope) (_ plan.Node, isList bool, err error) {
	b, w := newBinder(ctx, state, scope), writer(e.Offset())
	items, isList, err := b.list(e)
	if err != nil {
		return nil, false, err
	}
	if isList {
		e = w.unnest(items)
	}
	node, err := b.query(w.query(&ast.Select{Pos: ast.Pos(w), Items: []ast.Item{{Expr: e, Alias: "value"}}}), env{})
	return node, isList, err
}
