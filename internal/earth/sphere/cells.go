// Package sphere measures grids on a round Earth: the bounds and areas of their cells, and the cells nearest to a place.
package sphere

import (
	"cmp"
	"math"
	"slices"

	"github.com/ravelsql/ravel/internal/earth"
)

// Interval is the extent of a cell along an axis, in degrees, with Lo no more than Hi. It is NaN if the cell has no place.
type Interval struct{ Lo, Hi float64 }

// Line is an axis in ascending order.
type Line struct {
	Values    []float64 // longitudes go on past a full turn, so that they ascend too
	Positions []int32   // of each value on the axis
	// Periodic is set if longitudes go all round: the step from the last to the first is like the others.
	Periodic bool
	role     earth.Role
}

// NewLine sorts an axis, without its NaNs and repeats. Longitudes start after the widest gap between them.
func NewLine(axis []float64, role earth.Role) *Line {
	l, west := &Line{role: role}, math.Inf(1)
	for i, value := range axis {
		if !math.IsNaN(value - value) {
			l.Positions, west = append(l.Positions, int32(i)), min(west, value)
		}
	}
	value := func(position int32) float64 {
		if role == earth.Longitude {
			return earth.From(west, axis[position])
		}
		return axis[position]
	}
	slices.SortStableFunc(l.Positions, func(a, b int32) int { return cmp.Compare(value(a), value(b)) })
	l.Positions = slices.CompactFunc(l.Positions, func(a, b int32) bool { return value(a) == value(b) })
	for _, position := range l.Positions {
		l.Values = append(l.Values, value(position))
	}
	if role == earth.Longitude && len(l.Values) > 1 {
		l.openAtWidestGap()
	}
	return l
}

func (l *Line) openAtWidestGap() {
	n := len(l.Values)
	start, widest, second := 0, l.Values[0]+360-l.Values[n-1], 0.0
	for i := 1; i < n; i++ {
		gap := l.Values[i] - l.Values[i-1]
		if second = max(second, min(gap, widest)); gap > widest {
			start, widest = i, gap
		}
	}
	if l.Periodic = widest < 1.5*second; !l.Periodic {
		for i := range start {
			l.Values[i] += 360
		}
		l.Values, l.Positions = slices.Concat(l.Values[start:], l.Values[:start]), slices.Concat(l.Positions[start:], l.Positions[:start])
	}
}

// Cell returns the extent of the i-th value: halfway to its neighbours, and as far again at an end.
func (l *Line) Cell(i int) Interval {
	last := len(l.Values) - 1
	if last == 0 {
		return Interval{l.Values[0], l.Values[0]}
	}
	before, after := 2*l.Values[0]-l.Values[1], 2*l.Values[last]-l.Values[last-1]
	if l.Periodic {
		before, after = l.Values[last]-360, l.Values[0]+360
	}
	if i > 0 {
		before = l.Values[i-1]
	}
	if i < last {
		after = l.Values[i+1]
	}
	cell := Interval{(before + l.Values[i]) / 2, (l.Values[i] + after) / 2}
	if l.role != earth.Latitude {
		return cell
	}
	// The last row of a Gaussian grid is three quarters of a step from the pole, and reaches it.
	if i == 0 && before < -90-(cell.Hi-cell.Lo)/100 {
		cell.Lo = -90
	}
	if i == last && after > 90+(cell.Hi-cell.Lo)/100 {
		cell.Hi = 90
	}
	return Interval{max(cell.Lo, -90), min(cell.Hi, 90)}
}

// Midpoints returns the cells of an axis that has no bounds. A repeat, such as 360 after 0, has no width.
func Midpoints(axis []float64, role earth.Role) []Interval {
	cells, line := make([]Interval, len(axis)), NewLine(axis, role)
	for i, value := range axis {
		cells[i] = Interval{value, value}
	}
	for i, position := range line.Positions {
		cells[position] = line.Cell(i)
	}
	return cells
}

// Bounded returns the cells of an axis from its two bounds for each value.
func Bounded(axis, bounds []float64, role earth.Role) []Interval {
	cells := make([]Interval, len(axis))
	for i, value := range axis {
		lo, hi := min(bounds[2*i], bounds[2*i+1]), max(bounds[2*i], bounds[2*i+1])
		if role == earth.Latitude {
			lo, hi = max(lo, -90), min(hi, 90)
		} else if hi-lo > 180 && hi-lo < 360 && (len(axis) > 1 || value < lo || value > hi) { // 359.5 to 0.5
			lo, hi = hi-360, lo
		}
		cells[i] = Interval{lo, hi}
	}
	return cells
}

// Measure returns the cell's part in an area on the unit sphere, which is a latitude's times a longitude's.
func (c Interval) Measure(role earth.Role) float64 {
	if role == earth.Longitude {
		return (c.Hi - c.Lo) * earth.Degree
	}
	return 2 * math.Cos((c.Hi+c.Lo)/2*earth.Degree) * math.Sin((c.Hi-c.Lo)/2*earth.Degree)
}
