package remap

import (
	"math"

	"github.com/ravelsql/ravel/internal/earth"
	"github.com/ravelsql/ravel/internal/earth/sphere"
)

// Mesh is a grid whose cells each have a place of their own.
type Mesh struct {
	// Rows and Columns are set if the cells are a curvilinear grid's, row by row.
	Rows, Columns int
	Place         func(cell int) (lat, lon float64)
	Index         *sphere.Index
}

func (m *Mesh) vector(cell int) sphere.Vector { return sphere.At(m.Place(cell)) }

func (m *Mesh) curvilinear() bool { return m.Rows > 1 && m.Columns > 1 }

// AddNearest gives a place the nearest cell, unless it is further from it than the cell can reach.
func (m *Mesh) AddNearest(w *Weights, lat, lon float64) {
	found := m.Index.Nearest(lat, lon, make([]sphere.Neighbour, 1))
	if !sphere.OnEarth(lat, lon) || len(found) == 0 || found[0].Gap > m.reach(found[0].Cell) {
		w.Add()
		return
	}
	w.Add(Term{found[0].Cell, 1})
}

// reach returns the Gap from a cell's centre to its corners, or a little more.
func (m *Mesh) reach(cell int) float64 {
	if !m.curvilinear() {
		lat, lon := m.Place(cell)
		around := m.Index.Nearest(lat, lon, make([]sphere.Neighbour, 7))
		return around[len(around)-1].Gap
	}
	centre := m.vector(cell)
	longestStep := func(at, length, stride int) (gap float64) {
		for _, step := range [...]int{-1, 1} {
			if at+step >= 0 && at+step < length {
				if to := centre.Gap(m.vector(cell + step*stride)); to > gap {
					gap = to
				}
			}
		}
		return gap
	}
	return 0.35 * (longestStep(cell/m.Columns, m.Rows, m.Columns) + longestStep(cell%m.Columns, m.Columns, 1))
}

// AddLinear interpolates in the four cells around a place or, where cells have no rows and columns, in three.
func (m *Mesh) AddLinear(w *Weights, lat, lon float64) {
	var terms []Term
	if sphere.OnEarth(lat, lon) && m.curvilinear() {
		terms = m.inQuadrilateral(lat, lon)
	} else if sphere.OnEarth(lat, lon) {
		terms = m.inTriangle(lat, lon)
	}
	w.Add(terms...)
}

// inQuadrilateral tries those that touch the nearest cell and then, since a grid may be skewed, the next few.
func (m *Mesh) inQuadrilateral(lat, lon float64) []Term {
	for _, count := range [...]int{1, 8} {
		for _, near := range m.Index.Nearest(lat, lon, make([]sphere.Neighbour, count)) {
			for i := range 4 {
				cells, ok := m.quadrilateral(near.Cell/m.Columns-i/2, near.Cell%m.Columns-i%2)
				if !ok {
					continue
				}
				if s, t, inside := invertBilinear(m.flatten(cells, lat, lon)); inside {
					return []Term{{cells[0], (1 - s) * (1 - t)}, {cells[1], s * (1 - t)}, {cells[2], (1 - s) * t}, {cells[3], s * t}}
				}
			}
		}
	}
	return nil
}

// quadrilateral returns a cell and the three after it. The last column joins the first if it is as close to it as to the one before.
func (m *Mesh) quadrilateral(row, column int) (cells [4]int, ok bool) {
	if row < 0 || row >= m.Rows-1 {
		return cells, false
	}
	left, right := row*m.Columns+(column+m.Columns)%m.Columns, row*m.Columns+(column+1)%m.Columns
	if right < left && (m.Columns < 4 || !(m.vector(left).Gap(m.vector(right)) < 3*m.vector(left).Gap(m.vector(left-1)))) {
		return cells, false
	}
	return [4]int{left, right, left + m.Columns, right + m.Columns}, true
}

// flatten puts cells in a plane whose origin is a place: that of longitude and latitude, as CDO does, except near a pole.
func (m *Mesh) flatten(cells [4]int, lat, lon float64) (corners [4]complex128) {
	polar := false
	for i, cell := range cells {
		cellLat, cellLon := m.Place(cell)
		corners[i] = complex(earth.Wrap(cellLon-lon), cellLat-lat)
		polar = polar || math.Abs(real(corners[i])) > 10 && math.Abs(lat) > 60
	}
	if polar {
		onTangent := tangentAt(lat, lon)
		for i, cell := range cells {
			corners[i] = onTangent(m.vector(cell))
		}
	}
	return corners
}

// tangentAt returns the projection on the plane that touches the sphere at a place, in which great circles are straight.
func tangentAt(lat, lon float64) func(sphere.Vector) complex128 {
	up, east := sphere.At(lat, lon), sphere.At(0, lon+90)
	north := up.Cross(east)
	return func(v sphere.Vector) complex128 {
		height := v.Dot(up)
		if height <= 0 {
			height = math.NaN()
		}
		return complex(v.Dot(east)/height, v.Dot(north)/height)
	}
}

func cross(a, b complex128) float64 { return real(a)*imag(b) - imag(a)*real(b) }

// invertBilinear finds the origin's fractions along a quadrilateral's two directions, by Newton's method.
func invertBilinear(c [4]complex128) (s, t float64, inside bool) {
	const slack = 1e-6
	s, t = 0.5, 0.5
	twist := c[3] - c[2] - c[1] + c[0]
	for range 20 {
		alongS, alongT := c[1]-c[0]+complex(t, 0)*twist, c[2]-c[0]+complex(s, 0)*twist
		miss := c[0] + complex(s, 0)*alongS + complex(t, 0)*(c[2]-c[0])
		ds, dt := cross(miss, alongT)/cross(alongS, alongT), cross(alongS, miss)/cross(alongS, alongT)
		if s, t = s-ds, t-dt; math.Abs(ds)+math.Abs(dt) < 1e-10 {
			return max(0, min(s, 1)), max(0, min(t, 1)), max(math.Abs(s-0.5), math.Abs(t-0.5)) <= 0.5+slack
		}
	}
	return 0, 0, false
}

// inTriangle finds the Delaunay triangle around a place: of all that hold it, the one whose corners' weighted gaps are least.
func (m *Mesh) inTriangle(lat, lon float64) (best []Term) {
	for _, count := range [...]int{12, 40} {
		near, onTangent := m.Index.Nearest(lat, lon, make([]sphere.Neighbour, count)), tangentAt(lat, lon)
		if len(near) > 0 && near[0].Gap < 1e-20 {
			return []Term{{near[0].Cell, 1}}
		}
		flat, least := make([]complex128, len(near)), math.Inf(1)
		for i := range near {
			flat[i] = onTangent(m.vector(near[i].Cell))
			for j := range i {
				for k := range j {
					a, b, c := cross(flat[j], flat[k]), cross(flat[k], flat[i]), cross(flat[i], flat[j])
					a, b, c = a/(a+b+c), b/(a+b+c), c/(a+b+c)
					if cost := a*near[i].Gap + b*near[j].Gap + c*near[k].Gap; min(a, b, c) >= -1e-9 && cost < least {
						least, best = cost, append(best[:0], Term{near[i].Cell, a}, Term{near[j].Cell, b}, Term{near[k].Cell, c})
					}
				}
			}
		}
		if best != nil {
			break
		}
	}
	return best
}
