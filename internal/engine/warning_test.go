package engine_test

import (
	"database/sql"
	"math"
	"strings"
	"testing"

	"github.com/ravelsql/ravel"
)

func TestWarningsOfWhatHasNoEffect(t *testing.T) {
	engine := ravel.New(ravel.Options{})
	defer func() { _ = engine.Close() }()
	const from, ofNaN = " FROM (SELECT 1e0 AS x, 'a' AS s)", "NaN is NULL"
	for _, c := range []struct {
		sql, want string
		args      []any
	}{
		{"SELECT ?, ?", "", []any{1, 2}},
		{"SELECT $2, '$1' -- $3", "the SQL does not use $1, $3, $n,", []any{1, 2, 3, sql.Named("n", 4)}},
		{"SELECT $n", "", []any{sql.Named("n", 4)}},
		{"SELECT x = 'NaN'" + from, ofNaN, nil},
		{"SELECT 'nan'::DOUBLE <> x" + from, ofNaN, nil},
		{"SELECT x IN (1, 'NaN')" + from, ofNaN, nil},
		{"SELECT x BETWEEN 0 AND 'NaN'" + from, ofNaN, nil},
		{"SELECT CASE x WHEN 'NaN' THEN 1 END" + from, ofNaN, nil},
		{"SELECT x = ?" + from, ofNaN, []any{math.NaN()}},
		{"SELECT x" + from + " ORDER BY 'x'", "ORDER BY 'x' has no effect", nil},
		{"SELECT s = 'NaN', x < 'inf', x IS DISTINCT FROM 'NaN'" + from, "", nil},
	} {
		result, err := engine.Query(t.Context(), c.sql, c.args...)
		if err != nil {
			t.Fatalf("%s: %v", c.sql, err)
		}
		if got := strings.Join(result.Warnings(), "\n"); !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%s: got %q, want %q", c.sql, got, c.want)
		}
		result.Release()
	}
}
