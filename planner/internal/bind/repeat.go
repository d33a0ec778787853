package bind

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ravelsql/ravel/internal/sql/ast"
)

// writeOutColumns repeats the block's items, conditions and sort keys that hold COLUMNS.
func (b *block) writeOutColumns() error {
	early, late := clausesOf(b.syntax, b.order)
	if columnsIn(append(early, late...)...) == nil {
		return nil
	}
	syntax := *b.syntax
	items, err := mapAll(syntax.Items, b.repeated)
	if err != nil {
		return err
	}
	syntax.Items = slices.Concat(items...)
	if columnsIn(syntax.Where) != nil {
		conds, err := b.repeated(ast.Item{Expr: syntax.Where})
		if err != nil {
			return err
		}
		syntax.Where = writer(syntax.Pos).and(exprsOf(conds)...)
	}
	var order []ast.Order
	for _, key := range b.order {
		keys, err := b.repeated(ast.Item{Expr: key.Expr})
		if err != nil {
			return err
		}
		for _, each := range keys {
			key.Expr = each.Expr
			order = append(order, key)
		}
	}
	b.syntax, b.order = &syntax, order
	return nil
}

func columnsIn(exprs ...ast.Expr) (found []*ast.Columns) {
	for _, part := range partsOf(exprs...) {
		if columns, ok := part.(*ast.Columns); ok {
			found = append(found, columns)
		}
	}
	return found
}

func exprsOf(items []ast.Item) []ast.Expr {
	exprs := make([]ast.Expr, len(items))
	for i, it := range items {
		exprs[i] = it.Expr
	}
	return exprs
}

// repeated returns an item once for each column that its COLUMNS picks, and named after it.
func (b *block) repeated(it ast.Item) ([]ast.Item, error) {
	picks := map[ast.Expr][]picked{}
	var each []picked
	for _, e := range columnsIn(it.Expr) {
		columns, err := b.pick(e)
		if err != nil {
			return nil, err
		}
		if picks[e] = columns; e.Unpacked {
			continue
		}
		if each != nil && !slices.EqualFunc(each, columns, func(a, b picked) bool { return a.field == b.field }) {
			return nil, invalid(e.Offset(), "each COLUMNS in one expression must pick the same columns")
		}
		each = columns
	}
	if len(picks) == 0 {
		return []ast.Item{it}, nil
	}
	if each == nil {
		it.Expr = withColumn(it.Expr, picks, 0)
		return []ast.Item{it}, nil
	}
	items := make([]ast.Item, len(each))
	for i, column := range each {
		items[i] = ast.Item{Expr: withColumn(it.Expr, picks, i), Text: column.name, Alias: column.fill(it.Alias)}
	}
	return items, nil
}

// withColumn puts the nth column in place of each COLUMNS, and all of them in place of each *COLUMNS.
func withColumn(e ast.Expr, picks map[ast.Expr][]picked, n int) ast.Expr {
	unpack := func(exprs []ast.Expr) (all []ast.Expr) {
		for _, e := range exprs {
			if columns, ok := e.(*ast.Columns); !ok || !columns.Unpacked || picks[e] == nil {
				all = append(all, e)
				continue
			}
			for _, column := range picks[e] {
				all = append(all, column.expr(e.Offset()))
			}
		}
		return all
	}
	holdsUnpacked := func(exprs []ast.Expr) bool { return !slices.Equal(exprs, unpack(exprs)) }
	return ast.Rewrite(e, func(e ast.Expr) ast.Expr {
		switch e := e.(type) {
		case *ast.Columns:
			if picks[e] != nil && !e.Unpacked {
				return picks[e][n].expr(e.Offset())
			}
		case *ast.Call:
			if call := *e; holdsUnpacked(e.Args) {
				call.Args = unpack(e.Args)
				return withColumn(&call, picks, n)
			}
		case *ast.List:
			if holdsUnpacked(e.Items) {
				return withColumn(&ast.List{Pos: e.Pos, Items: unpack(e.Items)}, picks, n)
			}
		case *ast.In:
			if in := *e; holdsUnpacked(e.List) {
				in.List = unpack(e.List)
				return withColumn(&in, picks, n)
			}
		}
		return nil
	})
}

// fill puts the column's name in place of \0 in an alias, and its pattern's groups in place of \1 to \9.
func (p picked) fill(alias string) string {
	pairs := []string{`\0`, p.name}
	for i := 1; i < min(len(p.groups), 10); i++ {
		pairs = append(pairs, `\`+strconv.Itoa(i), p.groups[i])
	}
	return strings.NewReplacer(pairs...).Replace(alias)
}

// hidesParts reports whether the block's text may not show all that it reads and computes, because of COLUMNS or a macro.
func (b *block) hidesParts() bool {
	early, late := clausesOf(b.syntax, b.order)
	return slices.ContainsFunc(partsOf(append(early, late...)...), func(part ast.Expr) bool {
		call, isCall := part.(*ast.Call)
		_, isColumns := part.(*ast.Columns)
		return isColumns || isCall && b.scope.Macros[call.Name] != nil
	})
}
