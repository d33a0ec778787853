package plot

import (
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"io"
	"math"

	"golang.org/x/image/font"
	"golang.org/x/image/math/fixed"
	"golang.org/x/image/vector"
)

// raster is the canvas of a PNG.
type raster struct {
	*typeface
	picture *image.RGBA
	pen     vector.Rasterizer
}

func pixel(at float64) int { return int(math.Round(at * pixelsPerPoint)) }

func (r *raster) begin(width, height float64) {
	r.picture = image.NewRGBA(image.Rect(0, 0, pixel(width), pixel(height)))
	draw.Draw(r.picture, r.picture.Rect, image.White, image.Point{}, draw.Src)
}

// lines fills a rectangle for each segment and a disc at each point. All wind the same way, so overlaps add up.
func (r *raster) lines(lines [][]point, width float64, c color.RGBA) {
	var bounds image.Rectangle
	for _, line := range lines {
		for _, p := range line {
			bounds = bounds.Union(image.Rect(pixel(p.x-width), pixel(p.y-width), pixel(p.x+width), pixel(p.y+width)))
		}
	}
	if bounds = bounds.Intersect(r.picture.Rect); bounds.Empty() {
		return
	}
	r.pen.Reset(bounds.Dx(), bounds.Dy())
	var disc [12]point
	for i := range disc {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(len(disc)))
		disc[i] = point{cos * width / 2, sin * width / 2}
	}
	for _, line := range lines {
		for i, p := range line {
			r.polygon(bounds.Min, p, disc[:]...)
			if i == 0 || p == line[i-1] {
				continue
			}
			dx, dy := line[i-1].x-p.x, line[i-1].y-p.y
			across := width / 2 / math.Hypot(dx, dy)
			nx, ny := dy*across, -dx*across
			r.polygon(bounds.Min, p, point{nx, ny}, point{dx + nx, dy + ny}, point{dx - nx, dy - ny}, point{-nx, -ny})
		}
	}
	r.pen.Draw(r.picture, bounds, image.NewUniform(c), image.Point{})
}

// polygon takes corners relative to a point. The pen's own origin is at a pixel.
func (r *raster) polygon(origin image.Point, at point, corners ...point) {
	for i, corner := range corners {
		x, y := float32((at.x+corner.x)*pixelsPerPoint-float64(origin.X)), float32((at.y+corner.y)*pixelsPerPoint-float64(origin.Y))
		if i == 0 {
			r.pen.MoveTo(x, y)
		} else {
			r.pen.LineTo(x, y)
		}
	}
	r.pen.ClosePath()
}

func (r *raster) write(c caption) {
	length, height := pixel(r.width(c.text, c.size)), pixel(2*c.size)
	mask := image.NewAlpha(image.Rect(0, 0, length, height))
	drawer := font.Drawer{Dst: mask, Src: image.Opaque, Face: r.faces[c.size], Dot: fixed.P(0, pixel(c.size*(1+baselineDrop)))}
	drawer.DrawString(c.text)
	before := int(c.anchor * float64(length))
	corner := image.Pt(pixel(c.at.x)-before, pixel(c.at.y)-height/2)
	if c.upright {
		mask, corner = turnLeft(mask), image.Pt(pixel(c.at.x)-height/2, pixel(c.at.y)+before-length)
	}
	draw.DrawMask(r.picture, mask.Rect.Add(corner), image.NewUniform(c.color), image.Point{}, mask, image.Point{}, draw.Over)
}

func turnLeft(mask *image.Alpha) *image.Alpha {
	width, height := mask.Rect.Dx(), mask.Rect.Dy()
	turned := image.NewAlpha(image.Rect(0, 0, height, width))
	for y := range height {
		for x := range width {
			turned.SetAlpha(y, width-1-x, mask.AlphaAt(x, y))
		}
	}
	return turned
}

func (r *raster) paste(picture *image.NRGBA, at box) {
	draw.Draw(r.picture, picture.Rect.Add(image.Pt(pixel(at.left), pixel(at.top))), picture, image.Point{}, draw.Over)
}

func (r *raster) encode(out io.Writer) error { return encodePNG(out, r.picture) }

func encodePNG(out io.Writer, picture image.Image) error {
	return (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(out, picture)
}
