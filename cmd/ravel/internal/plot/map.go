package plot

import (
	"image"
	"image/color"
	"math"
	"sort"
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
	if least, most := span(c.centre); q.inDegrees() && q.direction() == north && least >= -90 && most <= 90 {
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

// drawMap draws values that run over rows, then columns. Latitude, if given, does too.
func (f *figure) drawMap(rows, columns, values quantity, latitude []float64) {
	rowStride, columnStride := len(columns.values), 1
	if rows.direction() < columns.direction() {
		rows, columns, rowStride, columnStride = columns, rows, columnStride, rowStride
	}
	xCells, yCells := cellsOf(columns), cellsOf(rows)
	x, y := xCells.scale(columns), yCells.scale(rows)
	bar, colors := colorScale(values)

	const usualHeight = 440
	_, axisWidth := f.verticalTicks(y, usualHeight)
	_, barAxisWidth := f.verticalTicks(bar, usualHeight)
	room := figureWidth - 2*edge - axisWidth - barGap - barWidth - barAxisWidth
	width, height := room, float64(usualHeight)
	if columns.direction() == east && rows.direction() == north {
		// A degree is as long both ways, unless that makes a sliver.
		aspect := min(max((y.hi-y.lo)/(x.hi-x.lo), 0.3), 1.6)
		height = math.Round(min(room*aspect, 620))
		width = min(room, math.Round(height/aspect))
	}
	left := edge + axisWidth + math.Round((room-width)/2)
	area := box{left, headroom, left + width, headroom + height}
	x.start, x.end, y.start, y.end = area.left, area.right, area.bottom, area.top
	if rows.direction() == down || rows.categories != nil || runsSouth(latitude, yCells.index, rowStride, len(columns.values)/2*columnStride) {
		y.start, y.end = y.end, y.start
	}

	f.begin(figureWidth, area.bottom+footroom)
	f.heading(values.title(), area)
	f.paste(paint(xCells.under(x), yCells.under(y), columnStride, rowStride, values.values, func(value float64) color.NRGBA {
		return colors.at((value - bar.lo) / (bar.hi - bar.lo))
	}), area)
	f.outline(area)
	f.bottomAxis(x, f.horizontalTicks(x), area)
	ticks, _ := f.verticalTicks(y, height)
	f.sideAxis(y, ticks, area.left, -1)
	f.colorBar(bar, colors, box{area.right + barGap, area.top, area.right + barGap + barWidth, area.bottom})
}

// runsSouth reports whether latitude falls along the rows of a curvilinear grid, in the column at an offset.
func runsSouth(latitude []float64, rows []int, stride, offset int) bool {
	if latitude == nil {
		return false
	}
	first, last := math.NaN(), math.NaN()
	for _, row := range rows {
		if value := latitude[row*stride+offset]; math.IsNaN(first) {
			first = value
		} else if !math.IsNaN(value) {
			last = value
		}
	}
	return last < first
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

// colorScale centres a diverging palette on zero if the values reach well to both sides of it.
func colorScale(q quantity) (*scale, *palette) {
	lo, hi := span(q.values)
	if reach := max(-lo, hi); !q.typ.IsInstant() && lo < 0 && min(-lo, hi) > reach/4 {
		return newScale(q, -reach, reach, 0), newPalette(0x1d4f91, 0x4f8fc4, 0xa3c6df, 0xe9e6e1, 0xf0b496, 0xd4664d, 0x9c1b28)
	}
	// Viridis, whose lightness rises evenly.
	return newScale(q, lo, hi, 0), newPalette(0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c, 0x28ae80, 0x5ec962, 0xaddc30, 0xfde725)
}

type palette [256]color.NRGBA

// newPalette blends evenly spaced colours, each 0xRRGGBB.
func newPalette(stops ...uint32) *palette {
	p := new(palette)
	for i := range p {
		whole, part := math.Modf(float64(i*(len(stops)-1)) / float64(len(p)-1))
		from, to := stops[int(whole)], stops[min(int(whole)+1, len(stops)-1)]
		blend := func(shift int) uint8 {
			return uint8(math.Round(float64(uint8(from>>shift))*(1-part) + float64(uint8(to>>shift))*part))
		}
		p[i] = color.NRGBA{blend(16), blend(8), blend(0), 0xff}
	}
	return p
}

func (p *palette) at(fraction float64) color.NRGBA {
	return p[int(min(max(fraction, 0), 1)*float64(len(p)-1)+0.5)]
}
