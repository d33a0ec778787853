package parser

import (
	"strings"
	"testing"
)

// In the expected trees, ‹x› is short for SELECT x.
var statements = []example{
	{`SELECT DISTINCT a, b c, FROM t WHERE d GROUP BY (a, b), 3, HAVING e WINDOW w AS (v), x AS () QUALIFY f`,
		`Select{Distinct Items:[a, b as c] From:t Where:d GroupBy:[a, b, 3] Having:e ` +
			`Windows:[NamedWindow{Name:w Window:Window{Base:v}}, NamedWindow{Name:x Window:Window{}}] Qualify:f}`},
	{`SELECT DISTINCT ON (a, b) c GROUP BY ALL ORDER BY ALL DESC`,
		`Query{Body:Select{DistinctOn:[a, b] Items:[c] GroupByAll} OrderByAll:Order{Desc}}`},
	{`FROM t SELECT a IS NULL WHERE b`, `Select{Items:[(is null a)] From:t Where:b}`},
	{`SELECT 1 OFFSET 2`, `Query{Body:‹1› Skip:2}`},
	{`SELECT 1 OFFSET 2 LIMIT ? + 1`, `Query{Body:‹1› Limit:(+ Param{Number:1} 1) Skip:2}`},
	{`SELECT 1 LIMIT ALL`, `‹1›`},
	{`SELECT 1 OFFSET 2 ROWS FETCH FIRST 3 ROWS ONLY`, `Query{Body:‹1› Limit:3 Skip:2}`},
	{`SELECT 1 FETCH NEXT ROW ONLY`, `Query{Body:‹1› Limit:1}`},
	{`SELECT 1 EXCEPT ALL SELECT 2 INTERSECT SELECT 3 INTERSECT ALL SELECT 4 UNION DISTINCT SELECT 5 LIMIT 6`,
		`Query{Body:SetOp{Left:SetOp{Op:2 All Left:‹1› Right:SetOp{Op:1 All Left:SetOp{Op:1 Left:‹2› Right:‹3›} Right:‹4›}} Right:‹5›} Limit:6}`},
	{`(SELECT 1 LIMIT 2) UNION ALL VALUES (3)`, `SetOp{All Left:Query{Body:‹1› Limit:2} Right:Values{Rows:[[3]]}}`},
	{`((SELECT 1 LIMIT 2)) LIMIT 3`, `Query{Body:Query{Body:‹1› Limit:2} Limit:3}`},
	{`WITH a(x) AS MATERIALIZED (VALUES (1), (2)), b AS NOT MATERIALIZED (SELECT 2) (WITH c AS (SELECT 3) SELECT 4)`,
		`Query{With:[CTE{Name:a Columns:[x] Query:Values{Rows:[[1], [2]]}}, CTE{Name:b Query:‹2›}] Body:Query{With:[CTE{Name:c Query:‹3›}] Body:‹4›}}`},
	{`EXPLAIN ANALYZE SELECT 1`, `Explain{Analyze Query:‹1›}`},
	{`EXPLAIN (SELECT 1)`, `Explain{Query:‹1›}`},
	{`;; SHOW TABLES; -- done`, `ShowTables{}`},
	{`SHOW ATTRIBUTES FROM a.b`, `ShowAttributes{Table:a.b}`},
	{`DESCRIBE 'a;b.nc'`, `Describe{Table:TableName{Source:a;b.nc}}`},
	{`DESCRIBE SELECT 1`, `Describe{Query:‹1›}`},
	{`CREATE OR REPLACE TEMP VIEW v(a) AS SELECT 1`, `CreateView{Creation:Creation{Name:v Replace} Columns:[a] Query:‹1›}`},
	{`CREATE VIEW IF NOT EXISTS v AS SELECT 1`, `CreateView{Creation:Creation{Name:v IfNotExists} Query:‹1›}`},
	{`DROP VIEW IF EXISTS v`, `Drop{Kind:view Name:v IfExists}`},
	{`COPY t TO 'x.csv'`, `Copy{Query:Select{Items:[Star{}] From:t} Path:x.csv}`},
	{`COPY (SELECT 1) TO 'x' (FORMAT zarr, OVERWRITE, DIMS (lat, "Lon"), level -1)`,
		`Copy{Query:‹1› Path:x Options:[Option{Name:format Values:[zarr]}, Option{Name:overwrite}, ` +
			`Option{Name:dims Values:[lat, Lon]}, Option{Name:level Values:[-1]}]}`},
}

var tables = []example{
	{`"a.zarr" x(p, q)`, `TableName{Parts:[a.zarr] Alias:Alias{Name:x Columns:[p, q]}}`},
	{`READ_CSV('a', Sep = ';', header := TRUE, names = ['a', 'b'])`,
		`TableName{Source:a Options:[Option{Name:sep Values:[;]}, Option{Name:header Values:[true]}, Option{Name:names Values:[a, b]}]}`},
	{`Range(1, 2 + 3) AS r(i)`, `TableCall{Name:range Args:[1, (+ 2 3)] Alias:Alias{Name:r Columns:[i]}}`},
	{`f()`, `TableCall{Name:f}`},
	{`((SELECT 1))`, `Derived{Query:‹1›}`},
	{`(VALUES (1, 2)) v(a, b)`, `Derived{Query:Values{Rows:[[1, 2]]} Alias:Alias{Name:v Columns:[a, b]}}`},
	{`VALUES (1), (2) v`, `Derived{Query:Values{Rows:[[1], [2]]} Alias:Alias{Name:v}}`},
	{`a, b RIGHT JOIN c ON x, d`, `Join{Left:Join{Left:a Right:Join{Kind:2 Left:b Right:c On:x}} Right:d}`},
	{`a CROSS JOIN b FULL OUTER JOIN c USING (x, y)`, `Join{Kind:3 Left:Join{Left:a Right:b} Right:c Using:[x, y]}`},
	{`a NATURAL LEFT JOIN b INNER JOIN c ON x`, `Join{Left:Join{Kind:1 Left:a Right:b Natural} Right:c On:x}`},
	{`a JOIN b JOIN c ON x ON y`, `Join{Left:a Right:Join{Left:b Right:c On:x} On:y}`},
	{`a CROSS JOIN (b JOIN c ON x)`, `Join{Left:a Right:Join{Left:b Right:c On:x}}`},
	{`((SELECT 1) JOIN (SELECT 2) ON x)`, `Join{Left:Derived{Query:‹1›} Right:Derived{Query:‹2›} On:x}`},
}

func expand(want string) string {
	return strings.NewReplacer("‹", "Select{Items:[", "›", "]}").Replace(want)
}

func TestStatements(t *testing.T) {
	for _, e := range statements {
		check(t, e.sql, expand(e.want))
	}
}

func TestTables(t *testing.T) {
	for _, e := range tables {
		check(t, "SELECT 0 FROM "+e.sql, "Select{Items:[0] From:"+expand(e.want)+"}")
	}
}
