package function

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/calendar"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/eval"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

func timeIn(c calendar.Calendar) types.Type { return types.Type{Kind: timestamp, Calendar: c} }

// sample has two rows of what DuckDB lacks.
func sample(t testing.TB) *table {
	var tb table
	tb.add("d360", fromText(t, timeIn(calendar.Day360), "2000-02-30", "2001-01-01"))
	tb.add("noleap", fromText(t, timeIn(calendar.NoLeap), "2000-03-01", "2001-01-01"))
	tb.add("std", fromText(t, timeIn(calendar.Standard), "1500-02-29", "2001-01-01"))
	tb.add("ts", fromText(t, timeIn(calendar.Proleptic), "2000-02-29", "2001-01-01"))
	tb.add("label", fromText(t, types.Of(varchar), "2000-02-30", "2000-01-01"))
	tb.add("f", fromText(t, types.Of(float), "40.1", "NULL"))
	tb.add("s", fromText(t, types.Of(types.Int16), "32767", "-1"))
	tb.add("big", fromText(t, types.Of(ubigint), "18446744073709551615", "1"))
	return &tb
}

func (tb *table) answer(e plan.Expr, err error) (string, error) {
	if err != nil {
		return "", err
	}
	values, err := tb.run(e, 0, 1)
	if err != nil {
		return "", err
	}
	return values.Value(0).String() + "|" + values.Value(1).String(), nil
}

func TestBeyondDuckDB(t *testing.T) {
	tb := sample(t)
	for sql, want := range map[string]string{
		"d360 = '2000-02-30'":                                "true|false",
		"d360 = TIMESTAMP '2000-02-30'":                      "true|false",
		"d360 > cftime('2000-02-30')":                        "false|true",
		"d360 <= '2000-12-31'":                               "true|false",
		"d360 = DATE '2000-12-31'":                           "false|false",
		"d360 = make_date(2000, 2, 30)":                      "true|false",
		"d360 = label":                                       "true|false",
		"d360 IN ('2000-12-31', '2000-02-30', NULL)":         "true|NULL",
		"d360::DATE = DATE '2000-02-28' + 2":                 "true|false",
		"d360 < noleap":                                      "true|false",
		"d360 = ts":                                          "false|true",
		"std = '1500-02-29'":                                 "true|false",
		"noleap = TIMESTAMP '2000-02-28' + INTERVAL '1 day'": "true|false",
		"noleap > '2000-02-29'":                              "true|true",
		"noleap - TIMESTAMP '2000-02-28'":                    "1 day|307 days",
		"d360 + INTERVAL 1 DAY":                              "2000-03-01 00:00:00|2001-01-02 00:00:00",
		"d360 - INTERVAL 1 MONTH":                            "2000-01-30 00:00:00|2000-12-01 00:00:00",
		"coalesce(noleap, ts)":                               "2000-03-01 00:00:00|2001-01-01 00:00:00",
		"least(d360, '2000-02-29')":                          "2000-02-29 00:00:00|2000-02-29 00:00:00",
		"cftime('2000-02-30', '360_day')::DATE":              "2000-02-30|2000-02-30",
		"date_part('doy', d360)":                             "60|1",
		"date_diff('day', '2000-01-01', d360)":               "59|360",
		"days_in_month(d360)":                                "30|30",
		"last_day(d360)":                                     "2000-02-30|2001-01-30",
		"strftime(d360, '%d %b %Y')":                         "30 Feb 2000|01 Jan 2001",
		"time_bucket(INTERVAL '1 day', d360)::DATE":          "2000-02-30|2001-01-01",
		"date_bin(INTERVAL '1 year', noleap)::DATE":          "2000-01-01|2001-01-01",
		"date_part('season', noleap)":                        "MAM|DJF",
		"date_trunc('season', noleap)::DATE":                 "2000-03-01|2000-12-01",
		"date_sub(ts, INTERVAL 1 YEAR)::DATE":                "1999-02-28|2000-01-01",
		"INTERVAL '30 hours'":                                "1 day 06:00:00|1 day 06:00:00",
		"s * s * s":                                          "35181150961663|-1",
		"f = 4.01e1":                                         "true|NULL",
		"isnan(f)":                                           "false|true",
		"hypot(3, 4)":                                        "5.0|5.0",
		"round(great_circle(0, 0, 90, 0))":                   "10008.0|10008.0",
		"round(great_circle(60, 10, 60, 190))":               "6672.0|6672.0",
		"random() < 1":                                       "true|true",
	} {
		if got, err := tb.answer(tb.bind(sql)); got != want {
			t.Errorf("%s: got %q, %v; want %q", sql, got, err, want)
		}
	}
}

func TestErrors(t *testing.T) {
	tb := sample(t)
	for _, c := range []struct {
		sql  string
		kind error
		want string
	}{
		{"TIMESTAMP '2000-02-30'", fault.ErrQuery, "2000-02-30"},
		{"year(DATE '2000-02-30' + 1)", fault.ErrQuery, "2000-02-30"},
		{"ts > '2000-02-30'", fault.ErrQuery, "2000-02-30"},
		{"noleap = '2000-02-30'", fault.ErrQuery, "noleap"},
		{"d360 = '2000-02-31'", fault.ErrQuery, "2000-02-31"},
		{"f > 'warm'", fault.ErrQuery, "'warm'"},
		{"ts > 1", fault.ErrQuery, "cannot compare TIMESTAMP with INTEGER"},
		{"upper(f)", fault.ErrQuery, "upper(FLOAT)"},
		{"date_part('fortnight', ts)", fault.ErrQuery, "'fortnight'"},
		{"date_part(label, ts)", fault.ErrUnsupported, "constant"},
		{"strftime(ts, '%Q')", fault.ErrQuery, "%Q"},
		{"regexp_matches(label, '(')", fault.ErrQuery, "'('"},
		{"INTERVAL '3 fortnights'", fault.ErrQuery, "fortnights"},
		{"1e999", fault.ErrQuery, "1e999"},
		{"9223372036854775807 + s", fault.ErrValue, "9223372036854775807 + 32767: overflow"},
		{"9223372036854775807 + 1", fault.ErrValue, "overflow"},
		{"big + s", fault.ErrValue, "overflow"},
		{"round(big, -1)", fault.ErrValue, "overflow"},
		{"ts + INTERVAL 999999999 YEAR", fault.ErrValue, "overflow"},
		{"label::INTEGER", fault.ErrValue, "'2000-02-30' to INTEGER"},
		{"repeat(label, 1000000000000)", fault.ErrLimit, "too long"},
	} {
		if _, err := tb.answer(tb.bind(c.sql)); !errors.Is(err, c.kind) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %v with %q", c.sql, err, c.kind, c.want)
		}
	}
}

// The planner recognises a column only if no cast hides it.
func TestColumnsStayUncast(t *testing.T) {
	tb := sample(t)
	for _, sql := range []string{"f = 40.1", "f < 1e2", "f * 2.5", "s < 10000000000", "s + 1", "big = 1", "d360 >= DATE '2000-02-30'", "f IN (1, 2.5)"} {
		e, err := tb.bind(sql)
		if err != nil {
			t.Fatal(err)
		}
		if _, ok := plan.Operands(e)[0].(*plan.Column); !ok {
			t.Errorf("%s casts its column", sql)
		}
	}
}

func TestIntervalInTwoParts(t *testing.T) {
	parts, err := Interval(textLiteral("1.5 months 2 days"), "")
	if err != nil || len(parts) != 2 || constValue(parts[0]).String() != "1 month" || constValue(parts[1]).String() != "17 days" {
		t.Errorf("got %v, %v", parts, err)
	}
}

func TestNearest(t *testing.T) {
	tb := sample(t)
	for _, c := range []struct {
		axis         *vec.Vector
		target, want string
	}{
		{fromText(t, types.Of(float), "50", "NULL", "40.1", "30"), "f + 0.6", "40.1|NULL"},
		{fromText(t, types.Of(double), "0", "-2", "7"), "s", "7.0|0.0"},
		{fromText(t, types.Of(bigint), "-9223372036854775808", "9223372036854775807"), "s", "9223372036854775807|-9223372036854775808"},
		{fromText(t, types.Of(types.Int16), "1", "2"), "1.4", "1|1"},
		{fromText(t, types.Of(duration), "1 hour", "3 hours"), "'100 minutes'", "01:00:00|01:00:00"},
		{fromText(t, timeIn(calendar.Day360), "2000-02-30", "2000-03-02"), "'2000-02-30 20:00'", "2000-02-30 00:00:00|2000-02-30 00:00:00"},
		{fromText(t, timeIn(calendar.NoLeap), "2000-02-20", "2000-03-02"), "ts", "2000-03-02 00:00:00|2000-03-02 00:00:00"},
		{fromText(t, types.Of(double), "NULL"), "1", "NULL|NULL"},
	} {
		target, err := tb.bind(c.target)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := tb.answer(Nearest(Axis{Name: "axis", Values: c.axis, Warn: func(...string) {}}, target)); got != c.want {
			t.Errorf("%s: got %q, %v; want %q", c.target, got, err, c.want)
		}
	}
}

// Each function must bind or refuse any arguments without a panic, and keep what its call promises.
func TestAnyArguments(t *testing.T) {
	var tb table
	for _, column := range [][2]string{
		{"BOOLEAN", "true"}, {"BIGINT", "-9223372036854775808"}, {"UBIGINT", "2"}, {"FLOAT", "-inf"}, {"DOUBLE", "2"},
		{"VARCHAR", "%é"}, {"TIMESTAMP", "2000-01-01"}, {"DATE", "2000-01-01"}, {"INTERVAL", "1 day"},
	} {
		tb.add(column[0], fromText(t, typeNamed(column[0]), column[1], "NULL"))
	}
	pool := append(plan.Exprs(tb.columns), null(types.Type{}), textLiteral("day"), integerLiteral(1))
	lists := [][]plan.Expr{nil}
	for i := 0; len(lists[i]) < 3; i++ {
		for _, arg := range pool {
			lists = append(lists, append([]plan.Expr{arg}, lists[i]...))
		}
	}
	for _, name := range Names() {
		for _, args := range lists {
			e, err := Call(name, args...)
			if call, ok := e.(*plan.Call); err == nil && ok {
				values, err := tb.run(e, 0, 1)
				if err == nil && call.Strict && hasColumn(call.Args) && !values.IsNull(1) {
					t.Fatalf("%v, yet it claims to be strict", mismatch(name, args))
				}
			}
		}
	}
}

func hasColumn(args []plan.Expr) bool {
	return slices.ContainsFunc(args, func(e plan.Expr) bool { _, ok := e.(*plan.Column); return ok })
}

func TestManualListsEveryName(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/functions.md")
	if err != nil {
		t.Fatal(err)
	}
	text := strings.ReplaceAll(strings.ToLower(string(manual)), `\|`, "|")
	for _, name := range Names() {
		if !strings.Contains(text, "`"+name+"`") && !strings.Contains(text, "`"+name+"(") {
			t.Errorf("docs/functions.md lacks %s", name)
		}
	}
}

// FuzzText feeds every function that parses its text: formats, patterns, intervals and casts.
func FuzzText(f *testing.F) {
	f.Add("1 month -02:03:04.5 ago", "%Y-%-m %%")
	f.Add("%5.2f {0:>4} {{", `(a)\1_%`)
	f.Add("-1_0.5e3", "0x1F")
	f.Fuzz(func(t *testing.T, first, second string) {
		a, b := textLiteral(first), textLiteral(second)
		check := func(e plan.Expr, err error) {
			if err == nil {
				_, err = eval.Constant(e)
			}
			if err != nil && !errors.Is(err, fault.ErrQuery) && !errors.Is(err, fault.ErrValue) && !errors.Is(err, fault.ErrLimit) {
				t.Errorf("an error of the wrong kind: %v", err)
			}
		}
		for _, name := range []string{"strptime", "like", "printf", "format", "regexp_extract"} {
			check(Call(name, a, b))
		}
		check(Call("strftime", textLiteral("2000-01-01"), b))
		check(Call("regexp_replace", a, b, a))
		for kind := boolean; kind <= months; kind++ {
			check(Cast(a, types.Of(kind), false))
		}
	})
}
