// Package remap computes the weights that take a grid's values to other places, and applies them.
package remap

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/ravelsql/ravel/internal/earth"
	"github.com/ravelsql/ravel/internal/earth/sphere"
)

// Term is one cell of the source, or one position on its axis, and its part in a target's value.
type Term struct {
	Source int
	Share  float64
}

// Weights is a sparse matrix, with a row of terms for each target. A target with none is outside the source.
type Weights struct {
	Terms []Term
	ends  []int
}

// Len returns the number of targets.
func (w *Weights) Len() int { return len(w.ends) }

// Of returns a target's terms.
func (w *Weights) Of(target int) []Term {
	if target == 0 {
		return w.Terms[:w.ends[0]]
	}
	return w.Terms[w.ends[target-1]:w.ends[target]]
}

// Add appends a target. A term with no share is dropped, so a missing value there does no harm.
func (w *Weights) Add(terms ...Term) {
	for _, term := range terms {
		if term.Share > 1e-12 {
			w.Terms = append(w.Terms, term)
		}
	}
	w.ends = append(w.ends, len(w.Terms))
}

// rounding is how far apart two degrees may be that are one FLOAT.
const rounding = 2e-5

// Linear interpolates between the two values around each target.
func Linear(source *sphere.Line, targets []float64) *Weights {
	return along(source, targets, func(w *Weights, x float64) {
		below, above, down, up := source.Around(x)
		switch share := down / (down + up); {
		case !math.IsInf(down+up, 0):
			w.Add(Term{int(source.Positions[below]), 1 - share}, Term{int(source.Positions[above]), share})
		case min(down, up) <= rounding:
			w.Add(Term{int(source.Positions[below]), 1})
		default:
			w.Add()
		}
	})
}

// Nearest takes the value of the cell that each target is in.
func Nearest(source *sphere.Line, targets []float64) *Weights {
	return along(source, targets, func(w *Weights, x float64) {
		i, distance := source.Nearest(x)
		cell := source.Cell(i)
		if _, _, down, up := source.Around(x); math.IsInf(down, 0) && distance > source.Values[i]-cell.Lo+rounding ||
			math.IsInf(up, 0) && distance > cell.Hi-source.Values[i]+rounding {
			w.Add()
			return
		}
		w.Add(Term{int(source.Positions[i]), 1})
	})
}

func along(source *sphere.Line, targets []float64, add func(w *Weights, x float64)) *Weights {
	w := new(Weights)
	for _, x := range targets {
		if len(source.Values) == 0 || math.IsNaN(x-x) {
			w.Add()
		} else {
			add(w, x)
		}
	}
	return w
}

// Overlaps weighs the source's cells by their part in each target's area, along one axis.
func Overlaps(source, targets []sphere.Interval, role earth.Role) *Weights {
	type placed struct {
		sphere.Interval
		position int
	}
	turned := func(cell sphere.Interval) sphere.Interval {
		if role == earth.Longitude {
			return shifted(cell, earth.From(0, cell.Lo)-cell.Lo)
		}
		return cell
	}
	var cells []placed
	var widest float64
	for i, cell := range source {
		if cell = turned(cell); cell.Lo < cell.Hi {
			cells, widest = append(cells, placed{cell, i}), max(widest, cell.Hi-cell.Lo)
			if role == earth.Longitude {
				cells = append(cells, placed{shifted(cell, -360), i}, placed{shifted(cell, 360), i})
			}
		}
	}
	slices.SortFunc(cells, func(a, b placed) int { return cmp.Compare(a.Lo, b.Lo) })
	w := new(Weights)
	var terms []Term
	for _, target := range targets {
		target, terms = turned(target), terms[:0]
		for i := sort.Search(len(cells), func(i int) bool { return cells[i].Lo >= target.Lo-widest }); i < len(cells) && cells[i].Lo < target.Hi; i++ {
			if both := (sphere.Interval{Lo: max(cells[i].Lo, target.Lo), Hi: min(cells[i].Hi, target.Hi)}); both.Hi-both.Lo > 1e-9 {
				terms = append(terms, Term{cells[i].position, both.Measure(role) / target.Measure(role)})
			}
		}
		w.Add(terms...)
	}
	return w
}

func shifted(cell sphere.Interval, by float64) sphere.Interval {
	return sphere.Interval{Lo: cell.Lo + by, Hi: cell.Hi + by}
}

// Paired returns the weights of places, from those of their latitudes and of their longitudes.
// The source's cells are numbered row by row.
func Paired(lats, lons *Weights, columns int) *Weights {
	w := &Weights{Terms: make([]Term, 0, 2*len(lats.Terms)), ends: make([]int, 0, lats.Len())}
	var terms []Term
	for target := range lats.Len() {
		terms = terms[:0]
		for _, row := range lats.Of(target) {
			for _, column := range lons.Of(target) {
				terms = append(terms, Term{row.Source*columns + column.Source, row.Share * column.Share})
			}
		}
		w.Add(terms...)
	}
	return w
}
