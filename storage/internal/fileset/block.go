package fileset

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/ravelsql/ravel/internal/earth/places"
)

// block is a grid that files fill: one file, parts end to end, or layers over each other.
type block struct {
	axes  []*segment
	holds holding
	first *member

	along  int // the axis of parts
	parts  []*block
	layers []layer
}

// layer is a block on the axes of another. For each of those, at gives its own positions, or is nil if they are the same.
type layer struct {
	*block
	at [][]int32
}

// holding has a byte for each of a table's variables, which is 1 if a block has it.
type holding string

func (h holding) meets(other holding) bool {
	for i := range len(h) {
		if h[i]&other[i] != 0 {
			return true
		}
	}
	return false
}

func (h holding) with(other holding) holding {
	if h == other {
		return h
	}
	both := []byte(h)
	for i := range both {
		both[i] |= other[i]
	}
	return holding(both)
}

func (b *block) axis(name string) int {
	return slices.IndexFunc(b.axes, func(s *segment) bool { return s.name == name })
}

func (b *block) cells() float64 {
	cells := 1.0
	for _, axis := range b.axes {
		cells *= float64(axis.length)
	}
	return cells
}

// files appends the members in a block, in order.
func (b *block) files(all []*member) []*member {
	if b.isLeaf() {
		return append(all, b.first)
	}
	for _, part := range b.parts {
		all = part.files(all)
	}
	for _, l := range b.layers {
		all = l.files(all)
	}
	return all
}

// regroup replaces each group of blocks that have one key, where its first was. An empty key is a group of one.
func regroup(blocks []*block, keyOf func(*block) []byte, replace func([]*block) []*block) (result []*block) {
	var groups [][]*block
	numbers := map[string]int{}
	for _, b := range blocks {
		key := keyOf(b)
		number, known := numbers[string(key)]
		if !known || key == nil {
			number, numbers[string(key)], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[number] = append(groups[number], b)
	}
	for _, group := range groups {
		if len(group) > 1 {
			group = replace(group)
		}
		result = append(result, group...)
	}
	return result
}

func byAxes(b *block) []byte { return appendSegments(nil, b.axes) }

// joinAll joins blocks along some axes. With apart, only those that hold the same variables are. Where the
// slabs along one axis are each cut in their own way, as bricks are, that axis must come last, so each is tried there.
func (q *query) joinAll(blocks []*block, names []string, apart bool) []*block {
	best := q.joinInTurn(blocks, names, apart)
	for last := 0; last < len(names) && 1 < len(best) && len(best) < len(blocks); last++ {
		others := slices.Delete(slices.Clone(names), last, last+1)
		if joined := q.joinInTurn(q.joinInTurn(blocks, others, apart), names, apart); len(joined) < len(best) {
			best = joined
		}
	}
	return best
}

// joinInTurn joins along each axis in turn, until no more can be.
func (q *query) joinInTurn(blocks []*block, names []string, apart bool) []*block {
	for before := 0; before != len(blocks) && len(blocks) > 1; {
		before = len(blocks)
		for _, name := range names {
			keyOf := func(b *block) []byte {
				along := b.axis(name)
				if along < 0 || !q.mayJoin(b, along, apart) {
					return nil
				}
				key := binary.AppendUvarint(appendSegments(nil, b.axes[:along]), b.axes[along].line.number)
				if b.first.isProjected(name) {
					key = append(key, b.first.projection...)
				}
				if key = appendSegments(key, b.axes[along+1:]); apart {
					key = append(key, b.holds...)
				}
				return key
			}
			blocks = regroup(blocks, keyOf, func(group []*block) []*block { return q.join(group, group[0].axis(name)) })
		}
	}
	return blocks
}

// mayJoin reports whether a block can go on along an axis. Positions that are counted would go on counting,
// which is right for records. It is harmless if the query cannot see them and they are not to be matched.
func (q *query) mayJoin(b *block, along int, matched bool) bool {
	axis := b.axes[along]
	leads := !slices.ContainsFunc(b.axes[:along], func(s *segment) bool { return !slices.Contains(q.labels, s.name) })
	return axis.values != nil || q.running[axis.name] || leads && !matched && !q.named[axis.name]
}

// join puts blocks end to end in the order of their coordinates. Those that overlap in space are different grids, and stay apart.
// So do those on either side of a gap in space, over which their cells would stretch.
func (q *query) join(group []*block, along int) []*block {
	var parts []*block
	for _, b := range group {
		if b.parts != nil && b.along == along {
			parts = append(parts, b.parts...)
		} else {
			parts = append(parts, b)
		}
	}
	slices.SortStableFunc(parts, func(a, b *block) int {
		if a.axes[along].direction < 0 {
			return compare(b.axes[along].most, a.axes[along].most)
		}
		return compare(a.axes[along].least, b.axes[along].least)
	})
	segments := make([]*segment, len(parts))
	for i, part := range parts {
		if segments[i] = part.axes[along]; i > 0 && !q.mayFollow(segments[i-1], segments[i]) {
			return group
		}
	}
	var runs []*block
	axis := q.variables[segments[0].name]
	isSpace := axis != nil && axis.Type.IsFloat() && places.IsHorizontal(axis)
	for first, end := 0, 1; first < len(parts); end++ {
		if end < len(parts) && (!isSpace || !segments[end-1].leavesGap(segments[end])) {
			continue
		}
		joined := parts[first]
		if end-first > 1 {
			joined = endToEnd(parts[first:end], along)
			joined.axes[along] = q.segments.joined(segments[first:end])
		}
		runs, first = append(runs, joined), end
	}
	return runs
}

func endToEnd(parts []*block, along int) *block {
	joined := &block{axes: slices.Clone(parts[0].axes), holds: parts[0].holds, first: parts[0].first, along: along, parts: parts}
	for _, part := range parts {
		joined.holds = joined.holds.with(part.holds)
	}
	return joined
}

// mayFollow reports whether one segment can follow another: times and what concat_dim names always can, and so can distinct lists of names.
func (q *query) mayFollow(a, b *segment) bool {
	return !a.meets(b) || a.isTime() || a.name == q.ConcatDim || a != b && !a.values.Type.IsFloat()
}

// appendOverlaps appends a note of each part in a block that repeats times of the one before it.
func (q *query) appendOverlaps(notes []string, b *block) []string {
	for i, part := range b.parts {
		before, own := b.parts[max(i-1, 0)], part.axes[b.along]
		repeats := i > 0 && own.meets(before.axes[b.along]) && part.holds.meets(before.holds) && !q.leftOver[part] && !q.leftOver[before]
		if repeats && (own.isTime() || own.name == q.ConcatDim) {
			notes = append(notes, fmt.Sprintf("%s and %s overlap in %s", before.first.name, part.first.name, own.name))
		}
		notes = q.appendOverlaps(notes, part)
	}
	for _, l := range b.layers {
		notes = q.appendOverlaps(notes, l.block)
	}
	return notes
}

// stack joins blocks with the same axes, which nothing tells apart, along a new one.
func (q *query) stack(group []*block) []*block {
	files := q.segments.on(fileAxis, "", nil)
	parts := make([]*block, len(group))
	for i, b := range group {
		parts[i] = &block{axes: slices.Concat([]*segment{q.segments.of(files, 1, nil)}, b.axes), holds: b.holds, first: b.first}
		parts[i].layers = []layer{{b, make([][]int32, len(parts[i].axes))}}
	}
	stacked := endToEnd(parts, 0)
	stacked.axes[0] = q.segments.of(files, len(parts), nil)
	return []*block{stacked}
}

// fileAxis is the name of the axis that stack adds, which no variable can have.
const fileAxis = "/file"
