package randomsql

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/ravelsql/ravel/internal/data/calendar"
)

// kind is the type of an expression, and the letter that stands for one in a template.
type kind byte

const (
	integer  kind = 'i'
	float    kind = 'f'
	rough    kind = 'r' // a float that depends on the order of rounding
	boolean  kind = 'b'
	text     kind = 's'
	instant  kind = 't'
	duration kind = 'd'
)

func (k kind) sqlType() string {
	return map[kind]string{integer: "BIGINT", float: "DOUBLE", boolean: "BOOLEAN", text: "VARCHAR", instant: "TIMESTAMP", duration: "INTERVAL"}[k]
}

func (k kind) form() form {
	return map[kind]form{
		integer: formInt64, float: formFloat64, rough: formFloat64, boolean: formBool, text: formText, instant: formTime, duration: formDuration,
	}[k]
}

// column is an expression, with what helps to write conditions on it that some rows meet.
type column struct {
	sql  string
	kind kind
	// source is the variable whose values it has, or nil.
	source *variable
	// axis is the axis that it is a function of, and via that function, with $ for the axis.
	axis, via string
	// isAxis is set if it is still known to be a dimension of a grid.
	isAxis bool
}

// scope is the columns that an expression can read.
type scope []column

func (s scope) of(k kind) scope { return where(s, func(c column) bool { return c.kind == k }) }
func (s scope) exact() scope    { return where(s, func(c column) bool { return c.kind != rough }) }
func (s scope) axes() scope     { return where(s, func(c column) bool { return c.axis != "" }) }
func (s scope) sql() []string   { return each(s, func(c column) string { return c.sql }) }

// mixed returns the columns of a set operation, which are no longer axes.
func (s scope) mixed() scope {
	return each(s, func(c column) column {
		c.isAxis = false
		return c
	})
}

// templates returns the usual ways to make an expression of a kind. Some would fail on the rows that their CASE leaves out.
func templates(k kind) []string {
	own := map[kind][]string{
		integer: {
			"(@i + @i)", "(@i::BIGINT - @i)", "(@i * @k)", "(@i % @k)", "(@i // @k)", "(@i % @i)", "(- @i)", "abs(@i)", "sign(@n)", "(@i & 5)",
			"CAST(floor(@f) AS BIGINT)", "CAST(@b AS INTEGER)", "length(@s)", "strpos(@s, 'o')", "TRY_CAST(@s AS INTEGER)",
			"month(@t)", "date_part('hour', @t)", "EXTRACT(doy FROM @t)", "year(@t)", "dayofweek(@t)", "date_diff('day', @t, @t)",
		},
		float: {
			"CASE WHEN @n >= 0 THEN floor(sqrt(@1)) ELSE @f END", "(@f + @n)", "(@n - @f)", "(@f * @n)", "(@f / 2)", "(@i / 4)", "(- @f)", "abs(@f)", "floor(@f)", "ceil(@f)", "round(@f)",
			"CAST(@n AS DOUBLE)", "CAST(@f AS FLOAT)", "(epoch(@d) / 3600)",
		},
		rough: {"(@r + @n)", "(@f - @r)", "(@r * @k)", "abs(@r)", "(@n::DOUBLE / nullif(@n, 0))", "sqrt(abs(@f))", "cos(radians(@f))", "CASE WHEN @n > 0 THEN ln(@1) END"},
		boolean: {
			"(@b AND @b)", "(@b OR @b)", "(@b OR @b)", "(NOT @b)", "(@b AND @b OR @b AND @b)", "(@b IS NOT TRUE)", "(@n < @n)", "(@n >= @n)",
			"(@i = @i)", "(@n <> @n)", "(@t <= @t)", "(@s < @s)", "(@d > @d)", "(@n BETWEEN @n AND @n)", "(@n IS DISTINCT FROM @n)",
			"CASE WHEN @n > 0 THEN ln(@1) > 0.5 ELSE @b END", "(@i IN (@i, @k, @i))", "(@s LIKE '%o%')", "(@s NOT ILIKE 'n_r%')", "starts_with(@s, 'a')", "regexp_matches(@s, '^[a-n]')", "(@r IS NULL)",
		},
		text: {
			"upper(@s)", "lower(@s)", "(@s || @s)", "concat(@s, @i)", "substr(@s, @k, @k)", "left(@s, @k)", "replace(@s, 'o', '0')", "trim(@s, 'an')",
			"CAST(@i AS VARCHAR)", "CAST(@t AS VARCHAR)", "strftime(@t, '%Y-%m')", "monthname(@t)",
		},
		instant: {
			"(@t + @d)", "(@t - @d)", "(@t + INTERVAL '@k months')", "date_trunc('day', @t)", "date_trunc('month', @t)",
			"time_bucket(INTERVAL '@k days', @t)", "CAST(@t AS DATE)", "CAST(@t AS TIMESTAMP)",
		},
		duration: {"(@t::TIMESTAMP - @t)", "(@d + @d)", "(@d * @k)", "to_hours(@k)"},
	}[k]
	own = append(own, "CASE WHEN @b THEN @= ELSE @= END", "CASE WHEN @b THEN @= WHEN @b THEN @= END", "⟨coalesce¦coalesce¦ifnull¦«nvl‖ifnull»⟩(@=, @=)")
	if k == rough {
		return own
	}
	return append(own, "nullif(@=, @=)", "⟨greatest¦least⟩(@=, @=)", "if(@b, @=, @=)", "CASE @i WHEN @k THEN @= ELSE @= END")
}

func (g *Generator) expr(k kind, s scope, depth int) string {
	columns := s.of(k)
	switch {
	case depth > 0 && g.percent(45):
		return g.expand(pick(g.dice, templates(k)), k, s, depth-1)
	case depth > 0 && k == instant && g.world.calendar == calendar.Proleptic && g.percent(15):
		return g.expand(pick(g.dice, gregorianTemplates()), k, s, depth-1)
	case depth > 0 && g.percent(35):
		return "(" + g.expand(pick(g.dice, rareTemplates(k)), k, s, depth-1) + ")"
	case k == boolean && len(s.exact()) > 0 && (len(columns) == 0 || g.percent(85)):
		return g.test(pick(g.dice, s.exact()))
	case len(columns) > 0 && g.percent(90):
		return pick(g.dice, columns).sql
	case k == rough:
		return g.expr(float, s, 0)
	default:
		return "(" + g.literal(column{kind: k}) + ")"
	}
}

// literal returns a value that the column is likely to have.
func (g *Generator) literal(c column) string {
	switch {
	case g.percent(2):
		return g.constant(c.kind.form(), math.NaN())
	case c.source != nil && len(c.source.values) > 0:
		return g.constant(c.source.form, pick(g.dice, c.source.values))
	default:
		return g.constant(c.kind.form(), c.kind.form().nth(g.IntN(8)))
	}
}

// constant returns a value as SQL, and a time in the world's calendar.
func (g *Generator) constant(f form, value float64) string {
	c := g.world.calendar
	if f != formTime || c == calendar.Proleptic {
		return f.literal(value)
	}
	origin, _ := c.ParseInstant(timeAt(0).Format(time.DateOnly))
	if math.IsNaN(value) {
		return fmt.Sprintf("nullif(%s, %[1]s)", g.constant(f, 0))
	}
	return fmt.Sprintf("cftime('%s', '%s')", c.Format(origin+int64(value)*time.Hour.Microseconds()), c)
}

// test returns a condition on one column.
func (g *Generator) test(c column) string {
	value := func() string {
		// Beside a column, a literal needs no type of its own.
		literal := g.literal(c)
		if c.source == nil || g.percent(50) {
			return literal
		}
		if call, ok := strings.CutPrefix(literal, "cftime("); ok {
			literal, _, _ = strings.Cut(call, ",")
		}
		return strings.TrimPrefix(strings.TrimSuffix(literal, "e0"), "TIMESTAMP ")
	}
	several := func(n int, prefix, separator string) string {
		return strings.Join(each(make([]int, n), func(int) string { return prefix + value() }), separator)
	}
	if c.canBeNearest() && g.percent(10) {
		if cond, ok := g.nearest(c, nil); ok {
			return cond
		}
	}
	if g.percent(1) { // enough to be merged into one search
		form := g.oneOf("$ BETWEEN ? AND ?", "$ > ? AND $ <= ?", "? > $ AND $ >= ?", "$ NOT BETWEEN ? AND ?")
		terms := each(make([]int, 34), func(int) string {
			return strings.NewReplacer("$", c.sql).Replace(strings.Replace(strings.Replace(form, "?", value(), 1), "?", value(), 1))
		})
		return "(" + strings.Join(terms, map[bool]string{false: " OR ", true: " AND "}[strings.Contains(form, "NOT")]) + ")"
	}
	switch g.IntN(12) {
	case 0:
		return fmt.Sprintf("(%s IS %s)", c.sql, g.oneOf("NULL", "NOT NULL", "NOT NULL"))
	case 1:
		return fmt.Sprintf("(%s %s %s)", c.sql, g.oneOf("BETWEEN", "NOT BETWEEN"), several(2, "", " AND "))
	case 2, 3:
		return fmt.Sprintf("(%s %s (%s))", c.sql, g.oneOf("IN", "IN", "NOT IN"), several(g.between(1, 5), "", ", "))
	case 4:
		if g.percent(15) {
			return "(" + several(9, c.sql+" <> ", " AND ") + ")"
		}
		return "(" + several(pick(g.dice, []int{2, 2, 9}), c.sql+" = ", " OR ") + ")"
	default:
		return fmt.Sprintf("(%s %s %s)", c.sql, g.oneOf("=", "<>", "<>", "<", "<=", "<=", ">", ">=", ">=", "IS DISTINCT FROM"), value())
	}
}

// value returns a column of the scope, or an expression of it.
func (g *Generator) value(s scope) column {
	c := pick(g.dice, s)
	if g.percent(65) {
		return c
	}
	k := pick(g.dice, []kind{c.kind, c.kind, c.kind, integer, float, rough, boolean, text})
	return column{sql: g.expr(k, s, 2), kind: k}
}

// key returns something to group or partition by: most often an axis, or a function of one.
func (g *Generator) key(s scope) column {
	if len(s.axes()) == 0 || g.percent(25) {
		c := pick(g.dice, s.exact())
		if g.percent(30) {
			return column{sql: fmt.Sprintf("coalesce(%s, %s)", g.expr(c.kind, s, 1), c.sql), kind: c.kind}
		}
		return c
	}
	c := pick(g.dice, s.axes())
	coarser := map[kind][]column{
		integer: {{via: "($ % 2)", kind: integer}, {via: "($ // 2)", kind: integer}, {via: "($ + 1)", kind: integer}},
		float:   {{via: "floor($)", kind: float}, {via: "abs($)", kind: float}, {via: "($ > 0)", kind: boolean}},
		text:    {{via: "length($)", kind: integer}, {via: "lower(left($, 1))", kind: text}},
		instant: {{via: "month($)", kind: integer}, {via: "hour($)", kind: integer}, {via: "date_trunc('day', $)", kind: instant}, {via: "$::DATE", kind: instant}},
	}[c.kind]
	if c.via != "" || coarser == nil || g.percent(65) {
		return c
	}
	key := pick(g.dice, coarser)
	key.sql, key.axis = strings.ReplaceAll(key.via, "$", c.sql), c.axis
	return key
}

// condition returns a predicate: as often as not, on axes alone.
func (g *Generator) condition(s scope) string {
	if len(s.axes()) > 0 && g.percent(50) {
		s = s.axes()
	}
	cond := g.expr(boolean, s, g.IntN(3))
	if g.percent(35) { // so that most queries have rows
		cond = "(" + cond + " OR " + g.expr(boolean, s, 0) + ")"
	}
	return cond
}
