package fileset

import (
	"cmp"
	"slices"
)

// overlayEqual makes one block of those with the same axes, if no two hold the same variable.
func overlayEqual(group []*block) []*block {
	whole := &block{axes: group[0].axes, holds: group[0].holds, first: group[0].first}
	for i, b := range group {
		if i > 0 && whole.holds.meets(b.holds) {
			return group
		}
		whole.holds, whole.layers = whole.holds.with(b.holds), append(whole.layers, layer{b, make([][]int32, len(b.axes))})
	}
	return []*block{whole}
}

// overlay lets blocks of different variables share the cells that have equal
// coordinates. A block goes onto the first larger one that it meets, and what is left of it goes on.
func (q *query) overlay(blocks []*block) (result []*block) {
	// Of twins, which one goes with another block would be a guess.
	twins := map[*block]bool{}
	pending := regroup(blocks, byAxes, func(group []*block) []*block {
		for _, b := range group {
			twins[b] = slices.ContainsFunc(group, func(other *block) bool { return other != b && other.holds.meets(b.holds) })
		}
		return group
	})
	slices.SortStableFunc(pending, func(a, b *block) int { return cmp.Compare(b.cells(), a.cells()) })
	for ; len(pending) > 0 && q.ctx.Err() == nil; pending = pending[1:] {
		guest := pending[0]
		found := slices.IndexFunc(result, func(host *block) bool {
			base := host.layers[0].block
			if base.holds.meets(guest.holds) || len(guest.axes) != len(host.axes) || twins[guest] || twins[base] {
				return false
			}
			l, ok := guest.onto(host)
			if ok {
				host.holds, host.layers = host.holds.with(guest.holds), append(host.layers, l)
				pending = append(pending, q.rest(l, host)...)
			}
			return ok
		})
		if found < 0 {
			host := &block{axes: guest.axes, holds: guest.holds, first: guest.first, layers: []layer{{guest, make([][]int32, len(guest.axes))}}}
			result, q.leftOver[host] = append(result, host), q.leftOver[guest]
		}
	}
	for i, host := range result {
		if len(host.layers) == 1 {
			result[i] = host.layers[0].block
		}
	}
	slices.SortStableFunc(result, func(a, b *block) int { return a.first.number - b.first.number })
	return result
}

// onto returns a block as a layer of another, if that has all of its axes and they share a cell.
func (b *block) onto(host *block) (l layer, ok bool) {
	for _, own := range b.axes {
		if d := host.axis(own.name); d < 0 || host.axes[d] != own && (host.axes[d].line != own.line || !host.axes[d].meets(own)) {
			return l, false
		}
	}
	l = layer{b, make([][]int32, len(host.axes))}
	for _, own := range b.axes {
		d := host.axis(own.name)
		if l.at[d], ok = host.axes[d].positionsIn(own); !ok {
			return l, false
		}
	}
	return l, true
}

// rest returns the cells of a layer that its host lacks, as a block for each axis on which it reaches further.
func (q *query) rest(l layer, host *block) (blocks []*block) {
	axes, at := slices.Clone(l.axes), make([][]int32, len(l.axes))
	for d, own := range l.axes {
		positions := l.at[host.axis(own.name)]
		if positions == nil {
			continue
		}
		shared := slices.DeleteFunc(slices.Sorted(slices.Values(positions)), func(p int32) bool { return p < 0 })
		var before, after []int32
		for p := range int32(own.length) {
			switch _, found := slices.BinarySearch(shared, p); {
			case p < shared[0]:
				before = append(before, p)
			case !found:
				after = append(after, p)
			}
		}
		for _, at[d] = range [][]int32{before, after} {
			if at[d] != nil {
				axes[d] = q.segments.picked(own, at[d])
				b := &block{axes: slices.Clone(axes), holds: l.holds, first: l.first, layers: []layer{{l.block, slices.Clone(at)}}}
				blocks, q.leftOver[b] = append(blocks, b), true
			}
		}
		axes[d], at[d] = q.segments.picked(own, shared), shared
	}
	return blocks
}

// couldShareRows reports whether some two blocks have no variable in common.
func couldShareRows(blocks []*block) bool {
	var kinds []holding
	for _, b := range blocks {
		if slices.Contains(kinds, b.holds) {
			continue
		}
		if slices.ContainsFunc(kinds, func(other holding) bool { return !other.meets(b.holds) }) {
			return true
		}
		kinds = append(kinds, b.holds)
	}
	return false
}
