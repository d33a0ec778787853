package grid

import (
	"cmp"
	"slices"
)

// Clip returns the part of s within a block, one range for each dimension.
func (s *Selection) Clip(block []Range) *Selection {
	if isEmpty(block) {
		return Nothing
	}
	return s.clip(block, map[*Selection]*Selection{})
}

func (s *Selection) clip(block []Range, known map[*Selection]*Selection) *Selection {
	if s == nil || s == Nothing {
		return s
	}
	if clipped, ok := known[s]; ok {
		return clipped
	}
	bounds, out := block[s.dim], builder{dim: s.dim}
	for sp := range s.within(s.dim, bounds) {
		out.add(sp.Range, sp.rest.clip(block, known))
	}
	if len(out.spans) == 1 && out.spans[0].Range == bounds {
		known[s] = out.spans[0].rest
	} else {
		known[s] = out.done()
	}
	return known[s]
}

// Hull returns the smallest box around the cells of s within a block, and
// whether s fills that box. It returns nil if there are no such cells.
func (s *Selection) Hull(block []Range) (hull Box, filled bool) {
	if s = s.Clip(block); s == Nothing {
		return nil, false
	}
	hull, filled = make(Box, len(block)), true
	level := []*Selection{s}
	for dim, bounds := range block {
		var covered []Range
		var next []*Selection
		for _, node := range level {
			for sp := range node.within(dim, bounds) {
				covered = append(covered, sp.Range)
				next = append(next, sp.rest)
			}
		}
		slices.SortFunc(covered, func(a, b Range) int { return cmp.Compare(a.Lo, b.Lo) })
		for _, r := range covered {
			hull[dim] = hull[dim].Add(r)
		}
		level = distinct(next)
		filled = filled && len(level) == 1
	}
	return hull, filled
}

func distinct(nodes []*Selection) []*Selection {
	if nodes = slices.Compact(nodes); len(nodes) <= 1 {
		return nodes
	}
	seen := make(map[*Selection]bool, len(nodes))
	return slices.DeleteFunc(nodes, func(node *Selection) bool {
		repeated := seen[node]
		seen[node] = true
		return repeated
	})
}

// Dims returns the dimensions that s restricts, in order.
func (s *Selection) Dims() []int {
	var dims []int
	for level := []*Selection{s}; len(level) > 0; {
		var next []*Selection
		for _, node := range level {
			if node == nil || node == Nothing {
				continue
			}
			dims = append(dims, node.dim)
			for _, sp := range node.spans {
				next = append(next, sp.rest)
			}
		}
		level = distinct(next)
	}
	slices.Sort(dims)
	return slices.Compact(dims)
}

// Flags sets dst to 1 at the selected cells of a box and to 0 elsewhere.
// It runs in C order over dims, which include all that s restricts.
func (s *Selection) Flags(dst []uint8, box Box, dims []int) {
	if s == nil {
		dst[0] = 1
		repeat(dst, 1)
		return
	}
	clear(dst)
	step := len(dst) / box[dims[0]].Len()
	for _, r := range box[dims[0]] {
		for sp := range s.within(dims[0], r) {
			run := dst[(sp.Lo-r.Lo)*step : (sp.Hi-r.Lo)*step]
			sp.rest.Flags(run[:step], box, dims[1:])
			repeat(run, step)
		}
		dst = dst[r.Len()*step:]
	}
}

func repeat(dst []uint8, n int) {
	for n < len(dst) {
		n += copy(dst[n:], dst[:n])
	}
}
