package gridding

import (
	"maps"
	"slices"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/internal/base/suggest"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/run/budget"
	"github.com/ravelsql/ravel/internal/sql/catalog"
)

const (
	// chunkCells is the size to aim for: 4 MB of float32.
	chunkCells = 1 << 20
	// smallCells are not worth cutting up.
	smallCells = 1 << 16
	// maxCells keeps the address of any cell in an int, and maxChunks bounds the work on an empty grid.
	maxCells  = 1 << 48
	maxChunks = 1 << 26
)

// chunkShape starts from the source's chunks, so that each one that is read fills
// whole chunks, and brings them to a good size: the inner dimensions grow first,
// and the outer ones shrink first.
func (l *Layout) chunkShape(env Env) ([]int, error) {
	target := int(max(1<<10, min(chunkCells, env.Memory.Share(budget.OutputChunks)/int64(env.Threads*l.cellBytes()))))
	chunk, given := l.sourceChunks(), make([]bool, len(l.axes))
	names := make([]string, len(l.axes))
	for i, a := range l.axes {
		names[i] = a.column.Name
	}
	for _, name := range slices.Sorted(maps.Keys(l.options.Chunks)) {
		found := catalog.Match(name, names)
		if len(found) != 1 {
			return nil, fault.New(fault.ErrQuery, "a chunk length is given for %q, which is not a dimension of the result%s", name, suggest.HintOrList(name, "dimensions", names))
		}
		chunk[found[0]], given[found[0]] = max(1, min(l.options.Chunks[name], l.axes[found[0]].len)), true
	}
	for d := range chunk {
		if parts := ceilDiv(Cells(chunk), target); !given[d] && parts > 2 {
			chunk[d] = ceilDiv(chunk[d], parts)
		}
	}
	chunks := 1
	for d := len(chunk) - 1; d >= 0; d-- {
		length := max(1, l.axes[d].len)
		if times := target / Cells(chunk); !given[d] && times > 1 {
			// Even, so that the last is no sliver.
			steps := ceilDiv(length, chunk[d])
			chunk[d] = min(length, chunk[d]*ceilDiv(steps, ceilDiv(steps, times)))
		}
		chunks *= ceilDiv(length, chunk[d])
	}
	if Cells(chunk) > limits.ChunkBytes/8 || chunks > maxChunks {
		return nil, fault.New(fault.ErrLimit, "a grid of %s cannot be written in chunks of %v: they would be too large or too many", l.describeShape(), chunk)
	}
	return chunk, nil
}

// sourceChunks returns the chunk lengths of the scan's largest variable, and 1 where there are none.
func (l *Layout) sourceChunks() []int {
	chunk := slices.Repeat([]int{1}, len(l.axes))
	if l.scan == nil || len(l.scan.Variables()) == 0 {
		return chunk
	}
	edges := l.scan.EdgesOf(slices.MaxFunc(l.scan.Variables(), func(a, b *grid.Variable) int { return len(a.Dims) - len(b.Dims) }))
	for i, a := range l.axes {
		if a.positional && a.len > 0 {
			chunk[i] = min(a.len, edges[a.sourceAxis()].Chunk(0).Len())
		}
	}
	return chunk
}

// cellBytes is the memory of one cell of every field.
func (l *Layout) cellBytes() int {
	bytes := 1
	for _, f := range l.fields {
		bytes += bytesOf(f.column.Type)
	}
	return bytes
}

// bytesOf allows for a NULL flag, and for a short text.
func bytesOf(t types.Type) int {
	switch {
	case t.IsFloat():
		return t.Layout().Width()
	case t.Layout() == types.AsString:
		return 48
	default:
		return t.Layout().Width() + 1
	}
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// chunkOf returns a variable's chunk, given that of the grid. One that lacks dimensions is whole if it is no larger.
func chunkOf(v *Variable, of []int) []int {
	if v.Axis {
		return []int{max(1, min(v.Shape[0], chunkCells))}
	}
	chunk, shared := slices.Clone(v.Shape), 0
	for d, dim := range v.Dims {
		if dim < len(of) { // the others are the corners of cells
			chunk[d], shared = of[dim], shared+1
		}
	}
	if cells := Cells(v.Shape); cells > 0 && (cells <= Cells(of) && shared < len(of) || cells <= smallCells && v.Companion) {
		return slices.Clone(v.Shape)
	}
	return chunk
}
