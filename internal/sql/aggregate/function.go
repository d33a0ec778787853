package aggregate

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// Function is all that the engine knows of an aggregate function. Whatever a row leaves out is the safe choice.
type Function struct {
	Name      string // in a row of the table, its aliases follow
	Reduction Reduction
	// Keeps applies to the first argument. Method is what CF's cell_methods calls the function, if anything.
	Keeps  plan.Keeps
	Method string
	// Window is the window function that it is with OVER and no other clause, if any.
	Window string
	Picks  Pick
	// Descend, if not nil, changes a call that has ORDER BY … DESC.
	Descend func(call *plan.AggCall)

	takes  signature
	params func(call *plan.AggCall, name string) error // moves the arguments that are not per row to Params
	start  starter
	traits Trait
}

type starter func(call *plan.AggCall) Accumulator

// Reduction names a computation that an operator may have a kernel of its own for.
type Reduction uint8

// The reductions. Only its accumulator can compute an Opaque one.
const (
	Opaque Reduction = iota
	Count
	Sum
	Mean
	Least
	Greatest
	SampleVariance
	PopulationVariance
	SampleDeviation
	PopulationDeviation
	Paired   // a formula of the moments of pairs
	Earliest // of the values that are not NULL
	Latest
	Ranked // a quantile
	Commonest
	Joined // text, with a separator
)

// Pick says which row's value a function returns, so that it can have an ORDER BY and yet not sort.
type Pick uint8

// The picks.
const (
	NoOneRow Pick = iota
	FirstRow
	LastRow
	FirstValue // that is not NULL
	AtLeast    // where its second argument is least
	AtGreatest
)

// Trait is a set of liberties that a function allows.
type Trait uint16

// The traits.
const (
	TakesStar      Trait = 1 << iota // it can count rows, with no argument
	ZeroForNoRows                    // rather than NULL
	TakesFractions                   // given a list of them, it is a list
	bounded                          // a state does not grow with its rows
	weighable                        // it reads Rows.Weights
	orderless                        // the positions of rows do not matter
	idempotent                       // a row that comes again changes nothing
	broadcasting                     // it takes short Rows.Args

	picking   = bounded | weighable
	algebraic = picking | orderless
)

// Has reports whether the function has all of some traits.
func (f *Function) Has(traits Trait) bool { return f.traits&traits == traits }

func table() []Function {
	var (
		counted, value  = signature{1, anything, bigint}, signature{1, anything, same}
		number, numbers = signature{1, numeric, double}, signature{2, numeric, double}
		flag, valueBy   = signature{1, boolean, truth}, signature{2, anything, same}
		whole           = signature{1, integral, same}
	)
	return []Function{
		{Name: "count", takes: counted, start: newCounter, traits: algebraic | TakesStar | ZeroForNoRows, Reduction: Count},
		{Name: "count_if countif", takes: signature{1, boolean, bigint}, start: sums(false), traits: algebraic},
		{Name: "sum", takes: signature{1, summable, sumType}, start: sums(false), traits: algebraic, Reduction: Sum, Method: "sum"},
		{Name: "avg mean", takes: signature{1, continuous, meanType}, start: sums(true), traits: algebraic, Reduction: Mean, Keeps: plan.KeepsQuantity, Method: "mean"},
		{Name: "weighted_avg wavg", takes: numbers, start: newWeightedMean, traits: algebraic | broadcasting, Keeps: plan.KeepsQuantity, Method: "mean"},
		{Name: "interp", takes: signature{2, continuous, double}, params: takeOffset, start: newInterpolation, traits: algebraic, Keeps: plan.KeepsQuantity},
		{Name: "fsum kahan_sum sumkahan", takes: number, start: compensated(false), traits: algebraic, Method: "sum"},
		{Name: "favg", takes: number, start: compensated(true), traits: algebraic, Keeps: plan.KeepsQuantity, Method: "mean"},
		{Name: "bit_and", takes: whole, start: bitwise(-1, func(a, b int64) int64 { return a & b }), traits: algebraic | idempotent},
		{Name: "bit_or", takes: whole, start: bitwise(0, func(a, b int64) int64 { return a | b }), traits: algebraic | idempotent},
		{Name: "bit_xor", takes: whole, start: bitwise(0, func(a, b int64) int64 { return a ^ b }), traits: algebraic},
		{Name: "product", takes: number, start: newProduct, traits: algebraic},
		{Name: "min", takes: value, start: extremes(false), traits: algebraic | idempotent, Reduction: Least, Keeps: plan.KeepsValue, Method: "minimum"},
		{Name: "max", takes: value, start: extremes(true), traits: algebraic | idempotent, Reduction: Greatest, Keeps: plan.KeepsValue, Method: "maximum"},
		{Name: "bool_and every", takes: flag, start: extremes(false), traits: algebraic | idempotent, Reduction: Least},
		{Name: "bool_or", takes: flag, start: extremes(true), traits: algebraic | idempotent, Reduction: Greatest},

		{Name: "var_samp variance var", takes: number, start: fromMoments(yy, scatter.sampleVariance), traits: algebraic, Reduction: SampleVariance, Method: "variance"},
		{Name: "var_pop", takes: number, start: fromMoments(yy, scatter.variance), traits: algebraic, Reduction: PopulationVariance, Method: "variance"},
		{Name: "stddev_samp stddev", takes: number, start: fromMoments(yy, scatter.sampleDeviation), traits: algebraic, Reduction: SampleDeviation, Keeps: plan.KeepsUnits, Method: "standard_deviation"},
		{Name: "stddev_pop", takes: number, start: fromMoments(yy, scatter.deviation), traits: algebraic, Reduction: PopulationDeviation, Keeps: plan.KeepsUnits, Method: "standard_deviation"},
		{Name: "sem", takes: number, start: fromMoments(yy, scatter.standardError), traits: algebraic, Keeps: plan.KeepsUnits},
		{Name: "skewness", takes: number, start: fromShape(shape.skewness), traits: algebraic},
		{Name: "kurtosis", takes: number, start: fromShape(shape.sampleKurtosis), traits: algebraic},
		{Name: "kurtosis_pop", takes: number, start: fromShape(shape.kurtosis), traits: algebraic},
		{Name: "corr", takes: numbers, start: fromMoments(xy|xx|yy, scatter.correlation), traits: algebraic | broadcasting, Reduction: Paired},
		{Name: "covar_samp covar", takes: numbers, start: fromMoments(xy, scatter.sampleCovariance), traits: algebraic | broadcasting, Reduction: Paired},
		{Name: "covar_pop", takes: numbers, start: fromMoments(xy, scatter.covariance), traits: algebraic | broadcasting, Reduction: Paired},
		{Name: "regr_count", takes: signature{2, numeric, bigint}, start: newCounter, traits: algebraic | ZeroForNoRows},
		{Name: "regr_avgy", takes: numbers, start: ofArgument(0, sums(true)), traits: algebraic},
		{Name: "regr_avgx", takes: numbers, start: ofArgument(1, sums(true)), traits: algebraic},
		{Name: "regr_syy", takes: numbers, start: ofArgument(0, fromMoments(yy, scatter.sumOfSquares)), traits: algebraic},
		{Name: "regr_sxx", takes: numbers, start: ofArgument(1, fromMoments(yy, scatter.sumOfSquares)), traits: algebraic},
		{Name: "regr_sxy", takes: numbers, start: fromMoments(xy, scatter.sumOfProducts), traits: algebraic | broadcasting, Reduction: Paired},
		{Name: "regr_slope", takes: numbers, start: fromMoments(xy|xx, scatter.slope), traits: algebraic | broadcasting, Reduction: Paired},
		{Name: "regr_intercept", takes: numbers, start: fromMoments(xy|xx, scatter.intercept), traits: algebraic | broadcasting, Reduction: Paired},
		{Name: "regr_r2", takes: numbers, start: fromMoments(xy|xx|yy, scatter.determination), traits: algebraic | broadcasting, Reduction: Paired},

		{Name: "arg_min argmin min_by", takes: valueBy, start: argExtremes(false), traits: picking | idempotent, Picks: AtLeast, Keeps: plan.KeepsValue},
		{Name: "arg_max argmax max_by", takes: valueBy, start: argExtremes(true), traits: picking | idempotent, Picks: AtGreatest, Keeps: plan.KeepsValue},
		{Name: "any_value", takes: value, start: ends(false, true), traits: picking | idempotent, Picks: FirstValue, Keeps: plan.KeepsValue},
		{Name: "first arbitrary", takes: value, start: ends(false, false), traits: picking | idempotent, Picks: FirstRow, Keeps: plan.KeepsValue, Window: "first_value"},
		{Name: "last", takes: value, start: ends(true, false), traits: picking, Picks: LastRow, Keeps: plan.KeepsValue, Window: "last_value"},

		{Name: "median", takes: signature{1, anything, quantileType}, params: half, start: quantiles, traits: orderless, Reduction: Ranked, Keeps: plan.KeepsQuantity, Method: "median"},
		{Name: "quantile_cont", takes: signature{1, continuous, quantileType}, params: takeFraction, Descend: fromTheTop(0), start: quantiles, traits: orderless | TakesFractions, Reduction: Ranked, Keeps: plan.KeepsQuantity},
		{Name: "quantile_disc quantile", takes: value, params: takeFraction, Descend: fromTheTop(0x1p-48), start: quantiles, traits: orderless | TakesFractions, Reduction: Ranked, Keeps: plan.KeepsValue},
		{Name: "mad", takes: signature{1, numeric, quantileType}, start: newMedianDeviation, traits: orderless, Keeps: plan.KeepsUnits},
		{Name: "approx_quantile", takes: signature{1, continuous, same}, params: takeFraction, start: newHistogram, traits: orderless | weighable | TakesFractions, Keeps: plan.KeepsQuantity},
		{Name: "approx_count_distinct", takes: counted, start: newLeastHashes, traits: orderless | weighable | idempotent | ZeroForNoRows},
		{Name: "mode", takes: value, start: modes, traits: weighable, Reduction: Commonest, Keeps: plan.KeepsValue, Method: "mode"},
		{Name: "string_agg group_concat listagg", takes: signature{1, textual, text}, params: takeSeparator, start: newConcatenation, Reduction: Joined},
	}
}

var functions = sync.OnceValue(func() map[string]*Function {
	byName := map[string]*Function{}
	for _, f := range table() {
		names := strings.Fields(f.Name)
		f.Name = names[0]
		for _, name := range names {
			byName[name] = &f
		}
	}
	return byName
})

// Lookup returns the aggregate function of a name, in any letter case, or nil.
func Lookup(name string) *Function { return functions()[strings.ToLower(name)] }

// Exists reports whether there is an aggregate function of this name, in any letter case.
func Exists(name string) bool { return Lookup(name) != nil }

// Names returns the names of all aggregate functions, sorted.
func Names() []string { return slices.Sorted(maps.Keys(functions())) }

// Of returns a call's function. Little of what is known of it holds once its rows are Sorted, read twice or cut to a tail.
func Of(call *plan.AggCall) *Function {
	f := functions()[call.Name]
	switch {
	case call.Sorted:
		return &Function{Name: f.Name, Keeps: f.Keeps, start: newSorted, traits: f.traits & (weighable | ZeroForNoRows)}
	case call.Reading == plan.FirstReading:
		return &Function{Name: f.Name, start: newBracket, traits: orderless}
	case call.Reading == plan.SecondReading:
		return &Function{Name: f.Name, Keeps: f.Keeps, Method: f.Method, start: newBracketed, traits: orderless}
	case call.MostRows > 0:
		return &Function{Name: f.Name, Keeps: f.Keeps, Method: f.Method, start: newTail, traits: orderless}
	}
	return f
}

// New returns an accumulator with no groups. The call's Distinct and Filter are the caller's to apply.
func New(call *plan.AggCall) Accumulator { return Of(call).start(call) }

// Weighable reports whether a call can take a value that is repeated along some
// dimensions of a tile once, with the number of repeats as its weight.
func Weighable(call *plan.AggCall) bool { return call.Distinct || Of(call).Has(weighable) }

// Broadcasts reports whether a call takes an argument that is constant along a tile's last dimensions without their repeats.
func Broadcasts(call *plan.AggCall) bool { return Of(call).Has(broadcasting) }

// Grows reports whether a call's accumulator takes more memory for a group as the group takes more rows.
func Grows(call *plan.AggCall) bool { return !Of(call).Has(bounded) }

// Bounded reports whether all that a call keeps of a group, for DISTINCT too, is independent of its number of rows.
func Bounded(call *plan.AggCall) bool { return !Grows(call) && !Deduplicates(call) }

// Ordered reports whether a call's result depends on the positions of its rows.
func Ordered(call *plan.AggCall) bool { return !Of(call).Has(orderless) }

// Deduplicates reports whether a call has a DISTINCT that can change its result.
func Deduplicates(call *plan.AggCall) bool { return call.Distinct && !Of(call).Has(idempotent) }

func firstType(call *plan.AggCall) types.Type { return call.Args[0].ResultType() }
