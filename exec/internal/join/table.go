package join

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/keys"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/pages"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// table is the right side in memory. Rows with equal keys form a group.
type table struct {
	*Operator
	rows     int
	reserved *atomic.Int64 // bytes
	cols     []*vec.Vector // nil for one that only keys read

	index index
	// dictionaries number each key on its own; set for the Aligned method and for pruning.
	dictionaries []dictionary
	// Group g is members[starts[g]:starts[g+1]]. Rows whose key is NULL are in none.
	// Both are nil if each row is the group of its own number.
	starts, members []int32
	ladder          keys.Ladder // that each group is sorted by, for an ASOF join
	unique          bool        // no group has two rows

	boxes   []grid.Box        // by row, for the Boxes and Regions methods
	regions []*grid.Selection // by row, for the Regions method
	matched []atomic.Bool     // by row, if unmatched rows are wanted
}

func (o *Operator) newTable(ctx context.Context, rows *collector) (*table, error) {
	pieces, t := rows.take(), &table{Operator: o, reserved: &rows.reserved}
	for _, p := range pieces {
		t.rows += p.Cells()
	}
	var groups []int32
	err := o.Env.Do(func() {
		if groups = pages.Make[int32](t.rows); o.Node.Kind.KeepsRight() {
			t.matched = make([]atomic.Bool, t.rows)
		}
	})
	if err == nil && len(o.Node.Keys) > 0 {
		err = t.indexKeys(ctx, pieces, groups)
	}
	if err == nil {
		err = o.Env.Await(func() error { return t.sortIntoGroups(ctx, groups) })
	}
	if err == nil {
		err = o.Env.Await(func() error { return t.concatenate(ctx, pieces) })
	}
	if err != nil {
		return nil, err
	}
	if o.Node.Closest != nil {
		return t, t.sortByCloseness(ctx)
	}
	if o.Node.Cover != nil {
		return t, t.findRegions(ctx)
	}
	if o.Node.Crop != nil {
		return t, t.findBoxes(ctx)
	}
	return t, nil
}

func (t *table) concatenate(ctx context.Context, pieces []piece) error {
	var expander vec.Expander
	t.cols = make([]*vec.Vector, len(t.Node.Right.Columns()))
	for i, column := range t.Node.Right.Columns() {
		if slices.Contains(t.Node.KeysOnly, column) {
			continue
		}
		t.cols[i] = vec.New(column.Type, t.rows)
		t.cols[i].Reset(column.Type, 0)
		for _, p := range pieces {
			if err := ctx.Err(); err != nil {
				return err
			}
			t.cols[i].Append(expander.Over(p.Cols[i], p.Shape, p.Shape.All()))
			p.Cols[i] = nil
		}
	}
	return nil
}

// sortIntoGroups is a counting sort, so each group keeps its rows in order.
func (t *table) sortIntoGroups(ctx context.Context, groups []int32) error {
	const between = 1 << 16 // rows, between looks at ctx
	count := 1
	if t.index != nil {
		count = t.index.groups()
	}
	t.unique = true
	if count == len(groups) && countsFrom(0, groups) {
		return nil
	}
	t.starts = make([]int32, count+2)
	for row, g := range groups {
		if row%between == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		if g >= 0 {
			t.starts[g+2]++
		}
	}
	for g := 2; g < len(t.starts); g++ {
		t.unique = t.unique && t.starts[g] <= 1
		t.starts[g] += t.starts[g-1]
	}
	t.members = make([]int32, t.starts[count+1])
	for row, g := range groups {
		if row%between == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		if g >= 0 {
			t.members[t.starts[g+1]] = int32(row)
			t.starts[g+1]++
		}
	}
	return nil
}

func countsFrom[T int32 | int64](first T, numbers []T) bool {
	for i, number := range numbers {
		if number != first+T(i) {
			return false
		}
	}
	return true
}

// group returns where a group's rows are among the members.
func (t *table) group(g int32) (lo, hi int32) {
	switch {
	case g < 0:
		return 0, 0
	case t.starts == nil:
		return g, g + 1
	default:
		return t.starts[g], t.starts[g+1]
	}
}

func (t *table) member(i int32) int32 {
	if t.members == nil {
		return i
	}
	return t.members[i]
}

func (t *table) markMatched(row int32) {
	if t.matched != nil && !t.matched[row].Load() { // a load does not take the cache line from other workers
		t.matched[row].Store(true)
	}
}

func (t *table) strategy() string {
	_, hashed := t.index.(*hashIndex)
	switch {
	case t.Node.Closest != nil:
		return "sorted"
	case t.Node.Cover != nil:
		return "regions"
	case t.Node.Crop != nil:
		return "boxes"
	case t.index == nil:
		return "nested loop"
	case t.Node.Method == plan.Aligned && (!hashed || len(t.Node.Keys) == 1):
		return "aligned on axes"
	default:
		return "hash"
	}
}

// unmatched produces the rows that nothing matched, with NULLs on the left.
func (t *table) unmatched() pipe.Source {
	return pipe.Parts(1, func(_ context.Context, _ *pipe.Worker, _ int, push pipe.Push) error {
		var nulls []*vec.Vector
		for _, column := range t.Node.Left.Columns() {
			nulls = append(nulls, vec.Constant(types.NullOf(column.Type)))
		}
		var rows []int32
		right := t.newRow()
		for row := range t.rows {
			if !t.matched[row].Load() {
				rows = append(rows, int32(row))
			}
			if len(rows) == t.Env.BatchCells || row == t.rows-1 && len(rows) > 0 {
				t.gather(right, rows, vec.Flat)
				if err := push(vec.Table(len(rows), append(nulls, right...)...)); err != nil {
					return err
				}
				rows = rows[:0]
			}
		}
		return nil
	})
}

// newRow returns a constant NULL for each of the right's columns.
func (o *Operator) newRow() (nulls []*vec.Vector) {
	for _, column := range o.Node.Right.Columns() {
		nulls = append(nulls, vec.Constant(types.NullOf(column.Type)))
	}
	return nulls
}

// gather fills vectors from newRow with some of the table's rows.
func (t *table) gather(dst []*vec.Vector, rows []int32, dims vec.Dims) {
	for i, col := range t.cols {
		if col != nil {
			dst[i].Gather(col, rows)
			dst[i].Dims = dims
		}
	}
}

// window views single rows of a table, for one goroutine.
type window struct {
	cols  []*vec.Vector
	views []*vec.Vector
}

func (t *table) newWindow() *window {
	return &window{t.cols, t.newRow()}
}

// row returns one row as constants.
func (w *window) row(row int) []*vec.Vector {
	for i, col := range w.cols {
		if col != nil {
			w.views[i].View(col, row, row+1)
			w.views[i].Dims = 0
		}
	}
	return w.views
}
