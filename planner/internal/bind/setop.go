package bind

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/function"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// setOperation binds UNION, INTERSECT or EXCEPT.
func (b *binder) setOperation(op *ast.SetOp, around env) (plan.Node, error) {
	branches, err := mapAll(operandsOfSet(op), func(body ast.Body) (plan.Node, error) {
		return b.query(&ast.Query{Pos: ast.Pos(body.Offset()), Body: body}, around)
	})
	if err != nil {
		return nil, err
	}
	if op.ByName {
		if err := b.alignByName(branches); err != nil {
			return nil, fault.At(op.Offset(), err)
		}
	}
	if err := b.unifyBranches(branches); err != nil {
		return nil, fault.At(op.Offset(), err)
	}
	if op.Op == ast.Union {
		union := &plan.Union{Out: unionColumns(branches), Branches: branches}
		if op.All {
			return union, nil
		}
		return distinct(union, union.Out), nil
	}

	join := &plan.Join{Kind: plan.Semi, Left: branches[0], Right: branches[1]}
	if op.Op == ast.Except {
		join.Kind = plan.Anti
	}
	result := join.Left.Columns()
	for _, side := range join.Inputs() {
		if columns := (*side).Columns(); op.All {
			// The nth copy of a row matches only the nth copy on the other side.
			*side, _ = numbered(*side, plan.Exprs(columns), nil)
		} else {
			*side = distinct(*side, columns)
		}
	}
	var f formula
	join.Cond = plan.And(f.pairwise("is not distinct from", plan.Exprs(join.Left.Columns()), plan.Exprs(join.Right.Columns()))...)
	if op.All {
		return only(join, result), f.err
	}
	return join, f.err
}

// operandsOfSet returns an operation's two sides, or all those of a chain of like UNIONs.
func operandsOfSet(op *ast.SetOp) []ast.Body {
	if left, ok := op.Left.(*ast.SetOp); ok && op.Op == ast.Union && left.Op == ast.Union && left.All == op.All && left.ByName == op.ByName {
		return append(operandsOfSet(left), op.Right)
	}
	return []ast.Body{op.Left, op.Right}
}

// alignByName gives every branch the columns of all, in the order in which they first come, with NULL for those that it lacks.
func (b *binder) alignByName(branches []plan.Node) error {
	var names []string
	seen, own := map[string]bool{}, make([]map[string]*plan.Column, len(branches))
	for i, branch := range branches {
		own[i] = map[string]*plan.Column{}
		for _, column := range branch.Columns() {
			key := strings.ToLower(column.Name)
			if own[i][key] != nil {
				return fault.New(fault.ErrQuery, "a side of UNION BY NAME has two columns named %q", column.Name)
			}
			if own[i][key] = column; !seen[key] {
				seen[key], names = true, append(names, column.Name)
			}
		}
	}
	for i, branch := range branches {
		aligned := project(branch)
		for _, name := range names {
			var value plan.Expr = null(types.Of(types.Null))
			column := own[i][strings.ToLower(name)]
			if column != nil {
				value = column
			}
			item := named(name, value)
			aligned.Items, b.literals[item.Column] = append(aligned.Items, item), b.literals[column]
		}
		branches[i] = aligned
	}
	return nil
}

// unifyBranches casts the branches' columns to common types, by position.
func (b *binder) unifyBranches(branches []plan.Node) error {
	casts := make([]*plan.Project, len(branches))
	for i, branch := range branches {
		casts[i] = only(branch, branch.Columns())
		if first, this := len(casts[0].Items), len(casts[i].Items); first != this {
			return fault.New(fault.ErrQuery, "the sides of a UNION, INTERSECT or EXCEPT must have as many columns as each other, not %d and %d", first, this)
		}
	}
	exprs := make([]plan.Expr, len(branches))
	for position, first := range casts[0].Items {
		for i, cast := range casts {
			exprs[i] = cast.Items[position].Column
			if literal := b.literals[cast.Items[position].Column]; literal != nil {
				exprs[i] = literal
			}
		}
		unified, err := unify(exprs, first.Column.Name)
		if err != nil {
			return err
		}
		for i, cast := range casts {
			if item := &cast.Items[position]; unified[i].ResultType() != item.Column.Type {
				*item, branches[i] = named(item.Column.Name, unified[i]), cast
			}
		}
	}
	return nil
}

// unify gives the values of one result column a common, settled type.
func unify(exprs []plan.Expr, column string) ([]plan.Expr, error) {
	unified, err := function.Unify(exprs...)
	if err != nil {
		return nil, fmt.Errorf("in column %s: %w", quoted(column), err)
	}
	return mapAll(unified, function.Settled{}.Settle)
}

// unionColumns names a union's columns after its first branch's, with what holds for all.
func unionColumns(branches []plan.Node) []*plan.Column {
	out := project(nil, copies(branches[0].Columns())...).Columns()
	for _, branch := range branches[1:] {
		for i, column := range branch.Columns() {
			if column.Origin != out[i].Origin {
				out[i].Origin = nil
			}
			out[i].Attrs = slices.DeleteFunc(slices.Clone(out[i].Attrs), func(attr types.Attr) bool {
				return !reflect.DeepEqual(attr.Value, column.Attrs.Get(attr.Name))
			})
		}
	}
	return out
}
