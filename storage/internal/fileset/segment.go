package fileset

import (
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/storage/internal/chunks"
)

// segment is a stretch of an axis. Equal ones are the same pointer.
type segment struct {
	*line
	number      uint64
	length      int
	values      *vec.Vector // nil if it counts its positions
	least, most types.Value
}

// line is an axis whose segments can be compared: they have one name, one kind of value and one unit.
type line struct {
	name, units string
	kind        types.Kind // Float64 for all numbers, Timestamp for all instants, and Null for counted positions
	number      uint64
	// direction is -1 if the values descend within files, as latitudes often do, and 0 until that is known.
	direction int
}

func (l *line) isTime() bool {
	return l.kind == types.Timestamp || l.kind == types.Duration || strings.EqualFold(l.name, "time")
}

// segments holds all that a survey has met. It is safe for concurrent use.
type segments struct {
	mu    sync.Mutex
	count uint64
	lines map[line]*line
	alike map[outlook][]*segment
}

// outlook is what equal segments share.
type outlook struct {
	*line
	length      int
	first, last types.Value
}

// on returns the line of some values, which may be nil.
func (s *segments) on(name, units string, values *vec.Vector) *line {
	key := line{name: name}
	if values != nil {
		key.units, key.kind = units, rough(types.NullOf(values.Type)).Type.Kind
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.lines[key] == nil {
		s.count++
		s.lines[key] = &line{name: name, units: key.units, kind: key.kind, number: s.count}
	}
	return s.lines[key]
}

// of returns the one segment with these values or, if they are nil, with that length.
func (s *segments) of(l *line, length int, values *vec.Vector) *segment {
	key := outlook{line: l, length: length}
	if values != nil && length > 0 {
		key.first, key.last = rough(values.Value(0)), rough(values.Value(length-1))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := slices.IndexFunc(s.alike[key], func(known *segment) bool { return equal(known.values, values) }); i >= 0 {
		return s.alike[key][i]
	}
	s.count++
	made := &segment{line: l, number: s.count, length: length, values: values, least: types.Value{Null: true}, most: types.Value{Null: true}}
	for i := 0; i < length && values != nil; i++ {
		switch v := values.Value(i); {
		case v.Null:
		case made.least.Null:
			made.least, made.most = v, v
		case compare(v, made.most) > 0:
			made.most = v
		case compare(v, made.least) < 0:
			made.least = v
		}
	}
	s.alike[key] = append(s.alike[key], made)
	return made
}

// joined returns segments of one line end to end.
func (s *segments) joined(parts []*segment) *segment {
	length := 0
	for _, part := range parts {
		length += part.length
	}
	if parts[0].values == nil {
		return s.of(parts[0].line, length, nil)
	}
	kind, values := parts[0].values.Type, new(vec.Vector)
	for _, part := range parts {
		kind, _ = unify(kind, part.values.Type)
	}
	for _, part := range parts {
		values.Append(widened(part.values, kind))
	}
	return s.of(parts[0].line, length, values)
}

// picked returns some positions of a segment.
func (s *segments) picked(whole *segment, positions []int32) *segment {
	values := new(vec.Vector)
	values.Gather(whole.values, positions)
	return s.of(whole.line, len(positions), values)
}

func widened(values *vec.Vector, kind types.Type) *vec.Vector {
	if values.Type == kind {
		return values
	}
	wider := new(vec.Vector)
	chunks.Widen(wider, values, kind)
	return wider
}

// meets reports whether the ranges of two segments' values overlap.
func (s *segment) meets(other *segment) bool {
	return !s.least.Null && !other.least.Null && compare(s.least, other.most) <= 0 && compare(other.least, s.most) <= 0
}

// leavesGap reports whether a cell is missing between two segments of floats that do not meet.
func (s *segment) leavesGap(other *segment) bool {
	step := max(s.stepAtEnds(), other.stepAtEnds())
	return step > 0 && max(other.least.Float-s.most.Float, s.least.Float-other.most.Float) > 1.5*step
}

// stepAtEnds returns the larger of the first and the last, or 0.
func (s *segment) stepAtEnds() float64 {
	if s.length < 2 || s.values == nil {
		return 0
	}
	before := func(i int) float64 { return math.Abs(s.values.Value(i).Float - s.values.Value(i-1).Float) }
	return max(before(1), before(s.length-1))
}

// positionsIn returns where each of a segment's values is in another, or -1. It is nil for equal
// segments. It reports false if they share no value, or if a repeat leaves the answer open.
func (s *segment) positionsIn(other *segment) (_ []int32, ok bool) {
	if s == other || s.line != other.line || !s.meets(other) {
		return nil, s == other
	}
	order := make([]int32, other.length)
	for i := range order {
		order[i] = int32(i)
	}
	versus := func(i int32, v types.Value) int { return compare(other.values.Value(int(i)), v) }
	slices.SortFunc(order, func(a, b int32) int { return versus(a, other.values.Value(int(b))) })
	positions, taken := slices.Repeat([]int32{-1}, s.length), make([]bool, other.length)
	for i := range positions {
		value := s.values.Value(i)
		at, found := slices.BinarySearchFunc(order, value, versus)
		if !found || value.Null {
			continue
		}
		if taken[at] || at+1 < len(order) && versus(order[at+1], value) == 0 {
			return nil, false
		}
		positions[i], taken[at], ok = order[at], true, true
	}
	return positions, ok
}

// learnFrom takes note of one file's copy of the segment.
func (s *segment) learnFrom(values *vec.Vector) {
	if s.values.Type.Kind == types.Float32 && values.Type.Kind == types.Float64 {
		s.values = values // the more exact stands for both
	}
	if s.direction == 0 && s.length > 1 && !values.IsNull(0) && !values.IsNull(s.length-1) {
		s.direction = compare(values.Value(s.length-1), values.Value(0))
	}
}
