package parser

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/sql/ast"
)

type example struct{ sql, want string }

var expressions = []example{
	{`1_000.5e-3 + .5 + 1. + 1E9`, `(+ (+ (+ 1000.5e-3 .5) 1.) 1E9)`},
	{`'it''s' || $$a'b$$ || $t$ $$ $t$ || ''`, `(|| (|| (|| 'it's' 'a'b') ' $$ ') '')`},
	{"\"a\"\"b\".`c d`.select", `a"b.c d.select`},
	{`température /* a /* nested */ ' comment */ + 温度`, `(+ température 温度)`},
	{`f(?, ?, $7, $name)`, `(f Param{Number:1} Param{Number:2} Param{Number:7} Param{Name:name})`},
	{`a<-1`, `(< a (- 1))`},
	{`f(NULL, TRUE, False)`, `(f null true false)`},
	{`a OR b OR c AND d AND e`, `(or a b (and c d e))`},
	{`NOT a = b`, `(not (= a b))`},
	{`NOT a IN (1,)`, `(not (in a 1))`},
	{`a IN (1, '2', 3 + 4, -5, 6, 7)`, `(in a 1 '2' (+ 3 4) (- 5) 6 7)`},
	{`a IS TRUE`, `(is not distinct from a true)`},
	{`a = b IS NOT FALSE`, `(is distinct from (= a b) false)`},
	{`a NOT NULL OR b IS UNKNOWN`, `(or (is not null a) (is null b))`},
	{`a NOT LIKE 'x' || y ESCAPE '!' = b`, `(= (not (like a (|| 'x' y) '!')) b)`},
	{`(a, b) IN (SELECT 1, 2)`, `In{Expr:Row{Items:[a, b]} Query:Select{Items:[1, 2]}}`},
	{`a = ANY (SELECT 1)`, `In{Expr:a Query:Select{Items:[1]}}`},
	{`a != ALL (SELECT 1)`, `(not In{Expr:a Query:Select{Items:[1]}})`},
	{`a IN ((SELECT 1), 2)`, `(in a Subquery{Query:Select{Items:[1]}} 2)`},
	{`((SELECT 1) + 2)`, `(+ Subquery{Query:Select{Items:[1]}} 2)`},
	{`(((SELECT 1)) UNION SELECT 2)`, `Subquery{Query:SetOp{Left:Select{Items:[1]} Right:Select{Items:[2]}}}`},
	{`NOT EXISTS (FROM t)`, `(not Subquery{Query:Select{Items:[Star{}] From:t} Exists})`},
	{`CASE a WHEN 1 THEN 2 ELSE 3 END`, `Case{Operand:a Whens:[When{Cond:1 Then:2}] Else:3}`},
	{`CASE WHEN a THEN 1 WHEN b THEN 2 END`, `Case{Whens:[When{Cond:a Then:1}, When{Cond:b Then:2}]}`},
	{`-a::int8::double precision`, `(- (cast DOUBLE (cast BIGINT a)))`},
	{`f(a::REAL, a::FLOAT, a::FLOAT(53), a::VARCHAR(3))`, `(f (cast FLOAT a) (cast FLOAT a) (cast DOUBLE a) (cast VARCHAR a))`},
	{`TRY_CAST(a AS TIMESTAMP WITHOUT TIME ZONE)`, `(try TIMESTAMP a)`},
	{`DATE '2000-02-30' + INTERVAL '6 hours'`, `(+ (cast DATE '2000-02-30') Interval{Value:'6 hours'})`},
	{`INTERVAL (n + 1) DAYS * 2`, `(* Interval{Value:(+ n 1) Unit:day} 2)`},
	{`INTERVAL -1 YEAR`, `Interval{Value:(- 1) Unit:year}`},
	{`INTERVAL '6' HOUR h`, `Interval{Value:'6' Unit:hour} as h`},
	{`interval - 1`, `(- interval 1)`},
	{`EXTRACT(DOY FROM time)`, `(date_part 'doy' time)`},
	{`SUBSTRING(a FROM 2 FOR 3) || SUBSTRING(a FOR 3)`, `(|| (substr a 2 3) (substr a 1 3))`},
	{`f(TRIM(LEADING 'x' FROM a), TRIM(FROM a), TRIM(a, 'x'))`, `(f (ltrim a 'x') (trim a) (trim a 'x'))`},
	{`POSITION('x' IN a)`, `(strpos a 'x')`},
	{`f(LEFT(a, 1), IF(a, b, c), current_date, pi())`, `(f (left a 1) (if a b c) (current_date) (pi))`},
	{`COUNT(*) FILTER (WHERE a) filter`, `Call{Name:count Star Filter:a} as filter`},
	{`f(DISTINCT a, b ORDER BY c DESC NULLS FIRST)`, `Call{Name:f Args:[a, b] Distinct OrderBy:[Order{Expr:c Desc NullsFirst}]}`},
	{`f(0.5) WITHIN GROUP (ORDER BY a)`, `Call{Name:f Args:[0.5] OrderBy:[Order{Expr:a}] WithinGroup}`},
	{`lag(abs(a) IGNORE NULLS) OVER w`, `Call{Name:lag Args:[(abs a)] IgnoreNulls Over:Window{Base:w}}`},
	{`lag(a IGNORE NULLS) OVER w`, `Call{Name:lag Args:[a] IgnoreNulls Over:Window{Base:w}}`},
	{`corr(a, b) OVER ()`, `Call{Name:corr Args:[a, b] Over:Window{}}`},
	{`f() OVER (w PARTITION BY a, b ROWS 3 PRECEDING)`,
		`Call{Name:f Over:Window{Base:w PartitionBy:[a, b] Frame:Frame{Start:Bound{Kind:1 Distance:3} End:Bound{Kind:2}}}}`},
	{`f() OVER (ORDER BY range RANGE BETWEEN UNBOUNDED PRECEDING AND INTERVAL 2 DAY FOLLOWING)`,
		`Call{Name:f Over:Window{OrderBy:[Order{Expr:range}] Frame:Frame{Range End:Bound{Kind:3 Distance:Interval{Value:2 Unit:day}}}}}`},
	{`d.t.* EXCLUDE (a, t.b)`, `Star{Qualifier:[d, t] Exclude:[a, t.b]}`},
	{`* EXCLUDE a`, `Star{Exclude:[a]}`},
	{`1 AS from`, `1 as from`},
}

func check(t *testing.T, sql, want string) {
	t.Helper()
	statements, err := Statements(sql)
	if err != nil || len(statements) != 1 {
		t.Errorf("%s: %d statements, error %v", sql, len(statements), err)
	} else if got := show(statements[0]); got != want {
		t.Errorf("%s\n got %s\nwant %s", sql, got, want)
	}
}

func checkItem(t *testing.T, sql, want string) {
	t.Helper()
	check(t, "SELECT "+sql, "Select{Items:["+want+"]}")
}

func TestExpressions(t *testing.T) {
	for _, e := range expressions {
		checkItem(t, e.sql, e.want)
	}
}

func TestPrecedenceIsDuckDBs(t *testing.T) {
	text, err := os.ReadFile("testdata/precedence.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		sql, want, _ := strings.Cut(strings.TrimSpace(line), "\t")
		if want != "error" {
			checkItem(t, sql, want)
		} else if _, err := Statements("SELECT " + sql); !errors.Is(err, fault.ErrSyntax) {
			t.Errorf("%s: got %v, want a syntax error", sql, err)
		}
	}
}

func TestWhatMySQLMisreads(t *testing.T) {
	long := "0." + strings.Repeat("1234567890", 10)
	for name, e := range map[string]example{
		"not the population form": {`STDDEV(x), VARIANCE(x)`, `(stddev x), (variance x)`},
		"comment without a space": {`1 --x`, `1`},
		"executable comment":      {`1 /*! + 2 */`, `1`},
		"power, not XOR":          {`2 ^ 3`, `(^ 2 3)`},
		"parameter, not a column": {`$1`, `Param{Number:1}`},
		"long number":             {long, long},
		"backslash":               {`'a\', '\n'`, `'a\', '\n'`},
		"name, not a string":      {`"a"`, `a`},
		"concatenation, not OR":   {`a || b + c`, `(|| a (+ b c))`},
		"double negation":         {`NOT NOT EXISTS (SELECT 1)`, `(not (not Subquery{Query:Select{Items:[1]} Exists}))`},
	} {
		t.Run(name, func(t *testing.T) { checkItem(t, e.sql, e.want) })
	}
	t.Run("full join, not an alias", func(t *testing.T) {
		check(t, `SELECT 1 FROM a FULL JOIN b ON c`, `Select{Items:[1] From:Join{Kind:3 Left:a Right:b On:c}}`)
	})
	t.Run("a table named dual", func(t *testing.T) {
		check(t, `SELECT 1 FROM dual`, `Select{Items:[1] From:dual}`)
	})
}

func TestUnreservedWordsAreNames(t *testing.T) {
	const words = `time date timestamp year month day hour value values level long lead range rank key rows row
		interval first last filter over partition index div mod xor read set update match exists escape extract
		position trim replace exclude top current preceding nulls within ignore rollup cube groups p0`
	for word := range strings.FieldsSeq(words) {
		sql := `SELECT @, t.@ AS @, 1 @, f(@) FROM @ WHERE @ > 1 GROUP BY @ ORDER BY @ DESC`
		want := `Query{Body:Select{Items:[@, t.@ as @, 1 as @, (f @)] From:@ Where:(> @ 1) GroupBy:[@]} OrderBy:[Order{Expr:@ Desc}]}`
		check(t, strings.ReplaceAll(sql, "@", word), strings.ReplaceAll(want, "@", word))
	}
}

func TestItemsKeepTextAndPosition(t *testing.T) {
	const sql = "SELECT 0; SELECT  AVG( é ) /* c */ AS m,\n (a)+b, t.* FROM t"
	statements, err := Statements(sql)
	if err != nil {
		t.Fatal(err)
	}
	items := statements[1].(*ast.Query).Body.(*ast.Select).Items
	for i, want := range []struct{ text, at string }{{"AVG( é )", "AVG"}, {"(a)+b", "+"}, {"t.*", "t.*"}} {
		if got := items[i]; got.Text != want.text || got.Expr.Offset() != strings.Index(sql, want.at) {
			t.Errorf("got %q at %d, want %q at %q", got.Text, got.Expr.Offset(), want.text, want.at)
		}
	}
}
