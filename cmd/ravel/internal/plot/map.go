package plot

import (
	"image"
	"image/color"
	"math"
	"sort"

	"github.com/ravelsql/ravel/internal/earth"
)

const (
	barWidth = 14
	barGap   = 16
)

// cells are the extents of a dimension's cells, in ascending order.
type cells struct {
	index          []int
	centre, lo, hi []float64
}

// cellsOf puts edges halfway between coordinates. A step far longer than those
// on both sides of it is a gap in the axis, which no cell covers.
func cellsOf(q quantity) cells {
	c := cells{index: q.sorted()}
	for _, i := range c.index {
		c.centre = append(c.centre, q.values[i])
	}
	n := len(c.centre)
	step := func(i int) float64 { // before cell i
		if i = min(max(i, 1), n-1); i == 0 {
			return 1
		}
		return c.centre[i] - c.centre[i-1]
	}
	isGap := func(i int) bool { return step(i) > 4*max(step(i-1), step(i+1)) && max(step(i-1), step(i+1)) > 0 }
	for i, centre := range c.centre {
		before, after := step(i), step(i+1)
		if isGap(i) {
			before = after
		} else if isGap(i + 1) {
			after = before
		}
		c.lo, c.hi = append(c.lo, centre-before/2), append(c.hi, centre+after/2)
	}
	return c
}

func (c cells) scale(q quantity) *scale {
	lo, _ := span(c.lo)
	_, hi := span(c.hi)
	// The outermost cells stop at the poles.
	if least, most := span(c.centre); q.role() == earth.Latitude && least >= -90 && most <= 90 {
		lo, hi = max(lo, -90), min(hi, 90)
	}
	return newScale(q, lo, hi, 0)
}

// under returns the cells under each pixel of a scale, from left to right or top to bottom:
// those with their centres in it, or else the one around it, if any.
func (c cells) under(s *scale) [][]int {
	pixels := make([][]int, int(math.Abs(s.end-s.start)*pixelsPerPoint))
	size := (s.hi - s.lo) / float64(len(pixels))
	for p := range pixels {
		lo, hi := s.lo+float64(p)*size, s.lo+float64(p+1)*size
		first, end := sort.SearchFloat64s(c.centre, lo), sort.SearchFloat64s(c.centre, hi)
		if first == end {
			middle := lo + size/2
			if first > 0 && middle <= c.hi[first-1] {
				first--
			} else if end < len(c.lo) && middle >= c.lo[end]-size/1e3 {
				end++
			}
		}
		if s.start < s.end {
			pixels[p] = c.index[first:end]
		} else {
			pixels[len(pixels)-1-p] = c.index[first:end]
		}
	}
	return pixels
}

// drawField draws values that run over rows, then columns: as a map if those are latitude and longitude.
func (f *figure) drawField(rows, columns, values quantity) error {
	rowStride, columnStride := len(columns.values), 1
	if rows.direction() < columns.direction() {
		rows, columns, rowStride, columnStride = columns, rows, columnStride, rowStride
	}
	onEarth := rows.role() == earth.Latitude && columns.role() == earth.Longitude
	if onEarth {
		columns.values = unbroken(columns.values)
	}
	if f.LogY {
		if onEarth || rows.categories != nil || !rows.typ.IsNumeric() {
			return errNoLog
		}
		rows = f.logarithm(rows)
	}
	xCells, yCells, colors := cellsOf(columns), cellsOf(rows), f.coloringOf(values)
	x, y, aspect := xCells.scale(columns), yCells.scale(rows), 0.0
	if onEarth {
		aspect = flatAspect(x, y)
	} else if columns.direction() == east && rows.direction() == north {
		aspect = (y.hi - y.lo) / (x.hi - x.lo)
	}
	area := f.frame(x, y, colors, aspect)
	if rows.direction() == down || rows.categories != nil {
		y.start, y.end = y.end, y.start
	}
	f.paste(paint(xCells.under(x), yCells.under(y), columnStride, rowStride, values.values, colors.of), area)
	if onEarth {
		f.drawCoast(&flat{x, y, area})
	}
	f.axes(x, y, area)
	return nil
}

// frame begins a picture that has a colour bar, lays the scales along it, and returns its area.
// That is so many times as high as wide, unless aspect is 0 or that would make a sliver.
func (f *figure) frame(x, y *scale, colors coloring, aspect float64) box {
	const usualHeight = 440
	_, axisWidth := f.verticalTicks(y, usualHeight)
	_, barAxisWidth := f.verticalTicks(colors.scale, usualHeight)
	room := figureWidth - 2*edge - axisWidth - barGap - barWidth - barAxisWidth
	width, height := room, float64(usualHeight)
	if aspect > 0 {
		aspect = min(max(aspect, 0.2), 2.5)
		height = math.Round(min(room*aspect, 620))
		width = min(room, math.Round(height/aspect))
	}
	left := edge + axisWidth + math.Round((room-width)/2)
	area := box{left, headroom, left + width, headroom + height}
	x.start, x.end, y.start, y.end = area.left, area.right, area.bottom, area.top
	f.begin(figureWidth, area.bottom+footroom)
	f.heading(colors.title(), box{left: min(area.left, figureWidth/6), right: max(area.right, figureWidth*5/6)})
	if colors.values != nil {
		f.colorBar(colors.scale, colors.palette, box{area.right + barGap, area.top, area.right + barGap + barWidth, area.bottom})
	}
	return area
}

func (f *figure) axes(x, y *scale, area box) {
	f.outline(area)
	f.bottomAxis(x, f.horizontalTicks(x), area)
	ticks, _ := f.verticalTicks(y, area.bottom-area.top)
	f.sideAxis(y, ticks, area.left, -1)
}

// paint colours each pixel by the mean of the cells under it, and leaves it clear if all are missing.
func paint(columns, rows [][]int, columnStride, rowStride int, values []float64, colorOf func(float64) color.NRGBA) *image.NRGBA {
	picture := image.NewNRGBA(image.Rect(0, 0, len(columns), len(rows)))
	for py, ys := range rows {
		for px, xs := range columns {
			sum, count := 0.0, 0.0
			for _, y := range ys {
				for _, x := range xs {
					if value := values[y*rowStride+x*columnStride]; !math.IsNaN(value) {
						sum, count = sum+value, count+1
					}
				}
			}
			if count > 0 {
				picture.SetNRGBA(px, py, colorOf(sum/count))
			}
		}
	}
	return picture
}

func (f *figure) colorBar(bar *scale, colors *palette, area box) {
	bar.start, bar.end = area.bottom, area.top
	picture := image.NewNRGBA(image.Rect(0, 0, barWidth*pixelsPerPoint, int(area.bottom-area.top)*pixelsPerPoint))
	for y := range picture.Rect.Dy() {
		for x := range picture.Rect.Dx() {
			picture.SetNRGBA(x, y, colors.at(1-(float64(y)+0.5)/float64(picture.Rect.Dy())))
		}
	}
	f.paste(picture, area)
	f.outline(area)
	ticks, _ := f.verticalTicks(bar, area.bottom-area.top)
	f.sideAxis(bar, ticks, area.right, 1)
}
