package storage

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/budget"
	"github.com/ravelsql/ravel/storage/internal/chunks"
)

// fixtureCase is how a file of testdata/generate.py should read.
type fixtureCase struct {
	Name, Source string
	Options      map[string]string
	Columns      map[string]struct {
		Type   string
		Values []any
	}
	Tables         map[string]string // the names of their columns
	Starts         map[string][]int  // of a variable's chunks along its first dimension
	Groups         []string
	Warning, Error string
}

// fixtures unpacks the files into a folder.
func fixtures(tb testing.TB) string {
	tb.Helper()
	archive, err := zip.OpenReader("testdata/fixtures.zip")
	must(tb, err)
	folder := tb.TempDir()
	must(tb, os.CopyFS(folder, archive))
	must(tb, archive.Close())
	return folder
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func open(tb testing.TB, location string, fsys fs.FS, options map[string]string) (*grid.Dataset, error) {
	tb.Helper()
	opener := NewOpener("")
	tb.Cleanup(opener.Close)
	return opener.Open(tb.Context(), location, fsys, options)
}

func variable(tb testing.TB, dataset *grid.Dataset, name string) *grid.Variable {
	tb.Helper()
	i := slices.IndexFunc(dataset.Variables, func(v *grid.Variable) bool { return v.Name == name })
	if i < 0 {
		tb.Fatalf("no variable %s", name)
	}
	return dataset.Variables[i]
}

func wholeBox(v *grid.Variable) grid.Box {
	box := make(grid.Box, len(v.Dims))
	for d, dim := range v.Dims {
		box[d] = grid.Ranges{{Hi: dim.Len}}
	}
	return box
}

// readWhole returns a variable's values, and the warnings of a query that reads it.
func readWhole(tb testing.TB, v *grid.Variable, access grid.Access) (*vec.Vector, []string) {
	tb.Helper()
	memory, values := budget.Unlimited(), new(vec.Vector)
	session := chunks.NewSession(memory)
	reader := session.NewReader(v, access, nil)
	must(tb, reader.Read(tb.Context(), wholeBox(v), values))
	reader.Close()
	warnings := slices.Concat(v.Warnings, session.Close())
	if memory.Used() != 0 {
		tb.Errorf("%d bytes are still reserved", memory.Used())
	}
	return values, warnings
}

// plain returns values as JSON would hold them, but with integers as int64.
func plain(values *vec.Vector) []any {
	all := make([]any, values.Len())
	for i := range all {
		switch v := values.Value(i); {
		case v.Null:
		case v.Type.IsInstant():
			all[i] = v.Type.Calendar.Format(v.Int)
		case v.Type.IsFloat():
			all[i] = v.Float
		case v.Type.Kind == types.String:
			all[i] = v.Text
		case v.Type.Kind == types.Bool:
			all[i] = v.Int == 1
		default:
			all[i] = v.Int
		}
	}
	return all
}

func typed(values []any, float bool) []any {
	values = slices.Clone(values)
	for i, v := range values {
		if number, ok := v.(json.Number); ok && float {
			values[i], _ = number.Float64()
		} else if ok {
			values[i], _ = strconv.ParseInt(number.String(), 10, 64)
		}
	}
	return values
}

func TestFixtures(t *testing.T) {
	fsys := os.DirFS(fixtures(t))
	text, err := fs.ReadFile(fsys, "cases.json")
	must(t, err)
	var cases []fixtureCase
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	decoder.DisallowUnknownFields()
	must(t, decoder.Decode(&cases))
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			dataset, err := open(t, c.Source, fsys, c.Options)
			if c.Error != "" {
				if err == nil || !strings.Contains(err.Error(), c.Error) {
					t.Fatalf("got the error %v, want %q in it", err, c.Error)
				}
				return
			}
			must(t, err)
			c.checkStructure(t, dataset)
			warnings := strings.Join(append(c.checkColumns(t, dataset), dataset.Warnings...), "\n")
			if !strings.Contains(warnings, c.Warning) || c.Warning == "" && warnings != "" {
				t.Errorf("got the warnings %q, want %q", warnings, c.Warning)
			}
		})
	}
}

func (c *fixtureCase) checkColumns(t *testing.T, dataset *grid.Dataset) (warnings []string) {
	for name, column := range c.Columns {
		v := variable(t, dataset, name)
		want := typed(column.Values, v.Type.IsFloat())
		check := func(how string, got *vec.Vector) {
			if got.Type != v.Type || v.Type.String() != column.Type || !reflect.DeepEqual(plain(got), want) {
				t.Errorf("%s, %s: got %s %v, want %s %v", name, how, got.Type, plain(got), column.Type, want)
			}
		}
		for how, access := range map[string]grid.Access{"once": grid.Once, "split": grid.Split, "revisited": grid.Revisited} {
			got, more := readWhole(t, v, access)
			check(how, got)
			warnings = append(warnings, more...)
		}
		if v.Role == grid.Coordinate && len(v.Dims) == 1 {
			got, err := chunks.NewSession(budget.Unlimited()).Axis(t.Context(), v)
			must(t, err)
			check("as an axis", got)
		}
	}
	return warnings
}

func (c *fixtureCase) checkStructure(t *testing.T, dataset *grid.Dataset) {
	tables := map[string]string{}
	for _, table := range dataset.Tables {
		var names []string
		for _, v := range table.Columns {
			if names = append(names, v.Name); !slices.Contains(dataset.Variables, v) && dataset.Arrange == nil {
				t.Errorf("the column %s is not among the dataset's variables", v.Name)
			}
		}
		tables[table.Name] = strings.Join(names, " ")
	}
	if c.Tables != nil && !maps.Equal(tables, c.Tables) {
		t.Errorf("got the tables %q, want %q", tables, c.Tables)
	}
	if c.Groups != nil && !slices.Equal(dataset.Groups, c.Groups) {
		t.Errorf("got the groups %q, want %q", dataset.Groups, c.Groups)
	}
	for name, want := range c.Starts {
		if got := variable(t, dataset, name).Chunks[0].Starts; !slices.Equal(got, want) {
			t.Errorf("the chunks of %s start at %v, want %v", name, got, want)
		}
	}
}
