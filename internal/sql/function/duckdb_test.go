package function

import (
	"errors"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

type cell struct {
	sql string
	row int
}

// departures are where DuckDB's answer is an accident, and the mathematical one is required.
var departures = map[cell]string{
	{"wide % j", 6}:                 "0", // the smallest BIGINT % -1
	{"CAST(d AS UTINYINT)", 7}:      "0", // -0.25 rounds to 0
	{"CAST(d AS UBIGINT)", 7}:       "0",
	{"TRY_CAST(d AS UTINYINT)", 7}:  "0",
	{"TRY_CAST(d AS UBIGINT)", 7}:   "0",
	{"round(f, -1)", 6}:             "inf",
	{"t LIKE 'abc!' ESCAPE '!'", 0}: "ERROR",
	{"atanh(e)", 5}:                 "-inf",
	{"substr(t, -9, 2)", 3}:         "hé", // as DuckDB does for ASCII
	{"round(f, j::INT)", 6}:         "inf",
}

func TestAgainstDuckDB(t *testing.T) {
	file, err := os.ReadFile("testdata/duckdb.tsv")
	if err != nil {
		t.Fatal(err)
	}
	var tb table
	for line := range strings.Lines(string(file)) {
		cells := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		sql, typeName, want := cells[0], cells[1], cells[2:]
		if strings.Trim(sql, "abcdefghijklmnopqrstuvwxyz2") == "" {
			tb.add(sql, fromText(t, typeNamed(typeName), want...))
			continue
		}
		for row := range want {
			if ours, ok := departures[cell{sql, row}]; ok {
				want[row] = ours
			}
		}
		e, err := tb.bind(sql)
		if err != nil {
			t.Errorf("%s: %v", sql, err)
			continue
		}
		if !sameType(e.ResultType(), typeName) {
			t.Errorf("%s is %s, want %s", sql, e.ResultType(), typeName)
		}
		checkRows(t, &tb, sql, e, want)
	}
}

// checkRows requires each bad row to fail alone, and the good ones to be right in a vector long enough for the assembly.
func checkRows(t *testing.T, tb *table, sql string, e plan.Expr, want []string) {
	t.Helper()
	var good []int32
	for row := range int32(len(want)) {
		switch _, err := tb.run(e, row); {
		case want[row] == "ERROR" && !errors.Is(err, fault.ErrValue), want[row] != "ERROR" && err != nil:
			t.Errorf("%s, row %d: got error %v, want %s", sql, row, err, want[row])
		case err == nil:
			good = append(good, row)
		}
	}
	if len(good) == 0 {
		return
	}
	rows := slices.Repeat(good, 9)
	got, err := tb.run(e, rows...)
	if err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
	for i, row := range rows {
		value := got.Value(i)
		if !sameValue(value, want[row]) {
			t.Errorf("%s, row %d: got %q, want %q", sql, row, value, want[row])
			return
		}
		if got.Type.IsFloat() && got.Nulls != nil || got.Type.Kind == boolean && value.Null && got.Bytes()[i] != 0 {
			t.Fatalf("%s, row %d: the NULL is not stored as its type requires", sql, row)
		}
	}
}

func typeNamed(name string) types.Type {
	kind := types.Null
	for kind < months && types.Of(kind).String() != name {
		kind++
	}
	return types.Of(kind)
}

// sameType allows for 64-bit arithmetic, the lack of DECIMAL, and the two kinds of interval.
func sameType(got types.Type, want string) bool {
	return strings.HasPrefix(got.String(), want) || got.Kind == bigint && strings.Contains(want, "INT") ||
		got.Kind == double && strings.HasPrefix(want, "DECIMAL") || got.IsInteger() && want == "HUGEINT"
}

func sameValue(got types.Value, want string) bool {
	number, err := strconv.ParseFloat(want, 64)
	tolerance := map[types.Kind]float64{float: 1e-7, double: 1e-13}[got.Type.Kind]
	return got.String() == want || err == nil && !got.Null && got.Type.IsFloat() && math.Abs(got.Float-number) <= tolerance*math.Abs(number) && !math.IsInf(number, 0)
}
