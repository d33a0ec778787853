package aggregate

import (
	"math"

	"github.com/ravelsql/ravel/internal/data/simd"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// AddsProducts reports whether a call is the sum or the mean of a product of doubles.
func AddsProducts(call *plan.AggCall) bool {
	if reduction := Of(call).Reduction; reduction != Sum && reduction != Mean || call.Distinct {
		return false
	}
	product, ok := call.Args[0].(*plan.Call)
	return ok && product.Name == "*" && product.Type.Kind == types.Float64 && len(product.Args) == 2 &&
		product.Args[0].ResultType().Kind == types.Float64 && product.Args[1].ResultType().Kind == types.Float64
}

// Factors returns the operands of a call that AddsProducts. A FLOAT is left for the accumulator to widen.
func Factors(call *plan.AggCall) (factors []plan.Expr) {
	for _, factor := range call.Args[0].(*plan.Call).Args {
		if cast, ok := factor.(*plan.Call); ok && cast.Name == "cast" && cast.Args[0].ResultType().Kind == types.Float32 {
			factor = cast.Args[0]
		}
		factors = append(factors, factor)
	}
	return factors
}

// leastStretch is the fewest values that pay for a call to a kernel.
const leastStretch = 32

// scaling multiplies the two arguments of some rows.
type scaling struct {
	widened   [2]doubles
	expanders [2]vec.Expander
	singles   folder[float32]
	doubles   folder[float64]
	stretches []stretch
}

// stretch is some values of one group that have the same factor, and are not NULL.
type stretch struct {
	group         int32
	count         int64
	factor, total float64 // the total is of the products
}

// whole returns an argument with a value for every row.
func (s *scaling) whole(rows *Rows, arg int) []float64 {
	return s.widened[arg].of(rows.expand(rows.Args[arg], &s.expanders[arg]))
}

// fold adds up each stretch before it multiplies by an argument. It fails if
// they are short, or meet an infinity, whose products can be NULL each alone.
func (s *scaling) fold(rows *Rows, by int) ([]stretch, bool) {
	values, repeats := rows.Args[1-by], rows.Len()/max(1, rows.Args[by].Len())
	length := min(rows.Run, repeats)
	if !rows.folds() || values.Len() != rows.Len() || length < leastStretch || max(rows.Run, repeats)%length != 0 {
		return nil, false
	}
	var sum func(lo, hi int) (float64, int64)
	if values.Type.Kind == types.Float32 {
		sum = s.singles.over(vec.Values[float32](values), rows.Mask)
	} else {
		sum = s.doubles.over(s.widened[1-by].of(values), rows.Mask)
	}
	factors := s.widened[by].of(rows.Args[by])
	s.stretches = s.stretches[:0]
	for lo := 0; lo < rows.Len(); lo += length {
		factor := factors[lo/repeats]
		total, count := sum(lo, lo+length)
		if count == 0 || isNaN(factor) {
			continue
		}
		if total *= factor; isNaN(total) || math.IsInf(total, 0) {
			return nil, false
		}
		s.stretches = append(s.stretches, stretch{rows.Groups[lo/rows.Run], count, factor, total})
	}
	return s.stretches, true
}

// over returns a function that folds a range of some values.
func (f *folder[T]) over(values []T, mask []uint8) func(lo, hi int) (float64, int64) {
	return func(lo, hi int) (float64, int64) { return f.fold(values[lo:hi], cutRows(mask, lo, hi)) }
}

// productSum is sum and avg with a SteadyFactor. It takes the products, or else the Factors, either of which may be short.
type productSum struct {
	*floatSum[float64]
	scaling  scaling
	products vec.Vector
}

func (s *productSum) Update(rows *Rows) {
	if len(rows.Args) == 1 {
		s.floatSum.Update(rows)
		return
	}
	shorter := int(simd.Flag(rows.Args[1].Len() < rows.Args[0].Len()))
	if stretches, ok := s.scaling.fold(rows, shorter); ok {
		for _, part := range stretches {
			s.sum.of[part.group] += part.total
			s.count.of[part.group] += part.count
		}
		return
	}
	s.products.Reset(types.Of(types.Float64), rows.Len())
	simd.Arithmetic(simd.Multiply, vec.Values[float64](&s.products), s.scaling.whole(rows, 0), s.scaling.whole(rows, 1))
	multiplied := *rows
	multiplied.Args = []*vec.Vector{&s.products}
	s.floatSum.Update(&multiplied)
}
