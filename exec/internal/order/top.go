package order

import (
	"context"
	"slices"

	"github.com/ravelsql/ravel/exec/internal/sortkey"
	"github.com/ravelsql/ravel/internal/base/shortcut"
	"github.com/ravelsql/ravel/internal/data/vec"
)

const (
	// crowd is how many times the wanted rows a batch must offer before it is worth thinning.
	crowd = 2
	// mostSamples are kept of the first key, when more rows matter than a run holds.
	mostSamples = 1024
)

// top is what a collector needs to turn rows away before it copies them.
type top struct {
	// kept is the first key of the last row that matters, so far.
	kept    sortkey.Threshold
	samples vec.Vector
	// local is the same within one batch.
	local           sortkey.Threshold
	byKept, byLocal vec.Sieve
	mask            vec.Expander
	expanded        []vec.Expander // by key
	keyVectors      table
	cells           []int32
}

// raiseThreshold notes a sorted run of as many rows as matter. Rows that come
// later and tie with its last one lose, unless there are more keys to win on.
func (c *collector) raiseThreshold(run table) {
	c.top.kept.Set(c.keys[0], run[c.keyCols[0]], int32(run.len()-1), len(c.keys) > 2)
}

// sampleThreshold notes a sorted run that is too short to set the threshold alone.
// Each sample vouches for the rows since the one before, so enough of them do set it.
func (c *collector) sampleThreshold(ctx context.Context, run table) error {
	t, stride := &c.top, c.keep/mostSamples+1
	var rows []int32
	for row := stride - 1; row < run.len(); row += stride {
		rows = append(rows, int32(row))
	}
	var picked vec.Vector
	picked.Gather(run[c.keyCols[0]], rows)
	t.samples.Append(&picked)
	needed := (c.keep-1)/stride + 1
	if t.samples.Len() < needed {
		return nil
	}
	rows = sortkey.Count(rows, t.samples.Len())
	if err := c.sorter.Sort(ctx, c.keys[:1], table{&t.samples}, rows, needed); err != nil {
		return err
	}
	t.samples.Gather(t.samples.Clone(), rows[:needed])
	t.kept.Set(c.keys[0], &t.samples, int32(needed-1), true)
	return nil
}

// contenders returns, flat, the rows of b that may be among the first, or nil.
// Rows that tie stay in order.
func (c *collector) contenders(ctx context.Context, b *vec.Batch) (*vec.Batch, error) {
	if len(c.keys) == 1 || c.env.Off.Has(shortcut.TopThreshold) {
		return c.flattener.Flatten(b), nil
	}
	t := &c.top
	if t.kept.IsSet() {
		if b = c.sift(b, 0, &t.kept, &t.byKept); b == nil {
			return nil, nil
		}
	}
	if b.Rows()/crowd < c.keep {
		return c.flattener.Flatten(b), nil
	}
	t.expand(b, c.keyCols[:len(c.keyCols)-1])
	b, err := c.thin(ctx, b)
	if err != nil {
		return nil, err
	}
	if b.Mask == nil {
		t.cells = sortkey.Count(t.cells, b.Cells())
	} else {
		t.cells = vec.TrueRows(t.cells[:0], t.mask.Over(b.Mask, b.Shape, b.Shape.All()).Bytes())
	}
	if err := c.sorter.Sort(ctx, c.keys[:len(t.keyVectors)], t.keyVectors, t.cells, c.keep); err != nil {
		return nil, err
	}
	return c.flattener.Take(b, t.cells[:c.keep]), nil
}

// sift masks the cells whose key k a threshold refuses. It looks at only that key's own dimensions.
func (c *collector) sift(b *vec.Batch, k int, threshold *sortkey.Threshold, sieve *vec.Sieve) *vec.Batch {
	admitted := threshold.Admit(b.Cols[c.keyCols[k]])
	if admitted == nil {
		return nil
	}
	return sieve.Mask(b, admitted)
}

// thin masks the cells that enough of the batch's own rows beat, by the first key that varies.
// When the input runs against the order, every row beats those kept so far.
func (c *collector) thin(ctx context.Context, b *vec.Batch) (*vec.Batch, error) {
	t := &c.top
	k := slices.IndexFunc(c.keyCols[:len(t.keyVectors)], func(col int) bool { return b.Cols[col].Len() > 1 })
	if k < 0 {
		return b, nil
	}
	if own := b.Cols[c.keyCols[k] : c.keyCols[k]+1]; b.Mask == nil && own[0].Len() < b.Cells() {
		// Each value stands for the same number of rows.
		needed := (c.keep-1)/(b.Cells()/own[0].Len()) + 1
		t.cells = sortkey.Count(t.cells, own[0].Len())
		if err := c.sorter.Sort(ctx, c.keys[k:k+1], own, t.cells, needed); err != nil {
			return nil, err
		}
		t.local.Set(c.keys[k], own[0], t.cells[needed-1], true)
	} else {
		t.local.Set(c.keys[k], t.keyVectors[k], c.worstOfLastRows(b, k), true)
	}
	return c.sift(b, k, &t.local, &t.byLocal), nil
}

// worstOfLastRows looks at as many rows as matter, at the end of b, and returns the cell that sorts last by key k.
func (c *collector) worstOfLastRows(b *vec.Batch, k int) int32 {
	t := &c.top
	var mask []uint8
	if b.Mask != nil {
		mask = t.mask.Over(b.Mask, b.Shape, b.Shape.All()).Bytes()
	}
	worst, compare := -1, sortkey.Between(c.keys[k], t.keyVectors[k], t.keyVectors[k])
	for cell, left := b.Cells()-1, c.keep; left > 0; cell-- {
		if mask != nil && mask[cell] == 0 {
			continue
		}
		if left--; worst < 0 || compare(cell, worst) > 0 {
			worst = cell
		}
	}
	return int32(worst)
}

// expand gives keyVectors a value for each cell.
func (t *top) expand(b *vec.Batch, keyCols []int) {
	if t.expanded == nil {
		t.expanded, t.keyVectors = make([]vec.Expander, len(keyCols)), make(table, len(keyCols))
	}
	for k, c := range keyCols {
		t.keyVectors[k] = t.expanded[k].Over(b.Cols[c], b.Shape, b.Shape.All())
	}
}
