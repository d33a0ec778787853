package robustness

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/internal/engine/caller"
	"github.com/ravelsql/ravel/internal/run/statement"
)

// The function f is the identity, until it meets one value.
func TestFailingFunctionIsItsQuerysError(t *testing.T) {
	for name, c := range map[string]struct {
		fail func() error
		want error
	}{
		"error":  {func() error { return errInjected }, errInjected},
		"panic":  {func() error { panic("on purpose") }, ravel.ErrInternal},
		"Goexit": {func() error { runtime.Goexit(); return nil }, ravel.ErrInternal},
	} {
		t.Run(name, func(t *testing.T) {
			e := newEngine(t, ravel.Options{Threads: 3, MemoryLimit: tightLimit}).withSample()
			must(t, e.RegisterFunction("f", ravel.Function{
				Args: []arrow.DataType{arrow.PrimitiveTypes.Int64}, Result: arrow.PrimitiveTypes.Int64,
				Eval: func(_ memory.Allocator, args []arrow.Array) (arrow.Array, error) {
					if slices.Contains(args[0].(*array.Int64).Int64Values(), scramble(5000)) {
						return nil, c.fail()
					}
					args[0].Retain()
					return args[0], nil
				},
			}))
			for _, sql := range streams() {
				sql = strings.Replace("WITH g AS (SELECT y, x, f(v) v FROM g) "+sql, ") WITH", "),", 1)
				if _, err := e.rows(inSmallBatches(t), sql); !errors.Is(err, c.want) {
					t.Errorf("%s: got the error %v", sql, err)
				}
				e.checkClean(sql)
			}
			// Rows that the failure kept from matching must not come out as unmatched.
			rows, err := e.rows(inSmallBatches(t), "SELECT a.v FROM g a FULL JOIN range(100) b(i) ON f(a.v) = i")
			if !errors.Is(err, c.want) || slices.Contains(rows, "NULL") {
				t.Errorf("got %d rows and the error %v", len(rows), err)
			}
			e.expect("SELECT f(2)", "2")
		})
	}
}

// The lookup join decodes into a cache that other workers wait on, and an axis is kept from query to query.
func TestPanicInACodec(t *testing.T) {
	e := newEngine(t, ravel.Options{Threads: 3, MemoryLimit: tightLimit}).withSample()
	axis := newStore().declare("x", []string{"x"}, []int{2}, []int{1}).chunk("x/0", 5).chunk("x/1", 7)
	must(t, e.Register(t.Context(), "s", ".", axis.option()))
	for _, w := range append(workloads(), workload{name: "axis", sql: "SELECT sum(x) FROM s WHERE x > 6", want: "7"}) {
		for at, reached := int64(1), true; reached; at *= 3 {
			var decoded atomic.Int64
			got, err := e.rows(caller.WithKnobs(t.Context(), statement.Knobs{BatchCells: smallBatches, DecodeFault: func() {
				if decoded.Add(1) == at {
					panic("on purpose")
				}
			}}), w.sql)
			if reached = decoded.Load() >= at; reached && (!errors.Is(err, ravel.ErrInternal) || !strings.Contains(err.Error(), "on purpose")) {
				t.Fatalf("%s, with a panic in chunk %d: got %q and the error %v", w.name, at, got, err)
			}
			if !reached && (at == 1 || err != nil || !slices.Equal(got, []string{w.want})) {
				t.Fatalf("%s, with %d chunks decoded: got %q and the error %v", w.name, decoded.Load(), got, err)
			}
			e.checkClean(w.name)
		}
	}
}

// Every thread comes to be inside the function, which calls itself through SQL.
func TestFunctionThatQueriesItsOwnEngine(t *testing.T) {
	for _, threads := range []int{1, 3} {
		e := newEngine(t, ravel.Options{Threads: threads}).withSample()
		must(t, e.RegisterFunction("f", ravel.Function{
			Args: []arrow.DataType{arrow.PrimitiveTypes.Int64}, Result: arrow.PrimitiveTypes.Int64,
			Eval: func(_ memory.Allocator, args []arrow.Array) (arrow.Array, error) {
				if depth := args[0].(*array.Int64).Value(0); depth > 0 {
					rows, err := e.rows(t.Context(), fmt.Sprintf("SELECT count(f(%d + v - v)) FROM g WHERE y = 0", depth-1))
					if err != nil || !slices.Equal(rows, []string{fmt.Sprint(sampleColumns)}) {
						return nil, errors.Join(fmt.Errorf("got %q", rows), err)
					}
				}
				args[0].Retain()
				return args[0], nil
			},
		}))
		rows, err := e.rows(inSmallBatches(t), "SELECT sum(f(2 + v - v)) FROM g")
		if err != nil || !slices.Equal(rows, []string{fmt.Sprint(2 * sampleCells)}) {
			t.Errorf("got %q and the error %v", rows, err)
		}
	}
}

// brokenAllocator panics in the worker that makes a record.
type brokenAllocator struct{ memory.Allocator }

func (brokenAllocator) Allocate(int) []byte { panic("on purpose") }

func TestPanicInAWorker(t *testing.T) {
	e := &watched{Engine: ravel.New(ravel.Options{Threads: 1, Allocator: brokenAllocator{}}), t: t}
	defer e.Close()
	for _, sql := range streams() {
		if _, err := e.withSample().rows(t.Context(), sql); !errors.Is(err, ravel.ErrInternal) {
			t.Errorf("%s: got the error %v", sql, err)
		}
	}
	e.expect("SELECT v FROM g WHERE v < 0")
}

func TestPathsAreOffByDefault(t *testing.T) {
	e, folder := newEngine(t, ravel.Options{}).withSample(), t.TempDir()
	secret := filepath.Join(folder, "secret.csv")
	must(t, os.WriteFile(secret, []byte("v\n1\n"), 0o600))
	for _, form := range []string{
		"FROM '%s'", `FROM "%s"`, "FROM 'file://%s'", "FROM '%s*'", "FROM read_csv('%s')", "FROM read_parquet('%s')", "FROM read_zarr('%s')",
		"SELECT (SELECT v FROM '%s')", "FROM g JOIN '%s' USING (v)", "WITH s AS (FROM '%s') FROM s", "FROM g WHERE v IN (FROM '%s')",
		"DESCRIBE '%s'", "DESCRIBE FROM '%s'", "SHOW ATTRIBUTES FROM '%s'", "EXPLAIN FROM '%s'", "EXPLAIN ANALYZE FROM '%s'",
		"CREATE VIEW s AS FROM '%s'", "COPY g TO '%s'", "COPY (FROM g) TO '%s.zarr'", "COPY (FROM g) TO '%s.parquet'", "COPY g FROM '%s'",
		"SELECT v FROM g INTO OUTFILE '%s.out'", "SELECT load_file('%s')", "LOAD DATA INFILE '%s' INTO TABLE g", "ATTACH '%s'",
	} {
		sql := fmt.Sprintf(form, secret)
		rows, err := e.rows(t.Context(), sql)
		if refusals := []error{ravel.ErrPermission, ravel.ErrUnsupported, ravel.ErrSyntax, ravel.ErrQuery}; !isOneOf(err, refusals...) {
			t.Errorf("%s: got %q and the error %v", sql, rows, err)
		}
	}
	files, _ := os.ReadDir(folder)
	if content, _ := os.ReadFile(secret); len(files) != 1 || string(content) != "v\n1\n" {
		t.Errorf("the folder now has %v, and the file %q", files, content)
	}
}

func isOneOf(err error, kinds ...error) bool {
	return slices.ContainsFunc(kinds, func(kind error) bool { return errors.Is(err, kind) })
}

// Beside the source is an array whose one value is 42.
func TestNamesDoNotLeadOutsideTheSource(t *testing.T) {
	e, s := newEngine(t, ravel.Options{}), store{}
	s.declare("secret", []string{"x"}, []int{1}, []int{1}).chunk("secret/0", 42)
	s.put("inside/.zgroup", object{"zarr_format": 2})
	listed := object{".zgroup": object{"zarr_format": 2}}
	for _, key := range []string{"secret/.zarray", "secret/.zattrs"} {
		listed["../"+key] = json.RawMessage(s[key].Data)
	}
	s.put("inside/.zmetadata", object{"zarr_consolidated_format": 1, "metadata": listed})
	for _, name := range []string{"links.h5", "secret.h5"} {
		data, err := os.ReadFile(filepath.Join("testdata", name))
		must(t, err)
		s.put(name, data)
	}
	for _, location := range []string{"inside", "inside#../secret", "inside#..", "links.h5", "links.h5#linked", "links.h5#external"} {
		if e.Register(t.Context(), "s", location, s.option()) != nil {
			continue
		}
		for _, column := range []string{"*", "secret", `"../secret"`, "linked", "external", "virtual"} {
			rows, _ := e.rows(t.Context(), "SELECT "+column+" FROM s")
			if strings.Contains(strings.Join(rows, " "), "42") {
				t.Errorf("%s of %s is %q", column, location, rows)
			}
		}
	}
	must(t, e.Register(t.Context(), "s", "secret.h5", s.option()))
	e.expect("SELECT secret FROM s", "42")
}
