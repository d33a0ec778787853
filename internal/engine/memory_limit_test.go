package engine_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/internal/testing/golden"
)

func TestAQuerySpillsUnderItsOwnLimit(t *testing.T) {
	const limit = 2 << 20
	engine := withCube(t, ravel.Options{MemoryLimit: 1 << 30, Threads: 2, TempDir: t.TempDir()})
	for sql, want := range map[string]string{
		"SELECT count(*), max(n) FROM (SELECT v::TEXT, count(*) AS n FROM cube GROUP BY 1)": "400000 | 1",
		"SELECT count(*) FROM cube a JOIN cube b ON a.v = b.v + 1":                          "399999",
		"SELECT v FROM cube ORDER BY -v OFFSET 399999":                                      "0",
	} {
		for _, own := range []int64{0, limit} {
			result, err := engine.Query(ravel.WithMemoryLimit(t.Context(), own), sql)
			if err != nil {
				t.Fatal(err)
			}
			rows, err := golden.Rows(result)
			result.Release()
			if err != nil || strings.Join(rows, "; ") != want {
				t.Errorf("%s within %d: got %v, %v", sql, own, rows, err)
			}
			var spilled int64
			for _, operator := range result.Profile().Operators {
				spilled += operator.BytesSpilled
			}
			if peak, limited := result.Profile().PeakMemory, own > 0; limited != (spilled > 0) || limited != (peak <= limit) {
				t.Errorf("%s within %d: held %d bytes, and spilled %d", sql, own, peak, spilled)
			}
		}
	}
}

func TestWhatCannotSpillFailsByTheQuerysLimit(t *testing.T) {
	engine := withCube(t, ravel.Options{MemoryLimit: 1 << 30})
	const sql = "SET VARIABLE x = (SELECT length(string_agg(v::BIGINT::TEXT, '')) FROM cube)"
	_, err := engine.Query(ravel.WithMemoryLimit(t.Context(), 500_000), sql)
	if !errors.Is(err, ravel.ErrMemory) || !strings.Contains(err.Error(), "this query's limit of 500 kB") {
		t.Errorf("got %v", err)
	}
	// 10 numbers of one digit, 90 of two, and so on to 300,000 of six.
	if got := lastRows(t.Context(), engine, sql+"; SELECT getvariable('x')"); got != "2288890" {
		t.Errorf("without the limit: got %s", got)
	}
}
