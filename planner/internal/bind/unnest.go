package bind

import (
	"slices"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// unnesting is the calls of unnest in a select list. They run side by side, and the shorter lists end in NULLs.
// Each row is joined to the positions of the items, beside which constant lists are columns.
type unnesting struct {
	position *plan.Column
	length   int
	columns  []*plan.Column
	lists    [][]plan.Expr
}

// unnest binds a call in a select list.
func (s site) unnest(e *ast.Call) (plan.Expr, error) {
	if err := s.permit(unnests, e.Offset()); err != nil {
		return nil, err
	}
	written, err := s.unnestItems(e.Args)
	if err != nil {
		return nil, err
	}
	s.allowed &^= unnests
	items, err := mapAll(written, s.expr)
	if err != nil {
		return nil, err
	}
	if items, err = unify(append(items, null(types.Of(types.Null))), "unnest"); err != nil {
		return nil, err
	}
	items, beyond := items[:len(written)], items[len(written)]

	u := &s.unnested
	if u.position == nil {
		u.position = &plan.Column{Name: "#item", Type: types.Of(types.Int64)}
		s.computed[u.position] = unnests
	}
	u.length = max(u.length, len(items))
	if len(plan.ColumnsOf(items...)) == 0 && !slices.ContainsFunc(items, plan.IsVolatile) {
		column := &plan.Column{Name: "unnest", Type: beyond.ResultType()}
		u.columns, u.lists, s.computed[column] = append(u.columns, column), append(u.lists, items), unnests
		return column, nil
	}
	var f formula
	choice := &plan.Case{Results: slices.Clip(items), Else: beyond}
	for i := range items {
		choice.Conds = append(choice.Conds, f.call("=", u.position, bigint(int64(i))))
	}
	return choice, f.err
}

func (b *binder) unnestItems(args []ast.Expr) ([]ast.Expr, error) {
	if len(args) != 1 {
		return nil, fault.New(fault.ErrQuery, "unnest takes one list")
	}
	return b.listFor("unnest", args[0])
}

// repeat gives each row once for each position.
func (u *unnesting) repeat(rows plan.Node) plan.Node {
	if u.position == nil {
		return rows
	}
	items := &plan.Values{Out: append([]*plan.Column{u.position}, u.columns...)}
	for i := range u.length {
		row := []plan.Expr{bigint(int64(i))}
		for c, list := range u.lists {
			if i < len(list) {
				row = append(row, list[i])
			} else {
				row = append(row, null(u.columns[c].Type))
			}
		}
		items.Rows = append(items.Rows, row)
	}
	return &plan.Join{Kind: plan.Inner, Left: rows, Right: items}
}

// unnestTable binds unnest in FROM.
func (b *block) unnestTable(call *ast.TableCall) (plan.Node, error) {
	items, err := b.unnestItems(call.Args)
	if err != nil {
		return nil, err
	}
	column := &plan.Column{Name: "unnest"}
	if len(items) == 0 {
		return &plan.Values{Out: []*plan.Column{column}}, nil
	}
	values := &ast.Values{Pos: call.Pos, Rows: slices.Collect(slices.Chunk(items, 1))}
	node, err := b.query(writer(call.Pos).query(values), b.env)
	if err != nil {
		return nil, err
	}
	return project(node, named(column.Name, node.Columns()[0])), nil
}
