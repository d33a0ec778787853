package reduce

import "math"

// Moments summarises some pairs (y, x), or some values y, by sums of their distances from a centre.
// Adding to those takes no division, and while the centre is near the means, no digits are lost to a large mean.
type Moments struct {
	N                int64
	Y0, X0           float64 // the centre
	Y, X, YY, XX, XY float64
}

// moveTo measures the same pairs from another centre.
// Here and below, converting a product keeps arm64 from fusing it with a sum, which would round differently.
func (m *Moments) moveTo(y0, x0 float64) {
	dy, dx, n := y0-m.Y0, x0-m.X0, float64(m.N)
	y, x := m.Y-float64(n*dy), m.X-float64(n*dx)
	m.YY -= float64(dy * (m.Y + y))
	m.XX -= float64(dx * (m.X + x))
	m.XY -= float64(dy*m.X) + float64(dx*y)
	m.Y0, m.X0, m.Y, m.X = y0, x0, y, x
}

// Centre moves the centre of at least one pair to their means. What rounding leaves of those stays in Y and X.
func (m *Moments) Centre() {
	share := 1 / float64(m.N)
	m.moveTo(m.Y0+float64(m.Y*share), m.X0+float64(m.X*share))
}

// Join adds other pairs, at least one.
func (m *Moments) Join(o *Moments) {
	if m.N == 0 {
		*m = *o
		return
	}
	n, share := float64(o.N), 1/float64(m.N+o.N)
	y0, x0 := m.Y0+float64((m.Y+o.Y+float64(n*(o.Y0-m.Y0)))*share), m.X0+float64((m.X+o.X+float64(n*(o.X0-m.X0)))*share)
	m.moveTo(y0, x0)
	o.moveTo(y0, x0)
	m.N, m.Y, m.X, m.YY, m.XX, m.XY = m.N+o.N, m.Y+o.Y, m.X+o.X, m.YY+o.YY, m.XX+o.XX, m.XY+o.XY
}

// Swap exchanges y and x.
func (m *Moments) Swap() { m.Y0, m.X0, m.Y, m.X, m.YY, m.XX = m.X0, m.Y0, m.X, m.Y, m.XX, m.YY }

// States holds Moments for each of some cells. Y0 is NaN until a cell has a value.
// Values without partners have nothing of x, and pairs may do without YY or XX.
type States struct {
	N                        []int64
	Y0, X0, Y, X, YY, XX, XY []float64
}

// Swap exchanges y and x.
func (s *States) Swap() { s.Y0, s.X0, s.Y, s.X, s.YY, s.XX = s.X0, s.Y0, s.X, s.Y, s.XX, s.YY }

// Get sets m to the moments of a cell.
func (s *States) Get(i int, m *Moments) {
	*m = Moments{N: s.N[i], Y0: s.Y0[i], Y: s.Y[i]}
	if s.YY != nil {
		m.YY = s.YY[i]
	}
	if s.X != nil {
		m.X0, m.X, m.XY = s.X0[i], s.X[i], s.XY[i]
	}
	if s.XX != nil {
		m.XX = s.XX[i]
	}
}

// Set is the reverse of Get.
func (s *States) Set(i int, m *Moments) {
	s.N[i], s.Y0[i], s.Y[i] = m.N, m.Y0, m.Y
	if s.YY != nil {
		s.YY[i] = m.YY
	}
	if s.X != nil {
		s.X0[i], s.X[i], s.XY[i] = m.X0, m.X, m.XY
	}
	if s.XX != nil {
		s.XX[i] = m.XX
	}
}

// Add adds a pair of numbers to a cell, but not to its count. A cell's first pair is its centre.
// The conversions keep the products from being fused, so that the assembly gives the same bits.
func (s *States) Add(i int, y, x float64) {
	if math.IsNaN(s.Y0[i]) {
		if s.Y0[i] = y; s.X != nil {
			s.X0[i] = x
		}
	}
	y -= s.Y0[i]
	s.Y[i] += y
	if s.YY != nil {
		s.YY[i] += float64(y * y)
	}
	if s.X == nil {
		return
	}
	x -= s.X0[i]
	s.X[i] += x
	s.XY[i] += float64(x * y)
	if s.XX != nil {
		s.XX[i] += float64(x * x)
	}
}

// Layers is values that lie in layers of equal width, with at most one kind of partner.
type Layers[T Float] struct {
	Width  int
	Ys, Xs []T
	Steady []float64 // an x for each layer
	Mask   []uint8
}

// pair returns the pair at a row, which is in some layer, and whether it counts.
func (l *Layers[T]) pair(row, layer int) (y, x float64, taken bool) {
	switch {
	case l.Xs != nil:
		x = float64(l.Xs[row])
	case l.Steady != nil:
		x = l.Steady[layer]
	}
	return float64(l.Ys[row]), x, takes(l.Ys[row], l.Mask, row) && !math.IsNaN(x)
}

// AddLayers adds each layer to the states from first on. As AddEach does, it only takes from the counts.
func AddLayers[T Float](s *States, first int, l *Layers[T]) {
	addLayers(s, first, l, addLayersFast(s, first, l))
}

func addLayers[T Float](s *States, first int, l *Layers[T], from int) {
	for layer := 0; from < l.Width && layer*l.Width < len(l.Ys); layer++ {
		for cell := from; cell < l.Width; cell++ {
			if y, x, taken := l.pair(layer*l.Width+cell, layer); taken {
				s.Add(first+cell, y, x)
			} else {
				s.N[first+cell]--
			}
		}
	}
}

// Lanes is the working memory of Summarise, which takes a run as layers that are one vector wide.
type Lanes struct {
	counts [lanes]int64
	room   [7][lanes]float64
}

const lanes = 8

// Summarise sets m to the moments of values whose partners, if xs is not nil, are those.
func Summarise[T Float](m *Moments, in *Lanes, ys, xs []T, mask []uint8) {
	// mostCancelled is how much of a sum of squares, as a factor, may be due to where the centre is.
	const mostCancelled = 256
	*m = Moments{}
	l := Layers[T]{Ys: ys, Xs: xs, Mask: mask}
	for row := range ys {
		if y, x, taken := l.pair(row, 0); taken {
			measure(m, in, &l, y, x) // from which a constant run is at exactly no distance
			if most := float64(m.N) * (1 - 1.0/mostCancelled); m.Y*m.Y > most*m.YY || m.X*m.X > most*m.XX {
				m.Centre()
				measure(m, in, &l, m.Y0, m.X0)
			}
			return
		}
	}
}

func measure[T Float](m *Moments, in *Lanes, run *Layers[T], y0, x0 float64) {
	*in = Lanes{}
	counts, room := &in.counts, &in.room
	for lane := range lanes {
		room[0][lane], room[1][lane] = y0, x0
	}
	s := States{counts[:], room[0][:], room[1][:], room[2][:], room[3][:], room[4][:], room[5][:], room[6][:]}
	if run.Xs == nil {
		s.X0, s.X, s.XX, s.XY = nil, nil, nil, nil
	}
	n := len(run.Ys) &^ (lanes - 1)
	AddLayers(&s, 0, &Layers[T]{Width: lanes, Ys: run.Ys[:n], Xs: run.Xs, Mask: run.Mask})
	*m = Moments{N: int64(n), Y0: y0, X0: x0}
	for row := n; row < len(run.Ys); row++ {
		if y, x, taken := run.pair(row, 0); taken {
			s.Add(0, y, x)
			m.N++
		}
	}
	for _, skipped := range counts {
		m.N += skipped
	}
	sum := func(l *[lanes]float64) float64 {
		return ((l[0] + l[1]) + (l[2] + l[3])) + ((l[4] + l[5]) + (l[6] + l[7]))
	}
	m.Y, m.X, m.YY, m.XX, m.XY = sum(&room[2]), sum(&room[3]), sum(&room[4]), sum(&room[5]), sum(&room[6])
}
