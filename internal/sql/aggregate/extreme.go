package aggregate

import (
	"math"

	"github.com/ravelsql/ravel/internal/data/simd"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/aggregate/internal/reduce"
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
	e := new(extreme[T])
	e.init(t, greatest)
	return e
}

func (e *extreme[T]) init(t types.Type, greatest bool) {
	var zero T
	e.greatest = greatest
	addColumn(&e.state, &e.best, t, zero)
	addColumn(&e.state, &e.found, types.Of(types.Bool), 0)
}

func beats[T vec.Element](value, best T, greatest bool) bool {
	if greatest {
		return value > best
	}
	return value < best
}

func (e *extreme[T]) Update(rows *Rows) {
	values := vec.Values[T](rows.Args[0])
	for row, group := range rows.each(rows.Args[0].Nulls) {
		if e.found.of[group] == 0 || beats(values[row], e.best.of[group], e.greatest) {
			e.best.put(group, values[row])
			e.found.of[group] = 1
		}
	}
}

func (e *extreme[T]) Merge(states []*vec.Vector, groups []int32, _ int64) {
	e.Update(&Rows{Args: states, Groups: groups, Run: 1, Mask: states[1].Bytes()})
}

func (e *extreme[T]) Finish(out *vec.Vector, groups []int32) error {
	e.best.export(out, groups)
	nullWhereZero(out, groups, e.found.of)
	if out.Type.Kind == types.Bool && out.Nulls != nil {
		vec.AndNot(out.Bytes(), out.Bytes(), out.Nulls) // a NULL is false underneath
	}
	return nil
}

// integerExtreme is extreme, with kernels for runs.
type integerExtreme struct {
	extreme[int64]
	presence presence
	doubles  doubles
	picked   []int64
}

func (integerFamily) extreme(t types.Type, greatest bool) Accumulator {
	e := new(integerExtreme)
	e.init(t, greatest)
	return e
}

func (e *integerExtreme) Update(rows *Rows) {
	if rows.Run < 2*shortRun {
		e.extreme.Update(rows)
		return
	}
	values, present := vec.Values[int64](rows.Args[0]), e.presence.of(rows)
	for run, group := range rows.Groups {
		if rows.Consecutive {
			e.offerEach(group, cut(rows, values, run), cut(rows, present, run))
		} else {
			e.offerAll(group, cut(rows, values, run), cut(rows, present, run))
		}
	}
}

func (e *integerExtreme) offerAll(group int32, values []int64, present []uint8) {
	if small := e.doubles.ofSmall(values); small != nil {
		best := reduce.Extreme(math.NaN(), small, present, e.greatest)
		values, present = []int64{int64(best)}, []uint8{simd.Flag(!math.IsNaN(best))}
	}
	best, found := e.best.of[group], e.found.of[group]
	for i, value := range values {
		if (present == nil || present[i] != 0) && (found == 0 || beats(value, best, e.greatest)) {
			best, found = value, 1
		}
	}
	e.best.of[group], e.found.of[group] = best, found
}

func (e *integerExtreme) offerEach(first int32, values []int64, present []uint8) {
	best, found, op := e.best.of[first:][:len(values)], e.found.of[first:][:len(values)], simd.Smaller
	if e.greatest {
		op = simd.Larger
	}
	if present == nil {
		present = []uint8{1}
	}
	e.picked = vec.Resize(e.picked, len(values))
	simd.Choose(e.picked, found, best, values)
	if len(present) == 1 {
		simd.Integers(op, best, e.picked, values)
	} else {
		simd.Integers(op, e.picked, e.picked, values)
		simd.Choose(best, present, e.picked, best)
	}
	simd.Combine(simd.Or, found, found, present)
}

// flagExtreme is extreme for Bools, with kernels for runs of groups.
type flagExtreme struct {
	extreme[uint8]
	presence presence
	flags    []uint8
}

func (flagFamily) extreme(t types.Type, greatest bool) Accumulator {
	e := new(flagExtreme)
	e.init(t, greatest)
	e.best.initial = simd.Flag(!greatest)
	return e
}

func (e *flagExtreme) Update(rows *Rows) {
	if !rows.Consecutive || rows.Run < 2*shortRun {
		e.extreme.Update(rows)
		return
	}
	values, all := rows.Args[0].Bytes(), e.presence.of(rows)
	e.flags = vec.Resize(e.flags, rows.Run)
	for run, group := range rows.Groups {
		best, found, present := e.best.of[group:][:rows.Run], e.found.of[group:][:rows.Run], cut(rows, all, run)
		if present == nil {
			present = []uint8{1}
		}
		if e.greatest {
			vec.And(e.flags, present, cut(rows, values, run))
			vec.Or(best, best, e.flags)
		} else {
			vec.AndNot(e.flags, present, cut(rows, values, run))
			vec.AndNot(best, best, e.flags)
		}
		vec.Or(found, found, present)
	}
}
