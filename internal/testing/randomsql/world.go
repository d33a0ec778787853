// Package randomsql makes random grids, and random queries over them that each
// have one right answer. Its tests require that answer however a query is run,
// and .ci/differential.py compares it with DuckDB's.
//
// Numbers are small multiples of a quarter, so their sums and products are exact
// in any order. What is not exact, such as a mean, is never compared, grouped or
// sorted. No expression can fail, since whether it does may depend on the plan.
package randomsql

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ravelsql/ravel/internal/data/calendar"
)

// World is some grids that share axes in part, and small tables of values from those axes.
type World struct {
	grids, tables []*grid
	cells         int
	calendar      calendar.Calendar
}

type grid struct {
	name      string
	dims      []string
	lengths   map[string]int
	calendar  calendar.Calendar
	variables []*variable // coordinates first
}

// variable holds values of any type as numbers, with NaN for a missing one.
type variable struct {
	name   string
	dims   []string
	form   form
	values []float64
	// axis names the axis that the values come from, if they do.
	axis      string
	auxiliary bool
}

// axis is the values that a dimension's coordinates are drawn from.
type axis struct {
	name        string
	form        form
	first, step float64
}

// dice makes the random choices.
type dice struct{ *rand.Rand }

func newDice(seed, stream uint64) dice { return dice{rand.New(rand.NewPCG(seed, stream))} }

func (d dice) percent(p int) bool        { return d.IntN(100) < p }
func (d dice) between(lo, hi int) int    { return lo + d.IntN(hi-lo+1) }
func (d dice) oneOf(of ...string) string { return pick(d, of) }
func pick[T any](d dice, items []T) T    { return items[d.IntN(len(items))] }
func where[T any](items []T, test func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !test(item) })
}

// some returns up to n of the items, in a random order.
func some[S ~[]T, T any](d dice, items S, n int) S {
	items = slices.Clone(items)
	d.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	return items[:min(n, len(items))]
}

func each[T, U any](items []T, f func(T) U) (mapped []U) {
	for _, item := range items {
		mapped = append(mapped, f(item))
	}
	return mapped
}

// NewWorld returns the world of a seed, whose largest grids have about so many cells.
func NewWorld(seed uint64, cells int) *World {
	d, w := newDice(seed, 0), &World{cells: cells}
	axes := some(d, []axis{
		{"t", formTime, -48, pick(d, []float64{6, 24, 24 * 17})},
		{"x", formFloat64, -2.5, 1.25},
		{"y", pick(d, []form{formFloat32, formFloat64}), -1, 0.5},
		{"z", form(d.between(int(formInt8), int(formUint64))), 0, 1},
		{"m", formText, 0, 1},
		{"s", formDuration, 0, 6},
		{"i", formPosition, 0, 1},
	}, 4)
	for n, rank := range []int{3, d.between(2, 4), d.between(1, 3), d.between(0, 2)} {
		chosen := slices.Clone(axes[:rank])
		if d.percent(40) {
			chosen = some(d, axes, rank)
		}
		w.grids = append(w.grids, d.grid(fmt.Sprint("g", n), chosen, cells))
	}
	for n := range 2 {
		w.tables = append(w.tables, d.table(fmt.Sprint("p", n), axes))
	}
	return w
}

// SetCalendar makes the world's times count in a calendar. DuckDB has only the Gregorian.
func (w *World) SetCalendar(c calendar.Calendar) {
	w.calendar = c
	for _, g := range slices.Concat(w.grids, w.tables) {
		g.calendar = c
	}
}

func (d dice) grid(name string, axes []axis, cells int) *grid {
	g := &grid{name: name, lengths: map[string]int{}}
	side := math.Pow(float64(cells), 1/float64(max(len(axes), 2)))
	for _, a := range axes {
		length := max(1, int(side*(0.6+0.7*d.Float64())))
		if d.percent(4) {
			length = pick(d, []int{0, 1, 1, 1, 1, 2, 2, 2})
		}
		coordinate := d.coordinate(a, length)
		g.dims, g.lengths[a.name], g.variables = append(g.dims, a.name), len(coordinate.values), append(g.variables, coordinate)
	}
	forms := []form{pick(d, []form{formFloat32, formFloat64}), form(d.between(int(formInt8), int(formUint64)))}
	for range 4 {
		forms = append(forms, form(d.IntN(int(formPosition))))
	}
	for n, form := range forms {
		v := &variable{name: fmt.Sprint("v", n), dims: g.dims, form: form}
		if n >= 3 && len(g.dims) > 1 { // transposed, and perhaps broadcast
			v.dims = some(d, g.dims, d.between(1, len(g.dims)))
			v.auxiliary = len(v.dims) < len(g.dims) && d.percent(60)
		}
		v.values = d.values(form, g.cells(v.dims))
		g.variables = append(g.variables, v)
	}
	if len(g.dims) > 2 && d.percent(50) {
		g.variables[len(g.variables)-1] = d.place(g)
	}
	return g
}

// placeName is that of a coordinate of two dimensions.
const placeName = "place"

// place returns a coordinate that mostly tells the cells of two dimensions apart, as a curvilinear grid's do.
func (d dice) place(g *grid) *variable {
	first := d.IntN(len(g.dims) - 1)
	v := &variable{name: placeName, dims: g.dims[first : first+2], form: pick(d, []form{formFloat32, formFloat64}), auxiliary: true}
	v.values = each(d.Perm(g.cells(v.dims)), v.form.nth)
	for len(v.values) > 0 && d.percent(35) {
		v.values[d.IntN(len(v.values))] = pick(d, []float64{math.NaN(), v.values[0]})
	}
	return v
}

// coordinate returns a stretch of an axis: in order or not, with repeated and missing values or not.
func (d dice) coordinate(a axis, length int) *variable {
	v := &variable{name: a.name, dims: []string{a.name}, form: a.form, axis: a.name}
	if a.form <= formUint64 {
		length = min(length, fill-2)
	}
	start := pick(d, []int{0, 0, 0, 1, 2})
	if a.form == formPosition {
		start = 0
	}
	for i := range length {
		v.values = append(v.values, a.first+a.step*float64(start+i))
	}
	if a.form == formPosition || length < 2 {
		return v
	}
	if d.percent(25) {
		slices.Reverse(v.values)
	} else if d.percent(20) {
		v.values = some(d, v.values, length)
	}
	if d.percent(15) {
		v.values[d.IntN(length)] = pick(d, v.values)
	}
	for a.form.canBeMissing() && d.percent(15) {
		v.values[d.IntN(length)] = math.NaN()
	}
	return v
}

func (d dice) values(f form, n int) []float64 {
	values, missing, spread := make([]float64, n), pick(d, []int{0, 0, 0, 10, 10, 30, 30, 90}), pick(d, []int{3, 12, 60})
	for i := range values {
		if values[i] = f.nth(d.IntN(spread)); f.canBeMissing() && d.percent(missing) {
			values[i] = math.NaN()
		}
	}
	if d.percent(15) { // a blank stretch, whose chunks a store can leave out
		blank := pick(d, []float64{0, emptyWord})
		if f.canBeMissing() && blank != 0 {
			blank = math.NaN()
		} else if f == formBool {
			blank = 0
		}
		copy(values[d.IntN(n/2+1):], slices.Repeat([]float64{blank}, n/2))
	}
	return values
}

// table returns a few stations or regions: two columns of values from each axis, and some others.
func (d dice) table(name string, axes []axis) *grid {
	rows := d.between(1, 9)
	g := d.grid(name, []axis{{"n", formPosition, 0, 1}}, rows*rows)
	for _, a := range axes {
		for n := range 2 {
			v := &variable{name: fmt.Sprint(a.name, n), dims: g.dims, form: a.form, axis: a.name}
			if a.form == formPosition {
				v.form = formInt32
			}
			for range g.cells(g.dims) {
				value := a.first + a.step*float64(2*n+d.IntN(5))
				if v.form.canBeMissing() && d.percent(8) {
					value = math.NaN()
				}
				v.values = append(v.values, value)
			}
			g.variables = append(g.variables, v)
		}
	}
	return g
}

func (g *grid) shape(dims []string) []int {
	return append([]int{}, each(dims, func(dim string) int { return g.lengths[dim] })...)
}

func (g *grid) cells(dims []string) int { return product(g.shape(dims)) }

func product(shape []int) int {
	cells := 1
	for _, length := range shape {
		cells *= length
	}
	return cells
}

// indexOf returns the position, along each dimension, of a cell in C order.
func indexOf(cell int, shape []int) []int {
	index := make([]int, len(shape))
	for d, length := range slices.Backward(shape) {
		index[d], cell = cell%length, cell/length
	}
	return index
}

// at returns a variable's value at an index over dims, which include its own. Past the edge it is 0.
func (g *grid) at(v *variable, dims []string, index []int) float64 {
	cell := 0
	for _, dim := range v.dims {
		position := index[slices.Index(dims, dim)]
		if position >= g.lengths[dim] {
			return 0
		}
		cell = cell*g.lengths[dim] + position
	}
	return v.values[cell]
}

// isKey reports whether no two cells have the same coordinates.
func (g *grid) isKey() bool {
	return !slices.ContainsFunc(g.variables[:len(g.dims)], func(v *variable) bool {
		literals := slices.Sorted(slices.Values(each(v.values, v.form.literal)))
		return len(slices.Compact(literals)) < len(v.values)
	})
}
