package aggregate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// concatenation is string_agg, in the order of the input.
type concatenation struct {
	state
	pieces    lists[string]
	positions lists[int64]
	separator string
}

func newConcatenation(call *plan.AggCall) Accumulator { return joining(call.Params[0].Text) }

func joining(separator string) *concatenation {
	c := &concatenation{separator: separator}
	c.state = state{&c.pieces, &c.positions}
	return c
}

func (c *concatenation) Update(rows *Rows) {
	pieces := vec.Values[string](rows.Args[0])
	for row, group := range rows.each(rows.Args[0].Nulls) {
		c.pieces.add(group, pieces[row])
		c.positions.add(group, rows.position(row))
	}
}

func (c *concatenation) sort(groups []int32) {
	for _, group := range groups {
		if pieces, positions := c.pieces.of[group], c.positions.of[group]; !slices.IsSorted(positions) {
			copy(pieces, permuted(pieces, byPosition(positions)))
			slices.Sort(positions)
		}
	}
}

func (c *concatenation) Export(states []*vec.Vector, groups []int32) {
	c.sort(groups)
	c.state.Export(states, groups)
}

func (c *concatenation) Merge(states []*vec.Vector, groups []int32, from int64) {
	for i, group := range groups {
		c.pieces.addBlob(group, vec.Values[string](states[0])[i])
		added := c.positions.addBlob(group, vec.Values[string](states[1])[i])
		positions := c.positions.of[group]
		for p := len(positions) - added; p < len(positions); p++ {
			positions[p] = moved(positions[p], from, i)
		}
	}
}

func (c *concatenation) Finish(out *vec.Vector, groups []int32) error {
	c.sort(groups)
	out.Reset(types.Of(types.String), len(groups))
	for i, group := range groups {
		pieces := c.pieces.of[group]
		out.Set(i, types.Value{Text: strings.Join(pieces, c.separator), Null: len(pieces) == 0})
	}
	return nil
}

// byPosition returns the indexes of positions in ascending order. Ties stay as they are.
func byPosition(positions []int64) []int {
	order := make([]int, len(positions))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(positions[a], positions[b]), a-b) })
	return order
}

func permuted[T any](values []T, order []int) []T {
	result := make([]T, len(order))
	for i, index := range order {
		result[i] = values[index]
	}
	return result
}
