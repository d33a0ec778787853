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

// numberArgExtreme first rules out, many at a time, the rows whose keys are beaten.
type numberArgExtreme[T simd.Number] struct {
	argExtreme[T]
	// bestOf, if not nil, finds the key to beat in a run for one group.
	bestOf func(best T, keys []T, present []uint8, greatest bool) T

	presence         presence
	flags, better    []uint8
	contenders       []int32
	steps, positions []int64
}

func (floatFamilyOf[T]) argExtreme(value, by types.Type, greatest bool) Accumulator {
	a := &numberArgExtreme[T]{bestOf: reduce.Extreme[T]}
	a.start(value, by, T(math.NaN()), greatest)
	return a
}

func (integerFamily) argExtreme(value, by types.Type, greatest bool) Accumulator {
	a, worst := new(numberArgExtreme[int64]), int64(math.MaxInt64)
	if greatest {
		worst = math.MinInt64
	}
	a.start(value, by, worst, greatest)
	return a
}

func (a *numberArgExtreme[T]) Update(rows *Rows) {
	if rows.Run < shortRun {
		a.argExtreme.Update(rows)
		return
	}
	keys, present, copier := vec.Values[T](rows.Args[1]), a.presence.of(rows), a.value.copier(rows.Args[0])
	for run, first := range rows.Groups {
		a.markUnbeaten(cut(rows, keys, run), cut(rows, present, run), first, rows.Consecutive)
		if rows.Consecutive && rows.Positions == nil && !copier.text() && vec.CountTrue(a.flags) > rows.Run/manyWinners {
			a.takeBetter(rows, run, &copier)
		}
		a.contenders = vec.TrueRows(a.contenders[:0], a.flags)
		for _, i := range a.contenders {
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

// manyWinners is the share of a run, as one in so many, beyond which they are not taken one by one.
const manyWinners = 16

// markBeaten sets flags where a key is beaten by its rival.
func (a *numberArgExtreme[T]) markBeaten(flags []uint8, keys, rivals []T) {
	if !a.greatest {
		keys, rivals = rivals, keys
	}
	simd.Compare(simd.Less, flags, keys, rivals)
}

// markUnbeaten sets a flag for each of a run's keys that may win or tie.
func (a *numberArgExtreme[T]) markUnbeaten(keys []T, present []uint8, group int32, consecutive bool) {
	rivals := a.best.of[group:]
	if !consecutive {
		if rivals = rivals[:1]; a.bestOf != nil {
			rivals = []T{a.bestOf(rivals[0], keys, present, a.greatest)}
		}
	}
	if present == nil {
		present = []uint8{1}
	}
	a.flags = vec.Resize(a.flags, len(keys))
	a.markBeaten(a.flags, keys, rivals)
	vec.AndNot(a.flags, present, a.flags)
}

// takeBetter gives a run of groups the flagged rows that win outright, as all do when the key is time, and clears their flags.
func (a *numberArgExtreme[T]) takeBetter(rows *Rows, run int, copier *copier) {
	first, n, keys := rows.Groups[run], rows.Run, cut(rows, vec.Values[T](rows.Args[1]), run)
	best, held := a.best.of[first:][:n], a.position.of[first:][:n]
	for len(a.steps) < n {
		a.steps = append(a.steps, int64(len(a.steps)))
	}
	a.better, a.positions = vec.Resize(a.better, n), vec.Resize(a.positions, n)
	a.markBeaten(a.better, best, keys)
	vec.And(a.better, a.better, a.flags)
	vec.AndNot(a.flags, a.flags, a.better)
	simd.Integers(simd.Sum, a.positions, a.steps[:n], []int64{rows.position(run * n)})
	simd.Choose(held, a.better, a.positions, held)
	simd.Choose(best, a.better, keys, best)
	copier.chooseEach(first, run*n, a.better)
}
