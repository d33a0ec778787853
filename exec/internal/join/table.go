package join

import (
	"context"
	"sync/atomic"

	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/internal/grid"
	"github.com/ravelsql/ravel/internal/plan"
	"github.com/ravelsql/ravel/internal/types"
	"github.com/ravelsql/ravel/internal/vec"
)

// table is the right side in memory. Rows with equal keys form a group.
type table struct {
	*Operator
	rows int
	cols []*vec.Vector

	index index
	// dictionaries number each key on its own; set for the Aligned method and for pruning.
	dictionaries []dictionary
	// Group g is members[starts[g]:starts[g+1]]. Rows whose key is NULL are in none.
	starts, members []int32
	unique          bool // no group has two rows

	boxes   []grid.Box    // by row, for the Boxes method
	matched []atomic.Bool // by row, if unmatched rows are wanted
}

func (o *Operator) newTable(ctx context.Context, rows *collector) (*table, error) {
	all, err := rows.concatenate(ctx)
	if err != nil {
		return nil, err
	}
	t := &table{Operator: o, rows: all.Cells(), cols: all.Cols}
	if o.Node.Kind.KeepsRight() {
		t.matched = make([]atomic.Bool, t.rows)
	}
	groups := make([]int32, t.rows)
	if len(o.Node.Keys) > 0 {
		if err := t.indexKeys(ctx, groups); err != nil {
			return nil, err
		}
	}
	if err := t.sortIntoGroups(ctx, groups); err != nil {
		return nil, err
	}
	if o.Node.Crop != nil {
		return t, t.findBoxes(ctx)
	}
	return t, nil
}

// indexKeys numbers the groups, and sets each row's: -1 if it can match nothing.
func (t *table) indexKeys(ctx context.Context, groups []int32) error {
	_, exprs := t.keyExprs()
	if t.Node.Method == plan.Aligned || len(t.Node.Prunes) > 0 {
		t.dictionaries = make([]dictionary, len(exprs))
		for k, e := range exprs {
			t.dictionaries[k] = dictionary{newHashIndex(t.Node.Keys[k : k+1]), make([]int32, t.rows)}
			if err := t.insert(ctx, t.dictionaries[k].hashIndex, []plan.Expr{e}, t.dictionaries[k].codes); err != nil {
				return err
			}
		}
	}
	if len(t.dictionaries) == 1 {
		t.index = t.dictionaries[0].hashIndex
		copy(groups, t.dictionaries[0].codes)
		return nil
	}
	if t.Node.Method == plan.Aligned {
		if slots := newSlotIndex(t.dictionaries, groups); slots != nil {
			t.index = slots
			return nil
		}
	}
	hashed := newHashIndex(t.Node.Keys)
	t.index = hashed
	return t.insert(ctx, hashed, exprs, groups)
}

func (t *table) insert(ctx context.Context, into *hashIndex, exprs []plan.Expr, numbers []int32) error {
	keys, window := newFlatValues(exprs, t.Node.Right.Columns()), t.newWindow()
	for lo := 0; lo < t.rows; lo += t.Env.BatchCells {
		if err := ctx.Err(); err != nil {
			return err
		}
		hi := min(lo+t.Env.BatchCells, t.rows)
		values, err := keys.of(window.rows(lo, hi))
		if err != nil {
			return err
		}
		into.insert(values, numbers[lo:hi])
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
	t.starts, t.unique = make([]int32, count+2), true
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

func (t *table) group(g int32) []int32 {
	if g < 0 {
		return nil
	}
	return t.members[t.starts[g]:t.starts[g+1]]
}

func (t *table) markMatched(row int32) {
	if t.matched != nil && !t.matched[row].Load() { // a load does not take the cache line from other workers
		t.matched[row].Store(true)
	}
}

func (t *table) strategy() string {
	_, hashed := t.index.(*hashIndex)
	switch {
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
		right := make([]vec.Vector, len(t.cols))
		for row := range t.rows {
			if !t.matched[row].Load() {
				rows = append(rows, int32(row))
			}
			if len(rows) == t.Env.BatchCells || row == t.rows-1 && len(rows) > 0 {
				t.gather(right, rows, vec.Flat)
				if err := push(vec.Table(len(rows), append(nulls, pointersTo(right)...)...)); err != nil {
					return err
				}
				rows = rows[:0]
			}
		}
		return nil
	})
}

func (t *table) gather(dst []vec.Vector, rows []int32, dims vec.Dims) {
	for i, col := range t.cols {
		dst[i].Gather(col, rows)
		dst[i].Dims = dims
	}
}

// window views parts of a table, for one goroutine.
type window struct {
	cols  []*vec.Vector
	views []*vec.Vector
}

func (t *table) newWindow() *window {
	return &window{t.cols, pointersTo(make([]vec.Vector, len(t.cols)))}
}

func (w *window) rows(lo, hi int) *vec.Batch {
	for i, col := range w.cols {
		w.views[i].View(col, lo, hi)
	}
	return vec.Table(hi-lo, w.views...)
}

// row returns one row as constants.
func (w *window) row(row int) []*vec.Vector {
	for i, col := range w.cols {
		w.views[i].View(col, row, row+1)
		w.views[i].Dims = 0
	}
	return w.views
}
