package function

import "github.com/ravelsql/ravel/internal/sql/plan"

// guessedCount stands for a count that is not a constant.
const guessedCount = 1 << 10

// stretching marks the calls of a builder whose text can be far longer than its arguments.
func stretching(estimate func(args []plan.Expr, bytes []float64) float64, build builder) builder {
	return marked(func(call *plan.Call) *plan.Call {
		call.TextBytes = estimate
		return call
	}, build)
}

func countIn(e plan.Expr) float64 {
	if count, ok := e.(*plan.Const); ok {
		return float64(max(count.Value.Int, 0))
	}
	return guessedCount
}

func repeatedBytes(args []plan.Expr, bytes []float64) float64 { return bytes[0] * countIn(args[1]) }
func paddedBytes(args []plan.Expr, _ []float64) float64       { return countIn(args[1]) }

// replacedBytes takes one character in eight to be replaced.
func replacedBytes(_ []plan.Expr, bytes []float64) float64 { return bytes[0] * (1 + bytes[2]/8) }
