package join

import (
	"math/bits"

	"github.com/ravelsql/ravel/internal/data/vec"
)

// places is where a tile's cells are in a layout: in runs of consecutive addresses, in the cells' order.
type places struct {
	dims   vec.Dims // of the tile
	starts []int32
	length int
	// found flags the cells whose keys are on the axes, or is nil if all are. The others have some valid address.
	found *vec.Vector
}

func (p places) cells() int { return len(p.starts) * p.length }

// each calls visit for each longest run, with the number of its first cell.
func (p places) each(visit func(cell, address, n int) error) error {
	for i := 0; i < len(p.starts); {
		first := i
		for i++; i < len(p.starts) && int(p.starts[i]-p.starts[i-1]) == p.length; {
			i++
		}
		if err := visit(first*p.length, int(p.starts[first]), (i-first)*p.length); err != nil {
			return err
		}
	}
	return nil
}

// locator works out places, for one worker.
type locator struct {
	axes        []axisLocator
	sum, misses offsetSum
	flags       vec.Vector
}

type axisLocator struct {
	*layoutAxis
	finder  *hashFinder
	values  []*vec.Vector
	dims    vec.Dims
	offsets []int32 // of the tile's keys, and 0 for one that is missing
	missing []int32 // -1 for each of those; empty if there is none
}

func (l *layout) newLocator() *locator {
	own := new(locator)
	for a := range l.axes {
		own.axes = append(own.axes, axisLocator{layoutAxis: &l.axes[a], finder: l.axes[a].index.newHashFinder()})
	}
	return own
}

func (a *axisLocator) move(keys *vec.Batch) {
	a.values = pick(a.values, keys.Cols, a.keys)
	numbers := a.finder.find(a.values, keys.Shape)
	if a.dims = keys.Shape.Varying(spanOf(a.values...)); !a.finder.fresh {
		return
	}
	a.offsets, a.missing = vec.Resize(a.offsets, len(numbers)), a.missing[:0]
	for i, number := range numbers {
		if number >= 0 && a.layoutAxis.offsets[number] >= 0 {
			a.offsets[i] = a.layoutAxis.offsets[number]
			continue
		}
		if len(a.missing) == 0 {
			a.missing = append(a.missing, make([]int32, len(numbers))...)
		}
		a.offsets[i], a.missing[i] = 0, -1
	}
}

// locate returns the places of the cells over dims, which include the keys' own.
func (l *locator) locate(keys *vec.Batch, dims vec.Dims) places {
	shape, at := keys.Shape, places{dims: dims, length: 1}
	someMissing := false
	for a := range l.axes {
		if l.axes[a].move(keys); len(l.axes[a].missing) > 0 {
			someMissing = true
		}
	}
	outer := shape.Varying(dims)
	for outer != 0 && l.continues(outer, at.length) {
		last := bits.Len32(uint32(outer)) - 1
		outer, at.length = outer&^vec.Dim(last), at.length*shape[last]
	}
	l.sum.reset(shape, outer)
	for _, axis := range l.axes {
		if axis.dims&^outer == 0 {
			l.sum.add(axis.offsets, axis.dims, 1)
		} else {
			l.sum.add(axis.offsets[:1], 0, 1)
		}
	}
	if at.starts = l.sum.total; someMissing {
		l.misses.reset(shape, dims)
		for _, axis := range l.axes {
			if len(axis.missing) > 0 {
				l.misses.add(axis.missing, axis.dims, 0)
			}
		}
		at.found = flagMatches(&l.flags, l.misses.total, dims)
	}
	return at
}

// continues reports whether each step along the last of dims moves the address by just the length of the runs so far.
func (l *locator) continues(dims vec.Dims, length int) bool {
	last, found := vec.Dim(bits.Len32(uint32(dims))-1), false
	for _, axis := range l.axes {
		if axis.dims&last == 0 {
			continue
		}
		for i, offset := range axis.offsets {
			if found || axis.dims != last || int(offset-axis.offsets[0]) != i*length {
				return false
			}
		}
		found = true
	}
	return found
}
