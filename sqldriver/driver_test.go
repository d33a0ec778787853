package sqldriver

import (
	"context"
	"database/sql"
	"errors"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/ravelsql/ravel"
)

const (
	airFile = "../testdata/fixtures/classic/air.nc"
	sources = "table.air=" + airFile + "&table.days=../testdata/fixtures/classic/day360.nc"
)

func open(t *testing.T, dsn string) *sql.DB {
	t.Helper()
	db, err := sql.Open("ravel", dsn)
	check(t, err)
	t.Cleanup(func() { check(t, db.Close()) })
	return db
}

func check(t *testing.T, err error) {
	if t.Helper(); err != nil {
		t.Fatal(err)
	}
}

func TestValuesAndColumnTypes(t *testing.T) {
	db, noon := open(t, sources), time.Date(2020, 2, 29, 12, 0, 0, 5000, time.UTC)
	for _, c := range []struct {
		expression, typeName string
		args                 []any
		want                 any
	}{
		{"?", "BOOLEAN", []any{true}, true},
		{"?::SMALLINT", "SMALLINT", []any{-3}, int64(-3)},
		{"?", "UBIGINT", []any{uint64(math.MaxUint64)}, uint64(math.MaxUint64)},
		{"?::FLOAT", "FLOAT", []any{40.1}, float32(40.1)},
		{"$2 / $1", "DOUBLE", []any{4, 1}, 0.25},
		{"$s", "VARCHAR", []any{sql.Named("s", "it's")}, "it's"},
		{"?", "TIMESTAMP", []any{noon.In(time.FixedZone("", 3600))}, noon},
		{"?::DATE", "DATE", []any{noon}, noon.Truncate(24 * time.Hour)},
		{"?", "INTERVAL", []any{90 * time.Minute}, 90 * time.Minute},
		{"INTERVAL '14 months'", "INTERVAL MONTH", nil, "1 year 2 months"},
		{"?::DOUBLE", "DOUBLE", []any{sql.NullFloat64{}}, nil},
		{"date_trunc('year', MIN(time)) + INTERVAL '59 days' FROM days", "TIMESTAMP(360_day)", nil, "2000-02-30 00:00:00"},
	} {
		t.Run(c.expression, func(t *testing.T) {
			rows, err := db.Query("SELECT "+c.expression, c.args...)
			check(t, err)
			defer rows.Close()
			columns, err := rows.ColumnTypes()
			check(t, err)
			var got any
			rows.Next()
			check(t, errors.Join(rows.Scan(&got), rows.Scan(reflect.New(columns[0].ScanType()).Interface()), rows.Err()))
			if got != c.want || columns[0].DatabaseTypeName() != c.typeName {
				t.Errorf("got %#v of %s, want %#v of %s", got, columns[0].DatabaseTypeName(), c.want, c.typeName)
			}
		})
	}
}

func TestPreparedStatementOnManyConnections(t *testing.T) {
	db := open(t, "threads=2")
	_, err := db.Exec("CREATE VIEW a AS SELECT 1 AS n; CREATE VIEW b AS SELECT n + 1 AS n FROM a")
	check(t, err)
	statement, err := db.Prepare("SELECT n * ? FROM b")
	check(t, err)
	defer statement.Close()
	var group errgroup.Group
	got := make([]int, 5)
	for i := range got {
		group.Go(func() error { return statement.QueryRow(i).Scan(&got[i]) })
	}
	if check(t, group.Wait()); !slices.Equal(got, []int{0, 2, 4, 6, 8}) {
		t.Errorf("got %v", got)
	}
}

// resultSets returns the first column of each result set.
func resultSets(db *sql.DB, query string) (sets [][]int, err error) {
	rows, err := db.Query(query)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for more := true; more; more = rows.NextResultSet() {
		var set []int
		for rows.Next() {
			set = append(set, 0)
			if err := rows.Scan(&set[len(set)-1]); err != nil {
				return nil, err
			}
		}
		sets = append(sets, set)
	}
	return sets, rows.Err()
}

func TestResultSets(t *testing.T) {
	db := open(t, "")
	got, err := resultSets(db, "CREATE VIEW v AS VALUES (1), (2); FROM v; SELECT 1 WHERE false; DROP VIEW v; SELECT 3")
	if want := [][]int{{1, 2}, nil, {3}}; err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v and %v, want %v", got, err, want)
	}
	if _, err := resultSets(db, "SELECT 1; SELECT nothing"); !errors.Is(err, ravel.ErrQuery) {
		t.Errorf("a failure in the second statement gave %v", err)
	}
}

func TestErrors(t *testing.T) {
	db := open(t, sources)
	var placed *ravel.Error
	if _, err := db.Prepare("SELECT 1;\nSELECT 1 +"); !errors.Is(err, ravel.ErrSyntax) || !errors.As(err, &placed) || placed.Line != 2 {
		t.Errorf("Prepare: got %v", err)
	}
	if _, err := db.Begin(); !errors.Is(err, ravel.ErrUnsupported) {
		t.Errorf("Begin: got %v", err)
	}
	for query, want := range map[string]error{
		"SELECT ?":                          ravel.ErrQuery,
		"SELECT 1 FROM '" + airFile + "'":   ravel.ErrPermission,
		"SELECT (air * 1e30)::INT FROM air": ravel.ErrValue,
		"SELECT INTERVAL '200000 days'":     ravel.ErrValue,
	} {
		if _, err := resultSets(db, query); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", query, err, want)
		}
	}
}

func TestPrepareChecksWithoutRunning(t *testing.T) {
	db := open(t, sources)
	if _, err := db.Prepare("SELECT * FROM nothing WHERE n = ?"); !errors.Is(err, ravel.ErrUnknownTable) {
		t.Errorf("got %v", err)
	}
	for query, want := range map[string]string{
		"SELECT date_trunc(?, TIMESTAMP '2020-05-17')::DATE::TEXT":        "2020-05-01",
		"CREATE VIEW v AS SELECT 'a ' AS s; SELECT s || ? FROM v LIMIT 1": "a month",
	} {
		statement, err := db.Prepare(query)
		check(t, err)
		var got string
		if check(t, errors.Join(statement.QueryRow("month").Scan(&got), statement.Close())); got != want {
			t.Errorf("%s: got %s", query, got)
		}
	}
}

func TestRowsAffected(t *testing.T) {
	db := open(t, "")
	affected := func(result sql.Result, err error) int64 {
		check(t, err)
		n, err := result.RowsAffected()
		check(t, err)
		return n
	}
	made := affected(db.Exec("CREATE TABLE k (n INT); INSERT INTO k VALUES (1), (2); INSERT INTO k FROM k; SELECT 9 AS count"))
	insert, err := db.Prepare("INSERT INTO k FROM range(?)")
	check(t, err)
	defer insert.Close()
	if got := []int64{made, affected(insert.Exec(3)), affected(insert.Exec(0))}; !slices.Equal(got, []int64{4, 3, 0}) {
		t.Errorf("got %v", got)
	}
}

func TestReadOnlyTransactions(t *testing.T) {
	db := open(t, "")
	db.SetMaxOpenConns(1)
	_, err := db.Exec("CREATE TABLE k AS SELECT 1 AS n")
	check(t, err)
	insert, err := db.Prepare("INSERT INTO k VALUES (2)")
	check(t, err)
	defer insert.Close()
	for want, end := range []func(*sql.Tx) error{1: (*sql.Tx).Commit, 2: (*sql.Tx).Rollback} {
		if end == nil {
			continue
		}
		tx, err := db.BeginTx(t.Context(), &sql.TxOptions{ReadOnly: true})
		check(t, err)
		_, dropped := tx.Exec("DROP TABLE k")
		_, inserted := tx.Stmt(insert).Exec()
		var rows int
		check(t, tx.QueryRow("SELECT count(*) FROM k").Scan(&rows))
		if !errors.Is(dropped, ravel.ErrPermission) || !errors.Is(inserted, ravel.ErrPermission) || rows != want {
			t.Errorf("got %v and %v, and %d rows", dropped, inserted, rows)
		}
		check(t, end(tx))
		_, err = insert.Exec()
		check(t, err)
	}
	if _, err := db.BeginTx(t.Context(), &sql.TxOptions{ReadOnly: true, Isolation: sql.LevelSnapshot}); !errors.Is(err, ravel.ErrUnsupported) {
		t.Errorf("a snapshot: got %v", err)
	}
}

func TestCancellation(t *testing.T) {
	db := open(t, sources)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	rows, err := db.QueryContext(ctx, "SELECT a.air FROM air a, air b, air c, air d, air e")
	check(t, err)
	defer rows.Close()
	for rows.Next() {
		cancel()
	}
	if !errors.Is(rows.Err(), context.Canceled) {
		t.Errorf("got %v", rows.Err())
	}
}

func TestDataSourceNames(t *testing.T) {
	var first any
	db := open(t, "allow_paths=true&option.raw.decode_times=false&table.raw="+airFile)
	check(t, db.QueryRow("SELECT raw.time FROM raw, '"+airFile+"' LIMIT 1").Scan(&first))
	if _, decoded := first.(time.Time); decoded {
		t.Error("the option had no effect")
	}
	if err := open(t, "table.a=absent.nc").Ping(); !errors.Is(err, ravel.ErrNotFound) {
		t.Errorf("a missing source gave %v", err)
	}
	for dsn, message := range map[string]string{
		"air.zarr": "table.NAME=SOURCE", "threads=0": "threads cannot", "memory_limit=lots": "memory_limit cannot", "allow_paths=maybe": "allow_paths cannot",
		"option.a.mask=false": "names no table", "table.a=x&table.a=y": "twice", "table.a=%": "not a URL query",
	} {
		if _, err := sql.Open("ravel", dsn); err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("%s: got %v, want %q", dsn, err, message)
		}
	}
}

func TestEngineOwnership(t *testing.T) {
	engine := ravel.New(ravel.Options{})
	defer engine.Close()
	for range 2 {
		db := sql.OpenDB(NewConnector(engine))
		_, err := db.Exec("SELECT 1")
		check(t, errors.Join(err, db.Close()))
	}
	own, err := ravelDriver{}.Open(sources)
	check(t, err)
	check(t, own.Close())
	if _, err := own.(*conn).ExecContext(t.Context(), "SELECT 1", nil); err == nil {
		t.Error("a connection's own engine outlived it")
	}
}
