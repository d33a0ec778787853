package function

import (
	"math/rand/v2"
	"testing"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// extremes returns a table for each way of storing values, of a NULL and then others.
func extremes(t *testing.T) (tables []*table) {
	floats := []string{"NULL", "-inf", "-3e38", "-1", "-0.0", "0", "1e-45", "0.1", "2", "3e38", "inf"}
	for kind, texts := range map[types.Kind][]string{
		types.Float32: floats, types.Float64: append(floats, "1e308"),
		types.Bool:      {"NULL", "false", "true"},
		types.Int64:     {"NULL", "-9223372036854775808", "-1", "0", "1", "2", "5", "9223372036854775807"},
		types.Uint64:    {"NULL", "0", "1", "9223372036854775807", "9223372036854775808", "18446744073709551615"},
		types.String:    {"NULL", "", "a", "ab", "b", "é"},
		types.Timestamp: {"NULL", "0001-01-01", "1970-01-01", "2020-02-29 12:00:00", "9999-12-31"},
	} {
		tb := new(table)
		tb.add("x", fromText(t, types.Of(kind), texts...))
		tables = append(tables, tb)
	}
	return tables
}

func (tb *table) runAll(e plan.Expr) (*vec.Vector, error) {
	rows := make([]int32, tb.values[0].Len())
	for i := range rows {
		rows[i] = int32(i)
	}
	return tb.run(e, rows...)
}

func TestInRangesIsTheOrOfItsComparisons(t *testing.T) {
	for _, tb := range extremes(t) {
		random, x, values := rand.New(rand.NewPCG(1, 2)), tb.columns[0], tb.values[0]
		for range 300 {
			ranges, plain := make([]Range, 1+random.IntN(4)), &plan.Logic{Or: true}
			for i := range ranges {
				var parts []plan.Expr
				end := func(sign string) End {
					e := End{&plan.Const{Value: values.Value(1 + random.IntN(values.Len()-1))}, random.IntN(2) == 0}
					parts = append(parts, comparison(sign+map[bool]string{true: "="}[e.Included], x, e.At))
					return e
				}
				sides := random.IntN(8)
				if sides != 0 {
					ranges[i].Low = end(">")
				}
				if sides != 1 {
					ranges[i].High = end("<")
				}
				plain.Args = append(plain.Args, plan.And(parts...))
			}
			got, _ := tb.runAll(InRanges(x, ranges))
			want, _ := tb.runAll(plain)
			for i := range values.Len() {
				if got.Value(i) != want.Value(i) {
					t.Fatalf("%s is %s at %s %s", plan.Text(plain), got.Value(i), x.Type, values.Value(i))
				}
			}
		}
	}
}

func TestWhatFailsMayFail(t *testing.T) {
	safe := 0
	for _, tb := range extremes(t) {
		x, values := tb.columns[0], tb.values[0]
		try := func(e plan.Expr, err error) {
			if err != nil || MayFail(e) {
				return
			}
			safe++
			if _, err := tb.runAll(e); err != nil {
				t.Errorf("%s of %s: %v", plan.Text(e), x.Type, err)
			}
		}
		for kind := range types.Months + 1 {
			try(Cast(x, types.Of(kind), false))
		}
		for _, name := range Names() {
			try(Call(name, x))
			try(Call(name, x, x, x, x))
			for i := range values.Len() {
				try(Call(name, x, &plan.Const{Value: values.Value(i)}))
			}
		}
	}
	if safe == 0 {
		t.Error("everything may fail")
	}
}

func BenchmarkInRanges(b *testing.B) {
	x, values := &plan.Column{Type: types.Of(double)}, vec.New(types.Of(double), 1<<16)
	ranges := make([]Range, 1000)
	for i := range ranges {
		ranges[i] = Range{End{At: &plan.Const{Value: types.FloatValue(float64(i))}}, End{At: &plan.Const{Value: types.FloatValue(float64(i) + 0.5)}}}
	}
	random := rand.New(rand.NewPCG(1, 2))
	for i := range values.Len() {
		values.Set(i, types.FloatValue(1000*random.Float64()))
	}
	kernel, out := InRanges(x, ranges).(*plan.Call).Kernel, vec.New(types.Of(boolean), values.Len())
	b.SetBytes(int64(len(values.Bytes())))
	b.ReportAllocs()
	for b.Loop() {
		if err := kernel(out, []*vec.Vector{values}); err != nil {
			b.Fatal(err)
		}
	}
}
