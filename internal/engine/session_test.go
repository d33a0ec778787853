package engine_test

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/ravelsql/ravel"
)

// scripter is an engine or a session.
type scripter interface {
	Script(ctx context.Context, sql string, args ...any) iter.Seq2[*ravel.Result, error]
}

// step is a script with the rows of its last statement, or the start of its error.
type step struct {
	in        scripter
	sql, want string
}

func takeSteps(t *testing.T, steps []step) {
	t.Helper()
	for _, s := range steps {
		got := lastRows(t.Context(), s.in, s.sql)
		if got != s.want && (!strings.HasPrefix(s.want, "error: ") || !strings.HasPrefix(got, s.want)) {
			t.Errorf("%s\n got %s\nwant %s", s.sql, got, s.want)
		}
	}
}

const sharedNames = "CREATE VIEW first AS FROM cube WHERE t = 0; CREATE TABLE kept AS SELECT 1 AS n; " +
	"CREATE MACRO twice(x) AS 2 * x; CREATE MACRO upto(n) AS TABLE FROM range(n); SET VARIABLE edge = 5"

func TestSessionsHaveTheirOwnNames(t *testing.T) {
	engine := withCube(t, ravel.Options{})
	a, b := engine.NewSession(ravel.SessionOptions{}), engine.NewSession(ravel.SessionOptions{})
	const tables = "SELECT string_agg(table_name, ' ' ORDER BY table_name) FROM information_schema.tables"
	takeSteps(t, []step{
		{engine, sharedNames, ""},
		{a, "SELECT twice(count(*)), getvariable('edge') FROM first, kept, upto(3)", "60000 | 5"},
		{a, "CREATE VIEW v AS SELECT 'a'; CREATE TABLE k AS FROM kept; INSERT INTO k VALUES (2); CREATE MACRO m() AS 1; SET VARIABLE edge = 6", ""},
		{b, "CREATE VIEW v AS SELECT 'b'; FROM v", "b"},
		{a, "SELECT *, (SELECT sum(n) FROM k), m(), getvariable('edge') FROM v", "a | 3 | 1 | 6"},
		{b, "SELECT getvariable('edge')", "5"},
		{b, "SELECT m()", `error: function "m" does not exist`},
		{b, "DROP TABLE k", `error: table "k" does not exist`},
		{a, tables, "cube first k kept v"},
		{engine, tables, "cube first kept"},
		{a, "RESET VARIABLE edge; RESET VARIABLE edge; SELECT getvariable('edge')", "5"},
		// What the engine does later is seen, except under a name that the session has.
		{engine, "INSERT INTO kept VALUES (10); CREATE TABLE v AS SELECT 'engine'; CREATE VIEW k AS SELECT 0 AS n", ""},
		{a, "SELECT *, (SELECT sum(n) FROM kept), (SELECT sum(n) FROM k) FROM v", "a | 11 | 3"},
		{a, "DROP VIEW v; FROM v", "engine"},
	})
}

func TestASessionCannotTouchTheEnginesNames(t *testing.T) {
	engine := withCube(t, ravel.Options{})
	lastRows(t.Context(), engine, sharedNames)
	session := engine.NewSession(ravel.SessionOptions{})
	for _, sql := range []string{
		"DROP VIEW first", "DROP VIEW IF EXISTS FIRST", "DROP TABLE kept", "DROP TABLE cube", "DROP MACRO twice", "DROP MACRO upto", "DROP MACRO TABLE upto",
		"CREATE OR REPLACE VIEW first AS SELECT 1", "CREATE VIEW CUBE AS SELECT 1", "CREATE OR REPLACE TABLE kept (n INT)", "INSERT INTO Kept VALUES (2)",
		"CREATE OR REPLACE MACRO twice(x) AS x", "CREATE OR REPLACE MACRO upto(n) AS TABLE SELECT 1",
	} {
		if _, err := session.Query(t.Context(), sql); !errors.Is(err, ravel.ErrPermission) {
			t.Errorf("%s: got %v", sql, err)
		}
	}
	const all = "SELECT twice(count(*)) FROM first, kept, upto(3)"
	takeSteps(t, []step{
		{session, "CREATE TABLE IF NOT EXISTS kept (a INT); CREATE VIEW IF NOT EXISTS first AS SELECT 1; CREATE MACRO IF NOT EXISTS twice(x) AS x; " + all, "60000"},
		{engine, all, "60000"},
	})
}

func TestReadOnlyAndNoPaths(t *testing.T) {
	engine, path := withCube(t, ravel.Options{AllowPaths: true}), filepath.Join(t.TempDir(), "a.csv")
	write, read := fmt.Sprintf("COPY (SELECT 7 AS n) TO '%s'", path), fmt.Sprintf("FROM '%s'", path)
	readOnly, noPaths := engine.NewSession(ravel.SessionOptions{ReadOnly: true}), engine.NewSession(ravel.SessionOptions{NoPaths: true})
	for _, sql := range append(strings.Split(sharedNames, "; "), write, "DROP VIEW IF EXISTS v", "RESET VARIABLE x", "INSERT INTO k VALUES (1)") {
		if _, err := readOnly.Query(t.Context(), sql); !errors.Is(err, ravel.ErrPermission) {
			t.Errorf("%s: got %v", sql, err)
		}
	}
	takeSteps(t, []step{{noPaths, write, "error: SQL may not write files in this session"}})
	if _, err := os.Stat(path); err == nil {
		t.Error("the file was written")
	}
	takeSteps(t, []step{
		{engine.NewSession(ravel.SessionOptions{}), write, "1"},
		{readOnly, "SHOW TABLES; DESCRIBE cube; SHOW ATTRIBUTES FROM cube; EXPLAIN ANALYZE SELECT 1; " + read, "7"},
		{noPaths, read, "error: SQL may not name paths in this session"},
		{noPaths, fmt.Sprintf("DESCRIBE read('%s')", path), "error: SQL may not name paths in this session"},
	})
}

func TestASessionsTablesAreBounded(t *testing.T) {
	// Under the lower limit, most cells are in a file.
	for _, memory := range []int64{1 << 30, 2 << 20} {
		engine := withCube(t, ravel.Options{MemoryLimit: memory, Threads: 2, TempDir: t.TempDir()})
		session := engine.NewSession(ravel.SessionOptions{TableBytes: 2_000_000})
		const full, half = "error: the session's tables and views would be over their limit of 2 MB", "SELECT v FROM cube WHERE t < 12" // 960 kB
		takeSteps(t, []step{
			{session, "CREATE TABLE k AS FROM cube", full},
			{session, "CREATE TABLE k AS " + half, ""},
			{session, "INSERT INTO k SELECT v FROM cube", full},
			{session, "INSERT INTO k SELECT -v FROM (" + half + "); SELECT count(*), sum(v), max(v) FROM k", "240000 | 0 | 119999"},
			{session, "CREATE VIEW long AS SELECT '" + strings.Repeat("x", 100_000) + "'", full},
			{session, "SET VARIABLE long = repeat('x', 100000)", full},
			{engine.NewSession(ravel.SessionOptions{TableBytes: 2_000_000}), "CREATE TABLE k AS " + half, ""},
			{session, "DROP TABLE k; SET VARIABLE long = repeat('x', 1500000); RESET VARIABLE long; CREATE TABLE k AS " + half, ""},
		})
	}
}

func TestClosingASession(t *testing.T) {
	engine := withCube(t, ravel.Options{})
	session, other := engine.NewSession(ravel.SessionOptions{}), engine.NewSession(ravel.SessionOptions{})
	lastRows(t.Context(), session, "CREATE TABLE k AS FROM cube")
	endless, err := session.Query(t.Context(), "SELECT a.v FROM k a, k b, k c")
	if err != nil {
		t.Fatal(err)
	}
	defer endless.Release()
	for endless.Next() {
		_ = session.Close()
	}
	if !errors.Is(endless.Err(), context.Canceled) {
		t.Errorf("the running query ended with %v", endless.Err())
	}
	takeSteps(t, []step{{session, "SELECT 1", "error: the session is closed"}, {other, "SELECT count(*) FROM cube", "400000"}})
	_ = engine.Close()
	takeSteps(t, []step{{other, "SELECT 1", "error: the engine is closed"}, {engine.NewSession(ravel.SessionOptions{}), "SELECT 1", "error: the engine is closed"}})
}

func TestSessionsAndInsertsSideBySide(t *testing.T) {
	engine := withCube(t, ravel.Options{Threads: 2})
	common := engine.NewSession(ravel.SessionOptions{TableBytes: 1 << 20})
	lastRows(t.Context(), common, "CREATE TABLE k (n INT)")
	var group errgroup.Group
	for i := range 16 {
		group.Go(func() error {
			session := engine.NewSession(ravel.SessionOptions{})
			defer session.Close()
			lastRows(t.Context(), engine, "CREATE OR REPLACE TABLE one AS SELECT 1 AS m")
			lastRows(t.Context(), common, "INSERT INTO k VALUES ($1); INSERT INTO k SELECT if(range < 5000, range, 1e12) FROM range(5001)", i)
			if got := lastRows(t.Context(), session, "CREATE TABLE k AS SELECT $1 AS n; SELECT n * m FROM k, one", i); got != fmt.Sprint(i) {
				return fmt.Errorf("session %d got %s", i, got)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		t.Error(err)
	}
	takeSteps(t, []step{{common, "SELECT count(*), sum(n) FROM k", "16 | 120"}})
}

func TestUnknownTables(t *testing.T) {
	engine := withCube(t, ravel.Options{})
	lastRows(t.Context(), engine, "CREATE VIEW gone AS SELECT 1; CREATE VIEW stale AS FROM gone; DROP VIEW gone")
	for sql, unknown := range map[string]bool{
		"FROM nothing": true, "FROM cube.nothing": true, "FROM a.b.c": true, "FROM stale": true, "FROM stale.part": true, "DESCRIBE nothing": true,
		"WITH named AS (SELECT 1) FROM namd": true, "INSERT INTO nothing VALUES (1)": true, "DROP VIEW nothing": true, "DROP TABLE nothing": true,
		"SELECT nothing FROM cube": false, "SELECT nothing(1)": false, "DROP MACRO nothing": false, "DROP TABLE cube": false,
	} {
		if _, err := engine.Query(t.Context(), sql); !errors.Is(err, ravel.ErrQuery) || errors.Is(err, ravel.ErrUnknownTable) != unknown {
			t.Errorf("%s: got %v", sql, err)
		}
	}
}
