package shell

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ravelsql/ravel"
)

func TestWholeStatements(t *testing.T) {
	for sql, want := range map[string]bool{
		"SELECT 1": false, "SELECT 1;": true, "SELECT 1; -- it's done": true, "SELECT 1 -- ;": false, "SELECT 1; SELECT": false,
		"SELECT ';": false, "SELECT 'it''s;": false, "SELECT 'it''s';": true, `SELECT "a;`: false, "SELECT `'`;": true,
		"SELECT 1 /* /* */ ;": false, "SELECT 1 /* /* ' */ */;": true, "SELECT 1; /*": false,
		"SELECT 2m_t": false, "SELECT 2m_t, $0, \"\";": true, "SELECT e';": false, "SELECT /*+ ; */": false,
		"SELECT $$a;": false, "SELECT $a$ $$ ' $a$;": true, "SELECT $1, $name;": true, "SELECT a$b$;": true, "SELECT 'à';\n": true,
	} {
		if got := scan(sql).isWhole(); got != want {
			t.Errorf("%q: got %v", sql, got)
		}
	}
}

func TestOneLine(t *testing.T) {
	if got, want := scan(" SELECT 'a  --b', -- why\n\t2/* two */FROM t;\n").oneLine, "SELECT 'a  --b', 2 FROM t;"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzScan(f *testing.F) {
	f.Add("SELECT 'a''b', $t$ ; $t$ /* /* */ */ -- c\n;")
	f.Add("$")
	f.Fuzz(func(t *testing.T, sql string) {
		if text := scan(sql); text.open >= len(sql) || text.isWhole() && !scan(text.oneLine).isWhole() {
			t.Errorf("%q gives %+v", sql, text)
		}
	})
}

func TestCompletion(t *testing.T) {
	engine := ravel.New(ravel.Options{})
	defer engine.Close()
	for name, columns := range map[string][]string{"ocean": {"salinity", "2m temp", "order"}, "land": {"sand"}} {
		var variables []ravel.Variable
		for _, column := range columns {
			variables = append(variables, ravel.Variable{Name: column, Dims: []string{"depth"}, Values: []float64{1}})
		}
		if err := engine.RegisterGrid(name, variables...); err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(t.TempDir())
	for _, folder := range []string{"sea.zarr", "seasons"} {
		if err := os.MkdirAll(filepath.Join("data", folder), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	c := catalog{engine: engine}
	// The cursor is at the bar.
	for typed, want := range map[string]string{
		"se|":                           "select",
		"SELECT sa|":                    "SELECT salinity, sand",
		"SELECT sa| FROM land":          "SELECT sand",
		"SELECT o.sa| FROM ocean o":     "SELECT o.salinity",
		"SELECT 2| FROM ocean":          `SELECT "2m temp"`,
		`SELECT "2m t|`:                 `SELECT "2m temp"`,
		"SELECT or|":                    `SELECT "order"`,
		"SELECT date_tr|":               "SELECT date_trunc(",
		"SELECT ROW_N|":                 "SELECT ROW_NUMBER(",
		"SELECT 1 FROM\no|":             "ocean",
		"SELECT 1 FROM ocean.|":         "SELECT 1 FROM ocean.depth",
		"SELECT 1 FROM ocean WH|":       "SELECT 1 FROM ocean WHEN, WHERE",
		"SELECT 1 FROM 'data/se|":       "SELECT 1 FROM 'data/sea.zarr, data/seasons/",
		"SELECT 1\n|":                   "  ",
		".t|":                           ".tables, .timer",
		".open x=da|":                   ".open x=data/",
		".describe l|":                  ".describe land",
		".format js|":                   ".format json, jsonl",
		"SELECT 'é', sal| FROM nothing": "SELECT 'é', salinity",
	} {
		before, after, _ := strings.Cut(typed, "|")
		line := strings.LastIndexByte(before, '\n') + 1
		head, choices := c.complete(t.Context(), before[:line], before[line:], after)
		if got := head + strings.Join(choices, ", "); got != want {
			t.Errorf("%q: got %q, want %q", typed, got, want)
		}
	}
}
