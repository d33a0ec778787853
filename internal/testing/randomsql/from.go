package randomsql

import (
	"fmt"
	"slices"
	"strings"
)

// relation is what a FROM clause names, or a whole SELECT.
type relation struct {
	sql     string
	columns scope
	// unique is columns in which no two rows agree, or nil if none are known.
	unique scope
	rows   float64  // a guess
	grid   *grid    // that its rows come from, if one stands out
	conds  []string // that tie its tables, for WHERE
}

func (g *Generator) name(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

// from returns something to select from.
func (g *Generator) from(depth int) relation {
	if depth > 0 && g.percent(55) {
		return g.join(g.from(depth-1), depth-1)
	}
	return g.table(depth)
}

func (g *Generator) table(depth int) relation {
	switch n := g.IntN(100); {
	case len(g.shared) > 0 && n < 45:
		return g.aliased(pick(g.dice, g.shared))
	case depth > 0 && n < 60:
		return g.derived(g.query(depth - 1))
	case n < 65 && g.percent(15):
		return g.derived(g.guarded(g.scan(pick(g.dice, g.world.grids))))
	case n < 90:
		return g.scan(pick(g.dice, g.world.grids))
	default:
		return g.smallTable()
	}
}

func (g *Generator) derived(query relation) relation {
	query.sql = "(" + query.sql + ")"
	return g.aliased(query)
}

func (g *Generator) aliased(r relation) relation {
	alias := g.name("r")
	qualified := func(c column) column {
		c.sql = alias + "." + c.sql
		return c
	}
	r.sql, r.columns, r.unique = r.sql+" "+alias, each(r.columns, qualified), each(r.unique, qualified)
	return r
}

// scan reads all the cells of a grid.
func (g *Generator) scan(of *grid) relation {
	r, broadcasts := relation{sql: of.name, rows: float64(of.cells(of.dims)), grid: of}, g.percent(20) || of.cells(of.dims) == 0
	isGrid := slices.Contains(g.world.grids, of)
	for _, v := range of.variables {
		// A data variable with fewer dimensions would choose a smaller grid, unless the others are named too.
		if broadcasts || v.auxiliary || v.axis != "" || len(v.dims) == len(of.dims) {
			r.columns = append(r.columns, column{sql: v.name, kind: v.form.kind(), source: v, axis: v.axis, isAxis: isGrid && slices.Contains(of.dims, v.name)})
		}
	}
	if of.isKey() {
		r.unique = r.columns[:len(of.dims)]
	}
	isTransposed := func(c column) bool {
		return len(c.source.dims) == len(of.dims) && !slices.Equal(c.source.dims, of.dims)
	}
	if broadcasts {
		r.sql = fmt.Sprintf("(SELECT %s FROM %s)", list(r.columns.sql()), of.name)
	} else if isGrid && len(of.dims) > 0 && !slices.ContainsFunc(r.columns, isTransposed) && g.percent(10) { // the table that its dimensions name
		r.sql = of.name + spelled("."+strings.Join(of.dims, "_"), "")
	}
	return g.aliased(r)
}

func (g *Generator) smallTable() relation {
	r := g.scan(pick(g.dice, g.world.tables))
	if r.grid = nil; g.percent(8) {
		return g.series()
	} else if g.percent(70) {
		return r
	}
	alias, columns := g.name("r"), some(g.dice, r.columns, 4)
	rows := each(make([]int, g.between(1, 5)), func(int) string { return "(" + list(each(columns, g.literal)) + ")" })
	var names []string
	for i := range columns {
		names = append(names, g.name("c"))
		columns[i].sql = alias + "." + names[i]
	}
	return relation{sql: fmt.Sprintf("(VALUES %s) %s(%s)", list(rows), alias, list(names)), columns: columns, rows: float64(len(rows))}
}

func (g *Generator) series() relation {
	alias, name := g.name("r"), g.name("c")
	call := g.expand("⟨range¦generate_series⟩(⟨@k¦-1, @k¦-@k, 6, @k¦@k, -2, -@k⟩)", integer, nil, 0)
	columns := scope{{sql: alias + "." + name, kind: integer}}
	return relation{sql: fmt.Sprintf("%s %s(%s)", call, alias, name), columns: columns, unique: columns, rows: 5}
}

func (g *Generator) joinKind() string {
	return g.oneOf("JOIN", "JOIN", "JOIN", "INNER JOIN", "LEFT JOIN", "LEFT OUTER JOIN", "RIGHT JOIN", "FULL JOIN")
}

func (g *Generator) join(left relation, depth int) relation {
	switch n := g.IntN(100); {
	case n < 8:
		return g.lateral(left, depth)
	case n < 14:
		return g.asOf(left, depth)
	}
	var right relation
	var conds []string
	share := 1.0
	switch n := g.IntN(100); {
	case n < 15:
		right = g.smallTable()
		conds = g.ranges(left.columns, right.columns)
	case n < 25:
		right = g.smallTable()
	case n < 40 && left.grid != nil: // an aggregate, joined back
		right = g.derived(g.aggregate(g.scan(left.grid), 0))
	case n < 65:
		right = g.scan(pick(g.dice, g.world.grids))
	case n < 72 && depth > 0:
		first := g.table(0)
		if right = g.join(first, 0); right.sql != first.sql { // DuckDB takes no parentheses around one table
			right.sql = "(" + right.sql + ")"
		}
	default:
		right = g.table(depth)
	}
	if conds == nil && g.percent(92) {
		conds, share = g.equalities(left.columns, right.columns)
	}
	joined := relation{columns: slices.Concat(left.columns, right.columns), rows: max(left.rows, right.rows, left.rows*right.rows*share), grid: left.grid}
	g.weigh(joined.rows, left.rows*right.rows)
	if g.percent(30) || conds == nil && g.percent(60) {
		conds = append(conds, g.condition(pick(g.dice, []scope{left.columns, right.columns, joined.columns, joined.columns})))
	}
	conds = append(conds, g.guardedTest(joined.columns)...)
	if conds != nil && g.percent(8) {
		left.sql = fmt.Sprintf("%s %s JOIN %s ON %s", left.sql, g.oneOf("SEMI", "ANTI"), right.sql, strings.Join(conds, " AND "))
		return left
	}
	if !strings.Contains(left.sql, " JOIN ") && g.percent(25) {
		left, right = right, left
	}
	if conds == nil {
		joined.sql = left.sql + " CROSS JOIN " + right.sql
	} else {
		joined.sql = fmt.Sprintf("%s %s %s ON %s", left.sql, g.joinKind(), right.sql, strings.Join(conds, " AND "))
	}
	return joined
}

// equalities ties two scopes by the axes that they share, or else by anything.
// It also guesses the share of all pairs that meet them.
func (g *Generator) equalities(left, right scope) (conds []string, share float64) {
	share = 1
	var tied []string
	for _, r := range some(g.dice, right.axes(), len(right)) {
		twins := where(left, func(l column) bool { return l.axis == r.axis && (l.via == r.via || l.via == "") })
		if len(twins) == 0 || slices.Contains(tied, r.axis) || g.percent(8) {
			continue
		}
		l := pick(g.dice, twins)
		if l.canBeNearest() && r.via == "" && r.source != nil && g.percent(10) {
			cond, _ := g.nearest(l, scope{r})
			tied, conds, share = append(tied, r.axis), append(conds, cond), share/g.distinct(l)
			continue
		}
		if l.via != r.via {
			l = column{sql: strings.ReplaceAll(r.via, "$", l.sql), kind: r.kind}
		} else if g.percent(20) {
			l.sql, l.isAxis = g.shifted(l, left), false
		}
		tied, conds, share = append(tied, r.axis), append(conds, g.equality(l, r)), share/g.distinct(r)
	}
	if r := pick(g.dice, right.exact()); len(left.of(r.kind)) > 0 && (conds == nil || g.percent(8)) {
		conds, share = append(conds, g.equality(pick(g.dice, left.of(r.kind)), r)), share/3
	}
	return conds, share
}

func (g *Generator) distinct(c column) float64 {
	if c.source == nil {
		return 2
	}
	return float64(max(len(c.source.values), 1))
}

func (g *Generator) equality(a, b column) string {
	if g.percent(50) {
		a, b = b, a
	}
	if g.percent(6) { // an OR with a common part, or of several keys
		return fmt.Sprintf(g.oneOf("(%s = %s AND %s OR %[2]s = %[1]s AND %[4]s)", "(%s = %s OR %[1]s = %[5]s)"),
			a.sql, b.sql, g.test(a), g.test(b), g.oneOf(g.shifted(b, nil), g.expr(b.kind, scope{b}, 1)))
	}
	if g.percent(10) {
		return fmt.Sprintf("(%s IS NOT DISTINCT FROM %s)", a.sql, b.sql)
	}
	return a.sql + " = " + b.sql
}

// shifted moves a column along its axis: by a constant or, as a forecast's step does, by another axis.
func (g *Generator) shifted(c column, s scope) string {
	by := map[kind]kind{integer: integer, float: float, instant: duration, duration: duration}[c.kind]
	switch others := s.axes().of(by); {
	case by == 0:
		return c.sql
	case len(others) > 0 && g.percent(60):
		return fmt.Sprintf("(%s + %s)", c.sql, pick(g.dice, others).sql)
	default:
		return fmt.Sprintf("(%s + %s)", c.sql, by.form().literal(pick(g.dice, []float64{1, -1})*map[kind]float64{integer: 1, float: 2.5, duration: 24}[by]))
	}
}

// ranges bounds some of the left's axes by columns of the right.
func (g *Generator) ranges(left, right scope) (conds []string) {
	for _, l := range some(g.dice, left.axes(), g.between(1, 3)) {
		bounds := where(right, func(r column) bool { return r.axis == l.axis && l.via == "" })
		if len(bounds) > 1 && g.percent(70) {
			conds = append(conds, fmt.Sprintf("%s %s %s AND %s", l.sql, g.oneOf("BETWEEN", "BETWEEN", "NOT BETWEEN"), bounds[0].sql, bounds[1].sql))
		} else if len(bounds) > 0 {
			conds = append(conds, fmt.Sprintf("%s %s %s", l.sql, g.oneOf("<", ">=", "<>"), bounds[0].sql))
		}
	}
	return conds
}

// using joins two grids by the names of their dimensions, which then stand alone.
func (g *Generator) using() relation {
	left, right := g.scan(pick(g.dice, g.world.grids)), g.scan(pick(g.dice, g.world.grids))
	joined := relation{columns: slices.Concat(left.columns, right.columns), rows: left.rows * right.rows}
	var names []string
	for d, dim := range left.grid.dims {
		if slices.Contains(right.grid.dims, dim) {
			merged := left.columns[d]
			merged.sql, merged.isAxis = dim, false
			names, joined.columns, joined.rows = append(names, dim), append(joined.columns, merged, merged), joined.rows/g.distinct(merged)
		}
	}
	if names == nil {
		return left
	}
	g.weigh(joined.rows, left.rows*right.rows)
	joined.sql = fmt.Sprintf("%s %s %s USING (%s)", left.sql, g.joinKind(), right.sql, list(names))
	return joined
}

// natural joins two queries by the one name that they share.
func (g *Generator) natural() relation {
	first, second := g.scan(pick(g.dice, g.world.grids)), g.scan(pick(g.dice, g.world.grids))
	key := pick(g.dice, first.columns)
	left := g.selection(first, scope{key, g.value(first.columns)}, "", "")
	name, other := left.columns[0].sql, g.name("c")
	right := fmt.Sprintf("SELECT %s AS %s, count(*) AS %s FROM %s GROUP BY 1", g.expr(key.kind, second.columns, 0), name, other, second.sql)
	left.columns[0].isAxis = false
	return relation{
		sql:     fmt.Sprintf("(%s) %s NATURAL %s (%s) %s", left.sql, g.name("r"), g.joinKind(), right, g.name("r")),
		columns: append(left.columns, column{sql: other, kind: integer}), rows: first.rows + second.rows,
	}
}

// listed joins tables by commas, and leaves their conditions to WHERE.
func (g *Generator) listed() (r relation) {
	r = g.table(0)
	for range g.between(1, 2) {
		next := g.table(0)
		conds, share := g.equalities(r.columns, next.columns)
		g.weigh(r.rows*next.rows, r.rows*next.rows)
		r.sql, r.columns, r.unique = r.sql+", "+next.sql, slices.Concat(r.columns, next.columns), nil
		r.rows, r.conds = max(r.rows, r.rows*next.rows*share), append(r.conds, conds...)
	}
	return r
}

func clause(keyword string, items []string, separator string) string {
	if len(items) == 0 {
		return ""
	}
	return " " + keyword + " " + strings.Join(items, separator)
}
