package bind

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/function"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// mostListed is the largest sample whose cells are chosen ahead, so that only their chunks are read.
const mostListed = 1 << 16

// sampling is a sample that waits for its block's scans to know their grids.
type sampling struct {
	*ast.Sample
	place *plan.Filter
}

// sampled keeps a place for a sample above a table.
func (b *block) sampled(from *namespace, sample *ast.Sample) {
	place := &plan.Filter{Unary: plan.Unary{Input: from.node}, Cond: boolean(true)}
	from.node, b.samplings = place, append(b.samplings, sampling{sample, place})
}

func (b *block) takeSamples() (err error) {
	for _, s := range b.samplings {
		// The statement's time is the same in each of its tasks, and wherever the block is bound again.
		seed := b.scope.Now.UnixMicro()*1021 + int64(s.Offset())
		if s.Seed != nil {
			seed = *s.Seed
		}
		if scan, ok := s.place.Input.(*plan.Scan); ok {
			s.place.Input, err = sampleCells(scan, *s.Sample, seed)
		} else {
			s.place.Input, err = sampleRows(s.place.Input, *s.Sample, seed)
		}
		if err != nil {
			return fault.At(s.Offset(), err)
		}
	}
	return nil
}

// sampleCells draws by position, which gives the same cells on any number of threads.
func sampleCells(scan *plan.Scan, sample ast.Sample, seed int64) (plan.Node, error) {
	positions, cells := make([]plan.Expr, len(scan.Dims)), grid.Everything.Count(scan.Bounds())
	for d := range positions {
		positions[d] = scan.Position(d)
	}
	if sample.Percent && sample.Exact {
		sample.Percent, sample.Size = false, cells*sample.Size/100
	}
	switch n := math.Round(sample.Size); {
	case !sample.Percent && n >= cells:
		return scan, nil
	case sample.Percent || n == 0 || n > mostListed || cells > maxRows:
		return byChance(scan, function.Chance(seed, positions...), sample)
	default:
		return amongCells(scan, draw(int64(n), int64(cells), seed))
	}
}

// draw returns n different numbers below a bound, by Floyd's method.
func draw(n, bound, seed int64) []int64 {
	random, drawn := rand.New(rand.NewPCG(uint64(seed), 0)), map[int64]bool{}
	for top := bound - n; top < bound; top++ {
		if pick := random.Int64N(top + 1); drawn[pick] {
			drawn[top] = true
		} else {
			drawn[pick] = true
		}
	}
	return slices.Sorted(maps.Keys(drawn))
}

// amongCells keeps the cells that have some numbers in C order. The test of each axis alone is what prunes.
func amongCells(scan *plan.Scan, numbers []int64) (plan.Node, error) {
	var f formula
	among := func(e plan.Expr, of func(int64) int64) plan.Expr {
		list := make([]plan.Expr, len(numbers))
		for i, number := range numbers {
			list[i] = bigint(of(number))
		}
		return f.keep(function.In(e, list))
	}
	var conds []plan.Expr
	number, stride := plan.Expr(bigint(0)), int64(1)
	for d, dim := range slices.Backward(scan.Dims) {
		conds = append(conds, among(scan.Position(d), func(n int64) int64 { return n / stride % int64(dim.Len) }))
		number = f.call("+", number, f.call("*", scan.Position(d), bigint(stride)))
		stride *= int64(dim.Len)
	}
	if len(conds) > 1 {
		conds = append(conds, among(number, func(n int64) int64 { return n }))
	}
	return filter(scan, conds...), f.err
}

func sampleRows(rows plan.Node, sample ast.Sample, seed int64) (plan.Node, error) {
	if sample.Percent && sample.Exact {
		return nil, fault.New(fault.ErrUnsupported, "a reservoir sample of a percentage of a subquery or a join is not supported; give a number of rows, or use bernoulli")
	}
	if sample.Seed != nil {
		rows, number := numbered(rows, nil, nil)
		return byChance(rows, function.Chance(seed, number), sample)
	}
	chance, err := function.Call("random")
	if err != nil {
		return nil, err
	}
	return byChance(rows, chance, sample)
}

// byChance keeps the rows whose chance, from 0 to 1, is least.
func byChance(rows plan.Node, chance plan.Expr, sample ast.Sample) (plan.Node, error) {
	if sample.Percent {
		cond, err := function.Call("<", chance, &plan.Const{Value: types.FloatValue(sample.Size / 100)})
		return filter(rows, cond), err
	}
	drawn, key := only(rows, rows.Columns()), named("chance", chance)
	drawn.Items = append(drawn.Items, key)
	sorted := &plan.Sort{Unary: plan.Unary{Input: drawn}, Keys: []plan.SortKey{{Expr: key.Column}}, Keep: plan.NoLimit}
	return &plan.Limit{Unary: plan.Unary{Input: sorted}, Count: int64(min(math.Round(sample.Size), maxRows))}, nil
}

func hasSample(t ast.Table) bool {
	if join, ok := t.(*ast.Join); ok {
		return hasSample(join.Left) || hasSample(join.Right)
	}
	_, ok := t.(*ast.Sampled)
	return ok
}
