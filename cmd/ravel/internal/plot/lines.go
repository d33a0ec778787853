package plot

import (
	"cmp"
	"image/color"
	"math"
	"slices"

	"github.com/ravelsql/ravel/internal/base/fault"
)

const (
	mostPanels = 4
	// markedPoints is the most for which each gets a dot.
	markedPoints = 40
	legendRow    = 20
)

// seriesColors stay distinct under the common kinds of colour blindness.
var seriesColors = [...]color.RGBA{
	{0x00, 0x72, 0xb2, 0xff}, {0xd5, 0x5e, 0x00, 0xff}, {0x00, 0x9e, 0x73, 0xff}, {0xcc, 0x79, 0xa7, 0xff},
	{0xe6, 0x9f, 0x00, 0xff}, {0x56, 0xb4, 0xe9, 0xff}, {0x55, 0x55, 0x55, 0xff}, {0x88, 0x22, 0x55, 0xff},
}

// panel is the series that share a vertical axis.
type panel struct {
	series []int
	y      *scale
	ticks  []tick
}

// panelsOf gives each unit a panel, unless there would be too many.
func panelsOf(series []quantity) (panels []*panel) {
	for i, q := range series {
		at := slices.IndexFunc(panels, func(p *panel) bool {
			first := series[p.series[0]]
			return first.units() == q.units() && (first.typ == q.typ || first.typ.IsNumeric() && q.typ.IsNumeric())
		})
		if at < 0 && len(panels) < mostPanels {
			panels = append(panels, new(panel))
		}
		if at < 0 {
			at = len(panels) - 1
		}
		panels[at].series = append(panels[at].series, i)
	}
	for _, p := range panels {
		shared := series[p.series[0]]
		lo, hi := span(shared.values)
		for _, i := range p.series[1:] {
			least, most := span(series[i].values)
			if series[i].name != shared.name {
				shared.name = ""
			}
			if lo, hi = min(lo, least), max(hi, most); series[i].units() != shared.units() {
				shared.attrs = nil
			}
			if series[i].typ.IsFloat() {
				shared.typ = series[i].typ
			}
		}
		p.y = newScale(shared, lo, hi, 0.05)
	}
	return panels
}

// drawLines takes a title for several series, or "".
func (f *figure) drawLines(along quantity, series []quantity, title string) error {
	const gap = 18
	for i := 0; f.LogY && i < len(series); i++ {
		if !series[i].typ.IsNumeric() {
			return errNoLog
		}
		series[i] = f.logarithm(series[i])
	}
	panels := panelsOf(series)
	for i := 0; f.limits != nil && i < len(panels); i++ {
		if panels[i].y.lo, panels[i].y.hi = f.limits[0], f.limits[1]; f.LogY {
			if f.limits[0] <= 0 {
				return fault.New(fault.ErrQuery, "with --log-y, --range must be above 0")
			}
			panels[i].y.lo, panels[i].y.hi = math.Log10(f.limits[0]), math.Log10(f.limits[1])
		}
	}
	if len(series) == 1 && series[0].label == "" {
		title = series[0].title()
	}
	height := max(170, float64(380/len(panels)))
	area := box{top: headroom, right: figureWidth - 2*edge}
	for _, p := range panels {
		var width float64
		p.ticks, width = f.verticalTicks(p.y, height)
		area.left = max(area.left, edge+width)
	}
	legend := f.legend(series, area, title != "" || f.Title != "" || f.note != "")
	if legend != nil {
		area.top = legend[len(legend)-1].at.y + legendRow
	}
	f.begin(figureWidth, area.top+float64(len(panels))*(height+gap)-gap+footroom)
	f.heading(title, area)
	for i, entry := range legend {
		f.lines([][]point{{{entry.at.x - 24, entry.at.y}, {entry.at.x - 6, entry.at.y}}}, 2.5, f.seriesColor(i, len(series)))
		f.write(entry)
	}
	lo, hi := span(along.values)
	x, order := newScale(along, lo, hi, 0.02), along.sorted()
	if along.categories != nil {
		x = newScale(along, lo-0.5, hi+0.5, 0)
	}
	x.start, x.end = area.left, area.right
	ticks := f.horizontalTicks(x)
	for _, p := range panels {
		area.bottom = area.top + height
		p.y.start, p.y.end = area.bottom, area.top
		f.gridLines(x, ticks, p, area)
		for _, i := range p.series {
			f.drawSeries(trace(x, p.y, series[i].values, order), len(order), f.seriesColor(i, len(series)), area)
		}
		f.outline(area)
		f.sideAxis(p.y, p.ticks, area.left, -1)
		area.top = area.bottom + gap
	}
	f.bottomAxis(x, ticks, area)
	return nil
}

// seriesColor goes along a colour map if one is asked for, or if there are too many series for colours of their own.
func (f *figure) seriesColor(i, of int) color.RGBA {
	colors := f.colors
	if colors == nil && of <= len(seriesColors) {
		return seriesColors[i]
	} else if colors == nil {
		colors = newPalette(colorMaps()["viridis"][:8]...)
	}
	return color.RGBA(colors.at(float64(i) / float64(max(of-1, 1))))
}

// legend lays out the names of several series, in rows under the heading or in its place.
func (f *figure) legend(series []quantity, area box, headed bool) (entries []caption) {
	at := point{area.left, headroom / 2}
	if headed {
		at.y += legendRow
	}
	for i := 0; (len(series) > 1 || series[0].label != "") && i < len(series); i++ {
		text := f.fit(cmp.Or(series[i].label, withUnits(series[i].name, series[i].units())), textSize, figureWidth/2)
		width := 24 + f.width(text, textSize)
		if at.x+width > area.right {
			at = point{area.left, at.y + legendRow}
		}
		entries = append(entries, caption{text: text, at: point{at.x + 24, at.y}, size: textSize, color: ink})
		at.x += width + 20
	}
	return entries
}

func (f *figure) gridLines(x *scale, ticks []tick, p *panel, area box) {
	for _, t := range ticks {
		f.lines([][]point{{{crisp(x.at(t.value)), area.top}, {crisp(x.at(t.value)), area.bottom}}}, 1, faint)
	}
	for _, t := range p.ticks {
		f.lines([][]point{{{area.left, crisp(p.y.at(t.value))}, {area.right, crisp(p.y.at(t.value))}}}, 1, faint)
	}
}

func (f *figure) drawSeries(lines [][]point, points int, c color.RGBA, area box) {
	if points > figureWidth {
		f.lines(clipped(lines, area), 1, c)
		return
	}
	var dots [][]point
	for _, line := range lines {
		if points <= markedPoints || len(line) == 1 {
			dots = slices.AppendSeq(dots, slices.Chunk(line, 1))
		}
	}
	f.lines(clipped(lines, area), 1.75, c)
	f.lines(clipped(dots, area), 5.5, c)
}

// trace returns a series as lines, broken where values are missing. Of the points in one
// column of pixels it keeps the first, the extremes and the last, which look the same as all.
func trace(x, y *scale, values []float64, order []int) (lines [][]point) {
	var line, column []point
	endColumn := func() {
		if len(column) > 4 {
			top, bottom := column[0], column[0]
			for _, p := range column {
				top.y, bottom.y = min(top.y, p.y), max(bottom.y, p.y)
			}
			column = append(column[:1], top, bottom, column[len(column)-1])
		}
		line, column = append(line, column...), column[:0]
	}
	broken := false
	for _, i := range order {
		if math.IsNaN(values[i]) {
			broken = true
			continue
		}
		p := point{x.at(x.values[i]), y.at(values[i])}
		// A gap within a pixel cannot be seen.
		if len(column) > 0 && crisp(p.x) != crisp(column[0].x) {
			if endColumn(); broken {
				lines, line = append(lines, line), nil
			}
		}
		column, broken = append(column, p), false
	}
	if endColumn(); line != nil {
		lines = append(lines, line)
	}
	return lines
}
