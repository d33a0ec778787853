package randomsql

import (
	"fmt"
	"slices"
	"strings"
)

// dependent returns any query, whose blocks may read the outer row at any depth.
func (g *Generator) dependent(outer relation, depth int) relation {
	around, rows, pairs := g.outer, g.rows, g.pairs
	g.outer, g.rows, g.pairs = append(slices.Clone(around), outer.columns...), 0, 0
	r := g.query(depth)
	most := max(g.rows, r.rows)
	g.outer, g.rows, g.pairs = around, max(rows, most*outer.rows/8), max(pairs, g.pairs*outer.rows/8, most*outer.rows)
	return r
}

// correlations returns, inside a dependent query, some conditions that read the outer row.
func (g *Generator) correlations(own scope) (conds []string) {
	if len(g.outer.exact()) == 0 {
		return nil
	}
	if g.percent(45) {
		conds, _ = g.equalities(g.outer, own)
	}
	if l := pick(g.dice, g.outer.exact()); len(own.of(l.kind)) > 0 && g.percent(40) {
		conds = append(conds, l.sql+g.comparison()+pick(g.dice, own.of(l.kind)).sql)
	}
	return conds
}

func (g *Generator) comparison() string { return g.oneOf(" < ", " <= ", " > ", " >= ") }

// lateral joins to each row a query that reads it.
func (g *Generator) lateral(left relation, depth int) relation {
	right := g.derived(g.dependent(left, depth))
	joined := relation{columns: slices.Concat(left.columns, right.columns), rows: left.rows * max(1, right.rows/4), grid: left.grid}
	joined.sql = left.sql + fmt.Sprintf(g.oneOf(" CROSS JOIN LATERAL %s", " JOIN LATERAL %s ON true", " LEFT JOIN LATERAL %s ON true", " CROSS JOIN %s"), right.sql)
	g.weigh(joined.rows, 0)
	return joined
}

// asOf joins each row to the closest. It shows only the columns in which rows that tie agree.
func (g *Generator) asOf(left relation, depth int) relation {
	right := g.table(depth)
	if left.grid != nil && g.percent(50) {
		right = g.scan(left.grid)
	}
	keys := some(g.dice, right.columns.axes(), pick(g.dice, []int{1, 2, len(right.columns)}))
	joined := relation{columns: slices.Clone(left.columns), rows: left.rows, grid: left.grid}
	var conds []string
	for _, r := range append(keys, pick(g.dice, right.columns.exact())) {
		twins := where(left.columns.of(r.kind), func(l column) bool { return l.axis == r.axis })
		if len(twins) == 0 {
			continue
		}
		l := pick(g.dice, twins)
		if r.isAxis = false; conds == nil {
			l.sql = g.oneOf(l.sql, g.shifted(l, nil))
			conds = append(conds, l.sql+g.comparison()+r.sql)
		} else {
			conds = append(conds, l.sql+" = "+r.sql)
		}
		// DuckDB's ASOF matches NULL keys, so it is also given keys that are equal only if neither is NULL.
		conds[len(conds)-1] += spelled("", fmt.Sprintf(" AND ((%s) IS NULL)::INT = 2 * ((%s) IS NULL)::INT", l.sql, r.sql))
		joined.columns = append(joined.columns, r)
	}
	if conds == nil {
		return left
	}
	g.weigh(0, left.rows*right.rows)
	joined.sql = fmt.Sprintf("%s ASOF %s %s ON %s", left.sql, g.oneOf("JOIN", "LEFT JOIN"), right.sql, strings.Join(conds, " AND "))
	return joined
}

// recursion defines a CTE that counts a few rounds, and moves a value on in each.
func (g *Generator) recursion() {
	from, name, round, value := g.smallTable(), g.name("w"), g.name("c"), g.name("c")
	k := pick(g.dice, []kind{integer, float, text})
	r := relation{sql: name, columns: scope{{sql: round, kind: integer}, {sql: value, kind: k}}, rows: from.rows}
	anchor := fmt.Sprintf("SELECT 0::BIGINT, CAST(%s AS %s) FROM %s", g.expr(k, from.columns, 1), k.sqlType(), from.sql)
	last := g.aliased(r)
	step := last
	if g.percent(50) {
		other := g.smallTable()
		step.sql, step.columns = step.sql+" JOIN "+other.sql+" ON "+g.condition(other.columns), slices.Concat(last.columns, other.columns)
		r.rows *= other.rows * other.rows
	}
	conds := []string{fmt.Sprint(last.columns[0].sql, " < ", g.between(1, 2))}
	if g.percent(30) {
		conds = append(conds, g.subqueryTest(last, 0))
	}
	r.rows *= 3
	g.weigh(r.rows, 0)
	g.definitions = append(g.definitions, fmt.Sprintf("%s(%s, %s) AS (%s %s SELECT %s + 1, CAST(%s AS %s) FROM %s%s)", name, round, value,
		anchor, g.oneOf("UNION", "UNION ALL"), last.columns[0].sql, g.expr(k, step.columns, 1), k.sqlType(), step.sql, clause("WHERE", conds, " AND ")))
	g.shared, g.recursive = append(g.shared, r), true
}
