package aggregate

import (
	"strings"
	"sync/atomic"

	"github.com/ravelsql/ravel/internal/data/simd"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// noRow is the position of the chosen row of a group that has none.
const noRow = -1

// choice is what the functions that return one row's value have in common.
type choice struct {
	state
	value    anyColumn
	position column[int64]
}

func (c *choice) init(t types.Type) {
	c.value.values.Reset(t, 0)
	c.state = state{&c.value}
	addColumn(&c.state, &c.position, types.Of(types.Int64), noRow)
}

func (c *choice) Finish(out *vec.Vector, groups []int32) error {
	c.value.export(out, groups)
	return nil
}

// chosenRows presents exported states as the rows that they chose.
func chosenRows(states []*vec.Vector, groups []int32, from int64, args ...*vec.Vector) *Rows {
	rows := &Rows{Args: args, Groups: groups, Run: 1, Mask: make([]uint8, len(groups)), First: from}
	positions := vec.Values[int64](states[1])
	for i, position := range positions {
		if position != noRow {
			rows.Mask[i] = 1
		}
	}
	if from == KeepOrder {
		rows.Positions = positions
	}
	return rows
}

// end is first, last and any_value.
type end struct {
	choice
	last, skipNulls bool
}

func ends(last, skipNulls bool) starter {
	return func(call *plan.AggCall) Accumulator {
		e := &end{last: last, skipNulls: skipNulls}
		e.init(firstType(call))
		return e
	}
}

func (e *end) Update(rows *Rows) {
	arg, held := rows.Args[0], e.position.of
	copier := e.value.copier(arg)
	for row, group := range rows.each(nil) {
		position := rows.position(row)
		if (held[group] == noRow || beats(position, held[group], e.last)) && (!e.skipNulls || !arg.IsNull(row)) {
			held[group] = position
			copier.choose(group, row)
		}
	}
	copier.flush()
}

func (e *end) Merge(states []*vec.Vector, groups []int32, from int64) {
	e.Update(chosenRows(states, groups, from, states[0]))
}

// anyColumn is a field of values of any type, which start as NULL.
type anyColumn struct {
	values vec.Vector // can be longer than the groups
	text   atomic.Int64
}

func (c *anyColumn) grow(n int) {
	if held := c.values.Len(); n > held {
		var nulls vec.Vector
		nulls.Fill(types.NullOf(c.values.Type), max(n-held, held/2))
		c.values.Append(&nulls)
	}
}

func (c *anyColumn) reset() {
	c.values.Fill(types.NullOf(c.values.Type), c.values.Len())
	c.text.Store(0)
}

func (c *anyColumn) export(dst *vec.Vector, groups []int32) { dst.Gather(&c.values, groups) }

func (c *anyColumn) stateType() types.Type { return c.values.Type }

func (c *anyColumn) bytes() int64 {
	return int64(c.values.Len()*(c.values.Type.Layout().Width()+1)) + c.text.Load()
}

// copier copies chosen rows to an anyColumn: of those that one group chooses in turn, only the last.
type copier struct {
	dst   *anyColumn
	src   *vec.Vector
	group int32
	row   int
}

func (c *anyColumn) copier(src *vec.Vector) copier { return copier{dst: c, src: src, row: noRow} }

func (c *copier) choose(group int32, row int) {
	if group != c.group {
		c.flush()
	}
	c.group, c.row = group, row
}

func (c *copier) flush() {
	if c.row == noRow {
		return
	}
	if !c.text() {
		held, width := &c.dst.values, c.src.Type.Layout().Width()
		copy(held.Bytes()[int(c.group)*width:], c.src.Bytes()[c.row*width:][:width])
		if !held.Type.IsFloat() {
			held.Nulls[c.group] = simd.Flag(c.src.Nulls != nil && c.src.Nulls[c.row] != 0)
		}
		return
	}
	value := c.src.Value(c.row)
	value.Text = strings.Clone(value.Text)
	c.dst.text.Add(int64(len(value.Text) - len(vec.Values[string](&c.dst.values)[c.group])))
	c.dst.values.Set(int(c.group), value)
}

func (c *copier) text() bool { return c.src.Type.Layout() == types.AsString }

// chooseEach copies the flagged ones of a run of rows, which are neither text nor NULL, to a run of groups.
func (c *copier) chooseEach(first int32, row int, flags []uint8) {
	c.flush()
	c.row = noRow
	held := &c.dst.values
	switch held.Type.Layout() {
	case types.AsFloat32:
		chooseEach[float32](held, first, c.src, row, flags)
	case types.AsFloat64:
		chooseEach[float64](held, first, c.src, row, flags)
	case types.AsByte:
		chooseEach[uint8](held, first, c.src, row, flags)
	default:
		chooseEach[int64](held, first, c.src, row, flags)
	}
	if !held.Type.IsFloat() {
		nulls := held.Nulls[first:][:len(flags)]
		vec.AndNot(nulls, nulls, flags)
	}
}

func chooseEach[T vec.Element](dst *vec.Vector, first int32, src *vec.Vector, row int, flags []uint8) {
	held := vec.Values[T](dst)[first:][:len(flags)]
	simd.Choose(held, flags, vec.Values[T](src)[row:][:len(flags)], held)
}
