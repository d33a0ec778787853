package bind

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// pivotColumn is one combination of the values of a pivot's keys.
type pivotColumn struct {
	labels []string
	conds  []ast.Expr
}

// pivot binds PIVOT as SELECT the other columns, each aggregate FILTER (WHERE key = value), … GROUP BY ALL.
func (b *block) pivot(p *ast.Pivot) (plan.Node, error) {
	w := writer(p.Pos)
	using := p.Using
	if using == nil {
		using = []ast.Item{{Expr: w.call("count"), Text: "count_star()"}}
	}
	columns, used := []pivotColumn{{}}, exprsOf(using)
	for _, key := range p.On {
		values, err := b.pivotValues(p.Source, key)
		if err != nil {
			return nil, fault.At(key.Expr.Offset(), err)
		}
		if len(columns)*len(values)*len(using) > limits.PivotColumns {
			return nil, fault.New(fault.ErrLimit, "PIVOT would make more than %d columns; filter its rows, or list the values with IN", limits.PivotColumns)
		}
		columns, used = crossed(columns, key.Expr, values), append(used, key.Expr)
	}

	block := &ast.Select{Pos: p.Pos, From: p.Source, GroupByAll: true}
	if p.GroupBy == nil {
		block.Items = []ast.Item{{Expr: &ast.Star{Pos: p.Pos, Exclude: namesIn(used...)}}}
	}
	for _, key := range p.GroupBy {
		block.Items = append(block.Items, ast.Item{Expr: key})
	}
	for _, column := range columns {
		for _, it := range using {
			labels := column.labels
			if len(using) > 1 || it.Alias != "" || labels == nil {
				labels = append(slices.Clip(labels), cmp.Or(it.Alias, it.Text))
			}
			block.Items = append(block.Items, ast.Item{Expr: aggregatedWhere(w.and(column.conds...), it.Expr), Text: strings.Join(labels, "_")})
		}
	}
	return b.query(w.query(block), b.env)
}

// crossed returns each column for each value of one more key.
func crossed(columns []pivotColumn, key ast.Expr, values []ast.Item) (all []pivotColumn) {
	for _, column := range columns {
		for _, value := range values {
			cond := writer(key.Offset()).call("is not distinct from", key, value.Expr)
			all = append(all, pivotColumn{append(slices.Clip(column.labels), value.Alias), append(slices.Clip(column.conds), cond)})
		}
	}
	return all
}

// aggregatedWhere gives all the aggregates in an expression one more filter, which may be nil.
func aggregatedWhere(cond, e ast.Expr) ast.Expr {
	return &prepared{e, func(s site) (plan.Expr, error) {
		s.aggregatesOnly, s.allowed = cond, aggregates
		bound, err := s.expr(e)
		if err == nil && s.stagesOf(bound) == 0 {
			err = invalid(e.Offset(), "each value of PIVOT needs an aggregate function, such as first(…)")
		}
		return bound, err
	}}
}

// pivotValues returns the values of a key, with their labels as aliases.
func (b *block) pivotValues(source ast.Table, key *ast.PivotKey) ([]ast.Item, error) {
	w := writer(key.Expr.Offset())
	if key.In != nil {
		return mapAll(key.In, func(it ast.Item) (ast.Item, error) {
			if name, ok := it.Expr.(*ast.Name); ok && len(name.Parts) == 1 {
				it.Expr = w.text(name.Parts[0])
			}
			label, err := b.constantAs(it.Expr, "a value of PIVOT", types.String)
			it.Alias = cmp.Or(it.Alias, label.String())
			return it, err
		})
	}
	query := key.Query
	if query == nil {
		query = w.query(&ast.Select{Pos: ast.Pos(w), Distinct: true, Items: []ast.Item{{Expr: key.Expr}}, From: source})
	}
	query = w.query(query)
	query.Limit = w.number(strconv.Itoa(limits.PivotColumns + 2)) // one too many, and a NULL
	found, err := b.runNow(query)
	if err != nil {
		return nil, err
	}
	var values []ast.Item
	for _, value := range found {
		if !value.Null {
			values = append(values, ast.Item{Expr: preparedValue(key.Expr, &plan.Const{Value: value}), Alias: value.String()})
		}
	}
	if key.Query == nil { // as text, which is DuckDB's order
		slices.SortFunc(values, func(a, b ast.Item) int { return strings.Compare(a.Alias, b.Alias) })
	}
	return values, nil
}

// runNow returns the first column of a query. Running uses its plan up, so it has CTEs and views of its own.
func (b *block) runNow(query *ast.Query) ([]types.Value, error) {
	for with := b.ctes; with != nil; with = with.parent {
		query = &ast.Query{Pos: query.Pos, With: with.written, Body: query}
	}
	apart := newBinder(b.ctx, b.state, b.scope)
	apart.depth, apart.work = b.depth, b.work
	node, err := apart.query(query, env{})
	if b.work = apart.work; err != nil {
		return nil, err
	}
	if node, err = b.scope.Finish(b.ctx, node); err != nil {
		return nil, err
	}
	tiles, err := b.scope.Collect(b.ctx, node)
	return vec.FirstColumn(tiles), err
}
