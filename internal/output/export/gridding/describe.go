package gridding

import (
	"context"
	"fmt"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/calendar"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/output/export/meaning"
)

// grid describes the result, once its axes are known.
func (l *Layout) grid(ctx context.Context, env Env) (*Grid, error) {
	if l.cells() > maxCells {
		return nil, fault.New(fault.ErrLimit, "a grid of %s is too large to write", l.describeShape())
	}
	chunk, err := l.chunkShape(env)
	if err != nil {
		return nil, err
	}
	g, err := l.describe(ctx)
	if err != nil {
		return nil, err
	}
	for _, v := range g.Variables {
		v.Chunk = chunkOf(v, chunk)
		if v.Step, err = l.stepOf(ctx, v); err != nil {
			return nil, err
		}
	}
	return g, l.preload(ctx, g, env)
}

// describe returns the variables, with their attributes and their companions.
func (l *Layout) describe(ctx context.Context) (_ *Grid, err error) {
	g := new(Grid)
	for i, a := range l.axes {
		dim := Dim{Name: a.column.Name, Len: a.len, Values: a.values, Of: a.of}
		if a.known {
			if dim.Source, dim.Whole, err = a.findSources(ctx); err != nil {
				return nil, err
			}
		}
		if g.Dims = append(g.Dims, dim); a.values != nil || !a.known {
			g.Variables = append(g.Variables, &Variable{Name: dim.Name, Type: a.column.Type, Dims: []int{i}, Axis: true, Values: a.values, Quantity: a.of})
		}
	}
	l.firstField = len(g.Variables)
	for _, f := range l.fields {
		g.Variables = append(g.Variables, &Variable{
			Name: f.column.Name, Type: f.column.Type, Dims: f.axes, Auxiliary: f.auxiliary, Quantity: l.meaning.Quantity(f.column),
		})
	}
	c := meaning.Circumstances{Query: l.options.Query, Edits: l.options.Edits, Alone: l.options.Alone, Everything: l.complete}
	if l.scan != nil {
		c.Cells = l.scan.Dataset
	}
	if !l.exact {
		err = l.meaning.Describe(g, c)
	}
	for _, v := range g.Variables {
		for _, d := range v.Dims {
			v.Shape = append(v.Shape, g.Dims[d].Len)
		}
	}
	return g, err
}

// stepOf returns a step that fits the source's other times too, so that they can be appended.
func (l *Layout) stepOf(ctx context.Context, v *Variable) (int64, error) {
	if v.Source == nil || v.Source.Axis == nil || !v.Type.IsInstant() {
		return 0, nil
	}
	times, err := l.session.Axis(ctx, v.Source)
	if err != nil {
		return 0, err
	}
	step := v.Source.Encoding().Tick.Microseconds()
	if step > 0 {
		step = max(step, calendar.Minute)
	}
	for _, t := range vec.Values[int64](times) {
		for t != 0 {
			step, t = t, step%t
		}
	}
	return max(step, -step), nil
}

func (l *Layout) cells() float64 {
	cells := 1.0
	for _, a := range l.axes {
		cells *= float64(a.len)
	}
	return cells
}

func (l *Layout) describeShape() string {
	extents := make([]string, len(l.axes))
	for i, a := range l.axes {
		extents[i] = fmt.Sprintf("%d %s", a.len, a.column.Name)
	}
	return strings.Join(extents, " × ")
}
