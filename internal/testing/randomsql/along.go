package randomsql

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// AlongAxes returns a query that works along the axes of a grid: windows, quantiles, and aggregates of those.
func (g *Generator) AlongAxes() Query { return g.statement(5, g.alongAxes) }

// gridded is a relation whose rows are cells. Its first columns are its dimensions.
type gridded struct {
	relation
	dims int
}

func (r gridded) dimensions() scope { return slices.Clone(r.columns[:r.dims]) }

func (g *Generator) alongAxes() relation {
	from := g.scan(g.world.grids[g.IntN(2)])
	r := gridded{from, len(from.grid.dims)}
	if slices.ContainsFunc(r.columns, isPlace) && g.percent(20) {
		return g.byPlaces(r)
	}
	if g.percent(12) {
		r = g.besideAnother(r)
	} else if g.percent(15) {
		r = g.besideItsExtremes(r)
	}
	for steps := g.between(1, 3); ; steps-- {
		switch {
		case r.unique != nil && g.percent(15):
			r = g.spellsAlong(r)
		case r.unique != nil && len(g.measures(r).exact()) > 0 && g.percent(10):
			r = g.firstAlong(r)
		case g.percent(65):
			r = g.windowsAlong(r)
		default:
			r = g.reducedAlong(r)
		}
		if steps == 1 || r.dims == 0 {
			return r.relation
		}
		r.relation = g.derived(r.relation)
	}
}

func isPlace(c column) bool { return c.source != nil && c.source.name == placeName }

// byPlaces partitions, groups or joins a grid by its coordinate of two dimensions, and perhaps by some axes too.
func (g *Generator) byPlaces(r gridded) relation {
	place := where(r.columns, isPlace)[0]
	keys := append(scope{place}, some(g.dice, r.dimensions(), g.IntN(3))...)
	if g.percent(25) {
		keys = append(keys, column{sql: "floor(" + place.sql + " / 4)", kind: float})
	}
	values := slices.DeleteFunc(r.columns[r.dims:].exact(), isPlace)
	value := pick(g.dice, values)
	switch g.IntN(3) {
	case 0:
		var named []string
		call := g.callOver(values, windowOrder{partition: keys, key: pick(g.dice, r.dimensions())}, &named)
		windowed := g.derived(g.selection(r.relation, scope{place, value, call}, "", g.someFilter(r)+clause("WINDOW", named, ", ")))
		return g.selection(windowed, scope{windowed.columns[0], g.aggregateCall(windowed.columns[1:], "")}, "", " GROUP BY 1")
	case 1:
		return g.selection(r.relation, append(slices.Clone(keys), g.aggregateCall(values, "")), "", g.someFilter(r)+clause("GROUP BY", keys.sql(), ", "))
	}
	again := gridded{g.scan(r.grid), r.dims}
	other := g.derived(g.selection(again.relation, scope{where(again.columns, isPlace)[0], {sql: "count(*)", kind: integer}}, "", g.someFilter(again)+" GROUP BY 1"))
	filter, on := g.someFilter(r), place.sql+g.oneOf(" = ", " IS NOT DISTINCT FROM ")+other.columns[0].sql
	r.sql = fmt.Sprintf("%s %s %s ON (%s)", r.sql, g.oneOf("JOIN", "LEFT JOIN"), other.sql, on)
	return g.selection(r.relation, append(scope{place, value}, other.columns...), "", filter)
}

// besideAnother joins a grid to a small table by one axis, which may drop cells or repeat them.
func (g *Generator) besideAnother(r gridded) gridded {
	other := g.scan(pick(g.dice, g.world.tables))
	for _, c := range other.columns {
		if i := slices.IndexFunc(r.dimensions(), func(dim column) bool { return c.axis != "" && dim.axis == c.axis }); i >= 0 {
			if g.percent(70) {
				other = g.derived(g.selection(other, scope{c, {sql: "count(*)", kind: integer}}, "", " GROUP BY 1"))
				c = other.columns[0]
			} else {
				r.unique = nil
			}
			r.sql = fmt.Sprintf("%s %s %s ON %s = %s", r.sql, g.oneOf("JOIN", "LEFT JOIN"), other.sql, r.columns[i].sql, c.sql)
			r.columns = append(slices.Clone(r.columns), other.columns[1:]...)
			break
		}
	}
	return r
}

// besideItsExtremes joins a grid to its own largest values by some axes or their periods, and perhaps by the value too.
func (g *Generator) besideItsExtremes(r gridded) gridded {
	again := gridded{g.scan(r.grid), r.dims}
	var keys scope
	var own []string
	for d, dim := range again.dimensions() {
		key := g.key(scope{dim})
		if key.via == "" {
			key = dim
		}
		if keys == nil && d == r.dims-1 || g.percent(65) {
			keys, own = append(keys, key), append(own, strings.ReplaceAll(cmp.Or(key.via, "$"), "$", r.columns[d].sql))
		}
	}
	values := again.columns[r.dims:].exact()
	if keys == nil || len(values) == 0 {
		return r
	}
	value := pick(g.dice, values)
	largest := column{sql: "max(" + value.sql + ")", kind: value.kind}
	other := g.derived(g.selection(again.relation, append(slices.Clone(keys), largest), "", g.someFilter(again)+clause("GROUP BY", keys.sql(), ", ")))
	if i := slices.IndexFunc(r.columns, func(c column) bool { return c.source == value.source }); i >= 0 && g.percent(25) {
		own = append(own, r.columns[i].sql)
	}
	for i := range own {
		own[i] += g.oneOf(" = ", " = ", " IS NOT DISTINCT FROM ") + other.columns[i].sql
	}
	r.sql = fmt.Sprintf("%s %s %s ON (%s)", r.sql, g.oneOf("JOIN", "JOIN", "LEFT JOIN"), other.sql, strings.Join(own, ") AND ("))
	r.columns = append(slices.Clone(r.columns), other.columns[len(keys)])
	return r
}

// firstAlong keeps the cells that rank first by a value. As with DISTINCT ON, the order may repeat the partition's keys.
func (g *Generator) firstAlong(r gridded) gridded {
	dims := some(g.dice, r.dimensions(), r.dims)
	cut := g.between(1, r.dims)
	order := windowOrder{partition: dims[cut:]}
	order.total = g.directed(append(some(g.dice, order.partition, g.IntN(2)), pick(g.dice, g.measures(r).exact())))
	call := g.oneOf("rank()", "dense_rank()", "row_number()")
	if call == "row_number()" || g.percent(20) {
		order.total = append(order.total, g.directed(dims[:cut])...)
	}
	items := append(r.dimensions(), some(g.dice, r.columns[r.dims:], 2)...)
	out := g.selection(r.relation, items, "", fmt.Sprintf("%s QUALIFY %s OVER (%s) %s", g.someFilter(r), call, order.sql(), g.oneOf("= 1", "<= 1", "< 2", "<= 2")))
	out.unique = out.columns[:r.dims]
	return gridded{out, r.dims}
}

// measures returns what a call along an axis reads: mostly the columns that are no dimensions.
func (g *Generator) measures(r gridded) scope {
	if len(r.columns[r.dims:].exact()) == 0 || g.percent(15) {
		return r.columns
	}
	return r.columns[r.dims:]
}

func (g *Generator) someFilter(r gridded) string {
	if g.percent(60) {
		return ""
	}
	return " WHERE " + g.condition(r.columns)
}

func (g *Generator) windowsAlong(r gridded) gridded {
	items := append(r.dimensions(), some(g.dice, r.columns[r.dims:], 2)...)
	var named []string
	var last windowOrder
	for range pick(g.dice, []int{1, 1, 1, 2, 3}) {
		dims := r.dimensions()
		if g.percent(50) { // otherwise along the first, as time is
			dims = some(g.dice, dims, len(dims))
		}
		cut := min(len(dims), pick(g.dice, []int{1, 1, 1, 1, 2}))
		line, partition := dims[:cut], slices.Clone(dims[cut:])
		if coarser := g.key(line); g.percent(25) && coarser.via != "" {
			partition = append(partition, coarser)
		}
		if g.percent(10) {
			partition = append(partition, column{sql: "(" + g.condition(g.measures(r)) + ")", kind: boolean})
		} else if values := r.columns[r.dims:].exact(); len(values) > 0 && g.percent(15) {
			partition = append(partition, some(g.dice, values, g.between(1, 2))...)
		}
		order := windowOrder{partition: partition, key: line[0]}
		if r.unique != nil {
			order.total = g.directed(line)
		}
		if g.percent(30) && last.key.sql != "" { // beside the last call
			order = last
		}
		last = order
		if g.percent(10) {
			order.key = pick(g.dice, r.columns.exact())
		}
		if floats := g.measures(r).of(float); len(floats) > 0 && order.total != nil && g.percent(10) {
			items = append(items, g.overInfinities(floats, order))
		} else if len(floats) > 0 && order.total != nil && g.percent(15) {
			items = append(items, g.rankByValue(floats, order))
		} else if order.total != nil && g.percent(35) {
			items = append(items, g.rolling(g.measures(r), order))
		} else {
			items = append(items, g.callOver(g.measures(r), order, &named))
		}
	}
	out := g.selection(r.relation, items, "", g.someFilter(r)+clause("WINDOW", named, ", "))
	if r.unique != nil {
		out.unique = out.columns[:r.dims]
	}
	return gridded{out, r.dims}
}

func (o windowOrder) sql() string {
	return clause("PARTITION BY", o.partition.sql(), ", ") + clause("ORDER BY", o.total, ", ")
}

// rolling returns one of the calls that are usual along time, on a bare variable.
func (g *Generator) rolling(measures scope, order windowOrder) column {
	numbers := slices.Concat(measures.of(float), measures.of(integer))
	if len(numbers) == 0 {
		return column{sql: "count(*) OVER (" + order.sql() + ")", kind: integer}
	}
	value := pick(g.dice, numbers)
	call := pick(g.dice, []column{
		{sql: "sum(%s)", kind: value.kind}, {sql: "avg(%s)", kind: rough}, {sql: "min(%s)", kind: value.kind}, {sql: "max(%s)", kind: value.kind},
		{sql: "count(%s)", kind: integer}, {sql: "stddev(%s)", kind: rough}, {sql: "var_pop(%s)", kind: rough}, {sql: "arg_max(%s, %s)", kind: value.kind},
		{sql: "last_value(%s IGNORE NULLS)", kind: value.kind}, {sql: "first_value(%s IGNORE NULLS)", kind: value.kind},
		{sql: "lag(%s, 2, 1)", kind: value.kind}, {sql: "lead(%s)", kind: value.kind}, {sql: "median(%s)", kind: float},
		{sql: "median(%s / 4)", kind: float}, {sql: "quantile_cont(%s / 4, 0.75)", kind: float}, {sql: "quantile_disc(%s / 4, 0.25)", kind: float},
		{sql: "covar_pop(%s, " + pick(g.dice, numbers).sql + ")", kind: rough},
	})
	frame := g.oneOf("", " ROWS 1 PRECEDING", " ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING", g.frame("ROWS", "@k"))
	call.sql = strings.ReplaceAll(call.sql, "%s", value.sql) + " OVER (" + order.sql() + frame + ")"
	return call
}

// rankByValue orders by a float, and then along the line if the call tells peers apart.
func (g *Generator) rankByValue(floats scope, order windowOrder) column {
	call, value := pick(g.dice, []column{{sql: "row_number()", kind: integer}, {sql: "ntile(3)", kind: integer}}), g.directed(some(g.dice, floats, 1))
	if order.total = append(value, order.total...); g.percent(60) {
		call = pick(g.dice, []column{{sql: g.oneOf("rank()", "dense_rank()"), kind: integer}, {sql: g.oneOf("percent_rank()", "cume_dist()"), kind: rough}})
		order.total = value
	}
	call.sql += " OVER (" + order.sql() + ")"
	return call
}

// overInfinities reports whether a frame's total is infinite, which it must not be once the infinity has left.
func (g *Generator) overInfinities(floats scope, order windowOrder) column {
	value := fmt.Sprintf("CASE WHEN %[1]s > %[2]d THEN 'inf'::DOUBLE ELSE %[1]s END", pick(g.dice, floats).sql, g.IntN(4))
	over := order.sql() + g.frame("ROWS", "@k")
	return column{sql: fmt.Sprintf("least(%s(%s) OVER (%s), 1000)", g.oneOf("sum", "max", "min"), value, over), kind: float}
}

// spellsAlong groups each line of cells by running totals. Most never come back to a value, so that their groups are runs; some do.
func (g *Generator) spellsAlong(r gridded) gridded {
	along := pick(g.dice, []int{0, 0, g.IntN(r.dims)})
	line, lanes := r.columns[along:along+1], slices.Delete(r.dimensions(), along, along+1)
	order, period := windowOrder{partition: slices.Clone(lanes), total: g.directed(line)}, g.key(line)
	if period.via != "" && g.percent(40) {
		order.partition = append(order.partition, period)
	}
	items := append(append(slices.Clone(lanes), period), some(g.dice, r.columns[r.dims:], 2)...)
	totals := pick(g.dice, []int{1, 1, 2})
	for range totals {
		total := g.oneOf("sum((?)::INT)", "sum(CASE WHEN ? THEN 1 ELSE 0 END)", "sum(CASE WHEN ? THEN 2 END)", "count(*) FILTER (WHERE ?)",
			"count(CASE WHEN ? THEN 1 END)", "max(CASE WHEN ? THEN 1 END)", "min(CASE WHEN ? THEN 0 ELSE 1 END)", "sum(CASE WHEN ? THEN 1 ELSE -1 END)")
		frame := g.oneOf("", "", "", " ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING", " ROWS BETWEEN UNBOUNDED PRECEDING AND 2 FOLLOWING", " ROWS 2 PRECEDING")
		items = append(items, column{sql: strings.Replace(total, "?", g.condition(g.measures(r)), 1) + " OVER (" + order.sql() + frame + ")", kind: integer})
	}
	spells := g.derived(g.selection(r.relation, items, "", g.someFilter(r)))
	keys := slices.Clone(spells.columns[:len(lanes)])
	if len(keys) > 0 && g.percent(10) {
		keys = keys[1:]
	}
	dims := len(keys)
	if period.via != "" && g.percent(70) {
		keys = append(keys, spells.columns[len(lanes)])
	}
	keys = append(keys, spells.columns[len(items)-totals:]...)
	items = append(slices.Clone(keys), g.aggregateCall(spells.columns[len(lanes):], ""), column{sql: "count(*)", kind: integer})
	return gridded{g.selection(spells, items, "", g.someFilter(gridded{relation: spells})+clause("GROUP BY", keys.sql(), ", ")), dims}
}

// reducedAlong groups by some dimensions, by functions of others, and now and then by a whole number of each row.
func (g *Generator) reducedAlong(r gridded) gridded {
	var keys scope
	dropped, kept := g.IntN(r.dims), pick(g.dice, []int{0, 90, 90, 90, 90, 90})
	for d, dim := range r.dimensions() {
		if coarser := g.key(scope{dim}); d == dropped && coarser.via != "" && kept > 0 {
			keys = append(keys, coarser)
		} else if d != dropped && g.percent(kept) {
			keys = append(keys, dim)
		}
	}
	dims := len(keys)
	if last := r.columns[len(r.columns)-1]; len(r.columns) > r.dims && last.kind != rough && g.percent(map[bool]int{false: 10, true: 60}[last.kind == integer]) {
		if last.kind == integer && g.percent(40) { // the same steps in other types
			last = pick(g.dice, []column{
				{sql: "(" + last.sql + " / 1)", kind: float}, {sql: "(TIMESTAMP '2020-01-01' + " + last.sql + " % 99 * INTERVAL 1 HOUR)", kind: instant},
			})
		}
		keys = append(keys, last)
	}
	items := append(slices.Clone(keys), g.aggregateCall(g.measures(r), ""))
	if floats := g.measures(r).of(float); len(floats) > 0 && g.percent(50) {
		value := pick(g.dice, floats).sql
		quantiles := pick(g.dice, [][]string{
			{"median(%s)", "quantile_cont(%s, 0.75)", "quantile_disc(%s, 0.25)"},
			{"quantile_cont(%s, 0.9375)", "quantile_disc(%s, 0.96875)", "quantile_cont(%s, 0.03125)"},
		})
		for _, quantile := range some(g.dice, quantiles, g.between(1, 2)) {
			items = append(items, column{sql: fmt.Sprintf(quantile, value), kind: float})
		}
	}
	items = append(items, column{sql: "count(*)", kind: integer})
	out := g.selection(r.relation, items, "", g.someFilter(r)+clause("GROUP BY", keys.sql(), ", "))
	if dims == len(keys) {
		out.unique = out.columns[:dims]
	}
	return gridded{out, dims}
}
