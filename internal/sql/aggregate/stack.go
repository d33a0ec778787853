package aggregate

import (
	"math"
	"slices"
	"sync"

	"github.com/ravelsql/ravel/internal/data/simd"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/aggregate/internal/rank"
)

// stack is the values of neighbouring groups as they came from a grid: layer on layer, with NaN for none.
type stack[T rank.Float] struct {
	first, width int
	values       []T
}

// stacked is the quantiles of floats. It keeps whole layers in stacks, from which many groups select at once, and any other values in lists.
type stacked[T rank.Float] struct {
	*quantile[T]
	*stacks[T]
}

type stacks[T rank.Float] struct {
	all   []stack[T]
	owner []int32 // by group: 1 more than the number of its stack, or 0
	held  int64
	// spare has the scratch memory of Finish, as *[]T, since goroutines can run that at once.
	spare sync.Pool
}

func (floatFamilyOf[T]) quantile(of Quantile) Accumulator {
	lists := newQuantile[T](of)
	if !rank.Fast() {
		return lists
	}
	return &stacked[T]{lists, new(stacks[T])}
}

func (s *stacked[T]) another(of Quantile) Accumulator {
	return follower{&stacked[T]{&quantile[T]{Quantile: of, values: s.values}, s.stacks}}
}

func (s *stacked[T]) Grow(n int) {
	s.quantile.Grow(n)
	s.owner = extend(s.owner, n)
}

func (s *stacked[T]) Reset() {
	s.quantile.Reset()
	s.all, s.owner = s.all[:0], s.owner[:0]
}

func (s *stacked[T]) Bytes() int64 { return s.quantile.Bytes() + sliceBytes(s.owner) + s.held }

func (s *stacked[T]) Update(rows *Rows) {
	if !rows.pairs() || rows.Run < rank.Lanes {
		s.quantile.Update(rows)
		return
	}
	values := vec.Values[T](rows.Args[0])
	for run, end := 0, 0; run < len(rows.Groups); run = end {
		for end < len(rows.Groups) && rows.Groups[end] == rows.Groups[run] {
			end++
		}
		layers, mask := cutRuns(rows, values, run, end), cutRuns(rows, rows.Mask, run, end)
		if own := s.stackAt(int(rows.Groups[run]), rows.Run); own != nil {
			s.push(own, layers, mask, rows.Expected)
			continue
		}
		view := new(vec.Vector)
		view.View(rows.Args[0], run*rows.Run, end*rows.Run)
		s.quantile.Update(&Rows{Args: []*vec.Vector{view}, Groups: rows.Groups[run:end], Run: rows.Run, Consecutive: true, Mask: mask})
	}
}

// stackAt returns the stack of exactly some groups, or nil if any is in another.
func (s *stacks[T]) stackAt(first, width int) *stack[T] {
	owners := s.owner[first:][:width]
	if owners[0] > 0 && s.all[owners[0]-1].first == first && s.all[owners[0]-1].width == width {
		return &s.all[owners[0]-1]
	}
	if slices.Max(owners) > 0 {
		return nil
	}
	s.all = slices.Grow(s.all, 1)[:len(s.all)+1] // with the memory that it had before Reset
	vec.Broadcast(owners, []int32{int32(len(s.all))}, nil, 0, 0)
	own := &s.all[len(s.all)-1]
	*own = stack[T]{first, width, own.values[:0]}
	return own
}

func (s *stacks[T]) push(own *stack[T], layers []T, mask []uint8, expected int) {
	s.held -= sliceBytes(own.values)
	if n := len(own.values); n+len(layers) > cap(own.values) {
		room := expected * own.width
		if room < n+len(layers) {
			room = n + max(len(layers), n/2)
		}
		own.values = append(make([]T, 0, room), own.values...)
	}
	own.values = append(own.values, layers...)
	s.held += sliceBytes(own.values)
	added := own.values[len(own.values)-len(layers):]
	if mask != nil {
		simd.Choose(added, mask, added, []T{T(math.NaN())})
	}
}

// valuesOf appends all of a group's values.
func (s *stacked[T]) valuesOf(values []T, group int32) []T {
	values = append(values, s.values.of[group]...)
	if s.owner[group] > 0 {
		own := &s.all[s.owner[group]-1]
		for at := int(group) - own.first; at < len(own.values); at += own.width {
			if !isNaN(own.values[at]) {
				values = append(values, own.values[at])
			}
		}
	}
	return values
}

func (s *stacked[T]) Export(states []*vec.Vector, groups []int32) {
	if s.quantile.Export(states, groups); len(s.all) == 0 {
		return
	}
	for i, group := range groups {
		vec.Values[string](states[0])[i] = encodeList(s.valuesOf(nil, group))
	}
}

func (s *stacked[T]) Finish(out *vec.Vector, groups []int32) error {
	out.Reset(s.result, len(groups))
	scratch, ok := s.spare.Get().(*[]T)
	if !ok {
		scratch = new([]T)
	}
	defer s.spare.Put(scratch)
	for i := 0; i < len(groups); {
		if n := s.selectMany(out, groups, i, scratch); n > 0 {
			i += n
			continue
		}
		values := s.values.of[groups[i]]
		if s.owner[groups[i]] > 0 {
			values = s.valuesOf((*scratch)[:0], groups[i])
			*scratch = values
		}
		s.set(out, i, values)
		i++
	}
	return nil
}

// selectMany sets the results of some groups from the i-th on, if they are neighbours whose values are all in one stack.
func (s *stacked[T]) selectMany(out *vec.Vector, groups []int32, i int, scratch *[]T) (n int) {
	first := groups[i]
	for n < rank.Lanes && i+n < len(groups) && groups[i+n] == first+int32(n) && s.owner[groups[i+n]] == s.owner[first] && len(s.values.of[groups[i+n]]) == 0 {
		n++
	}
	if s.owner[first] == 0 || n < rank.Lanes/4 {
		return 0
	}
	own := &s.all[s.owner[first]-1]
	start := min(int(first)-own.first, own.width-rank.Lanes) // the last strip overlaps the one before
	columns := rank.Columns[T]{Values: own.values[start:], Rows: len(own.values) / own.width, Stride: own.width}
	if own.width > 2*rank.Lanes { // rows that lie far apart would crowd one another out of the cache, pass after pass
		*scratch = vec.Resize(*scratch, columns.Rows*rank.Lanes)
		for row := range columns.Rows {
			*(*[rank.Lanes]T)((*scratch)[row*rank.Lanes:]) = [rank.Lanes]T(columns.Values[row*own.width:])
		}
		columns.Values, columns.Stride = *scratch, rank.Lanes
	}
	found := columns.Select(func(count int) int {
		at, _ := s.Rank(count)
		return at
	})
	for lane, f := range found[int(first)-own.first-start:][:n] {
		if f.Count == 0 {
			out.Set(i+lane, types.NullOf(s.result))
			continue
		}
		_, part := s.Rank(f.Count)
		if part == 0 {
			f.Next = f.Value
		}
		out.Set(i+lane, s.Between(types.Value{Float: float64(f.Value)}, types.Value{Float: float64(f.Next)}, part))
	}
	return n
}
