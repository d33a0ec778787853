package aggregate

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// sorted is any aggregate with an ORDER BY. It keeps each row as a text, which
// begins with its sort key, and at the end gives a group's rows to the function in order.
type sorted struct {
	textStore
	unsorted plan.AggCall
	encoded  vec.Vector
	rows     Rows
}

// textStore is an accumulator that can give back a group's texts.
type textStore interface {
	Accumulator
	// texts returns them with their first positions, and how often each came if that can be more than once.
	texts(group int32) (texts []string, positions, counts []int64)
}

func (c *concatenation) texts(group int32) (texts []string, positions, counts []int64) {
	return c.pieces.of[group], c.positions.of[group], nil
}

type countedTexts struct{ *mode[string] }

func (m countedTexts) texts(group int32) (texts []string, positions, counts []int64) {
	return m.values.of[group], m.firsts.of[group], m.counts.of[group]
}

func newSorted(call *plan.AggCall) Accumulator {
	s := &sorted{unsorted: *call, textStore: joining("")}
	s.unsorted.Args, s.unsorted.Sorted = call.Args[:len(call.Args)-1], false
	if Of(call).Has(weighable) {
		s.textStore = countedTexts{newMode[string](types.Of(types.Blob))}
	}
	return s
}

func (s *sorted) Update(rows *Rows) {
	args, keys := rows.Args[:len(rows.Args)-1], vec.Values[string](rows.Args[len(rows.Args)-1])
	s.encoded.Reset(types.Of(types.Blob), rows.Len())
	var bytes []byte
	for row := range rows.each(nil) {
		bytes = append(bytes[:0], keys[row]...)
		for _, arg := range args {
			bytes = appendValue(bytes, arg.Value(row))
		}
		vec.Values[string](&s.encoded)[row] = string(bytes)
	}
	s.rows = *rows
	s.rows.Args = []*vec.Vector{&s.encoded}
	s.textStore.Update(&s.rows)
}

// appendValue writes a value so that cutValue can take it off the end: its text, its number or that text's length, and whether it is NULL.
func appendValue(dst []byte, v types.Value) []byte {
	switch {
	case v.Null:
		return append(dst, 1)
	case v.Type.Layout() == types.AsString:
		dst, v.Int = append(dst, v.Text...), int64(len(v.Text))
	case v.Type.IsFloat():
		v.Int = int64(math.Float64bits(v.Float))
	}
	return append(binary.LittleEndian.AppendUint64(dst, uint64(v.Int)), 0)
}

func cutValue(row string, t types.Type) (rest string, v types.Value) {
	if row[len(row)-1] == 1 {
		return row[:len(row)-1], types.NullOf(t)
	}
	rest = row[:len(row)-9]
	switch bits := binary.LittleEndian.Uint64([]byte(row[len(rest):])); {
	case t.Layout() == types.AsString:
		start := len(rest) - int(bits)
		return rest[:start], types.Value{Type: t, Text: rest[start:]}
	case t.IsFloat():
		return rest, types.Value{Type: t, Float: math.Float64frombits(bits)}
	default:
		return rest, types.Value{Type: t, Int: int64(bits)}
	}
}

func (s *sorted) Finish(out *vec.Vector, groups []int32) error {
	function, only := New(&s.unsorted), []int32{0}
	var result vec.Vector
	out.Reset(s.unsorted.Column.Type, len(groups))
	for i, group := range groups {
		function.Reset()
		function.Grow(1)
		if rows := s.rowsOf(group); rows.Run > 0 {
			function.Update(rows)
		}
		if err := function.Finish(&result, only); err != nil {
			return err
		}
		out.Set(i, result.Value(0))
	}
	return nil
}

// rowsOf returns a group's rows in order. Those that tie stay as they came.
func (s *sorted) rowsOf(group int32) *Rows {
	texts, positions, counts := s.texts(group)
	rows, keys := &Rows{Args: make([]*vec.Vector, len(s.unsorted.Args)), Groups: []int32{0}, Run: len(texts)}, slices.Clone(texts)
	for a, arg := range slices.Backward(s.unsorted.Args) {
		rows.Args[a] = vec.New(arg.ResultType(), len(keys))
		for i, row := range keys {
			key, value := cutValue(row, arg.ResultType())
			keys[i] = key
			rows.Args[a].Set(i, value)
		}
	}
	order := make([]int32, len(keys))
	for i := range order {
		order[i] = int32(i)
	}
	slices.SortFunc(order, func(a, b int32) int {
		return cmp.Or(strings.Compare(keys[a], keys[b]), cmp.Compare(positions[a], positions[b]), cmp.Compare(a, b))
	})
	for a, arg := range rows.Args {
		rows.Args[a] = new(vec.Vector)
		rows.Args[a].Gather(arg, order)
	}
	for i := range counts {
		rows.Weights = append(rows.Weights, counts[order[i]])
	}
	return rows
}
