package bind

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/sql/catalog"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

func TestNamesAndTypes(t *testing.T) {
	eachCase(t, `
		SELECT * FROM air => time TIMESTAMP, lat FLOAT, lon FLOAT, air FLOAT, flag SMALLINT
		SELECT LAT, a.Air, filename, flag  / 2 FROM AIR a => lat FLOAT, air FLOAT, filename VARCHAR, flag  / 2 DOUBLE
		SELECT t2m, "T2M" FROM mixed => t2m FLOAT, T2M DOUBLE
		SELECT * EXCLUDE (air, FLAG, time) FROM air => lat FLOAT, lon FLOAT
		SELECT mixed.y_x.lsm, y_x.y, mixed.x FROM mixed.y_x => lsm FLOAT, y BIGINT, x BIGINT
		SELECT * FROM mixed WHERE lsm > 0 => y BIGINT, x BIGINT, lsm FLOAT
		SELECT * FROM mixed ORDER BY -weight => level BIGINT, weight DOUBLE
		SELECT * FROM bare WHERE dim_0 > a => dim_0 BIGINT, a INTEGER
		SELECT * EXCLUDE (time, lat, air, flag) FROM air JOIN stations USING (lon) => lon FLOAT, name VARCHAR, height BIGINT
		SELECT lon FROM air RIGHT JOIN stations USING (lon) => lon DOUBLE
		SELECT lon, air.lon FROM air NATURAL FULL JOIN stations => lon DOUBLE, lon FLOAT
		SELECT s.* FROM air JOIN stations s USING (lon) => name VARCHAR, lon DOUBLE, height BIGINT
		SELECT * FROM (SELECT lat, lat FROM air) => lat FLOAT, lat_1 FLOAT
		SELECT lat, lat FROM air UNION SELECT 1, lon FROM stations ORDER BY 2 => lat FLOAT, lat DOUBLE
		SELECT NULL AS n UNION ALL SELECT name FROM stations => n VARCHAR
		SELECT * FROM stations AS s(id, x) => id VARCHAR, x DOUBLE, height BIGINT
		SELECT * FROM warm => latitude FLOAT, air FLOAT
		WITH air(n) AS (SELECT count(*) FROM air) SELECT * FROM air => n BIGINT
		VALUES (NULL, 'a'), (2.5, NULL) => col0 DOUBLE, col1 VARCHAR
		SELECT * FROM range(3), generate_series(1, 2) => range BIGINT, generate_series BIGINT
		SELECT air / 2 AS half, half > 1 AS big, celsius(air) c FROM air WHERE big => half FLOAT, big BOOLEAN, c DOUBLE
		SELECT now() a, current_date b, time + INTERVAL '1 month 2 days' c FROM air WHERE time > $1 => a TIMESTAMP, b DATE, c TIMESTAMP
		SELECT lag(air, 1, 0) OVER () a, cume_dist() OVER () b, ntile(2) OVER () c FROM air => a FLOAT, b DOUBLE, c BIGINT
		SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY air DESC) p, first(time ORDER BY air) f FROM air => p FLOAT, f TIMESTAMP
		SELECT CASE flag WHEN 1 THEN air END c, (lat, lon) IN ((1, 2), (3, 4)) r FROM air => c FLOAT, r BOOLEAN
	`, func(t *testing.T, scope *catalog.Scope, sql, want string) {
		var got []string
		for _, column := range mustBind(t, scope, sql).Columns() {
			got = append(got, column.Name+" "+column.Type.String())
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("got %s, want %s", strings.Join(got, ", "), want)
		}
	})
}

func TestGridOfDataset(t *testing.T) {
	eachCase(t, `
		SELECT count(*) FROM mixed => time, level, y, x: 0
		SELECT DISTINCT y FROM mixed => time, level, y, x: 1
		SELECT avg(lsm) FROM mixed => y, x: 1
		SELECT height FROM mixed => : 1
		SELECT lsm, height, t2m FROM mixed => time, y, x: 3
		SELECT * FROM mixed WHERE lsm > t2m => time, y, x: 6
		SELECT lsm FROM mixed m WHERE EXISTS (SELECT 1 FROM stations s WHERE s.lon = m.t2m) => time, y, x: 2
		SELECT avg(lsm) AS t FROM mixed HAVING t > 0 ORDER BY t => y, x: 1
		SELECT avg(t2m) FROM mixed NATURAL JOIN (SELECT 1 AS y, 2 AS level) => time, y, x: 2
		SELECT dim_0, b FROM bare => dim_0, dim_1: 2
	`, func(t *testing.T, scope *catalog.Scope, sql, want string) {
		scan := find[*plan.Scan](mustBind(t, scope, sql))[0]
		if got := fmt.Sprintf("%s: %d", dimNames(scan.Dims), len(scan.Reads)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	})
}

func TestShapes(t *testing.T) {
	eachCase(t, `
		SELECT 1 => Values
		SELECT lat, avg(air), AVG(air) + 1 FROM air GROUP BY 1, lat => Group1/1(air)
		SELECT lat + 1, 2, max(air), lon FROM air GROUP BY ALL => Group2/1(air)
		SELECT lat / 2 AS lat, avg(air) AS air FROM air GROUP BY lat / 2 HAVING lat / 2 > 1 AND lat > 2 AND air > max(air) => Filter(Group1/2(air))
		SELECT lat FROM air ORDER BY air LIMIT $rows => Limit(Sort(air))
		SELECT DISTINCT lat FROM air ORDER BY ALL => Sort(Group1/0(air))
		SELECT DISTINCT ON (lat) air FROM air ORDER BY time => Sort(Filter(Window(air)))
		SELECT rank() OVER w, sum(air) OVER (PARTITION BY lon, lat ORDER BY time ROWS 1 PRECEDING) FROM air WINDOW w AS (PARTITION BY lat, lon ORDER BY time) => Window(air)
		SELECT rank() OVER (ORDER BY count(*)) r, sum(sum(air)) OVER () FROM air GROUP BY lat QUALIFY r = 1 => Filter(Window(Window(Group1/2(air))))
		SELECT 1 UNION SELECT 2 UNION SELECT 3 => Group1/0(Union(Values, Values, Values))
		SELECT lon FROM air EXCEPT SELECT lon FROM stations => Anti(Group1/0(air), Group1/0(stations))
		SELECT lon FROM air INTERSECT ALL SELECT lon FROM stations => Semi(Window(air), Window(stations))
		WITH c AS (SELECT * FROM air) SELECT 1 FROM c a, c b => Inner(air, air)
		WITH c AS (SELECT avg(air) FROM air) SELECT * FROM c => Group0/1(air)
		WITH c AS (SELECT avg(air) FROM air) SELECT * FROM c a, c b => Inner(Reuse, Reuse)
		WITH c AS (SELECT dice() d) SELECT (SELECT d FROM c) FROM c => Inner(Reuse, OneRow(Reuse))
		SELECT air FROM air WHERE air > (SELECT avg(air) FROM air) AND lat > 0 => Filter(Inner(Filter(air), OneRow(Group0/1(air))))
		SELECT max(air) - (SELECT 1) FROM air => Inner(Group0/1(air), OneRow(Values))
		SELECT max(air - (SELECT 1)) FROM air => Group0/1(Inner(air, OneRow(Values)))
		SELECT (SELECT 1) AS one, count(*) FROM air WHERE flag = one => Inner(Group0/1(Filter(Inner(air, OneRow(Values)))), OneRow(Values))
		SELECT 1 FROM air WHERE lon IN (SELECT lon FROM stations) => Semi(air, stations)
		SELECT 1 FROM air WHERE lon IN (SELECT lon FROM stations) OR lat > 0 => Filter(Mark(air, stations))
		SELECT 1 FROM air WHERE lon NOT IN (SELECT lon FROM stations) => Filter(Inner(Inner(Anti(air, Reuse), OneRow(Limit(Filter(Reuse)))), OneRow(Limit(Reuse))))
		SELECT 1 FROM stations s WHERE NOT EXISTS (SELECT * FROM air WHERE lon < s.lon LIMIT 1) => Anti(stations, air)
		SELECT (SELECT count(*) FROM air WHERE lon = s.lon AND air > 0) FROM stations s => Left(stations, Group1/1(Filter(air)))
		SELECT (SELECT air + s.height FROM air WHERE lon = s.lon) FROM stations s => Single(stations, air)
		SELECT (SELECT air FROM air WHERE lon = s.lon ORDER BY time LIMIT 1) FROM stations s => Single(stations, Filter(Window(air)))
		SELECT lon, (SELECT name FROM stations WHERE lon = a.lon AND height > max(a.air)) FROM air a GROUP BY lon => Single(Group1/1(air), stations)
		SELECT 1 FROM air LEFT JOIN stations s ON s.height IN (SELECT flag FROM air) => Left(air, Mark(stations, air))
		VALUES (1), ((SELECT 2)) => Union(Values, Inner(Values, OneRow(Values)))
	`, func(t *testing.T, scope *catalog.Scope, sql, want string) {
		if got := shape(mustBind(t, scope, sql)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	})
}

// In each query, § marks where the error must point.
func TestErrors(t *testing.T) {
	eachCase(t, `
		SELECT avg(§airr) FROM air => column "airr" does not exist; did you mean "air"?
		SELECT §avgg(air) FROM air => did you mean "avg"?
		SELECT * FROM §station => did you mean "stations"?
		WITH clim AS (SELECT 1) SELECT * FROM §clam => did you mean "clim"?
		SELECT §b.lat FROM air a => table "b" is not in FROM
		SELECT §"T2m" FROM mixed => write mixed.t2m or mixed.T2M
		SELECT §lon FROM air, stations => ambiguous: write air.lon or stations.lon
		SELECT §lsm FROM mixed.time_y_x => it is in mixed.y_x
		SELECT §level, avg(t2m) FROM mixed GROUP BY 1 => write FROM mixed.time_y_x JOIN mixed.time_level_y_x USING (time, y, x)
		SELECT lsm * §weight FROM mixed => the tables are mixed.y_x, mixed.time_level_y_x
		SELECT * EXCLUDE (§flags) FROM air => did you mean "flag"?
		SELECT lat, 1 + §lon, avg(air) FROM air GROUP BY lat => "lon" must be in GROUP BY
		SELECT (SELECT name FROM stations WHERE lon = §a.lon) FROM air a GROUP BY lat => "lon" must be in GROUP BY
		SELECT §b + 1, lat AS b FROM air => before it is defined
		SELECT 1 FROM air WHERE §max(air) > 0 => use HAVING
		SELECT max(air) m FROM air WHERE §m > 0 => use HAVING
		SELECT rank() OVER () r FROM air WHERE §r = 1 => use QUALIFY
		SELECT max(§min(air)) FROM air => cannot stand in the argument
		SELECT max(air) FROM air GROUP BY §1 => cannot stand in GROUP BY
		SELECT lat FROM air ORDER BY §2 => from 1 to 1
		SELECT §celsius(DISTINCT air) FROM air => cannot take DISTINCT
		SELECT §string_agg(DISTINCT name, ',' ORDER BY lon) FROM stations => ordered only by its argument
		SELECT lat FROM air LIMIT §-1 => LIMIT cannot be negative
		SELECT sum(air) OVER (ROWS §lat PRECEDING) FROM air => must be a constant
		SELECT sum(air) OVER (ORDER BY lat, lon RANGE §1 PRECEDING) FROM air => exactly one ORDER BY key
		SELECT §$2 => no value was given for the parameter $2
		SELECT §$row => did you mean "rows"?
		SELECT §INTERVAL '1 month 2 days' => can only be added
		SELECT 1 FROM air WHERE §nearest(air, 1) => must be a dimension
		SELECT 1 FROM warm WHERE §nearest(latitude, 31) => repeated
		SELECT * FROM §broken => in view broken: column "nothing"
		SELECT * FROM §ping => defined in terms of itself
		SELECT * FROM §range(1, 5, 0) => cannot be 0
		SELECT * FROM §stations s(a, b, c, d) => 4 column names
		SELECT 1 UNION §SELECT 1, 2 => not 1 and 2
		SELECT * FROM air §JOIN stations USING (lat) => not on the right
	`, func(t *testing.T, scope *catalog.Scope, sql, want string) {
		_, err := Query(t.Context(), testState(), parse(t, strings.Replace(sql, "§", "", 1)), scope)
		var placed *fault.Positioned
		if !errors.As(err, &placed) || !strings.Contains(err.Error(), want) {
			t.Fatalf("got %v, want a positioned error with %q", err, want)
		}
		if offset := strings.Index(sql, "§"); placed.Offset != offset {
			t.Errorf("%v: at %d, want %d", err, placed.Offset, offset)
		}
	})
}

func TestAttributesThatStillHold(t *testing.T) {
	eachCase(t, `
		SELECT k FROM (SELECT DISTINCT air AS k FROM air) GROUP BY k => units actual_range origin
		SELECT max(air) FROM air => units
		SELECT lag(air) OVER () FROM air => units
		SELECT date_trunc('day', time) FROM air GROUP BY 1 => axis
		SELECT air FROM air UNION ALL SELECT min(air) FROM air => units
		SELECT variance(air) FROM air
		SELECT air * 2 FROM air
	`, func(t *testing.T, scope *catalog.Scope, sql, want string) {
		column := mustBind(t, scope, sql).Columns()[0]
		var got []string
		for _, attr := range column.Attrs {
			got = append(got, attr.Name)
		}
		if column.Origin != nil {
			got = append(got, "origin")
		}
		if strings.Join(got, " ") != want {
			t.Errorf("got %v, want %s", got, want)
		}
	})
}

func TestNearestOnACountedDimensionIsAGroupKey(t *testing.T) {
	mustBind(t, testScope(t), "SELECT nearest(x, 1.2) FROM mixed GROUP BY nearest(x, 1.2)")
}

func TestNearest(t *testing.T) {
	eachCase(t, `
		SELECT 1 FROM air WHERE nearest(lat, 39) => lat = 40
		SELECT 1 FROM air WHERE nearest(lat, 31) => #lat = 1
		SELECT 1 FROM mixed WHERE nearest(x, 17.2) => x = 3
	`, func(t *testing.T, scope *catalog.Scope, sql, want string) {
		equal := find[*plan.Filter](mustBind(t, scope, sql))[0].Cond.(*plan.Call)
		value, err := valueAs(equal.Args[1], types.Of(types.Int64))
		if got := fmt.Sprint(labelOf(equal.Args[0], "?"), " = ", value.Int); err != nil || got != want {
			t.Errorf("got %s, %v, want %s", got, err, want)
		}
	})
}

func TestSeriesLength(t *testing.T) {
	eachCase(t, `
		range(5) => 5
		generate_series(5) => 6
		range(10, 0, -3) => 4
		generate_series(3, 2) => 0
		range(NULL) => 0
		range(-9223372036854775807, 9223372036854775807, 9223372036854775807) => 2
		range(TIMESTAMP '2020-01-01', TIMESTAMP '2020-01-02', INTERVAL 6 HOUR) => 4
		generate_series(DATE '2020-01-01', DATE '2021-01-01', INTERVAL 1 MONTH) => 13
	`, func(t *testing.T, scope *catalog.Scope, call, want string) {
		if got := find[*plan.Scan](mustBind(t, scope, "SELECT * FROM "+call))[0].Dims[0].Len; strconv.Itoa(got) != want {
			t.Errorf("got %d, want %s", got, want)
		}
	})
}

func TestFrames(t *testing.T) {
	eachCase(t, `
		PARTITION BY lat => RANGE unbounded, unbounded
		ORDER BY time => RANGE unbounded, 0
		ORDER BY time ROWS BETWEEN 3 PRECEDING AND 1 FOLLOWING => ROWS -3, 1
		ORDER BY time RANGE INTERVAL 2 DAY PRECEDING => RANGE TIMESTAMP -, 0
		ORDER BY flag DESC RANGE BETWEEN 1.5 PRECEDING AND 1.5 FOLLOWING => RANGE DOUBLE +, DOUBLE -
	`, func(t *testing.T, scope *catalog.Scope, over, want string) {
		window := find[*plan.Window](mustBind(t, scope, "SELECT sum(air) OVER ("+over+") FROM air"))[0]
		draw := func(bound plan.Bound) string {
			if moved, ok := bound.Value.(*plan.Call); ok {
				return window.OrderBy[0].Expr.ResultType().String() + " " + moved.Name
			}
			if bound.Unbounded {
				return "unbounded"
			}
			return fmt.Sprint(bound.Rows)
		}
		frame := window.Calls[0].Frame
		if got := map[bool]string{true: "RANGE ", false: "ROWS "}[frame.Range] + draw(frame.Start) + ", " + draw(frame.End); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	})
}

func TestDoublingCTEsStaySmall(t *testing.T) {
	var sql strings.Builder
	sql.WriteString("WITH c0 AS (SELECT lat FROM air)")
	for i := range 100 {
		fmt.Fprintf(&sql, ", c%d AS (SELECT * FROM c%d UNION ALL SELECT * FROM c%[2]d)", i+1, i)
	}
	if nodes := len(nodesOf(mustBind(t, testScope(t), sql.String()+" SELECT * FROM c100"))); nodes > 10_000 {
		t.Errorf("the plan has %d nodes", nodes)
	}
}

func TestDoublingAliasesAreRefused(t *testing.T) {
	var sql strings.Builder
	sql.WriteString("SELECT (SELECT 1) AS a0")
	for i := range 60 {
		fmt.Fprintf(&sql, ", a%d + a%[1]d AS a%d", i, i+1)
	}
	if _, err := Query(t.Context(), testState(), parse(t, sql.String()+" FROM air WHERE a60 > 0"), testScope(t)); !errors.Is(err, fault.ErrLimit) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkWideDataset(b *testing.B) {
	for _, width := range []int{1000, 10_000} {
		x := dimension("x", types.Int64, nil)
		var variables []*grid.Variable
		var means []string
		for i := range width {
			variables = append(variables, variable(fmt.Sprint("v", i), types.Float32, x))
			means = append(means, fmt.Sprintf("avg(v%d) AS m%[1]d", i))
		}
		scope := &catalog.Scope{Namespace: catalog.Namespace{Datasets: map[string]*grid.Dataset{"wide": dataset(variables)}}}
		for name, list := range map[string]string{"one": "v7", "star": "*", "means": strings.Join(means, ", ")} {
			q := parse(b, "SELECT "+list+" FROM wide GROUP BY ALL ORDER BY ALL")
			b.Run(fmt.Sprint(name, "/", width), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					if _, err := Query(b.Context(), testState(), q, scope); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
