// Package plot draws a grid as PNG or SVG: lines for one dimension, and a map for two.
//
// It uses the standard library and one font, since a plotting library's
// initialisation would slow the start of every query.
package plot

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/output/export/gridding"
)

// painter collects the variables to draw.
type painter struct {
	out    io.Writer
	format string
	env    gridding.Env
	warn   func(string)

	grid  *gridding.Grid
	dims  []int    // those that are drawn
	fixed []string // the others, each with its one value
	shown []int    // variables
	// latitude is an auxiliary coordinate that says which way is north, or -1.
	latitude int
	values   map[int][]float64
}

// New returns a sink that draws its grid in a format: "png" or "svg".
func New(out io.Writer, format string, env gridding.Env, warn func(string)) gridding.Sink {
	return &painter{out: out, format: format, env: env, warn: warn, latitude: -1, values: map[int][]float64{}}
}

// Begin implements gridding.Sink.
func (p *painter) Begin(g *gridding.Grid) error {
	p.grid = g
	if err := p.chooseDims(); err != nil {
		return err
	}
	for i, v := range g.Variables {
		switch {
		case v.Axis || v.Type.Layout() == types.AsString:
		case !v.Auxiliary:
			p.shown = append(p.shown, i)
		case len(p.dims) == 2 && compass(v.Name, v.Attrs) == north && slices.Equal(v.Dims, p.dims):
			p.latitude = i
		}
	}
	if len(p.shown) == 0 {
		return fault.New(fault.ErrQuery, "the result has no numbers to draw besides its dimensions; name these with --dims")
	}
	if len(p.dims) == 2 && len(p.shown) > 1 {
		p.shown = p.shown[:1]
		p.warn(fmt.Sprintf("a map shows one value, so only %s is drawn", g.Variables[p.shown[0]].Name))
	}
	for _, i := range append(slices.Clone(p.shown), p.latitude) {
		if i < 0 {
			continue
		}
		cells := gridding.Cells(g.Variables[i].Shape)
		if !p.env.Memory.TryReserve(8 * int64(cells)) {
			return fault.New(fault.ErrMemory, "%d cells are too many to draw within the memory limit; aggregate them", cells)
		}
		p.values[i] = slices.Repeat([]float64{math.NaN()}, cells)
	}
	return nil
}

// chooseDims leaves out the dimensions that have one value, unless none would be left.
func (p *painter) chooseDims() error {
	var names []string
	for d, dim := range p.grid.Dims {
		switch {
		case dim.Len == 0:
			return fault.New(fault.ErrValue, "the result has no rows to draw")
		case dim.Len > 1 || p.dims == nil && d == len(p.grid.Dims)-1:
			p.dims, names = append(p.dims, d), append(names, dim.Name)
		case dim.Values != nil:
			p.fixed = append(p.fixed, dim.Name+" = "+strings.TrimSuffix(dim.Values.Value(0).String(), " 00:00:00"))
		}
	}
	switch {
	case len(names) == 0:
		return fault.New(fault.ErrQuery, "a picture needs one dimension or two, and the result has none; name them with --dims")
	case len(names) > 2:
		return fault.New(fault.ErrQuery, "a picture needs one dimension or two, and the result has %d (%s); aggregate over the others, or pick one value of each", len(names), strings.Join(names, ", "))
	}
	return nil
}

// Put implements gridding.Sink.
func (p *painter) Put(_ int, c gridding.Chunk) error {
	if all := p.values[c.Variable]; all != nil && c.Values != nil {
		for r := range vec.Stretches(c.Shape, c.Corner, p.grid.Variables[c.Variable].Shape) {
			toFloats(all[r.Outer:][:r.Len], c.Values, r.Inner)
		}
	}
	return nil
}

// toFloats converts values from a position on. What cannot be drawn is NaN.
func toFloats(dst []float64, v *vec.Vector, from int) {
	switch layout := v.Type.Layout(); {
	case v.Type.Kind == types.Uint64:
		convert(dst, vec.Values[uint64](v)[from:])
	case layout == types.AsInt64:
		convert(dst, vec.Values[int64](v)[from:])
	case layout == types.AsFloat32:
		convert(dst, vec.Values[float32](v)[from:])
	case layout == types.AsFloat64:
		convert(dst, vec.Values[float64](v)[from:])
	default:
		convert(dst, v.Bytes()[from:])
	}
	for i, value := range dst {
		// The difference of any two must be finite.
		if math.Abs(value) > math.MaxFloat64/8 || v.Nulls != nil && v.Nulls[from+i] != 0 {
			dst[i] = math.NaN()
		}
	}
}

func convert[T int64 | uint64 | float32 | float64 | uint8](dst []float64, src []T) {
	for i := range dst {
		dst[i] = float64(src[i])
	}
}

// Finish implements gridding.Sink.
func (p *painter) Finish() error {
	font, err := newTypeface()
	if err != nil {
		return err
	}
	f := &figure{typeface: font, note: strings.Join(p.fixed, ", ")}
	if f.canvas = new(svg); p.format == "png" {
		f.canvas = &raster{typeface: font}
	}
	var series []quantity
	for _, i := range p.shown {
		v := p.grid.Variables[i]
		series = append(series, quantity{name: v.Name, typ: v.Type, attrs: v.Attrs, values: p.values[i]})
	}
	if len(p.dims) == 1 {
		f.drawLines(p.axis(p.dims[0]), series)
	} else {
		f.drawMap(p.axis(p.dims[0]), p.axis(p.dims[1]), series[0], p.values[p.latitude])
	}
	return f.encode(p.out)
}

// axis returns a dimension's coordinates. Texts, and the cells of a dimension that has none, count from 0.
func (p *painter) axis(d int) quantity {
	dim := p.grid.Dims[d]
	q := quantity{name: dim.Name, typ: types.Of(types.Int64), values: make([]float64, dim.Len)}
	for _, v := range p.grid.Variables {
		if v.Axis && v.Dims[0] == d {
			q.typ, q.attrs = v.Type, v.Attrs
		}
	}
	categories := q.typ.Kind == types.String || q.typ.Kind == types.Bool
	if dim.Values != nil && !categories {
		toFloats(q.values, dim.Values, 0)
		return q
	}
	for i := range q.values {
		if q.values[i] = float64(i); categories {
			q.categories = append(q.categories, dim.Values.Value(i).String())
		}
	}
	return q
}
