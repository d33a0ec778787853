package plot

import (
	"bytes"
	"encoding/base64"
	"encoding/xml"
	"fmt"
	"image"
	"image/color"
	"io"
)

// baselineDrop is how far the baseline is below the middle of a text, for its size.
const baselineDrop = 0.35

// svg is the canvas of an SVG. A map's cells are an embedded image, so its size does not grow with theirs.
// Writing to a buffer cannot fail.
type svg struct{ text bytes.Buffer }

func (s *svg) printf(format string, args ...any) { fmt.Fprintf(&s.text, format, args...) }

func (s *svg) begin(width, height float64) {
	s.printf(`<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" width="%g" height="%g" viewBox="0 0 %[1]g %[2]g"`, width, height)
	s.printf(` font-family="Helvetica, Arial, sans-serif" stroke-linecap="round" stroke-linejoin="round">` + "\n")
	s.printf("<rect width=\"%g\" height=\"%g\" fill=\"white\"/>\n", width, height)
}

func hex(c color.RGBA) string { return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B) }

func (s *svg) lines(lines [][]point, width float64, c color.RGBA) {
	if len(lines) == 0 {
		return
	}
	pure := color.NRGBAModel.Convert(c).(color.NRGBA)
	s.printf(`<path fill="none" stroke="%s" stroke-opacity="%.2g" stroke-width="%g" d="`, hex(color.RGBA(pure)), float64(c.A)/0xff, width)
	for _, line := range lines {
		s.printf("M")
		for _, p := range line {
			s.printf(" %.1f,%.1f", p.x, p.y)
		}
		s.printf("h0") // which makes a dot of a single point
	}
	s.printf("\"/>\n")
}

func (s *svg) write(c caption) {
	if c.text == "" {
		return
	}
	s.printf(`<text x="%.1f" y="%.1f" font-size="%g" fill="%s" text-anchor="%s"`,
		c.at.x, c.at.y+baselineDrop*c.size, c.size, hex(c.color), [...]string{"start", "middle", "end"}[int(2*c.anchor)])
	if c.upright {
		s.printf(` transform="rotate(-90 %.1f %.1f)"`, c.at.x, c.at.y)
	}
	s.printf(">")
	_ = xml.EscapeText(&s.text, []byte(c.text))
	s.printf("</text>\n")
}

func (s *svg) paste(picture *image.NRGBA, at box) {
	var encoded bytes.Buffer
	_ = encodePNG(&encoded, picture)
	s.printf("<image x=\"%g\" y=\"%g\" width=\"%g\" height=\"%g\" xlink:href=\"data:image/png;base64,%s\"/>\n",
		at.left, at.top, at.right-at.left, at.bottom-at.top, base64.StdEncoding.EncodeToString(encoded.Bytes()))
}

func (s *svg) encode(out io.Writer) error {
	s.printf("</svg>\n")
	_, err := s.text.WriteTo(out)
	return err
}
