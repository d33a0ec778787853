package plot

import (
	"cmp"
	"image"
	"image/color"
	"io"
	"math"
	"slices"

	"github.com/ravelsql/ravel/internal/base/fault"
)

// Lengths are in points, of which a PNG has pixelsPerPoint pixels.
const (
	pixelsPerPoint = 2
	figureWidth    = 860
	edge           = 16 // of the picture
	headroom       = 48 // for the title
	footroom       = 56 // for the ticks and the label below
	tickLength     = 4
	textSize       = 12
	titleSize      = 15
)

var (
	ink   = color.RGBA{0x22, 0x26, 0x2b, 0xff}
	muted = color.RGBA{0x5c, 0x63, 0x6b, 0xff}
	faint = color.RGBA{0xe6, 0xe8, 0xeb, 0xff}
)

type point struct{ x, y float64 }

type box struct{ left, top, right, bottom float64 }

// caption is a line of text, centred vertically on a point.
type caption struct {
	text  string
	at    point
	size  float64
	color color.RGBA
	// anchor is the part of the text that is before the point: 0, 0.5 or 1.
	anchor  float64
	upright bool // it reads upwards
}

// canvas is an output format.
type canvas interface {
	begin(width, height float64)
	// lines draws each list of points as a line, or as a dot if it has only one.
	lines(lines [][]point, width float64, c color.RGBA)
	write(caption)
	// paste places an image that has pixelsPerPoint.
	paste(picture *image.NRGBA, at box)
	encode(io.Writer) error
}

// figure draws what all plots have.
type figure struct {
	canvas
	*typeface
	*Style
	note string
	warn func(string)
}

var errNoLog = fault.New(fault.ErrQuery, "--log-y needs a vertical axis of numbers, as lines and a section have")

// logarithm returns a quantity for a logarithmic scale.
func (f *figure) logarithm(q quantity) quantity {
	q.values, q.logarithmic = slices.Clone(q.values), true
	for i, value := range q.values {
		if q.values[i] = math.Log10(value); value <= 0 {
			f.warn("--log-y leaves out the values that are not above 0")
			q.values[i] = math.NaN()
		}
	}
	return q
}

// clipped returns the parts of lines that are within an area.
func clipped(lines [][]point, area box) (parts [][]point) {
	for _, line := range lines {
		joined := false // the last part ends where the next segment starts
		for i := min(1, len(line)-1); i < len(line); i++ {
			from, to := line[max(i-1, 0)], line[i]
			dx, dy, enter, leave := to.x-from.x, to.y-from.y, 0.0, 1.0
			for _, side := range [...][2]float64{{-dx, from.x - area.left}, {dx, area.right - from.x}, {-dy, from.y - area.top}, {dy, area.bottom - from.y}} {
				if toward, room := side[0], side[1]+1e-6; toward > 0 {
					leave = min(leave, room/toward)
				} else if toward < 0 {
					enter = max(enter, room/toward)
				} else if room < 0 {
					leave = -1
				}
			}
			if !(enter <= leave) {
				joined = false
				continue
			}
			if !joined {
				parts = append(parts, []point{{from.x + enter*dx, from.y + enter*dy}})
			}
			if last := len(parts) - 1; i > 0 {
				parts[last] = append(parts[last], point{from.x + leave*dx, from.y + leave*dy})
			}
			joined = leave == 1
		}
	}
	return parts
}

func (f *figure) heading(title string, area box) {
	const y = headroom / 2
	title = cmp.Or(f.Title, title)
	note := f.fit(f.note, textSize, (area.right-area.left)/2)
	f.write(caption{text: f.fit(title, titleSize, area.right-area.left-f.width(note, textSize)-edge), at: point{area.left, y}, size: titleSize, color: ink})
	f.write(caption{text: note, at: point{area.right, y}, size: textSize, color: muted, anchor: 1})
}

func (f *figure) outline(b box) {
	f.lines([][]point{{{b.left, b.top}, {b.right, b.top}, {b.right, b.bottom}, {b.left, b.bottom}, {b.left, b.top}}}, 1, muted)
}

func (f *figure) widest(ticks []tick) (width float64) {
	for _, t := range ticks {
		width = max(width, f.width(t.label, textSize))
	}
	return width
}

// verticalTicks returns ticks that have room on an axis of some height, and the width that the axis takes.
func (f *figure) verticalTicks(s *scale, height float64) (ticks []tick, width float64) {
	spacing := 34.0
	if s.categories != nil {
		spacing = 16
	}
	ticks = s.ticks(int(height / spacing))
	return ticks, math.Ceil(f.widest(ticks)) + 36
}

// horizontalTicks returns as many ticks as have room for their labels.
func (f *figure) horizontalTicks(s *scale) []tick {
	length := math.Abs(s.end - s.start)
	most := int(length / 56)
	if s.categories != nil {
		most = int(length / 20)
	}
	for ; ; most-- {
		ticks := s.ticks(most)
		if most <= 2 || len(ticks) < 2 || math.Abs(s.at(ticks[1].value)-s.at(ticks[0].value)) >= f.widest(ticks)+14 {
			return ticks
		}
	}
}

func (f *figure) bottomAxis(s *scale, ticks []tick, area box) {
	for _, t := range ticks {
		x, half := crisp(s.at(t.value)), f.width(t.label, textSize)/2+2
		f.lines([][]point{{{x, area.bottom}, {x, area.bottom + tickLength}}}, 1, muted)
		f.write(caption{text: t.label, at: point{min(max(x, half), figureWidth-half), area.bottom + 15}, size: textSize, color: muted, anchor: 0.5})
	}
	f.write(caption{text: f.fit(s.label(), textSize, figureWidth/2), at: point{(area.left + area.right) / 2, area.bottom + 37}, size: textSize, color: ink, anchor: 0.5})
}

// sideAxis draws an axis at x, with its text to the left if side is -1, and to the right if it is 1.
func (f *figure) sideAxis(s *scale, ticks []tick, x, side float64) {
	for _, t := range ticks {
		y := crisp(s.at(t.value))
		f.lines([][]point{{{x, y}, {x + side*tickLength, y}}}, 1, muted)
		f.write(caption{text: t.label, at: point{x + side*8, y}, size: textSize, color: muted, anchor: (1 - side) / 2})
	}
	f.write(caption{
		text: f.fit(s.label(), textSize, math.Abs(s.end-s.start)+2*edge), at: point{x + side*(f.widest(ticks)+26), (s.start + s.end) / 2},
		size: textSize, color: ink, anchor: 0.5, upright: true,
	})
}

// crisp puts a line on whole pixels.
func crisp(at float64) float64 { return math.Round(at*pixelsPerPoint) / pixelsPerPoint }
