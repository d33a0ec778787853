package function

import (
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/ravelsql/ravel/internal/data/calendar"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/eval"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

const tile = 32 << 10

func BenchmarkExpressions(b *testing.B) {
	var tb table
	r := rand.New(rand.NewPCG(1, 2))
	for name, kind := range map[string]types.Kind{"f": float, "g": float, "d": double, "i": bigint, "ts": timestamp, "t": varchar} {
		values := vec.New(types.Of(kind), tile)
		for i := range tile {
			n := r.Int64N(1000)
			if kind == timestamp {
				n *= calendar.Week
			}
			values.Set(i, types.Value{Int: n, Float: 250 + 60*r.Float64(), Text: strconv.Itoa(i)})
		}
		tb.add(name, values)
	}
	for _, sql := range []string{
		"f > 300", "f IS NOT NULL", "(f - g) / (f + g)", "power(f - g, 2)", "abs(f - d)", "floor(f)", "sqrt(d)", "d % 7",
		"round(f, 1)", "greatest(f, 280)", "ln(d)", "cos(d)", "f::BIGINT", "i * 0.01", "i + 1", "i * 3", "i % 2", "i < 500",
		"i IN (1, 2, 3)", "month(ts)", "date_trunc('month', ts)", "strftime(ts, '%Y-%m')", "t LIKE '%12%'", "t = '12'",
		"great_circle(f, g, 10, 20)",
	} {
		b.Run(sql, func(b *testing.B) {
			e, err := tb.bind(sql)
			if err != nil {
				b.Fatal(err)
			}
			program, batch := eval.New([]plan.Expr{e}, tb.columns), vec.Table(tile, tb.values...)
			b.SetBytes(tile * int64(plan.ColumnsOf(e)[0].Type.Layout().Width()))
			b.ReportAllocs()
			for b.Loop() {
				for _, values := range tb.values {
					values.View(values, 0, tile) // a new stamp, so that the work is done again
				}
				if _, err := program.Run(batch); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkBindLongIn(b *testing.B) {
	column, list := &plan.Column{Type: types.Of(float)}, make([]plan.Expr, 100_000)
	for i := range list {
		list[i] = integerLiteral(int64(i))
	}
	b.ReportAllocs()
	for b.Loop() {
		if _, err := In(column, list); err != nil {
			b.Fatal(err)
		}
	}
}
