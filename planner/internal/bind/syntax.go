package bind

import (
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// Several constructs are bound by writing out the plainer query that they stand for. These make its parts.

// prepared stands in the syntax for something that the binder has already worked out.
type prepared struct {
	ast.Expr // as it was written
	bind     func(site) (plan.Expr, error)
}

func preparedValue(written ast.Expr, value plan.Expr) ast.Expr {
	return &prepared{written, func(site) (plan.Expr, error) { return value, nil }}
}

// writer makes syntax that is all at one position.
type writer ast.Pos

func (w writer) name(column string) *ast.Name {
	return &ast.Name{Pos: ast.Pos(w), Parts: []string{column}}
}

// field refers to a field itself, since its name may be ambiguous.
func (w writer) field(f field) ast.Expr {
	return &prepared{w.name(f.name), func(site) (plan.Expr, error) { return f.use(int(w)), nil }}
}

func (w writer) text(text string) ast.Expr {
	return &ast.Literal{Pos: ast.Pos(w), Kind: ast.StringLiteral, Text: text}
}

func (w writer) number(text string) ast.Expr {
	return &ast.Literal{Pos: ast.Pos(w), Kind: ast.NumberLiteral, Text: text}
}

func (w writer) null() ast.Expr { return &ast.Literal{Pos: ast.Pos(w)} }

// call applies a built-in function, even if a macro has taken its name.
func (w writer) call(name string, args ...ast.Expr) ast.Expr {
	call := &ast.Call{Pos: ast.Pos(w), Name: name, Args: args}
	return &prepared{call, func(s site) (plan.Expr, error) { return s.functionCall(call) }}
}

func (w writer) asText(e ast.Expr) ast.Expr {
	return &ast.Cast{Pos: ast.Pos(w), Expr: e, To: ast.Type{Kind: types.String}}
}

func (w writer) unnest(items []ast.Expr) ast.Expr {
	return w.call("unnest", &ast.List{Pos: ast.Pos(w), Items: items})
}

// and joins conditions. It returns nil for none.
func (w writer) and(conds ...ast.Expr) ast.Expr {
	if len(conds) == 0 {
		return nil
	}
	return &ast.Logic{Pos: ast.Pos(w), Args: conds}
}

func (w writer) query(body ast.Body) *ast.Query { return &ast.Query{Pos: ast.Pos(w), Body: body} }

// over begins a block with a FROM clause, for a select list that depends on its columns.
// The expressions in mind choose among a dataset's tables, as if they stood beside * in the select list.
func (b *binder) over(source ast.Table, around env, inMind []ast.Item) (_ *block, err error) {
	inner := b.newBlock(around)
	pos := ast.Pos(source.Offset())
	inner.syntax = &ast.Select{Pos: pos, Items: append([]ast.Item{{Expr: &ast.Star{Pos: pos}}}, inMind...), From: source}
	inner.scansOpen = true
	inner.from, err = inner.table(source)
	return inner, err
}

// selecting ends a block that over began.
func (b *block) selecting(items []ast.Item) (plan.Node, error) {
	b.syntax.Items = items
	return b.selection(b.syntax, &ast.Query{})
}
