package eval

import (
	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// MostBatchCells is the size of a batch, unless a query has very many expressions.
const MostBatchCells = 64 << 10

// BatchCells returns the size of batch at which to evaluate some expressions:
// one that stays near the L2 cache and makes few reads, or less if there are so many
// intermediate results, or such long texts, that their memory would matter.
func BatchCells(exprs ...plan.Expr) int {
	const most, least, totalCells = MostBatchCells, 64, 1 << 20
	// Below a fair size, the cost of visiting each expression outweighs its work.
	const fair, fairBytes = 1 << 10, 16 << 20
	vectors, cellBytes, built, texts := 0, 0, 1.0, textSizes{}
	plan.Any(&plan.Logic{Args: exprs}, func(e plan.Expr) bool {
		if _, constant := e.(*plan.Const); !constant {
			vectors, cellBytes = vectors+1, cellBytes+e.ResultType().Layout().Width()
		}
		if _, computed := e.(*plan.Call); computed && e.ResultType().Kind == types.String {
			built += texts.of(e)
		}
		return false
	})
	cells := max(least, min(most, totalCells/vectors), min(fair, fairBytes/cellBytes))
	return max(1, min(cells, int(fairBytes/built)))
}

// textSizes holds the estimated bytes of each expression's value, as a text.
type textSizes map[plan.Expr]float64

func (t textSizes) of(e plan.Expr) (size float64) {
	const usual = 24
	if constant, ok := e.(*plan.Const); ok && constant.Value.Type.Kind == types.String {
		return float64(len(constant.Value.Text))
	}
	operands := plan.Operands(e)
	if operands == nil || e.ResultType().Kind != types.String {
		return usual
	}
	if size, known := t[e]; known {
		return size
	}
	call, _ := e.(*plan.Call)
	sizes := make([]float64, len(operands))
	for i, operand := range operands {
		if sizes[i] = t.of(operand); call != nil {
			size += sizes[i]
		} else {
			size = max(size, sizes[i])
		}
	}
	if call != nil && call.TextBytes != nil {
		size = call.TextBytes(operands, sizes)
	}
	t[e] = min(size, limits.TextBytes)
	return t[e]
}
