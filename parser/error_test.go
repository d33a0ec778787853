package parser

import (
	"errors"
	"strings"
	"testing"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
)

// checkError parses SQL in which ▸ marks where the error belongs.
func checkError(t *testing.T, e example, kind error) {
	t.Helper()
	before, after, _ := strings.Cut(e.sql, "▸")
	_, err := Statements(before + after)
	var placed *fault.Positioned
	if !errors.Is(err, kind) || !errors.As(err, &placed) || !strings.Contains(err.Error(), e.want) {
		t.Errorf("%s: got %v, want %v with %q", e.sql, err, kind, e.want)
	} else if placed.Offset != len(before) {
		t.Errorf("%s: the error is at %d, want %d", e.sql, placed.Offset, len(before))
	}
}

func TestSyntaxErrors(t *testing.T) {
	for _, e := range []example{
		{`SELECT * ▸FORM air`, `syntax error at "FORM"`},
		{"SELECT 1; SELECT 'é' +▸ -- more\n", `syntax error at the end of the query`},
		{`SELECT (1▸; SELECT 2`, `at the end of the query`},
		{`▸SELEC 1`, `"SELEC"`},
		{`SELECT ▸FROM t`, `"FROM"`},
		{`SELECT a < b ▸< c`, `"<"`},
		{`SELECT 1 FROM a JOIN b ▸WHERE c`, `"WHERE"`},
		{`SELECT 1 LIMIT 1 ▸LIMIT 2`, `"LIMIT"`},
		{`SELECT 1 ▸LIMIT 1, 2`, `OFFSET`},
		{`SELECT 1 ▸# 2`, `"#"`},
		{`SELECT ▸'a''`, `unterminated string`},
		{`SELECT 1 ▸/* /* */`, `unterminated comment`},
		{`SELECT ▸""`, `empty`},
		{`SELECT ▸2m_temperature`, `double quotes`},
		{`SELECT ▸$0`, `numbered from 1`},
		{`FROM ▸''`, `empty`},
		{`VALUES (1), ▸(2, 3)`, `differ in length`},
		{`SELECT f() OVER (▸ROWS 1 FOLLOWING)`, `starts after it ends`},
		{`SELECT f(a ORDER BY b) ▸WITHIN GROUP (ORDER BY c)`, `both`},
	} {
		checkError(t, e, fault.ErrSyntax)
	}
}

var refusals = []example{
	{`FROM t ▸FOR UPDATE`, `FOR UPDATE is not supported`},
	{`INSERT ▸OR REPLACE INTO t VALUES (1)`, `OR REPLACE`},
	{`WITH a AS (SELECT 1) ▸DELETE FROM t`, `DELETE`},
	{`CREATE TABLE t (a INT ▸PRIMARY KEY)`, `PRIMARY KEY`},
	{`COPY t ▸FROM 'x'`, `COPY FROM`},
	{`EXPLAIN ▸(FORMAT json) SELECT 1`, `EXPLAIN with options`},
	{`SELECT a ▸INTO b`, `INTO`},
	{`FROM t GROUP BY a ▸WITH ROLLUP`, `ROLLUP`},
	{`FROM a ▸ASOF FULL JOIN b ON c`, `ASOF FULL`},
	{`FROM a ▸POSITIONAL JOIN b`, `POSITIONAL JOIN`},
	{`FROM a ▸USE INDEX (i)`, `USE INDEX`},
	{`FROM a LIMIT ▸10%`, `percentage`},
	{`FROM a FETCH FIRST 1 ROW ▸WITH TIES`, `WITH TIES`},
	{`SELECT ▸/*+ HASH_JOIN(a) */ 1`, `hint`},
	{`SELECT a ▸COLLATE nocase`, `COLLATE`},
	{`SELECT ▸E'\n'`, `prefix E`},
	{`SELECT ▸TIME '12:00'`, `type TIME`},
	{`SELECT a::TIMESTAMP ▸WITH TIME ZONE`, `WITH TIME ZONE`},
	{`SELECT f() OVER (ROWS 1 PRECEDING ▸EXCLUDE TIES)`, `EXCLUDE`},
}

func TestRefusals(t *testing.T) {
	for _, e := range refusals {
		checkError(t, e, fault.ErrUnsupported)
	}
}

func TestNestingIsLimited(t *testing.T) {
	for _, shape := range []struct{ start, open, middle, end string }{
		{"SELECT ", "(", "1", ")"},
		{"SELECT ", "f(", "1", ")"},
		{"SELECT ", "NOT ", "a", ""},
		{"SELECT ", "INTERVAL (", "1", ") DAY"},
		{"SELECT ", "", "1", " + 1"},
		{"SELECT ", "", "a", "::INT"},
		{"SELECT ", "", "1", " EXCEPT SELECT 1"},
		{"", "(", "SELECT 1", ")"},
		{"FROM ", "", "a", ", a"},
		{"FROM ", "", "a", " JOIN a ON b"},
		{"FROM ", "(FROM ", "a", ")"},
	} {
		nest := func(n int) error {
			_, err := Statements(shape.start + strings.Repeat(shape.open, n) + shape.middle + strings.Repeat(shape.end, n))
			return err
		}
		if err := nest(limits.Nesting - 10); err != nil {
			t.Errorf("%v under the limit: %v", shape, err)
		}
		for _, n := range []int{limits.Nesting + 1, 40 * limits.Nesting} {
			if err := nest(n); !errors.Is(err, fault.ErrLimit) {
				t.Errorf("%v, %d deep: got %v, want a limit", shape, n, err)
			}
		}
	}
}

func TestLengthIsLimited(t *testing.T) {
	for _, sql := range []string{strings.Repeat(" ", limits.SQLBytes+1), "SELECT 1" + strings.Repeat("*1,1", limits.SQLTerms/4)} {
		if _, err := Statements(sql); !errors.Is(err, fault.ErrLimit) {
			t.Errorf("%.20s: got %v, want a limit", sql, err)
		}
	}
}
