package features

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sort"
	"strconv"

	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/internal/data/geometry"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/storage/internal/tabular/part"
)

// properties holds the features' properties as JSON, column by column.
type properties struct {
	list   []*property
	byName map[string]*property
	bytes  int
	id     string // of the feature that is being read
}

type property struct {
	name   string
	kind   types.Kind
	rows   []int32
	values []string
}

func (p *properties) set(name string, row int, value string) {
	const overhead = 32
	column := p.byName[name]
	if column == nil {
		if column = (&property{name: name}); p.byName == nil {
			p.byName = map[string]*property{}
		}
		p.byName[name], p.list, p.bytes = column, append(p.list, column), p.bytes+len(name)
	}
	switch kind := kindOf(value); {
	case kind == types.Null:
		return
	case column.kind == types.Null || column.kind == kind:
		column.kind = kind
	case types.Of(kind).IsNumeric() && types.Of(column.kind).IsNumeric():
		column.kind = types.Float64
	default:
		column.kind = types.String
	}
	column.rows, column.values, p.bytes = append(column.rows, int32(row)), append(column.values, value), p.bytes+len(value)+overhead
}

// endRow makes the feature's own id a property, unless it has one of that name.
func (p *properties) endRow(row int) {
	if own := p.byName["id"]; p.id != "" && (own == nil || len(own.rows) == 0 || int(own.rows[len(own.rows)-1]) != row) {
		p.set("id", row, p.id)
	}
	p.id = ""
}

func kindOf(value string) types.Kind {
	switch value[0] {
	case 'n':
		return types.Null
	case 't', 'f':
		return types.Bool
	case '"', '{', '[':
		return types.String
	}
	if _, err := strconv.ParseInt(value, 10, 64); err == nil {
		return types.Int64
	}
	return types.Float64
}

func (p *properties) columns() (columns []part.Column) {
	for _, column := range p.list {
		columns = append(columns, part.Column{Name: column.name, Type: types.Of(column.kind)})
	}
	return columns
}

func (p *properties) fill(_ context.Context, index, first int, dst *vec.Vector) error {
	column := p.list[index]
	i := sort.Search(len(column.rows), func(i int) bool { return int(column.rows[i]) >= first })
	for ; i < len(column.rows) && int(column.rows[i]) < first+dst.Len(); i++ {
		// The survey has found each value to be valid, and of the column's kind.
		text := column.values[i]
		value := types.Value{Text: text}
		switch {
		case column.kind == types.Bool:
			value = types.BoolValue(text == "true")
		case column.kind == types.Int64:
			value.Int, _ = strconv.ParseInt(text, 10, 64)
		case column.kind == types.Float64:
			value.Float, _ = strconv.ParseFloat(text, 64)
		case text[0] == '"':
			_ = json.Unmarshal([]byte(text), &value.Text)
		}
		dst.Set(int(column.rows[i])-first, value)
	}
	return nil
}

// object is a GeoJSON geometry.
type object struct {
	Type        string
	Coordinates json.RawMessage
	Geometries  []object
}

func decodeGeoJSON(encoded []byte) (*geometry.Geometry, error) {
	var o *object
	if encoded = bytes.TrimLeft(encoded, ", \t\r\n"); len(encoded) == 0 {
		return nil, nil
	}
	if err := json.Unmarshal(encoded, &o); err != nil {
		return nil, errors.New("its geometry is not an object with a type and coordinates")
	} else if o == nil {
		return nil, nil
	}
	g, err := o.geometry(0)
	return &g, err
}

func (o *object) geometry(depth int) (g geometry.Geometry, err error) {
	for g.Kind = geometry.Point; g.Kind.String() != o.Type; g.Kind++ {
		if g.Kind == geometry.Collection {
			return g, fmt.Errorf("there is no type of geometry %q", o.Type)
		}
	}
	if g.Kind != geometry.Collection {
		c := &coordinates{rest: o.Coordinates}
		if g = c.geometry(g.Kind); c.broken {
			err = fmt.Errorf("its coordinates are not those of a %s", g.Kind)
		}
		return g, err
	}
	if depth == limits.GeometryDepth {
		return g, fmt.Errorf("collections are nested more than %d deep", limits.GeometryDepth)
	}
	g.Parts = make([]geometry.Geometry, len(o.Geometries))
	for i := 0; i < len(g.Parts) && err == nil; i++ {
		g.Parts[i], err = o.Geometries[i].geometry(depth + 1)
	}
	return g, err
}

// coordinates reads nested arrays of numbers, which are known to be JSON.
type coordinates struct {
	rest   []byte
	broken bool
}

func (c *coordinates) accept(b byte) bool {
	for len(c.rest) > 0 && (c.rest[0] <= ' ' || c.rest[0] == ',') {
		c.rest = c.rest[1:]
	}
	if len(c.rest) == 0 || c.rest[0] != b {
		return false
	}
	c.rest = c.rest[1:]
	return true
}

func (c *coordinates) array(item func()) {
	c.broken = c.broken || !c.accept('[')
	for !c.broken && !c.accept(']') {
		item()
	}
}

// place appends a position to a path, unless it is empty. It drops the height.
func (c *coordinates) place(path []geometry.XY) []geometry.XY {
	var numbers [3]float64
	n := 0
	c.array(func() {
		end := max(0, slices.IndexFunc(c.rest, func(b byte) bool { return b <= ' ' || b == ',' || b == ']' }))
		number, err := strconv.ParseFloat(string(c.rest[:end]), 64)
		numbers[min(n, 2)], n, c.rest, c.broken = number, n+1, c.rest[end:], err != nil && n < 2 || end == 0
	})
	if c.broken = c.broken || n == 1; n == 0 {
		return path
	}
	return append(path, geometry.XY{X: numbers[0], Y: numbers[1]})
}

func (c *coordinates) geometry(kind geometry.Kind) geometry.Geometry {
	g := geometry.Geometry{Kind: kind}
	addPath := func() {
		var path []geometry.XY
		if kind == geometry.Point {
			path = c.place(nil)
		} else {
			c.array(func() { path = c.place(path) })
		}
		if path != nil {
			g.Paths = append(g.Paths, path)
		}
	}
	switch kind {
	case geometry.Point, geometry.LineString:
		addPath()
	case geometry.Polygon:
		c.array(addPath)
	default:
		c.array(func() { g.Parts = append(g.Parts, c.geometry(kind.Member())) })
	}
	return g
}
