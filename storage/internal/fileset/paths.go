package fileset

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/calendar"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/storage/internal/assemble"
	"github.com/ravelsql/ravel/storage/internal/chunks"
	"github.com/ravelsql/ravel/storage/internal/source"
)

const filename = "filename"

// pathColumn is a column that the files' paths give, with a value for each file.
type pathColumn struct {
	name   string
	values *vec.Vector
	// yields is set if nobody asked for it, so that a variable of its name takes its place.
	yields bool
}

func (c *pathColumn) variable() *grid.Variable {
	return &grid.Variable{Name: c.name, Role: grid.Coordinate, Hidden: c.name == filename, Type: c.values.Type, Stored: "in the path", Seekable: true}
}

func (c *pathColumn) clash(file string) error {
	return fault.New(fault.ErrQuery, "%s has a column named %s already; give {%[2]s} in the path another name", file, c.name)
}

// pathColumns returns those of Hive's folders, such as year=2020, then those that a pattern names, then filename.
func pathColumns(places []source.Location) (columns []*pathColumn) {
	texts, names := map[string][]string{}, make([]string, len(places))
	add := func(file int, name, text string, yields bool) {
		if texts[name] == nil {
			texts[name], columns = make([]string, len(places)), append(columns, &pathColumn{name: name, yields: yields})
		}
		texts[name][file] = text
	}
	for i, place := range places {
		names[i] = place.Name
		folders := place.Name[:strings.LastIndexByte(place.Name, '/')+1]
		for folder := range strings.SplitSeq(folders, "/") {
			if name, text, found := strings.Cut(folder, "="); found && name != "" && name != filename {
				add(i, name, hiveText(text), true)
			}
		}
		for _, field := range place.Fields {
			add(i, field.Name, field.Text, false)
		}
	}
	for _, column := range columns {
		column.values = typed(texts[column.name])
	}
	if texts[filename] != nil {
		return columns
	}
	return append(columns, &pathColumn{filename, vec.From(types.Of(types.String), names...), true})
}

func hiveText(text string) string {
	if text == "__HIVE_DEFAULT_PARTITION__" || text == "NULL" {
		return ""
	}
	if unescaped, err := url.PathUnescape(text); err == nil {
		return unescaped
	}
	return text
}

// typed makes whole numbers or dates of texts, if all would be written back as they are. An empty one is NULL.
func typed(texts []string) *vec.Vector {
	for _, kind := range []types.Kind{types.Int64, types.Date, types.String} {
		values := vec.New(types.Of(kind), len(texts))
		ok := true
		for i := 0; i < len(texts) && ok; i++ {
			value := types.Value{Text: texts[i], Null: texts[i] == ""}
			switch {
			case value.Null:
			case kind == types.Int64:
				value.Int, _ = strconv.ParseInt(value.Text, 10, 64)
				ok = strconv.FormatInt(value.Int, 10) == value.Text
			case kind == types.Date:
				value.Int, _ = calendar.Proleptic.ParseInstant(value.Text)
				ok = string(calendar.Proleptic.Fields(value.Int).AppendDate(nil)) == value.Text
			}
			values.Set(i, value)
		}
		if ok {
			return values
		}
	}
	return nil // any text is a String
}

// Files implements grid.Set.
func (s *set) Files() *grid.Dataset {
	table := &grid.Table{Dims: []*grid.Dim{{Name: "file", Len: len(s.Places)}}}
	for _, column := range s.columns {
		v := column.variable()
		v.Dims, v.Chunks, v.Cells, v.Axis = table.Dims, assemble.Unchunked(table.Dims), chunks.Listed{Values: column.values}, grid.NewLazy[*vec.Vector]()
		table.Columns = append(table.Columns, v)
	}
	return &grid.Dataset{Variables: table.Columns, Tables: []*grid.Table{table}}
}

// splits reports whether some pieces leave out a file that no column of the path, but filename, tells from them.
func (s *set) splits(pieces []*piece) bool {
	if len(pieces) == len(s.Places) {
		return false
	}
	keyOf := func(file int) (key string) {
		for _, column := range s.columns {
			if column.name != filename {
				key += strconv.Quote(column.values.Value(file).String())
			}
		}
		return key
	}
	left := map[string]int{}
	for i := range s.Places {
		left[keyOf(i)]++
	}
	for _, p := range pieces {
		left[keyOf(p.number)]--
	}
	return slices.ContainsFunc(pieces, func(p *piece) bool { return left[keyOf(p.number)] > 0 })
}
