package engine_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/internal/output/rowfile"
)

// readings is a query of many types, with runs, repeats and NULLs, for the rows from one number to another.
const readings = `SELECT i, (i // 7 - 20)::SMALLINT AS small, i::UBIGINT + 9223372036854775700::UBIGINT AS big, (i / 4)::FLOAT AS f,
	CASE WHEN i %% 3 > 0 THEN i - 150.5 END AS d, CASE WHEN i // 100 <> 1 THEN printf('k%%06d', i) END AS word, i >= 250 AS late,
	TIMESTAMP '1969-06-01' + to_days(i * 2) AS t, (DATE '2020-01-01' + to_days(i // 2))::DATE AS day FROM range(%d, %d) r(i)`

func TestParquetReadsBackInEveryCompression(t *testing.T) {
	engine := exporter(t, ravel.Options{})
	for compression, rows := range map[string]int{"snappy": 140_000, "zstd": 300, "gzip": 300, "lz4": 300, "none": 300} {
		// The longest has several pages, and outgrows its dictionaries.
		sql, path := fmt.Sprintf(readings, 0, rows), filepath.Join(t.TempDir(), "t.parquet")
		result, err := engine.Query(t.Context(), sql)
		if err != nil {
			t.Fatal(err)
		}
		var file strings.Builder
		w, err := rowfile.New(&file, rowfile.Parquet, result.Schema(), rowfile.Options{Compression: compression})
		if err == nil {
			err = rowfile.Copy(w, result)
		}
		if result.Release(); err == nil {
			err = os.WriteFile(path, []byte(file.String()), 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
		sameRows(t, engine, "FROM '"+path+"'", sql)
	}
}

func TestCalendarsSurviveTables(t *testing.T) {
	engine := exporter(t, ravel.Options{})
	for _, calendar := range []string{"noleap", "standard", "360_day"} {
		for _, name := range []string{"t.parquet", "t.arrow"} {
			path := filepath.Join(t.TempDir(), name)
			times := fmt.Sprintf("SELECT cftime(label, '%s') AS t FROM (VALUES ('1400-03-01'), (NULL), ('2000-03-01')) v(label)", calendar)
			const facts = "SELECT t::VARCHAR, dayofyear(t), dayofyear(day), typeof(t) FROM "
			dates := "SELECT t, t::DATE AS day FROM (" + times + ")"
			mustRows(t, engine, "COPY ("+dates+") TO '"+path+"'")
			sameRows(t, engine, facts+"'"+path+"'", facts+"("+dates+")")
			sameRows(t, engine, facts+"'"+path+"' WHERE t >= '2000-03-01'", facts+"("+dates+") WHERE t >= '2000-03-01'")
		}
	}
}

// quarters makes the view stored of 400 readings in four files, and the view computed of the same rows.
func quarters(t *testing.T) *ravel.Engine {
	engine, dir := exporter(t, ravel.Options{}), t.TempDir()
	for i := range 4 {
		mustRows(t, engine, fmt.Sprintf("COPY ("+readings+") TO '%s/%d.parquet'", 100*i, 100*i+100, dir, i))
	}
	mustRows(t, engine, "CREATE VIEW stored AS FROM '"+dir+"/*.parquet'")
	mustRows(t, engine, fmt.Sprintf("CREATE VIEW computed AS "+readings, 0, 400))
	return engine
}

// skipping is how many of the four files each condition rules out.
var skipping = map[string]int{
	"i = 100": 3, "i < 100": 3, "i <= 100": 2, "299 < i": 3, "i BETWEEN 199 AND 200": 2, "i <> 5": 0, "i > 1000": 4,
	"i IN (5, 305, NULL)": 2, "i NOT IN (5, 305)": 0, "i > 299.5": 3, "NOT i >= 100": 3, "i < 50 OR i > 350": 2, "i % 2 = 0": 0,
	"small < -6": 3, "big > 9223372036854775900::UBIGINT": 2, "f >= 75": 3, "f::DOUBLE < 25": 3, "d = -0.0": 3, "d IS NULL": 0,
	"word IS NULL": 3, "word IS NOT NULL": 1, "word > 'k000299'": 3, "word <> 'k000001'": 1, "late": 2, "NOT late": 1,
	"t < '1969-07-01'": 3, "year(t) = 1971": 2, "t::DATE = '1969-06-03'": 3, "date_trunc('year', t) = '1969-01-01'": 2,
	"day >= TIMESTAMP '2020-07-01 12:00:00'": 3, "month(t) = 1": 0, "-i > -50": 0, "i < small": 0,
}

func TestStatisticsSkipRowGroups(t *testing.T) {
	engine := quarters(t)
	for cond, files := range skipping {
		plan := strings.Join(mustRows(t, engine, "EXPLAIN FROM stored WHERE "+cond), "\n")
		if want := fmt.Sprintf("skipped by statistics: %d rows", 100*files); strings.Contains(plan, "skipped") != (files > 0) || files > 0 && !strings.Contains(plan, want) {
			t.Errorf("%s should skip %d files:\n%s", cond, files, plan)
		}
	}
	if profile := strings.Join(mustRows(t, engine, "EXPLAIN ANALYZE FROM stored WHERE i = 1"), "\n"); !strings.Contains(profile, "300 rows, by statistics") {
		t.Errorf("the profile is\n%s", profile)
	}
}

func TestSkippingLosesNoRow(t *testing.T) {
	engine, random := quarters(t), rand.New(rand.NewPCG(1, 2))
	var terms []string
	for cond := range skipping {
		terms = append(terms, cond)
	}
	slices.Sort(terms)
	var combine func(depth int) string
	combine = func(depth int) string {
		if depth == 0 {
			return "(" + terms[random.IntN(len(terms))] + ")"
		}
		forms := []string{"(%s AND %s)", "(%s OR %s)", "(NOT (%s AND %s))", "(NOT (%s OR %s))", "(%s IS NULL OR %s)"}
		return fmt.Sprintf(forms[random.IntN(len(forms))], combine(depth-1), combine(random.IntN(depth)))
	}
	for range 400 {
		cond := combine(random.IntN(3))
		sameRows(t, engine, "SELECT COUNT(*), SUM(i) FROM stored WHERE "+cond, "SELECT COUNT(*), SUM(i) FROM computed WHERE "+cond)
	}
}
