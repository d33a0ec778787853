package bind

import (
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// summarize binds SUMMARIZE as one aggregation, whose results are unnested to a row for each column.
func (b *block) summarize(s *ast.Summarize) (plan.Node, error) {
	inner, err := b.over(s.Source, b.env, nil)
	if err != nil {
		return nil, err
	}
	fields, err := inner.from.star()
	if err != nil {
		return nil, err
	}
	w := writer(s.Pos)
	names := []string{"column_name", "column_type", "min", "max", "approx_unique", "avg", "std", "q25", "q50", "q75", "count", "null_percentage"}
	lists := make([][]ast.Expr, len(names))
	for _, f := range fields {
		for i, statistic := range w.statistics(f) {
			lists[i] = append(lists[i], statistic)
		}
	}
	items := make([]ast.Item, len(names))
	for i, name := range names {
		items[i] = ast.Item{Expr: w.unnest(lists[i]), Text: name}
	}
	return inner.selecting(items)
}

func (w writer) statistics(f field) []ast.Expr {
	x, t := w.field(f), f.use(int(w)).ResultType()
	textIf := func(applies bool, name string, more ...ast.Expr) ast.Expr {
		if !applies {
			return w.asText(w.null())
		}
		return w.asText(w.call(name, append([]ast.Expr{x}, more...)...))
	}
	measured, rows := t.IsNumeric() || t.IsInstant(), w.call("count")
	quartile := func(fraction string) ast.Expr { return textIf(measured, "approx_quantile", w.number(fraction)) }
	missing := w.call("/", w.call("*", w.number("100"), w.call("-", rows, w.call("count", x))), rows)
	return []ast.Expr{
		w.text(f.name), w.text(t.String()), textIf(true, "min"), textIf(true, "max"), w.call("approx_count_distinct", x),
		textIf(measured, "avg"), textIf(t.IsNumeric(), "stddev"), quartile("0.25"), quartile("0.5"), quartile("0.75"),
		rows, w.call("round", missing, w.number("2")),
	}
}
