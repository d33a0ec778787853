package axes

import (
	"context"
	"slices"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/earth"
	"github.com/ravelsql/ravel/internal/earth/places"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// Regions returns the cells whose x and y, two DOUBLE expressions for which Spanned holds, are in each of some regions.
// A nil region has none. Where x and y each lie along an axis, a region is scanned line by line.
func (s *Sweep) Regions(ctx context.Context, x, y plan.Expr, regions []plan.Region) ([]*grid.Selection, error) {
	xSpan, _ := s.Scan.AxesOf(x)
	ySpan, _ := s.Scan.AxesOf(y)
	across, xOnAxis := xSpan.Only()
	down, yOnAxis := ySpan.Only()
	if xOnAxis && yOnAxis && across != down && Listable(s.State.Memory, s.Scan.Dims[across].Len+s.Scan.Dims[down].Len) {
		return s.scanLines(ctx, x, y, across, down, regions)
	}
	sweep := *s
	if PlaceOf(s.Scan, x) == earth.Longitude && PlaceOf(s.Scan, y) == earth.Latitude {
		sweep.Wanted = func(b earth.Bounds) bool {
			return slices.ContainsFunc(regions, func(r plan.Region) bool { return r != nil && r.Meets(b) })
		}
	}
	return sweep.run(ctx, []plan.Expr{x, y}, len(regions), func(t tile, found [][]grid.Range) {
		xs := vec.Values[float64](new(vec.Expander).Over(t.Cols[0], t.Shape, t.span))
		ys := vec.Values[float64](new(vec.Expander).Over(t.Cols[1], t.Shape, t.span))
		runs, flags := grid.Edges{Len: len(xs), Step: 64}, make([]uint8, len(xs))
		whole, bounds := earth.Nowhere(), slices.Repeat([]earth.Bounds{earth.Nowhere()}, runs.Count())
		for i, x := range xs {
			whole.Add(ys[i], x)
			bounds[i/runs.Step].Add(ys[i], x)
		}
		for r, region := range regions {
			if region == nil || !region.Meets(whole) {
				continue
			}
			clear(flags)
			for run, b := range bounds {
				for i, cells := 0, runs.Chunk(run); i < cells.Len() && (i > 0 || region.Meets(b)); i++ {
					if region.Holds(xs[cells.Lo+i], ys[cells.Lo+i]) {
						flags[cells.Lo+i] = 1
					}
				}
			}
			found[r] = t.appendCells(found[r], flags)
		}
	})
}

// PlaceOf returns the role of an expression that is a projection's own latitude or longitude, and otherwise Neither.
func PlaceOf(scan *plan.Scan, e plan.Expr) earth.Role {
	column, _ := e.(*plan.Column)
	if read, ok := scan.ReadOf(column); ok && read.Variable != nil {
		if _, computed := read.Variable.Cells.(*places.Computed); computed {
			return places.RoleOf(read.Variable)
		}
	}
	return earth.Neither
}

func (s *Sweep) scanLines(ctx context.Context, x, y plan.Expr, across, down int, regions []plan.Region) ([]*grid.Selection, error) {
	along := func(e plan.Expr, axis int) ([]float64, error) {
		if s.Scan.Dims[axis].Len == 0 {
			return nil, nil
		}
		values, err := Along(ctx, s.State.Session, s.Scan, []plan.Expr{e}, axis, grid.Ranges{{Hi: s.Scan.Dims[axis].Len}})
		if err != nil {
			return nil, err
		}
		return vec.Values[float64](values[0]), nil
	}
	xs, err := along(x, across)
	if err != nil {
		return nil, err
	}
	ys, err := along(y, down)
	if err != nil {
		return nil, err
	}
	selected := make([]*grid.Selection, len(regions))
	return selected, places.Each(ctx, s.State, len(regions), func(r int) error {
		if selected[r] = grid.Nothing; regions[r] == nil {
			return nil
		}
		line, rows := regions[r].Lines(xs), grid.NewPieces(down)
		var others []*grid.Selection
		for row, y := range ys {
			switch columns, here := line(y), (grid.Range{Lo: row, Hi: row + 1}); {
			case columns == nil:
			case down < across:
				rows.Add(grid.Along(across, columns), here)
			default:
				others = append(others, grid.Intersect(grid.Along(across, columns), grid.Along(down, grid.Ranges{here})))
			}
		}
		selected[r] = grid.Union(append(others, rows.Selection())...)
		return nil
	})
}
