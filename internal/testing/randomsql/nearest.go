package randomsql

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// canBeNearest reports whether a column is a dataset's axis of numbers or times, with a value.
func (c column) canBeNearest() bool {
	return c.isAxis && c.kind != text && slices.ContainsFunc(c.source.values, func(value float64) bool { return !math.IsNaN(value) })
}

// nearest returns nearest(axis, target), and for DuckDB the same with a CASE of the midpoints.
// It leaves out a constant target on an axis that repeats, where only the first position counts.
func (g *Generator) nearest(axis column, others scope) (cond string, ok bool) {
	values := slices.Sorted(slices.Values(where(axis.source.values, func(value float64) bool { return !math.IsNaN(value) })))
	distinct, f := slices.Compact(slices.Clone(values)), axis.source.form
	exact := f
	if f.kind() == integer {
		exact = formFloat64
	}
	target := g.constant(exact, pick(g.dice, values)+pick(g.dice, []float64{0, 0.25, -0.5, 3, -3, -12, 100}))
	if others = where(others, func(c column) bool { return c.kind == axis.kind && c.source != nil }); len(others) > 0 {
		target = pick(g.dice, others).sql
	} else if len(distinct) < len(values) {
		return "", false
	}
	var arms strings.Builder
	for i, value := range distinct[1:] {
		midpoint := exact.literal((distinct[i] + value) / 2)
		if exact == formFloat64 || exact == formFloat32 {
			midpoint = fmt.Sprintf("%ge0", (distinct[i]+value)/2)
		}
		fmt.Fprintf(&arms, "WHEN %s < %s THEN %s ", target, midpoint, f.literal(distinct[i]))
	}
	closest := fmt.Sprintf("CASE %sWHEN %s IS NOT NULL THEN %s END", &arms, target, f.literal(distinct[len(distinct)-1]))
	return spelled(fmt.Sprintf("nearest(%s, %s)", axis.sql, target), fmt.Sprintf("(%s = %s)", axis.sql, closest)), true
}
