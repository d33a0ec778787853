package group

import (
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ravelsql/ravel/exec/internal/sinktest"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

type row = sinktest.Row

// naiveAggregate groups rows, in order of first appearance. Its expressions are all columns.
func naiveAggregate(node *plan.Aggregate, rows []row) []row {
	columns := node.Input.Columns()
	pick := func(r row, exprs ...plan.Expr) (picked row) {
		for _, e := range exprs {
			picked = append(picked, r[slices.IndexFunc(columns, func(c *plan.Column) bool { return plan.Expr(c) == e })])
		}
		return picked
	}
	var keyExprs []plan.Expr
	for _, key := range node.Keys {
		keyExprs = append(keyExprs, key.Expr)
	}
	var results []row
	if len(keyExprs) == 0 {
		results = []row{nil}
	}
	members := map[string][]row{}
	for _, r := range rows {
		key := pick(r, keyExprs...)
		if members[identity(key)] == nil && len(key) > 0 {
			results = append(results, key)
		}
		members[identity(key)] = append(members[identity(key)], r)
	}
	for i, key := range results {
		group := members[identity(key)]
		for _, call := range node.Calls {
			var args []row
			seen := map[string]bool{}
			for _, r := range group {
				arg := pick(r, call.Args...)
				if call.Filter != nil && pick(r, call.Filter)[0].Int == 0 || call.Distinct && seen[identity(arg)] {
					continue
				}
				if args = append(args, arg); call.Distinct {
					seen[identity(arg)] = true
				}
			}
			results[i] = append(results[i], naiveCall(call, args))
		}
	}
	return results
}

// expectRows compares results in any order.
func expectRows(t *testing.T, node *plan.Aggregate, got, want []row) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("got %d groups, want %d", len(got), len(want))
	}
	byKey, columns := map[string]row{}, node.Columns()
	for _, r := range got {
		byKey[identity(r[:len(node.Keys)])] = r
	}
	for _, wanted := range want {
		key := wanted[:len(node.Keys)]
		r, found := byKey[identity(key)]
		if !found {
			t.Fatalf("group %v is missing", key)
		}
		for c, value := range r {
			if value.Type != columns[c].Type || !alike(value, wanted[c]) {
				t.Fatalf("group %v, column %d (%s): got %+v, want %+v", key, c, columns[c].Name, value, wanted[c])
			}
		}
	}
}

func alike(got, want types.Value) bool {
	rounded := got.Type.Kind == types.Timestamp && got.Null == want.Null && max(got.Int-want.Int, want.Int-got.Int) <= 1 // a mean
	return rounded || sinktest.Alike(got, want, 1e-6)
}

func identity(r row) string {
	var text []byte
	for _, v := range r {
		if v.Null {
			text = append(text, '?')
			continue
		}
		// Adding 0 turns -0 into 0.
		text = strconv.AppendFloat(strconv.AppendInt(append(text, v.Text...), v.Int, 10), v.Float+0, 'b', -1, 64)
		text = append(text, '|')
	}
	return string(text)
}

func compare(a, b types.Value) int { return sinktest.CompareValues(plan.SortKey{}, a, b) }

func number(v types.Value) float64 {
	if v.Type.Kind == types.Uint64 {
		return float64(uint64(v.Int))
	}
	return float64(v.Int) + v.Float
}

func naiveCall(call *plan.AggCall, rows []row) types.Value {
	if call.Name != "first" && call.Name != "last" {
		rows = slices.DeleteFunc(rows, func(r row) bool { return slices.ContainsFunc(r, func(v types.Value) bool { return v.Null }) })
	}
	if call.Name == "count" || call.Name == "regr_count" {
		return types.IntValue(int64(len(rows)))
	}
	if call.Name == "approx_count_distinct" { // exact, for so few
		seen := map[string]bool{}
		for _, r := range rows {
			seen[identity(r)] = true
		}
		return types.IntValue(int64(len(seen)))
	}
	if len(rows) == 0 {
		return types.NullOf(call.Column.Type)
	}
	byLast := func(a, b row) int { return compare(a[len(a)-1], b[len(b)-1]) }
	switch call.Name {
	case "first", "any_value":
		return rows[0][0]
	case "last":
		return rows[len(rows)-1][0]
	case "min", "bool_and", "arg_min":
		return slices.MinFunc(rows, byLast)[0]
	case "max", "bool_or", "arg_max":
		return slices.MaxFunc(rows, byLast)[0]
	case "median", "quantile_cont", "quantile_disc":
		slices.SortFunc(rows, byLast)
		return naiveQuantile(call, rows)
	case "mad":
		return naiveDeviation(rows)
	case "bit_and", "bit_or", "bit_xor":
		bits := rows[0][0].Int
		for _, r := range rows[1:] {
			bits = map[string]int64{"bit_and": bits & r[0].Int, "bit_or": bits | r[0].Int, "bit_xor": bits ^ r[0].Int}[call.Name]
		}
		return types.IntValue(bits)
	case "mode":
		counts := map[string]int{}
		for _, r := range rows {
			counts[identity(r)]++
		}
		return slices.MaxFunc(rows, func(a, b row) int { return counts[identity(a)] - counts[identity(b)] })[0]
	case "string_agg":
		var pieces []string
		for _, r := range rows {
			pieces = append(pieces, r[0].Text)
		}
		return types.TextValue(strings.Join(pieces, call.Params[0].Text))
	}
	if call.Column.Type.IsFloat() {
		return types.FloatValue(naiveStatistic(call.Name, rows))
	}
	total := new(big.Int)
	for _, r := range rows {
		total.Add(total, big.NewInt(r[0].Int))
	}
	if call.Name == "avg" {
		total.Quo(total, big.NewInt(int64(len(rows))))
	}
	return types.IntValue(total.Int64())
}

func naiveQuantile(call *plan.AggCall, sorted []row) types.Value {
	fraction := call.Params[0].Float
	if call.Name == "quantile_disc" || sorted[0][0].Type.Kind == types.String {
		return sorted[max(0, int(math.Ceil(fraction*float64(len(sorted))))-1)][0]
	}
	at := fraction * float64(len(sorted)-1)
	low, high := number(sorted[int(at)][0]), number(sorted[int(math.Ceil(at))][0])
	value := low + (high-low)*(at-math.Floor(at))
	return types.Value{Float: value, Int: int64(value)}
}

func naiveDeviation(rows []row) types.Value {
	var values []float64
	for _, r := range rows {
		values = append(values, number(r[0]))
	}
	median := func() float64 {
		slices.Sort(values)
		return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
	}
	centre := median()
	for i, v := range values {
		values[i] = math.Abs(v - centre)
	}
	return types.FloatValue(median())
}

func naiveStatistic(name string, rows []row) float64 {
	n, product := float64(len(rows)), 1.0
	var y, x, yy, xx, xy, y3, y4 float64
	for _, r := range rows {
		y, x, product = y+number(r[0]), x+number(r[len(r)-1]), product*number(r[0])
	}
	sum, y, x := y, y/n, x/n
	for _, r := range rows {
		dy, dx := number(r[0])-y, number(r[len(r)-1])-x
		yy, xx, xy = yy+dy*dy, xx+dx*dx, xy+dx*dy
		y3, y4 = y3+dy*dy*dy, y4+dy*dy*dy*dy
	}
	r2 := xy * xy / xx / yy
	if yy == 0 && xx > 0 {
		r2 = 1
	}
	skewness, kurtosis := y3/n/math.Pow(yy/n, 1.5), n*y4/yy/yy-3
	from := func(least, value float64) float64 {
		if n < least {
			return math.NaN()
		}
		return value
	}
	return map[string]float64{
		"fsum": sum, "favg": y, "sem": math.Sqrt(yy) / n, "kurtosis_pop": kurtosis,
		"skewness": from(3, skewness*math.Sqrt(n*(n-1))/(n-2)), "kurtosis": from(4, (n-1)*((n+1)*kurtosis+6)/(n-2)/(n-3)),
		"sum": sum, "avg": y, "product": product,
		"var_pop": yy / n, "var_samp": yy / (n - 1), "stddev_pop": math.Sqrt(yy / n), "stddev_samp": math.Sqrt(yy / (n - 1)),
		"corr": xy / math.Sqrt(xx*yy), "covar_pop": xy / n, "covar_samp": xy / (n - 1),
		"regr_avgx": x, "regr_avgy": y, "regr_sxx": xx, "regr_syy": yy, "regr_sxy": xy,
		"regr_slope": xy / xx, "regr_intercept": y - xy/xx*x, "regr_r2": r2,
	}[name]
}
