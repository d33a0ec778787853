package grid

import (
	"bytes"
	"sort"
)

// Range is the positions from Lo up to, but not including, Hi.
type Range struct{ Lo, Hi int }

// Len returns the number of positions.
func (r Range) Len() int { return r.Hi - r.Lo }

// Ranges is a set of positions: ascending ranges that are not empty and do not touch.
type Ranges []Range

// Len returns the number of positions.
func (rs Ranges) Len() int {
	n := 0
	for _, r := range rs {
		n += r.Len()
	}
	return n
}

// Add appends a range that starts no earlier than the last one does.
func (rs Ranges) Add(r Range) Ranges {
	if last := len(rs) - 1; last >= 0 && r.Lo <= rs[last].Hi {
		rs[last].Hi = max(rs[last].Hi, r.Hi)
		return rs
	}
	return append(rs, r)
}

// AppendPositions appends each of the positions to dst.
func AppendPositions[T int32 | int64](dst []T, positions Ranges) []T {
	for _, r := range positions {
		for p := r.Lo; p < r.Hi; p++ {
			dst = append(dst, T(p))
		}
	}
	return dst
}

// Runs appends to rs the positions at which a slice of zeros and ones is 1.
func Runs(rs Ranges, flags []uint8) Ranges {
	for at := 0; ; {
		gap := bytes.IndexByte(flags[at:], 1)
		if gap < 0 {
			return rs
		}
		at += gap
		n := bytes.IndexByte(flags[at:], 0)
		if n < 0 {
			n = len(flags) - at
		}
		rs = append(rs, Range{at, at + n})
		at += n
	}
}

// Box is the cells whose position along each dimension is in that dimension's set.
type Box []Ranges

// Cells returns the number of cells.
func (b Box) Cells() int {
	cells := 1
	for _, positions := range b {
		cells *= positions.Len()
	}
	return cells
}

// Edges cuts a dimension into chunks: every Step positions, or at Starts where
// they are uneven, as in a set of files.
type Edges struct {
	Len    int
	Step   int
	Starts []int // ascending, from 0; nil if Step is set
}

// Count returns the number of chunks.
func (e Edges) Count() int {
	switch {
	case e.Len == 0:
		return 0
	case e.Starts != nil:
		return len(e.Starts)
	default:
		return (e.Len-1)/e.Step + 1
	}
}

// Find returns the chunk that holds a position.
func (e Edges) Find(position int) int {
	if e.Starts != nil {
		return sort.SearchInts(e.Starts, position+1) - 1
	}
	return position / e.Step
}

// Chunk returns the positions in chunk i.
func (e Edges) Chunk(i int) Range {
	switch {
	case e.Starts == nil:
		return Range{i * e.Step, i*e.Step + min(e.Step, e.Len-i*e.Step)}
	case i+1 < len(e.Starts):
		return Range{e.Starts[i], e.Starts[i+1]}
	default:
		return Range{e.Starts[i], e.Len}
	}
}

// Longest returns the length of the longest chunk, at least 1.
func (e Edges) Longest() int {
	longest := max(1, min(e.Step, e.Len))
	for i := range e.Starts {
		longest = max(longest, e.Chunk(i).Len())
	}
	return longest
}
