package parser

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/sql/ast"
)

func inList(n int) string  { return "FROM t WHERE a IN (1" + strings.Repeat(", 12345", n-1) + ")" }
func orChain(n int) string { return "FROM t WHERE a = 1" + strings.Repeat(" OR a = 12345", n-1) }

func TestLongListsAreFlat(t *testing.T) {
	parsed, err := Statements(inList(100_000) + ";" + orChain(10_000))
	if err != nil {
		t.Fatal(err)
	}
	where := func(i int) ast.Expr { return parsed[i].(*ast.Query).Body.(*ast.Select).Where }
	if values, terms := len(where(0).(*ast.In).List), len(where(1).(*ast.Logic).Args); values != 100_000 || terms != 10_000 {
		t.Errorf("got %d values and %d terms", values, terms)
	}
}

func FuzzParse(f *testing.F) {
	for _, e := range expressions {
		f.Add("SELECT " + e.sql)
	}
	for _, e := range tables {
		f.Add("FROM " + e.sql)
	}
	for _, e := range slices.Concat(statements, refusals) {
		f.Add(strings.ReplaceAll(e.sql, "▸", ""))
	}
	f.Fuzz(func(t *testing.T, sql string) {
		_, err := Statements(sql)
		if err == nil {
			return
		}
		var placed *fault.Positioned
		if !errors.As(err, &placed) || placed.Offset > len(sql) || strings.Contains(err.Error(), "(*ast.") {
			t.Fatalf("%q: %v", sql, err)
		}
	})
}

func BenchmarkParse(b *testing.B) {
	run := func(name, sql string) {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(sql)))
			b.ReportAllocs()
			for b.Loop() {
				if _, err := Statements(sql); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
	run("typical", "SELECT lat, lon, AVG(air) AS mean FROM 'air.zarr' WHERE time >= '2020-01-01' GROUP BY lat, lon")
	for _, n := range []int{1_000, 10_000} {
		run(fmt.Sprint("in/", 10*n), inList(10*n))
		run(fmt.Sprint("or/", n), orChain(n))
	}
}
