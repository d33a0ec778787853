package plot

import (
	_ "embed"
	"encoding/binary"
	"image/color"
	"math"
	"slices"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/earth"
	"github.com/ravelsql/ravel/internal/earth/sphere"
)

// coastline is made with Natural Earth, whose data is in the public domain. coast.py writes it, and describes its form.
//
//go:embed coast.bin
var coastline string

var (
	coastColor = color.RGBA{0x30, 0x34, 0x3a, 0xff}
	haloColor  = color.RGBA{0x60, 0x60, 0x60, 0x60} // a thin white, so that the coast shows on dark colours
)

// view is where places are in a picture.
type view interface {
	at(lat, lon float64) point
	// turn is how far to the right a place comes again, or 0.
	turn() float64
	area() box
}

// flat has longitude and latitude as its axes.
type flat struct {
	x, y *scale
	box  box
}

func (v *flat) at(lat, lon float64) point {
	return point{v.x.at(earth.From((v.x.lo+v.x.hi)/2-180, lon)), v.y.at(lat)}
}
func (v *flat) turn() float64 { return v.x.at(v.x.lo+360) - v.x.at(v.x.lo) }
func (v *flat) area() box     { return v.box }

// flatAspect keeps shapes true in the middle of a map.
func flatAspect(x, y *scale) float64 {
	squeeze := max(math.Cos((y.lo+y.hi)/2*earth.Degree), 0.3)
	if x.hi-x.lo > 180 {
		squeeze = 1
	}
	return (y.hi - y.lo) / (x.hi - x.lo) / squeeze
}

// polar is the stereographic view of a pole, with Greenwich below the north one and above the south one.
type polar struct {
	x, y *scale
	sign float64
	box  box
}

func (v *polar) plane(lat, lon float64) (x, y float64) {
	sin, cos := math.Sincos(lon * earth.Degree)
	radius := math.Tan((90 - max(v.sign*lat, -80)) / 2 * earth.Degree)
	return radius * sin, -v.sign * radius * cos
}

func (v *polar) at(lat, lon float64) point {
	x, y := v.plane(lat, lon)
	return point{v.x.at(x), v.y.at(y)}
}
func (*polar) turn() float64 { return 0 }
func (v *polar) area() box   { return v.box }

// unbroken returns the longitudes of an axis so that they have no jump, as they have in a box over the edge of their convention.
func unbroken(lons []float64) []float64 {
	line := sphere.NewLine(lons, earth.Longitude)
	if line.Periodic || len(line.Values) < 2 {
		return lons
	}
	lons = slices.Clone(lons)
	for i, lon := range lons {
		lons[i] = earth.From(line.Values[0]-1e-6, lon)
	}
	return lons
}

// extentOf returns the box around places, which leaves out the widest gap in their longitudes.
func extentOf(lats, lons []float64) earth.Bounds {
	plain, occupied := earth.Nowhere(), [360]bool{}
	for i, lat := range lats {
		if sphere.OnEarth(lat, lons[i]) {
			plain.Add(lat, earth.Wrap(lons[i]))
			occupied[int(earth.From(0, lons[i]))] = true
		}
	}
	if plain.Empty() {
		return earth.Bounds{South: -90, North: 90, West: -180, East: 180}
	}
	start, widest := 0, 0
	for degree, gap := 0, 0; degree < 720; degree++ {
		if gap++; occupied[degree%360] {
			if gap > widest {
				start, widest = degree%360, gap
			}
			gap = 0
		}
	}
	if widest < 60 {
		return plain
	}
	turned := earth.Nowhere()
	for i, lat := range lats {
		if sphere.OnEarth(lat, lons[i]) {
			turned.Add(lat, earth.From(float64(start), lons[i]))
		}
	}
	return turned
}

// beginGlobe begins a map of some places, with a margin as a share of their extent.
// What it returns draws the coast and the axes, over the values.
func (f *figure) beginGlobe(lats, lons []float64, colors coloring, margin float64, mayBePolar bool) (_ view, finish func()) {
	b, double := extentOf(lats, lons), types.Of(types.Float64)
	if mayBePolar && b.East-b.West > 300 && (b.South > 20 && b.North > 75 || b.North < -20 && b.South < -70) {
		return f.beginPolar(lats, lons, colors, math.Copysign(1, b.North))
	}
	pad := margin * max(b.North-b.South, (b.East-b.West)/2)
	if b.South == b.North && b.West == b.East {
		pad = 5
	}
	wide := min(pad, (360-(b.East-b.West))/2)
	x := newScale(quantity{name: "longitude", typ: double}, b.West-wide, b.East+wide, 0)
	if b.East-b.West+2*pad > 345 && b.East <= 180 {
		x.lo, x.hi = -180, 180
	}
	y := newScale(quantity{name: "latitude", typ: double}, max(b.South-pad, -90), min(b.North+pad, 90), 0)
	v := &flat{x, y, f.frame(x, y, colors, flatAspect(x, y))}
	return v, func() { f.axes(x, y, v.box) }
}

func (f *figure) beginPolar(lats, lons []float64, colors coloring, sign float64) (_ view, finish func()) {
	v, b := &polar{sign: sign}, earth.Nowhere()
	for i, lat := range lats {
		if sphere.OnEarth(lat, lons[i]) {
			x, y := v.plane(lat, lons[i])
			b.Add(y, x)
		}
	}
	v.x, v.y = newScale(quantity{}, b.West, b.East, 0.02), newScale(quantity{}, b.South, b.North, 0.02)
	v.box = f.frame(v.x, v.y, colors, (v.y.hi-v.y.lo)/(v.x.hi-v.x.lo))
	return v, func() {
		var lines [][]point
		for lon := 0.0; lon < 360; lon += 30 {
			lines = append(lines, []point{v.at(0, lon), v.at(80*sign, lon)})
		}
		for lat := 10 * sign; math.Abs(lat) < 90; lat += 10 * sign {
			var circle []point
			for lon := 0.0; lon <= 360; lon += 2 {
				circle = append(circle, v.at(lat, lon))
			}
			lines = append(lines, circle)
			if at := v.at(lat, 0); at.y > v.box.top+2*textSize && at.y < v.box.bottom-textSize {
				f.write(caption{text: formatDegrees(lat, 10, earth.Latitude), at: point{at.x + 4, at.y - 8}, size: textSize, color: ink})
			}
		}
		f.lines(clipped(lines, v.box), 0.4, muted)
		f.outline(v.box)
	}
}

func (f *figure) drawCoast(v view) {
	rest, lat, lon := []byte(coastline), int64(0), int64(0)
	next := func() int64 {
		number, size := binary.Varint(rest)
		rest = rest[size:]
		return number
	}
	var lines [][]point
	for len(rest) > 0 {
		line := make([]point, next())
		for i := range line {
			lon += next()
			lat += next()
			line[i] = v.at(float64(lat)/100, float64(lon)/100)
		}
		lines = append(lines, line)
	}
	lines = inView(v, lines)
	f.lines(lines, 1.7, haloColor)
	f.lines(lines, 0.7, coastColor)
}

// inView returns lines without their jumps from one edge of a map to the other, wherever they show.
func inView(v view, lines [][]point) [][]point {
	var all [][]point
	for _, line := range lines {
		for i := 1; i < len(line) && v.turn() > 0; i++ {
			line[i].x -= v.turn() * math.Round((line[i].x-line[i-1].x)/v.turn())
		}
		all = append(all, line)
		for turns := -1.0; turns <= 1 && v.turn() > 0; turns += 2 {
			shifted := slices.Clone(line)
			for i := range shifted {
				shifted[i].x += turns * v.turn()
			}
			all = append(all, shifted)
		}
	}
	return clipped(all, v.area())
}
