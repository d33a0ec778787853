package plot

import (
	"image"
	"math"

	"github.com/ravelsql/ravel/internal/earth/sphere"
)

// pixels collects the values that fall in each pixel of a view.
type pixels struct {
	view
	width, height int
	sums          []float64
	counts        []int32
}

func newPixels(v view) *pixels {
	p := &pixels{view: v, width: pixel(v.area().right - v.area().left), height: pixel(v.area().bottom - v.area().top)}
	p.sums, p.counts = make([]float64, p.width*p.height), make([]int32, p.width*p.height)
	return p
}

// locate returns a place in pixels.
func (p *pixels) locate(lat, lon float64) point {
	at := p.at(lat, lon)
	return point{(at.x - p.area().left) * pixelsPerPoint, (at.y - p.area().top) * pixelsPerPoint}
}

func (p *pixels) add(x, y int, value float64) {
	if x >= 0 && x < p.width && y >= 0 && y < p.height {
		p.sums[y*p.width+x] += value
		p.counts[y*p.width+x]++
	}
}

// picture colours each pixel by its mean, and leaves it clear if it has none.
func (p *pixels) picture(colors coloring) *image.NRGBA {
	picture := image.NewNRGBA(image.Rect(0, 0, p.width, p.height))
	for i, count := range p.counts {
		if mean := p.sums[i] / float64(count); !math.IsNaN(mean) {
			picture.SetNRGBA(i%p.width, i/p.width, colors.of(mean))
		}
	}
	return picture
}

// fill adds a value to the pixel at a cell's centre, and to those whose centres are within its corners.
func (p *pixels) fill(centre point, corners [4]point, value float64) {
	p.add(int(math.Floor(centre.x)), int(math.Floor(centre.y)), value)
	turn, top, bottom := p.turn()*pixelsPerPoint, math.Inf(1), math.Inf(-1)
	for i, c := range corners {
		if turn > 0 {
			corners[i].x -= turn * math.Round((c.x-centre.x)/turn)
		}
		top, bottom = min(top, c.y), max(bottom, c.y)
	}
	for y := math.Ceil(max(top, 0)-0.5) + 0.5; y < min(bottom, float64(p.height)); y++ { // not at all if a corner is NaN
		left, right := math.Inf(1), math.Inf(-1)
		for i, a := range corners {
			if b := corners[(i+1)%4]; a.y <= y != (b.y <= y) {
				x := a.x + (b.x-a.x)*(y-a.y)/(b.y-a.y)
				left, right = min(left, x), max(right, x)
			}
		}
		for shift := -turn; shift <= turn; shift += max(turn, 1) {
			for x := math.Ceil(max(left+shift, 0) - 0.5); x+0.5 < min(right+shift, float64(p.width)); x++ {
				p.add(int(x), int(y), value)
			}
		}
	}
}

// drawMesh draws the cells of a curvilinear grid, or of several faces of one, in their places.
func (f *figure) drawMesh(lats, lons []float64, rows, columns int, values quantity) {
	colors := f.coloringOf(values)
	v, finish := f.beginGlobe(lats, lons, colors, 0.6/float64(min(rows, columns)), true)
	p := newPixels(v)
	for face := 0; face < len(lats); face += rows * columns {
		centre := func(row, column int) sphere.Vector {
			return sphere.At(lats[face+row*columns+column], lons[face+row*columns+column])
		}
		var vectors []sphere.Vector
		var before, after []point
		for row := range rows + 1 {
			vectors, before, after = sphere.Corners(vectors, row, rows, columns, centre), after, before[:0]
			for _, corner := range vectors {
				after = append(after, p.locate(corner.Place()))
			}
			for column := 0; row > 0 && column < columns; column++ {
				if cell := face + (row-1)*columns + column; !math.IsNaN(values.values[cell]) && sphere.OnEarth(lats[cell], lons[cell]) {
					p.fillCell(p.locate(lats[cell], lons[cell]), [4]point{before[column], before[column+1], after[column+1], after[column]}, values.values[cell])
				}
			}
		}
	}
	f.paste(p.picture(colors), v.area())
	f.drawCoast(v)
	finish()
}

// fillCell mirrors in the centre each corner that a missing neighbour has left unknown.
func (p *pixels) fillCell(centre point, corners [4]point, value float64) {
	for i, c := range corners {
		if opposite := corners[(i+2)%4]; math.IsNaN(c.x + c.y) {
			corners[i] = point{2*centre.x - opposite.x, 2*centre.y - opposite.y}
		}
	}
	p.fill(centre, corners, value)
}

// drawCells draws the cells of a grid that has lost its rows and columns: each pixel takes the nearest that reaches it.
func (f *figure) drawCells(lats, lons []float64, values quantity) {
	colors := f.coloringOf(values)
	v, finish := f.beginGlobe(lats, lons, colors, 0.01, true)
	p, index, near := newPixels(v), sphere.IndexPoints(lats, lons), make([]sphere.Neighbour, 15)
	closest, turn := make([]float32, len(p.sums)), v.turn()*pixelsPerPoint
	for cell, lat := range lats {
		if !sphere.OnEarth(lat, lons[cell]) {
			continue
		}
		centre, across, down := p.locate(lat, lons[cell]), 1.5, 1.5
		if len(lats) < len(p.sums)/2 { // or they are denser than the pixels
			// Its six neighbours and, since a cell may be long, the first that is beside it and the first above or below.
			var beside, above bool
			for i, n := range index.Nearest(lat, lons[cell], near) {
				at := p.locate(lats[n.Cell], lons[n.Cell])
				if turn > 0 {
					at.x -= turn * math.Round((at.x-centre.x)/turn)
				}
				if dx, dy := math.Abs(at.x-centre.x), math.Abs(at.y-centre.y); i < 7 || dx > dy && !beside || dy > dx && !above {
					across, down, beside, above = max(across, 0.8*dx), max(down, 0.8*dy), beside || dx > dy, above || dy > dx
				}
			}
		}
		for y := max(int(centre.y-down), 0); y <= min(int(centre.y+down), p.height-1); y++ {
			for shift := -turn; shift <= turn; shift += max(turn, 1) {
				for x := max(int(centre.x+shift-across), 0); x <= min(int(centre.x+shift+across), p.width-1); x++ {
					dx, dy, i := float64(x)+0.5-centre.x-shift, float64(y)+0.5-centre.y, y*p.width+x
					if gap := float32(dx*dx + dy*dy); p.counts[i] == 0 || gap < closest[i] {
						p.sums[i], p.counts[i], closest[i] = values.values[cell], 1, gap
					}
				}
			}
		}
	}
	f.paste(p.picture(colors), v.area())
	f.drawCoast(v)
	finish()
}
