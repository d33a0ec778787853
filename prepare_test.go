package ravel_test

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/internal/sql/lex"
	"github.com/ravelsql/ravel/internal/testing/enginetest"
	"github.com/ravelsql/ravel/internal/testing/golden"
	"github.com/ravelsql/ravel/stats"
)

func TestPreparedGoldenQueries(t *testing.T) {
	engine := enginetest.Fixtures(t, "zarr3", ravel.Options{})
	for _, c := range enginetest.Cases(t) {
		if c.Error != nil {
			continue
		}
		statement, err := engine.Prepare(t.Context(), c.SQL)
		if err != nil {
			t.Fatalf("%s: %v", c.Name, err)
		}
		result, err := statement.Query(t.Context())
		if err != nil {
			t.Fatalf("%s: %v", c.Name, err)
		}
		rows, err := golden.Rows(result)
		result.Release()
		if err := errors.Join(err, golden.Compare(rows, c.Rows, c.Ordered)); err != nil || !result.Schema().Equal(statement.Schema()) {
			t.Errorf("%s: %v, with %v after promising %v", c.Name, err, result.Schema(), statement.Schema())
		}
	}
}

// Any literal that a parameter can replace: the check must pass without its value, and find the same columns or none.
func TestStandInsRefuseNothingThatRuns(t *testing.T) {
	engine, checked, known := enginetest.Fixtures(t, "set", ravel.Options{}), 0, 0
	for i, c := range enginetest.Cases(t) {
		if c.Error != nil || testing.Short() && i%8 != 0 {
			continue
		}
		for token := range lex.Tokens(c.SQL) {
			var value any = token.Text
			if whole, err := strconv.ParseInt(token.Text, 10, 64); token.Kind == lex.Number && err == nil {
				value = whole
			} else if token.Kind == lex.Number {
				value, _ = strconv.ParseFloat(token.Text, 64)
			} else if token.Kind != lex.String {
				continue
			}
			text := c.SQL[:token.Start] + "$1" + c.SQL[token.End:]
			exact, err := engine.Prepare(t.Context(), text, value)
			if err != nil {
				continue
			}
			checked++
			loose, err := engine.Prepare(t.Context(), text)
			if err != nil {
				if !strings.Contains(err.Error(), "GROUP BY") { // where lat > $1 is not the key lat > 30
					t.Errorf("%s: %v", c.Name, err)
				}
			} else if loose.Schema() != nil {
				if known++; loose.Schema().NumFields() != exact.Schema().NumFields() {
					t.Errorf("%s: %s\nhas %v, not %v", c.Name, text, exact.Schema(), loose.Schema())
				}
			}
		}
	}
	if t.Logf("the columns were known in %d of %d", known, checked); checked < 50 || known < checked/2 {
		t.Fail()
	}
}

// outline writes a statement as "parameters -> columns".
func outline(statement *ravel.Statement) string {
	var params, columns []string
	for _, p := range statement.Params() {
		params = append(params, fmt.Sprintf("%d%s:%v", p.Number, p.Name, p.Type))
	}
	if statement.Schema() == nil {
		return strings.Join(params, " ") + " -> unknown"
	}
	for _, field := range statement.Schema().Fields() {
		columns = append(columns, field.Type.String())
	}
	return strings.Join(params, " ") + " -> " + strings.Join(columns, " ")
}

func TestParametersAndColumns(t *testing.T) {
	engine := enginetest.Fixtures(t, "zarr3", ravel.Options{})
	if _, err := enginetest.Rows(t.Context(), engine, "CREATE TABLE k (n INT, s TEXT, at TIMESTAMP)"); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		sql, want string
		args      []any
	}{
		{"SELECT count(*) FROM air WHERE time >= ? AND lat BETWEEN ? AND ? LIMIT ?", "1:timestamp[us] 2:float64 3:float64 4:int64 -> int64", nil},
		{"SELECT $b FROM k WHERE n IN ($2, $a) AND s LIKE $b AND $1", "1:bool 2:int64 0b:utf8 0a:int64 -> utf8", nil},
		{"SELECT n * ?, at + ?, substr(s, ?), ?::DATE FROM k", "1:float64 2:duration[us] 3:int64 4:date32 -> float64 timestamp[us] utf8 date32", nil},
		{"SELECT count(*) FROM air WHERE nearest(lat, $1) AND time < now() - INTERVAL ($2) DAY", "1:float64 2:int64 -> int64", nil},
		{"SELECT quantile_cont(n, ?::DOUBLE) FROM k", "1:float64 -> float64", nil},
		{"INSERT INTO k VALUES (?, ?, ?)", "1:int64 2:utf8 3:timestamp[us] -> int64", nil},
		{"SET VARIABLE x = ?", "1:<nil> -> ", nil},
		{"SELECT ?", "1:<nil> -> unknown", nil},
		{"SELECT ?", "1:<nil> -> utf8", []any{"a"}},
		{"SELECT $x, $1", "1:<nil> 0x:<nil> -> unknown", []any{sql.Named("x", 1)}},
		{"SELECT COLUMNS(?) FROM k", "1:utf8 -> unknown", nil},
		{"PIVOT (FROM air WHERE lat > ?) ON lat USING count(*) GROUP BY lon", "1:float64 -> unknown", nil},
	} {
		statement, err := engine.Prepare(t.Context(), c.sql, c.args...)
		if err != nil {
			t.Errorf("%s: %v", c.sql, err)
		} else if got := outline(statement); got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.sql, got, c.want)
		}
	}
}

func TestPrepareFindsMistakes(t *testing.T) {
	session := enginetest.Fixtures(t, "zarr3", ravel.Options{}).NewSession(ravel.SessionOptions{ReadOnly: true})
	for text, want := range map[string]error{
		"SELECT 1 +":                                     ravel.ErrSyntax,
		"SELECT 1; SELECT 2":                             ravel.ErrQuery,
		"SELECT nothing FROM air WHERE lat > ?":          ravel.ErrQuery,
		"SELECT ? + nothing FROM air":                    ravel.ErrQuery,
		"SELECT lat, max(air) FROM air WHERE lon = ?":    ravel.ErrQuery,
		"SELECT ? IN (FROM nothing)":                     ravel.ErrUnknownTable,
		"SELECT 1 FROM air, 'other.zarr' WHERE lat = $x": ravel.ErrPermission,
		"CREATE TABLE k AS SELECT ?":                     ravel.ErrPermission,
	} {
		var placed *ravel.Error
		if _, err := session.Prepare(t.Context(), text); !errors.Is(err, want) || !errors.As(err, &placed) || placed.Line != 1 {
			t.Errorf("%s: got %v, want %v", text, err, want)
		}
	}
}

func TestPrepareHasNoEffect(t *testing.T) {
	engine, path := ravel.New(ravel.Options{AllowPaths: true}), filepath.Join(t.TempDir(), "a.csv")
	defer engine.Close()
	ctx := ravel.WithHooks(t.Context(), stats.Hooks{Done: func(p *stats.Profile) { t.Errorf("a hook was told of %s", p.SQL) }})
	if _, err := enginetest.Rows(t.Context(), engine, "CREATE TABLE k AS SELECT 1 AS n"); err != nil {
		t.Fatal(err)
	}
	const endless = "SELECT sum(range % 7) FROM range(1e18::BIGINT)"
	for text, readOnly := range map[string]bool{
		"DROP TABLE k": false, "INSERT INTO k " + endless: false, "CREATE VIEW v AS SELECT 1": false, "CREATE TABLE t AS " + endless: false,
		"SET VARIABLE x = 1": false, "COPY k TO '" + path + "'": false, "EXPLAIN ANALYZE " + endless: true, endless: true,
	} {
		if statement, err := engine.Prepare(ctx, text); err != nil || statement.ReadOnly() != readOnly {
			t.Errorf("%s: %v", text, err)
		}
	}
	rows, err := enginetest.Rows(t.Context(), engine, "SELECT table_name, n, getvariable('x') FROM information_schema.tables, k")
	if _, absent := os.Stat(path); err != nil || absent == nil || !slices.Equal(rows, []string{"k | 1 | NULL"}) {
		t.Errorf("got %v and %v, and of the file, %v", rows, err, absent)
	}
}
