package engine_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/internal/engine/caller"
	"github.com/ravelsql/ravel/internal/run/statement"
	"github.com/ravelsql/ravel/internal/testing/enginetest"
)

// Hashing cannot split a side whose rows have one key, or a join that has none.
func TestJoinsThatHashingCannotSplitStillSpill(t *testing.T) {
	engine := ravel.New(ravel.Options{Threads: 2, MemoryLimit: 64 << 10, TempDir: t.TempDir()})
	defer engine.Close()
	asWritten := func(rule string) bool { return rule == "order_joins" || rule == "distinct_subquery" }
	ctx := caller.WithKnobs(t.Context(), statement.Knobs{BatchCells: 50, SkipRule: asWritten})
	const left, right = "range(10) a(i)", "(SELECT j, j // 5000 AS k FROM range(5000) r(j)) b"
	// Each i from 0 to 4 meets one j, and each in another portion of the right.
	for _, on := range []string{"i // 100 = k AND j BETWEEN 1000 * i AND 1000 * i", "j BETWEEN 1000 * i AND 1000 * i"} {
		for template, want := range map[string]string{
			"SELECT count(*), sum(j) FROM %s JOIN %s ON %s":                              "5 | 10000",
			"SELECT count(*), count(j) FROM %s LEFT JOIN %s ON %s":                       "10 | 5",
			"SELECT count(*), count(i) FROM %s RIGHT JOIN %s ON %s":                      "5000 | 5",
			"SELECT count(*), count(i), count(j) FROM %s FULL JOIN %s ON %s":             "5005 | 10 | 5000",
			"SELECT sum(i) FROM %s WHERE EXISTS (FROM %s WHERE %s)":                      "10",
			"SELECT sum(i) FROM %s WHERE NOT EXISTS (FROM %s WHERE %s)":                  "35",
			"SELECT sum(i) FROM %s WHERE i = 9 OR EXISTS (FROM %s WHERE %s)":             "19",
			"SELECT sum(i) FROM %s WHERE (SELECT j FROM %s WHERE %s) IS DISTINCT FROM 0": "45",
		} {
			sql := fmt.Sprintf(template, left, right, on)
			if rows, err := enginetest.Rows(ctx, engine, sql); err != nil || len(rows) != 1 || rows[0] != want {
				t.Errorf("%s: got %q, %v, want %q", sql, rows, err, want)
			}
		}
	}
	twice := fmt.Sprintf("SELECT (SELECT j FROM %s WHERE j %% 4000 BETWEEN i AND i) FROM %s", right, left)
	if _, err := enginetest.Rows(ctx, engine, twice); !errors.Is(err, ravel.ErrValue) {
		t.Errorf("a second row in a later portion gave the error %v", err)
	}
}
