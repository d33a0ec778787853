package plot

import (
	"errors"
	"fmt"
	"image/color"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Style is what the user asks of a picture. The zero value leaves everything to the data.
type Style struct {
	Title string
	// Series is the column that has a line for each of its values.
	Series string
	LogY   bool

	colors *palette
	limits *[2]float64
}

// SetColors takes the name of a colour map, which _r reverses.
func (s *Style) SetColors(name string) error {
	base, reversed := strings.CutSuffix(strings.ToLower(name), "_r")
	stops := colorMaps()[base]
	if stops == nil {
		return fmt.Errorf("choose from %s; add _r to reverse one", strings.Join(slices.Sorted(maps.Keys(colorMaps())), ", "))
	}
	if reversed {
		slices.Reverse(stops)
	}
	s.colors = newPalette(stops...)
	return nil
}

// SetRange takes the ends of the values, as in -5,5.
func (s *Style) SetRange(text string) error {
	first, second, _ := strings.Cut(text, ",")
	lo, loErr := strconv.ParseFloat(strings.TrimSpace(first), 64)
	hi, hiErr := strconv.ParseFloat(strings.TrimSpace(second), 64)
	if loErr != nil || hiErr != nil || !(lo < hi) || math.IsInf(hi-lo, 0) {
		return errors.New("give two numbers, the lesser first, as in -5,5")
	}
	s.limits = &[2]float64{lo, hi}
	return nil
}

// colorMaps returns evenly spaced colours of the maps that have these names in Matplotlib. Those from rdbu on are ColorBrewer's.
func colorMaps() map[string][]uint32 {
	return map[string][]uint32{
		"viridis":  {0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c, 0x28ae80, 0x5ec962, 0xaddc30, 0xfde725},
		"magma":    {0x000004, 0x1d1147, 0x51127c, 0x832681, 0xb73779, 0xe75263, 0xfc8961, 0xfec488, 0xfcfdbf},
		"inferno":  {0x000004, 0x210c4a, 0x57106e, 0x8a226a, 0xbc3754, 0xe45a31, 0xf98e09, 0xf9cb35, 0xfcffa4},
		"plasma":   {0x0d0887, 0x4c02a1, 0x7e03a8, 0xaa2395, 0xcc4778, 0xe66c5c, 0xf89540, 0xfdc527, 0xf0f921},
		"cividis":  {0x00224e, 0x1a386f, 0x434e6c, 0x61656f, 0x7d7c78, 0x9b9476, 0xbcae6c, 0xdec958, 0xfee838},
		"coolwarm": {0x3b4cc0, 0x6282ea, 0x8db0fe, 0xb9d0f9, 0xdddcdc, 0xf5c4ac, 0xf4987a, 0xdd5f4b, 0xb40426},
		"rdbu":     {0x67001f, 0xbb2a34, 0xe58368, 0xfbceb7, 0xf6f7f7, 0xc0dceb, 0x68abd0, 0x2870b1, 0x053061},
		"brbg":     {0x543005, 0x995d13, 0xcfa256, 0xf1dfb3, 0xf4f5f5, 0xb4e2db, 0x58b0a7, 0x0c7169, 0x003c30},
		"spectral": {0x9e0142, 0xdd4a4c, 0xf98e52, 0xfed481, 0xffffbe, 0xd6ee9b, 0x86cfa5, 0x3d95b8, 0x5e4fa2},
		"blues":    {0xf7fbff, 0xdeebf7, 0xc6dbef, 0x9dcae1, 0x6aaed6, 0x4191c6, 0x2070b4, 0x08509b, 0x08306b},
		"reds":     {0xfff5f0, 0xfee0d2, 0xfcbba1, 0xfc9272, 0xfb694a, 0xee3a2c, 0xca181d, 0xa30f15, 0x67000d},
		"greens":   {0xf7fcf5, 0xe5f5e0, 0xc7e9c0, 0xa0d99b, 0x73c476, 0x40aa5d, 0x228a44, 0x006c2c, 0x00441b},
		"greys":    {0xffffff, 0xf0f0f0, 0xd9d9d9, 0xbdbdbd, 0x959595, 0x727272, 0x515151, 0x242424, 0x000000},
		"ylgnbu":   {0xffffd9, 0xedf8b1, 0xc6e9b4, 0x7ecdbb, 0x40b5c4, 0x1d90c0, 0x225da8, 0x243392, 0x081d58},
		"ylorrd":   {0xffffcc, 0xffeda0, 0xfed976, 0xfeb24c, 0xfd8c3c, 0xfc4d2a, 0xe2191c, 0xbb0026, 0x800026},
	}
}

// coloring gives each value a colour.
type coloring struct {
	*scale
	palette *palette
}

// coloringOf centres a diverging palette on zero if the values reach well to both sides of it.
func (s *Style) coloringOf(q quantity) coloring {
	lo, hi := span(q.values)
	if s.limits != nil {
		lo, hi = s.limits[0], s.limits[1]
	}
	colors := newPalette(colorMaps()["viridis"]...)
	if reach := max(-lo, hi); !q.typ.IsInstant() && lo < 0 && min(-lo, hi) > reach/4 && (s.limits == nil || lo == -hi) {
		lo, hi, colors = -reach, reach, newPalette(0x1d4f91, 0x4f8fc4, 0xa3c6df, 0xe9e6e1, 0xf0b496, 0xd4664d, 0x9c1b28)
	}
	if s.colors != nil {
		colors = s.colors
	}
	return coloring{newScale(q, lo, hi, 0), colors}
}

func (c coloring) of(value float64) color.NRGBA { return c.palette.at((value - c.lo) / (c.hi - c.lo)) }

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
