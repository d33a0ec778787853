package plot

import (
	"image"
	"image/color"
	"math"
	"slices"

	"github.com/ravelsql/ravel/internal/data/geometry"
	"github.com/ravelsql/ravel/internal/earth/shape"
	"github.com/ravelsql/ravel/internal/earth/sphere"
)

// colorAt returns a row's colour: that of the first series if there is no value to draw, and white if the row's is missing.
func (c coloring) colorAt(row int) color.NRGBA {
	switch {
	case c.values == nil:
		return color.NRGBA(seriesColors[5])
	case math.IsNaN(c.values[row]):
		return color.NRGBA{0xff, 0xff, 0xff, 0xff}
	default:
		return c.of(c.values[row])
	}
}

// drawPoints draws a dot at each place.
func (f *figure) drawPoints(lats, lons []float64, values quantity) {
	colors := f.coloringOf(values)
	v, finish := f.beginGlobe(lats, lons, colors, 0.08, true)
	f.drawCoast(v)
	p := newPixels(v)
	picture, radius := image.NewNRGBA(image.Rect(0, 0, p.width, p.height)), dotRadius(len(lats))
	for i, lat := range lats {
		if sphere.OnEarth(lat, lons[i]) {
			drawDot(picture, p.locate(lat, lons[i]), radius, colors.colorAt(i))
		}
	}
	f.paste(picture, v.area())
	finish()
}

// dotRadius is in pixels, and smaller the more dots there are.
func dotRadius(dots int) float64 { return max(2, min(10, 300/math.Sqrt(float64(dots)))) }

// drawDot gives a large dot a rim, so that a pale one shows.
func drawDot(picture *image.NRGBA, at point, radius float64, fill color.NRGBA) {
	blend := func(x, y int, c color.NRGBA, share float64) {
		share = max(0, min(share, 1))
		under := picture.NRGBAAt(x, y)
		if alpha := share + (1-share)*float64(under.A)/255; share > 0 {
			mix := func(a, b uint8) uint8 { return uint8(math.Round(float64(b) + (float64(a)-float64(b))*share/alpha)) }
			picture.SetNRGBA(x, y, color.NRGBA{mix(c.R, under.R), mix(c.G, under.G), mix(c.B, under.B), uint8(math.Round(255 * alpha))})
		}
	}
	for y := int(at.y - radius - 2); y <= int(at.y+radius+2); y++ {
		for x := int(at.x - radius - 2); x <= int(at.x+radius+2); x++ {
			inside := radius + 0.5 - math.Hypot(float64(x)+0.5-at.x, float64(y)+0.5-at.y)
			if radius > 4 {
				blend(x, y, color.NRGBA(ink), inside+1.2)
			}
			blend(x, y, fill, inside)
		}
	}
}

// drawShapes fills each polygon with its value's colour, and draws lines and points in it.
func (f *figure) drawShapes(shapes []geometry.Geometry, values quantity) {
	var lats, lons []float64
	for i := range shapes {
		for part := range shapes[i].Simple() {
			// Every degree of its width, so that no gap is found within it.
			for b, lon := shape.BoundsOf(part), 0.0; lon < b.East-b.West+1 && lon <= 361; lon++ {
				lats, lons = append(lats, b.South, b.North), append(lons, min(b.West+lon, b.East), min(b.West+lon, b.East))
			}
		}
	}
	colors := f.coloringOf(values)
	v, finish := f.beginGlobe(lats, lons, colors, 0.05, false)
	f.drawCoast(v)
	x, y, p := v.(*flat).x, v.(*flat).y, newPixels(v)
	picture, across := image.NewNRGBA(image.Rect(0, 0, p.width, p.height)), make([]float64, p.width)
	for i := range across {
		across[i] = x.lo + (x.hi-x.lo)*(float64(i)+0.5)/float64(p.width)
	}
	columns := shape.NewColumns(across)
	var outlines [][]point
	var later []func() // lines go over the polygons
	for i := range shapes {
		prepared, fill := shape.Prepare(&shapes[i]), colors.colorAt(i)
		for row := range p.height {
			for _, run := range prepared.Scan(y.hi-(y.hi-y.lo)*(float64(row)+0.5)/float64(p.height), columns, shape.Inside) {
				for column := run.Lo; column < run.Hi; column++ {
					picture.SetNRGBA(column, row, fill)
				}
			}
		}
		for part := range shapes[i].Simple() {
			switch first := part.Paths[0][0]; part.Kind {
			case geometry.Polygon:
				outlines = append(outlines, tracePaths(v, part.Paths)...)
			case geometry.LineString:
				later = append(later, func() { f.lines(inView(v, tracePaths(v, part.Paths)), 1.75, color.RGBA(fill)) })
			default:
				drawDot(picture, p.locate(first.Y, first.X), dotRadius(len(shapes)), fill)
			}
		}
	}
	f.paste(picture, v.area())
	f.lines(inView(v, outlines), 0.5, coastColor)
	for _, draw := range later {
		draw()
	}
	finish()
}

// tracePaths leaves out the points that are in the same pixel as the one before.
func tracePaths(v view, paths [][]geometry.XY) (lines [][]point) {
	for _, path := range paths {
		line := make([]point, len(path))
		for i, p := range path {
			line[i] = v.at(p.Y, p.X)
		}
		lines = append(lines, slices.CompactFunc(line, func(a, b point) bool { return crisp(a.x) == crisp(b.x) && crisp(a.y) == crisp(b.y) }))
	}
	return lines
}
