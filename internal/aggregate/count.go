package aggregate

import (
	"github.com/ravelsql/ravel/internal/aggregate/internal/reduce"
	"github.com/ravelsql/ravel/internal/types"
	"github.com/ravelsql/ravel/internal/vec"
)

// counter is count(*) and count(x).
type counter struct {
	state
	count column[int64]
}

func newCounter() *counter {
	c := new(counter)
	c.addIntegers(&c.count)
	return c
}

func (c *counter) Update(rows *Rows) {
	switch {
	case len(rows.Args) == 0:
		c.countRows(rows, nil)
	case rows.Args[0].Type.Kind == types.Float32:
		countFloats[float32](c.count.of, rows)
	case rows.Args[0].Type.Kind == types.Float64:
		countFloats[float64](c.count.of, rows)
	default:
		c.countRows(rows, rows.Args[0].Nulls)
	}
}

func (c *counter) countRows(rows *Rows, nulls []uint8) {
	counts := c.count.of
	switch {
	case rows.folds() && rows.Mask == nil:
		for run, group := range rows.Groups {
			counts[group] += int64(rows.Run - vec.CountTrue(cut(rows, nulls, run)))
		}
	case rows.pairs() && nulls == nil:
		for run, group := range rows.Groups {
			addFlags(counts[group:][:rows.Run], cut(rows, rows.Mask, run))
		}
	case rows.scatters() && nulls == nil:
		tally(counts, rows.Groups)
	case rows.Run == 1 && rows.Weights == nil && nulls == nil:
		for row, group := range rows.Groups {
			counts[group] += int64(rows.Mask[row])
		}
	default:
		for row, group := range rows.each(nulls) {
			counts[group] += rows.weight(row)
		}
	}
}

// addFlags adds each flag to its count, or 1 if there are no flags.
func addFlags(counts []int64, flags []uint8) {
	if flags == nil {
		for i := range counts {
			counts[i]++
		}
	}
	for i, flag := range flags {
		counts[i] += int64(flag)
	}
}

// tally adds 1 to the count of each of groups.
func tally(counts []int64, groups []int32) {
	// Neighbouring cells tend to share a group, and each addition would wait for
	// the last. Reading four distant parts in turn gives the processor other work.
	n := len(groups) / 4
	a, b, c, d := groups[:n], groups[n:][:n], groups[2*n:][:n], groups[3*n:][:n]
	for i := range a {
		counts[a[i]]++
		counts[b[i]]++
		counts[c[i]]++
		counts[d[i]]++
	}
	for _, group := range groups[4*n:] {
		counts[group]++
	}
}

func countFloats[T reduce.Float](counts []int64, rows *Rows) {
	values := vec.Values[T](rows.Args[0])
	if rows.folds() {
		for run, group := range rows.Groups {
			_, n := reduce.Sum(cut(rows, values, run), cut(rows, rows.Mask, run))
			counts[group] += n
		}
		return
	}
	for row, group := range rows.each(nil) {
		if !isNaN(values[row]) {
			counts[group] += rows.weight(row)
		}
	}
}

func (c *counter) Merge(states []*vec.Vector, groups []int32, _ int64) {
	addAt(c.count.of, groups, states[0])
}

func (c *counter) Finish(out *vec.Vector, groups []int32) error {
	c.count.export(out, groups)
	return nil
}
