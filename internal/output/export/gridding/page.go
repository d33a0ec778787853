package gridding

import (
	"math"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
)

// page is the memory in which one chunk of a sheet fills. It has the full shape of a chunk, even at the edges.
type page struct {
	opened bool
	values []vec.Vector
	seen   []uint8 // 1 where a cell has had its row
	view   vec.Vector
}

// open empties the page, unless it is in use.
func (p *page) open(columns []types.Type, cells int) {
	if p.opened {
		return
	}
	p.opened, p.values, p.seen = true, vec.Resize(p.values, len(columns)), vec.Resize(p.seen, cells)
	clear(p.seen)
	for i, t := range columns {
		p.values[i].Reset(t, cells)
	}
}

// finish returns a variable's cells, with NULL where there was no row.
func (p *page) finish(variable int, gaps bool) *vec.Vector {
	v := &p.values[variable]
	switch {
	case !gaps:
	case v.Type.Kind == types.Float32:
		setUnseen(vec.Values[float32](v), p.seen, float32(math.NaN()))
	case v.Type.Kind == types.Float64:
		setUnseen(vec.Values[float64](v), p.seen, math.NaN())
	default:
		setUnseen(v.MakeNulls(), p.seen, 1)
	}
	p.view.View(v, 0, v.Len())
	return &p.view
}

func setUnseen[T any](values []T, seen []uint8, missing T) {
	for i, flag := range seen {
		if flag == 0 {
			values[i] = missing
		}
	}
}

// copyRuns copies from each run's cell in src to its address in dst.
func copyRuns(dst, src *vec.Vector, runs []run) {
	switch src.Type.Layout() {
	case types.AsInt64, types.AsFloat64:
		copyRunsOf(vec.Values[int64](dst), vec.Values[int64](src), runs)
	case types.AsFloat32:
		copyRunsOf(vec.Values[float32](dst), vec.Values[float32](src), runs)
	case types.AsByte:
		copyRunsOf(dst.Bytes(), src.Bytes(), runs)
	case types.AsString:
		copyRunsOf(vec.Values[string](dst), vec.Values[string](src), runs)
	}
	if src.Nulls != nil {
		copyRunsOf(dst.MakeNulls(), src.Nulls, runs)
	}
}

func copyRunsOf[T any](dst, src []T, runs []run) {
	for _, r := range runs {
		if r.len == 1 {
			dst[r.address] = src[r.cell]
		} else {
			copy(dst[r.address:], src[r.cell:][:r.len])
		}
	}
}
