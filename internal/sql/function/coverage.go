package function

import (
	"math"
	"sort"
	"strings"
	"sync"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/geometry"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/earth"
	"github.com/ravelsql/ravel/internal/earth/shape"
	"github.com/ravelsql/ravel/internal/earth/sphere"
	"github.com/ravelsql/ravel/internal/run/budget"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// Coverage holds the shares of one grid's cells that the shapes of one statement cover. Each is worked out once.
type Coverage struct {
	Rows, Columns []sphere.Interval
	Memory        *budget.Budget

	identity vec.Vector
	mu       sync.RWMutex
	numbers  map[string]int64 // by WKB
	covers   []*cover
}

// cover is one shape's stretches, in each row from the first that has any. As a plan.Region, its x and y are positions.
type cover struct {
	first int
	rows  [][]shape.Stretch
}

// Call returns coverage(shape, lat, lon), from the positions of its last two on their axes.
func (c *Coverage) Call(covering, row, column plan.Expr) (plan.Expr, error) {
	if !accepts(geom, covering) {
		return nil, fault.New(fault.ErrQuery, "the first argument of coverage must be a GEOMETRY, not %s", covering.ResultType())
	}
	covering, err := widen(covering, types.Of(geom))
	// The shape is a call of its own, so that it is looked up once for a tile.
	number := builtIn(strict("cells", types.Of(bigint), c.numberShapes, covering), &c.identity)
	call := builtIn(strict("coverage", types.Of(double), c.shares, number, column, row), &c.identity)
	call.Raster = func(number types.Value) (plan.Region, error) { return c.cover(number.Int), nil }
	return call, err
}

func (c *Coverage) numberShapes(out *vec.Vector, args []*vec.Vector) (err error) {
	numbers := vec.Values[int64](out)
	for i, wkb := range vec.Values[string](args[0]) {
		if !args[0].IsNull(i) && err == nil {
			numbers[i], err = c.number(wkb)
		}
	}
	inheritNulls(out, args)
	return err
}

func (c *Coverage) number(wkb string) (int64, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if number, known := c.numbers[wkb]; known {
		return number, nil
	}
	g, err := geometry.ParseWKB(wkb)
	if err != nil {
		return 0, fault.New(fault.ErrValue, "cannot compute coverage: %w", err)
	}
	coverer, made, bytes := shape.Prepare(&g).NewCoverer(c.Columns), new(cover), len(wkb)
	for i, row := range c.Rows {
		if stretches := coverer.Row(row); stretches != nil {
			if made.rows == nil {
				made.first = i
			}
			made.rows = append(append(made.rows, make([][]shape.Stretch, i-made.first-len(made.rows))...), stretches)
			bytes += 16 * cap(stretches)
		}
	}
	if err := c.Memory.Reserve(int64(bytes+24*cap(made.rows)), "coverage"); err != nil {
		return 0, err
	}
	if c.numbers == nil {
		c.numbers = map[string]int64{}
	}
	c.numbers[strings.Clone(wkb)], c.covers = int64(len(c.covers)), append(c.covers, made)
	return int64(len(c.covers) - 1), nil
}

func (c *Coverage) cover(number int64) *cover {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.covers[number]
}

func (c *Coverage) shares(out *vec.Vector, args []*vec.Vector) error {
	shares, numbers := vec.Values[float64](out), vec.Values[int64](args[0])
	columns, rows := vec.Values[float64](args[1]), vec.Values[float64](args[2])
	var covered *cover
	var last shape.Stretch // which neighbours mostly share
	for i, number := range numbers {
		if args[0].Nulls != nil && args[0].Nulls[i] != 0 || math.IsNaN(rows[i]+columns[i]) {
			shares[i], covered = math.NaN(), nil
			continue
		}
		another := covered == nil || number != numbers[i-1]
		if another {
			covered = c.cover(number)
		}
		if column := int32(columns[i]); another || rows[i] != rows[i-1] || column < last.Lo || column >= last.Hi {
			last = covered.around(int(rows[i]), column)
		}
		shares[i] = last.Share
	}
	return nil
}

func (c *cover) row(row int) []shape.Stretch {
	if row < c.first || row >= c.first+len(c.rows) {
		return nil
	}
	return c.rows[row-c.first]
}

// around returns the stretch that a cell is in, or the gap, whose share is 0.
func (c *cover) around(row int, column int32) shape.Stretch {
	stretches, gap := c.row(row), shape.Stretch{Hi: math.MaxInt32}
	i := sort.Search(len(stretches), func(i int) bool { return stretches[i].Hi > column })
	if i < len(stretches) {
		if gap.Hi = stretches[i].Lo; gap.Hi <= column {
			return stretches[i]
		}
	}
	if i > 0 {
		gap.Lo = stretches[i-1].Hi
	}
	return gap
}

func (c *cover) Meets(earth.Bounds) bool { return c.rows != nil }

func (c *cover) Holds(x, y float64) bool {
	return !math.IsNaN(x+y) && c.around(int(y), int32(x)).Share > 0
}

func (c *cover) Lines(xs []float64) func(float64) grid.Ranges {
	counted := true // as they are, unless the axis has a repeat or a NULL
	for i, x := range xs {
		counted = counted && x == float64(i)
	}
	return func(y float64) (found grid.Ranges) {
		if math.IsNaN(y) {
			return nil
		}
		for i := 0; !counted && i < len(xs); i++ {
			if c.Holds(xs[i], y) {
				found = found.Add(grid.Range{Lo: i, Hi: i + 1})
			}
		}
		for i, stretches := 0, c.row(int(y)); counted && i < len(stretches); i++ {
			found = found.Add(grid.Range{Lo: int(stretches[i].Lo), Hi: int(stretches[i].Hi)})
		}
		return found
	}
}
