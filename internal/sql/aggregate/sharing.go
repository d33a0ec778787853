package aggregate

import (
	"slices"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// sharer is an accumulator of a quantile, whose values can answer for others.
type sharer interface {
	another(of Quantile) Accumulator
}

// NewAll returns an accumulator for each call. Quantiles of one value share one copy, so
// whatever is done to one accumulator must be done to all, and they finish one after another.
func NewAll(calls []*plan.AggCall) []Accumulator {
	all := make([]Accumulator, len(calls))
	var leaders []int
	for c, call := range calls {
		if Of(call).Reduction != Ranked || call.Distinct {
			all[c] = New(call)
			continue
		}
		i := slices.IndexFunc(leaders, func(leader int) bool {
			return plan.Equal(calls[leader].Args[0], call.Args[0]) && plan.Equal(calls[leader].Filter, call.Filter) && !plan.IsVolatile(call.Args[0])
		})
		if i >= 0 {
			all[c] = all[leaders[i]].(sharer).another(QuantileOf(call))
		} else {
			all[c], leaders = New(call), append(leaders, c)
		}
	}
	return all
}

// follower finishes from the values that another accumulator keeps.
type follower struct{ Accumulator }

func (follower) Grow(int)                            {}
func (follower) Reset()                              {}
func (follower) Update(*Rows)                        {}
func (follower) Merge([]*vec.Vector, []int32, int64) {}
func (follower) Bytes() int64                        { return 0 }
func (follower) StateTypes() []types.Type            { return []types.Type{types.Of(types.Blob)} }

func (f follower) Export(states []*vec.Vector, groups []int32) {
	states[0].Fill(types.Value{Type: f.StateTypes()[0]}, len(groups))
}
