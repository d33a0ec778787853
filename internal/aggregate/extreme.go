package aggregate

import (
	"math"

	"github.com/ravelsql/ravel/internal/aggregate/internal/reduce"
	"github.com/ravelsql/ravel/internal/types"
	"github.com/ravelsql/ravel/internal/vec"
)

// floatExtreme is min and max of floats.
type floatExtreme[T reduce.Float] struct {
	state
	best     column[T]
	greatest bool
}

func (floatFamilyOf[T]) extreme(t types.Type, greatest bool) Accumulator {
	e := &floatExtreme[T]{greatest: greatest}
	addColumn(&e.state, &e.best, t, T(math.NaN()))
	return e
}

func (e *floatExtreme[T]) Update(rows *Rows) {
	values, best := vec.Values[T](rows.Args[0]), e.best.of
	switch {
	case rows.Consecutive:
		for run, group := range rows.Groups {
			reduce.ExtremeEach(best[group:], cut(rows, values, run), cut(rows, rows.Mask, run), e.greatest)
		}
	case rows.Run >= shortRun:
		for run, group := range rows.Groups {
			best[group] = reduce.Extreme(best[group], cut(rows, values, run), cut(rows, rows.Mask, run), e.greatest)
		}
	default:
		row, length, mask, greatest := 0, rows.Run, rows.Mask, e.greatest
		for _, group := range rows.Groups {
			for end := row + length; row < end; row++ {
				if reduce.Beats(values[row], best[group], greatest) && (mask == nil || mask[row] != 0) {
					best[group] = values[row]
				}
			}
		}
	}
}

func (e *floatExtreme[T]) Merge(states []*vec.Vector, groups []int32, _ int64) {
	e.Update(&Rows{Args: states, Groups: groups, Run: 1})
}

func (e *floatExtreme[T]) Finish(out *vec.Vector, groups []int32) error {
	e.best.export(out, groups)
	return nil
}

// extreme is min and max of anything else, which for Bools are bool_and and bool_or.
type extreme[T vec.Element] struct {
	state
	best     column[T]
	found    column[uint8]
	greatest bool
}

func (familyOf[T]) extreme(t types.Type, greatest bool) Accumulator {
	var zero T
	e := &extreme[T]{greatest: greatest}
	addColumn(&e.state, &e.best, t, zero)
	addColumn(&e.state, &e.found, types.Of(types.Bool), 0)
	return e
}

func beats[T vec.Element](value, best T, greatest bool) bool {
	if greatest {
		return value > best
	}
	return value < best
}

func (e *extreme[T]) Update(rows *Rows) {
	arg := rows.Args[0]
	values, best, found, greatest := vec.Values[T](arg), e.best.of, e.found.of, e.greatest
	for row, group := range rows.each(arg.Nulls) {
		if found[group] == 0 || beats(values[row], best[group], greatest) {
			e.best.put(group, values[row])
			found[group] = 1
		}
	}
}

func (e *extreme[T]) Merge(states []*vec.Vector, groups []int32, _ int64) {
	e.Update(&Rows{Args: states, Groups: groups, Run: 1, Mask: states[1].Bytes()})
}

func (e *extreme[T]) Finish(out *vec.Vector, groups []int32) error {
	e.best.export(out, groups)
	nullWhereZero(out, groups, e.found.of)
	return nil
}
