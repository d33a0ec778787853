package aggregate

import (
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// bitFold is bit_and, bit_or and bit_xor.
type bitFold struct {
	state
	bits    column[int64]
	found   column[uint8]
	combine func(a, b int64) int64
	result  types.Type
}

func bitwise(neutral int64, combine func(a, b int64) int64) starter {
	return func(call *plan.AggCall) Accumulator {
		b := &bitFold{combine: combine, result: call.Column.Type}
		addColumn(&b.state, &b.bits, types.Of(types.Int64), neutral)
		addColumn(&b.state, &b.found, types.Of(types.Bool), 0)
		return b
	}
}

func (b *bitFold) Update(rows *Rows) {
	values := vec.Values[int64](rows.Args[0])
	for row, group := range rows.each(rows.Args[0].Nulls) {
		b.bits.of[group], b.found.of[group] = b.combine(b.bits.of[group], values[row]), 1
		if rows.weight(row)%2 == 0 { // a third time would undo a second
			b.bits.of[group] = b.combine(b.bits.of[group], values[row])
		}
	}
}

func (b *bitFold) Merge(states []*vec.Vector, groups []int32, _ int64) {
	b.Update(&Rows{Args: states, Groups: groups, Run: 1, Mask: states[1].Bytes()})
}

func (b *bitFold) Finish(out *vec.Vector, groups []int32) error {
	b.bits.export(out, groups)
	out.Type = b.result
	nullWhereZero(out, groups, b.found.of)
	return nil
}
