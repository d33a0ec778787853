package rules

import (
	"slices"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/keys"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/meter"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// sampleRows is how many of a table's first rows are looked at, to count a column's distinct values.
const sampleRows = 8 << 10

// spread is how many rows a column had before any filter, and how many distinct values.
type spread struct{ rows, distinct float64 }

// spreadOf estimates that of an expression, by the most varied of its columns.
// One of unknown origin is taken to be a key of its table.
func (c *cluster) spreadOf(e plan.Expr) (most spread) {
	for _, column := range plan.ColumnsOf(e) {
		own := spread{c.owners[column].rows, c.owners[column].rows}
		if v := column.Origin; v != nil {
			own.distinct = 1
			for _, dim := range v.Dims {
				own.distinct *= float64(dim.Len)
			}
			own.rows = max(own.rows, own.distinct)
			if c.sampling && grid.IsPlainTable(v.Dims) && !v.OnAxis() {
				own.distinct = c.distinctIn(v)
			}
		}
		most = spread{max(most.rows, own.rows), max(most.distinct, own.distinct)}
	}
	return most
}

// distinctIn estimates the distinct values in a column of a plain table. If it cannot be read, the scan will say so.
func (p *pass) distinctIn(v *grid.Variable) float64 {
	rows := v.Dims[0].Len
	if _, known := p.distinct[v]; !known {
		p.distinct[v] = float64(rows)
		reader := p.state.Session.NewReader(v, grid.Revisited, new(meter.Clock))
		defer reader.Close()
		var sample vec.Vector
		if rows > 0 && reader.Read(p.ctx, grid.Box{{{Hi: min(rows, sampleRows)}}}, &sample) == nil {
			p.distinct[v] = extrapolate(&sample, float64(rows))
		}
	}
	return p.distinct[v]
}

// extrapolate estimates the distinct values among some rows, from the first of them.
func extrapolate(sample *vec.Vector, rows float64) float64 {
	table, numbers := keys.NewTable([]types.Type{sample.Type}), make([]int32, sample.Len())
	table.Insert([]*vec.Vector{sample}, len(numbers), numbers)
	seen := float64(table.Len())
	if slices.IsSorted(numbers) || float64(len(numbers)) == rows { // no value comes back, so new ones keep coming at this rate
		return seen * rows / float64(len(numbers))
	}
	counts, having := make([]int, table.Len()), map[int]float64{}
	for _, number := range numbers {
		counts[number]++
	}
	for _, count := range counts {
		having[count]++
	}
	// Chao's estimator: the values that are seen once and twice tell how many are not seen at all.
	return min(rows, seen+having[1]*(having[1]-1)/(2*(having[2]+1)))
}
