package plot

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/earth"
)

// quantity is a dimension or a variable, with its values as numbers.
type quantity struct {
	name        string
	label       string // in a legend, if it is not the name
	typ         types.Type
	attrs       types.Attrs
	values      []float64
	logarithmic bool     // values holds their logarithms to base 10
	categories  []string // what the values 0, 1, … stand for
}

func (q quantity) units() string { return q.attrs.Text("units") }

// role says whether the quantity is a latitude or a longitude in degrees.
func (q quantity) role() earth.Role {
	if !q.typ.IsNumeric() || earth.InRadians(q.attrs) {
		return earth.Neither
	}
	return earth.RoleOf(q.name, q.attrs)
}

// title is the variable's description, with its name.
func (q quantity) title() string {
	if long := q.attrs.Text("long_name"); long != "" && !strings.EqualFold(long, q.name) {
		return q.name + ": " + long
	}
	return q.name
}

// span returns the least and the greatest value, or +Inf and -Inf if there are none.
func span(values []float64) (lo, hi float64) {
	lo, hi = math.Inf(1), math.Inf(-1)
	for _, value := range values {
		if value < lo {
			lo = value
		}
		if value > hi {
			hi = value
		}
	}
	return lo, hi
}

// sorted returns the indexes of the values that are not missing, in ascending order of value.
func (q quantity) sorted() (order []int) {
	for i, value := range q.values {
		if !math.IsNaN(value) {
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(q.values[a], q.values[b]) })
	return order
}

type direction int

// The directions, in the order of their claim to a map's vertical axis.
const (
	east direction = iota
	later
	unknown
	north
	up
	down
)

// compass says which way a coordinate grows, by the CF conventions or else by its name.
func compass(name string, attrs types.Attrs) direction {
	role := earth.RoleOf(name, attrs)
	name, units := strings.ToLower(name), strings.ToLower(attrs.Text("units"))
	positive, axis := strings.ToLower(attrs.Text("positive")), attrs.Text("axis")
	switch {
	case role == earth.Longitude || axis == "X" || slices.Contains([]string{"x", "rlon", "west_east"}, name):
		return east
	case role == earth.Latitude || axis == "Y" || slices.Contains([]string{"y", "rlat", "south_north"}, name):
		return north
	case positive == "down" || positive == "" && (name == "depth" || slices.Contains([]string{"pa", "hpa", "mb", "mbar", "millibar", "millibars", "dbar"}, units)):
		return down
	case positive == "up" || axis == "Z":
		return up
	default:
		return unknown
	}
}

func (q quantity) direction() direction {
	if q.typ.IsInstant() || q.typ.Kind == types.Duration {
		return later
	}
	return compass(q.name, q.attrs)
}
