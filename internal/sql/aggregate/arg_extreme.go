package aggregate

import (
	"math"

	"github.com/ravelsql/ravel/internal/data/simd"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/aggregate/internal/reduce"
)

// argExtreme is arg_min and arg_max, over the rows where neither argument is NULL.
// The earliest row wins a tie.
type argExtreme[T vec.Element] struct {
	choice
	best     column[T]
	greatest bool
}

func (familyOf[T]) argExtreme(value, by types.Type, greatest bool) Accumulator {
	var zero T
	return new(argExtreme[T]).start(value, by, zero, greatest)
}

func (a *argExtreme[T]) start(value, by types.Type, initial T, greatest bool) *argExtreme[T] {
	a.greatest = greatest
	a.init(value)
	addColumn(&a.state, &a.best, by, initial)
	return a
}

func (a *argExtreme[T]) Update(rows *Rows) {
	arg, keys := rows.Args[0], vec.Values[T](rows.Args[1])
	copier := a.value.copier(arg)
	for row, group := range rows.each(rows.Args[1].Nulls) {
		if key := keys[row]; a.wins(key, rows.position(row), group) && !isNaN(key) && !arg.IsNull(row) {
			a.position.of[group] = rows.position(row)
			a.best.put(group, key)
			copier.choose(group, row)
		}
	}
	copier.flush()
}

func (a *argExtreme[T]) wins(key T, position int64, group int32) bool {
	held, best := a.position.of[group], a.best.of[group]
	return held == noRow || beats(key, best, a.greatest) || key == best && position < held
}

func (a *argExtreme[T]) Merge(states []*vec.Vector, groups []int32, from int64) {
	a.Update(chosenRows(states, groups, from, states[0], states[2]))
}

// floatArgExtreme first rules out, many at a time, the rows whose keys are beaten.
type floatArgExtreme[T reduce.Float] struct {
	argExtreme[T]
	presence   presence
	flags      []uint8
	contenders []int32
}

func (floatFamilyOf[T]) argExtreme(value, by types.Type, greatest bool) Accumulator {
	a := new(floatArgExtreme[T])
	a.start(value, by, T(math.NaN()), greatest)
	return a
}

func (a *floatArgExtreme[T]) Update(rows *Rows) {
	if rows.Run < shortRun {
		a.argExtreme.Update(rows)
		return
	}
	keys, present, copier := vec.Values[T](rows.Args[1]), a.presence.of(rows), a.value.copier(rows.Args[0])
	for run, first := range rows.Groups {
		for _, i := range a.unbeaten(cut(rows, keys, run), cut(rows, present, run), first, rows.Consecutive) {
			row, group := run*rows.Run+int(i), first
			if rows.Consecutive {
				group += i
			}
			if position := rows.position(row); a.wins(keys[row], position, group) {
				a.position.of[group], a.best.of[group] = position, keys[row]
				copier.choose(group, row)
			}
		}
	}
	copier.flush()
}

// unbeaten returns the places in a run of the keys that may win or tie.
func (a *floatArgExtreme[T]) unbeaten(keys []T, present []uint8, group int32, consecutive bool) []int32 {
	rivals := a.best.of[group:]
	if !consecutive {
		rivals = []T{reduce.Extreme(rivals[0], keys, present, a.greatest)}
	}
	lower, higher := keys, rivals
	if !a.greatest {
		lower, higher = rivals, keys
	}
	if present == nil {
		present = []uint8{1}
	}
	a.flags = extend(a.flags, len(keys))[:len(keys)]
	simd.Compare(simd.Less, a.flags, lower, higher)
	vec.AndNot(a.flags, present, a.flags)
	a.contenders = vec.TrueRows(a.contenders[:0], a.flags)
	return a.contenders
}
