// Package plot draws a result as PNG or SVG: as lines, as a field, or as a map of cells, points or shapes.
//
// It uses the standard library and one font, since a plotting library's
// initialisation would slow the start of every query.
package plot

import (
	"context"
	"math"
	"slices"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/suggest"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/output/export"
	"github.com/ravelsql/ravel/internal/output/export/gridding"
	"github.com/ravelsql/ravel/internal/sql/catalog"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

const onlyOne = "a map shows one value, so only %s is drawn"

var errNoRows = fault.New(fault.ErrValue, "the result has no rows to draw")

// Paint is an export.Painter.
func (s *Style) Paint(ctx context.Context, picture *export.Picture) error {
	f, err := s.newFigure(picture.Format, func(message string) { picture.State.Warn(message) })
	if err != nil {
		return err
	}
	if scattered := scatterOf(picture.Root); scattered != nil && picture.Dims == nil && s.Series == "" {
		err = scattered.drawRows(ctx, f, picture)
	} else {
		err = f.drawGrid(ctx, picture)
	}
	if err != nil {
		return err
	}
	return f.encode(picture.Out)
}

func (s *Style) newFigure(format string, warn func(string)) (*figure, error) {
	font, err := newTypeface()
	f := &figure{canvas: new(svg), typeface: font, Style: s, warn: warn}
	if format == "png" {
		f.canvas = &raster{typeface: font}
	}
	return f, err
}

func (f *figure) drawGrid(ctx context.Context, picture *export.Picture) (err error) {
	p := &painter{figure: f, values: map[int][]float64{}}
	if f.Series != "" {
		if p.series, picture.Dims, err = withSeries(picture.Root, f.Series, picture.Dims); err != nil {
			return err
		}
	}
	if p.projected, err = projectionsOf(ctx, picture); err != nil {
		return err
	}
	return picture.Grid(ctx, func(env gridding.Env) gridding.Sink {
		p.memory = env.Memory
		return p
	})
}

// withSeries finds the column of --series, and has it among the dimensions. Unless those are given,
// the lines run along the first time, or else the first number that does not follow from the series.
func withSeries(root plan.Node, name string, dims []string) (series string, _ []string, err error) {
	columns := root.Columns()
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.Name
	}
	found := catalog.Match(name, names)
	if len(found) != 1 {
		return "", nil, fault.New(fault.ErrQuery, "--series %s is not one column of the result%s", name, suggest.HintOrList(name, "columns", names))
	}
	series = names[found[0]]
	tracer := new(plan.Tracer)
	if dims == nil {
		own := tracer.Of(root, columns[found[0]])
		along := slices.IndexFunc(columns, func(c *plan.Column) bool { return c.Type.IsInstant() && c.Name != series })
		if along < 0 {
			along = slices.IndexFunc(columns, func(c *plan.Column) bool {
				from := tracer.Of(root, c)
				return c.Name != series && c.Type.Layout() != types.AsString && (from.Scan == nil || from.Scan != own.Scan || from.Axes != own.Axes)
			})
		}
		dims = []string{names[max(along, 0)]}
	}
	if len(catalog.Match(series, dims)) == 0 {
		dims = append(slices.Clone(dims), series)
	}
	return series, dims, nil
}

// toFloats converts values. What cannot be drawn is NaN.
func toFloats(v *vec.Vector) []float64 {
	values := slices.Clone(vec.Doubles(v, nil))
	for i, value := range values {
		if math.Abs(value) > math.MaxFloat64/8 { // the difference of any two must be finite
			values[i] = math.NaN()
		}
	}
	return values
}
