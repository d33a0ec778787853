// Package golden reads the golden-query suite in testdata/golden, for tests.
//
// A file holds cases with blank lines between them. A case is SQL, then "----",
// then a line for each row, with " | " between its values. Comments may say more:
//
//	-- ordered         the rows must come in this order
//	-- as: SQL         what DuckDB runs instead, where it lacks a feature
//	-- error: REGEXP   the query must fail with a message that matches; no rows follow
//
// testdata/generate.py writes the rows, from DuckDB.
package golden

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
)

// Case is one query and its answer.
type Case struct {
	Name    string // file:line
	SQL     string
	Rows    []string
	Ordered bool
	Error   *regexp.Regexp
}

// Load reads every case below a testdata folder.
func Load(testdata string) (cases []Case, err error) {
	paths, err := filepath.Glob(filepath.Join(testdata, "golden", "*.sql"))
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		line := 1
		for paragraph := range strings.SplitSeq(strings.TrimSpace(string(text)), "\n\n") {
			sql, rows, _ := strings.Cut(paragraph, "\n----")
			c := Case{Name: fmt.Sprint(filepath.Base(path), ":", line), SQL: sql, Rows: strings.Split(rows, "\n")[1:]}
			c.Ordered = strings.Contains(sql, "-- ordered")
			if _, pattern, ok := strings.Cut(sql, "-- error: "); ok {
				c.Error = regexp.MustCompile(pattern)
			}
			cases, line = append(cases, c), line+strings.Count(paragraph, "\n")+2
		}
	}
	return cases, err
}

// Formats are the forms in which the fixtures hold the same data.
func Formats() []string { return []string{"zarr2", "zarr3", "classic", "netcdf4", "set"} }

// Sources returns the fixtures of one format, by table name.
func Sources(testdata, format string) map[string]string {
	root, sources := filepath.Join(testdata, "fixtures"), map[string]string{}
	for _, folder := range []string{"tables", strings.Replace(format, "set", "netcdf4", 1)} {
		entries, _ := os.ReadDir(filepath.Join(root, folder))
		for _, entry := range entries {
			sources[strings.TrimSuffix(entry.Name(), filepath.Ext(entry.Name()))] = filepath.Join(root, folder, entry.Name())
		}
	}
	if format == "set" {
		sources["air"] = filepath.Join(root, "set", "air_*.nc")
	}
	return sources
}

// Rows reads a whole result as lines of the suite's format.
func Rows(reader array.RecordReader) (rows []string, err error) {
	for reader.Next() {
		record := reader.RecordBatch()
		for row := range int(record.NumRows()) {
			cells := make([]string, record.NumCols())
			for c, column := range record.Columns() {
				cells[c] = cellText(column, row)
			}
			rows = append(rows, strings.Join(cells, " | "))
		}
	}
	return rows, reader.Err()
}

func cellText(column arrow.Array, row int) string {
	if column.IsNull(row) || column.DataType().ID() == arrow.NULL {
		return "NULL"
	}
	switch column := column.(type) {
	case *array.Timestamp:
		return time.UnixMicro(int64(column.Value(row))).UTC().Format("2006-01-02 15:04:05.999999")
	case *array.Duration:
		return fmt.Sprintf("%.6gs", float64(column.Value(row))/1e6)
	default:
		return column.ValueStr(row)
	}
}

// Compare returns nil if two results have the same rows, but for rounding.
func Compare(got, want []string, ordered bool) error {
	unmatched := slices.Clone(got)
	if !ordered { // Sorted alike, nearly every row matches the first that is left.
		slices.Sort(unmatched)
		want = slices.Sorted(slices.Values(want))
	}
	for _, row := range want {
		i := slices.IndexFunc(unmatched, func(other string) bool { return sameRow(other, row) })
		if i < 0 || ordered && i > 0 || len(got) != len(want) {
			return fmt.Errorf("got %d rows, want %d, among them %q; the first are:\n%s", len(got), len(want), row, strings.Join(got[:min(len(got), 12)], "\n"))
		}
		copy(unmatched[1:], unmatched[:i])
		unmatched = unmatched[1:]
	}
	if len(unmatched) > 0 {
		return fmt.Errorf("got %d rows, want none", len(got))
	}
	return nil
}

func sameRow(a, b string) bool {
	return a == b || slices.EqualFunc(strings.Split(a, " | "), strings.Split(b, " | "), func(a, b string) bool {
		x, errX := strconv.ParseFloat(a, 64)
		y, errY := strconv.ParseFloat(b, 64)
		bothWhole := !strings.ContainsAny(a+b, ".e")
		return a == b || errX == nil && errY == nil && !bothWhole && !math.IsInf(y, 0) && math.Abs(x-y) <= 1e-6*math.Abs(y)+1e-9
	})
}
