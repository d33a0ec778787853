package sinktest

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/aggregate"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// Column returns a column that is named after its kind.
func Column(kind types.Kind) *plan.Column {
	return &plan.Column{Name: types.Of(kind).String(), Type: types.Of(kind)}
}

// Call returns the call of an aggregate.
func Call(tb testing.TB, name string, args ...plan.Expr) *plan.AggCall {
	tb.Helper()
	call, err := aggregate.Bind(name, args)
	if err != nil {
		tb.Fatal(err)
	}
	return call
}

// Table returns a node that has a column of each kind.
func Table(kinds ...types.Kind) *plan.Values {
	table := new(plan.Values)
	for _, kind := range kinds {
		table.Out = append(table.Out, Column(kind))
	}
	return table
}

// RandomTiles returns n tiles, some of them masked, whose vectors vary along random
// dimensions. value makes the values of a column.
func RandomTiles(random *rand.Rand, n int, columns []*plan.Column, value func(column int) types.Value) []*vec.Batch {
	tiles := make([]*vec.Batch, n)
	for i := range tiles {
		tile := &vec.Batch{Shape: make(vec.Shape, 1+random.IntN(3))}
		for d := range tile.Shape {
			tile.Shape[d] = 1 + random.IntN(7)
		}
		for c, column := range columns {
			tile.Cols = append(tile.Cols, RandomVector(random, tile.Shape, column.Type, func() types.Value { return value(c) }))
		}
		if random.IntN(3) == 0 {
			tile.Mask = RandomVector(random, tile.Shape, types.Of(types.Bool), func() types.Value { return types.BoolValue(random.IntN(3) > 0) })
		}
		tiles[i] = tile
	}
	return tiles
}

// RandomVector returns a vector that varies along random dimensions of a tile.
func RandomVector(random *rand.Rand, shape vec.Shape, t types.Type, value func() types.Value) *vec.Vector {
	dims := OneOf(random, shape.All(), vec.Dims(random.Uint32())&shape.All())
	v := vec.New(t, shape.Cells(dims))
	for at := range v.Len() {
		v.Set(at, value())
	}
	v.Dims = dims
	return v
}

// RandomValue returns one of about `spread` values, or now and then NULL or an extreme.
func RandomValue(random *rand.Rand, t types.Type, spread int) types.Value {
	n, extreme := random.IntN(spread)-spread/2, random.IntN(20) == 0
	switch {
	case random.IntN(10) == 0:
		return types.NullOf(t)
	case t.Kind == types.Bool:
		return types.BoolValue(n%2 == 0)
	case t.Kind == types.String:
		letters := []byte(strings.Repeat("shared", n&3))
		for n = random.IntN(spread); n > 0; n /= 4 {
			letters = append(letters, "\x00a\xffb"[n%4])
		}
		return types.TextValue(string(letters))
	case t.IsFloat() && extreme:
		return types.Value{Type: t, Float: []float64{math.Inf(1), math.Inf(-1), math.Copysign(0, -1), 0x1p-140}[n&3]}
	case t.IsFloat():
		return types.Value{Type: t, Float: float64(n) / 4}
	case extreme:
		return types.Value{Type: t, Int: math.MaxInt64 + int64(n&1)}
	default:
		return types.Value{Type: t, Int: int64(n)}
	}
}

// CompareValues is the plain definition of a key's order.
func CompareValues(key plan.SortKey, a, b types.Value) int {
	switch {
	case a.Null && b.Null:
		return 0
	case a.Null && key.NullsFirst, b.Null && !key.NullsFirst:
		return -1
	case a.Null || b.Null:
		return 1
	case key.Desc:
		a, b = b, a
	}
	if a.Type.Kind == types.Uint64 {
		return cmp.Compare(uint64(a.Int), uint64(b.Int))
	}
	return cmp.Or(cmp.Compare(a.Int, b.Int), cmp.Compare(a.Float, b.Float), cmp.Compare(a.Text, b.Text))
}

// Alike reports whether two values are equal, floats within a relative tolerance.
func Alike(a, b types.Value, tolerance float64) bool {
	switch {
	case a.Null || b.Null:
		return a.Null == b.Null
	case a.Type.IsFloat():
		return a.Float == b.Float || math.Abs(a.Float-b.Float) < tolerance*(1+math.Abs(a.Float))
	default:
		return a.Int == b.Int && a.Text == b.Text
	}
}

// CompareRows orders rows of the given columns by keys that are among them.
func CompareRows(keys []plan.SortKey, columns []*plan.Column, a, b Row) int {
	for _, key := range keys {
		c := slices.IndexFunc(columns, func(column *plan.Column) bool { return column == key.Expr })
		if order := CompareValues(key, a[c], b[c]); order != 0 {
			return order
		}
	}
	return 0
}

// RandomKeys returns n keys among some columns.
func RandomKeys(random *rand.Rand, n int, columns []*plan.Column) []plan.SortKey {
	keys := make([]plan.SortKey, n)
	for k := range keys {
		keys[k] = plan.SortKey{Expr: columns[random.IntN(len(columns))], Desc: random.IntN(2) == 0, NullsFirst: random.IntN(3) == 0}
	}
	return keys
}

// Grid returns the columns time, lat, lon and value, and a tile of 32 by 1024 cells for each time.
func Grid(times int, value func(cell int) float32) (*plan.Values, []*vec.Batch) {
	table, shape := Table(types.Timestamp, types.Float64, types.Float64, types.Float32), vec.Shape{1, 32, 1024}
	axis := func(d int) *vec.Vector {
		v := vec.New(table.Out[d].Type, shape[d])
		for i := range v.Len() {
			v.Set(i, types.FloatValue(float64(i)/4))
		}
		v.Dims = vec.Dim(d)
		return v
	}
	tiles, lat, lon := make([]*vec.Batch, times), axis(1), axis(2)
	for t := range tiles {
		values := vec.New(table.Out[3].Type, shape.Cells(shape.All()))
		for i := range values.Len() {
			vec.Values[float32](values)[i] = value(t*values.Len() + i)
		}
		values.Dims = shape.All()
		tiles[t] = &vec.Batch{Shape: shape, Cols: []*vec.Vector{vec.From(table.Out[0].Type, int64(t)), lat, lon, values}}
	}
	return table, tiles
}

// OneOf returns one of the choices.
func OneOf[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// Noise is a value for a Grid that has no pattern.
func Noise(cell int) float32 { return 250 + float32(rand.NewPCG(uint64(cell), 0).Uint64()>>40)/(1<<18) }
