package gridding

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/internal/base/suggest"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/run/budget"
	"github.com/ravelsql/ravel/internal/sql/catalog"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

const (
	// chunkCells is the size to aim for: 4 MB of float32.
	chunkCells = 1 << 20
	// maxCells keeps the address of any cell in an int, and maxChunks bounds the work on an empty grid.
	maxCells  = 1 << 48
	maxChunks = 1 << 26
)

// grid describes the result, once its axes are known.
func (l *Layout) grid(env Env) (*Grid, error) {
	g := new(Grid)
	if l.scan != nil {
		g.Attrs = l.scan.Dataset.Attrs
	}
	if l.cells() > maxCells {
		return nil, fault.New(fault.ErrLimit, "a grid of %s is too large to write", l.describeShape())
	}
	chunk, err := l.chunkShape(env)
	if err != nil {
		return nil, err
	}
	for i, a := range l.axes {
		g.Dims = append(g.Dims, Dim{Name: a.column.Name, Len: a.len, Values: a.values})
		if a.values != nil {
			v := l.variable(a.column)
			v.Axis, v.Dims, v.Shape, v.Chunk = true, []int{i}, []int{a.len}, []int{max(1, min(a.len, chunkCells))}
			g.Variables = append(g.Variables, v)
		}
	}
	for _, f := range l.fields {
		v := l.variable(f.column)
		v.Auxiliary, v.Dims = f.auxiliary, f.axes
		for _, i := range f.axes {
			v.Shape, v.Chunk = append(v.Shape, l.axes[i].len), append(v.Chunk, chunk[i])
		}
		if Cells(v.Shape) <= Cells(chunk) && len(f.axes) < len(l.axes) && Cells(v.Shape) > 0 {
			v.Chunk = v.Shape
		}
		g.Variables = append(g.Variables, v)
	}
	return g, nil
}

func (l *Layout) cells() float64 {
	cells := 1.0
	for _, a := range l.axes {
		cells *= float64(a.len)
	}
	return cells
}

func (l *Layout) describeShape() string {
	extents := make([]string, len(l.axes))
	for i, a := range l.axes {
		extents[i] = fmt.Sprintf("%d %s", a.len, a.column.Name)
	}
	return strings.Join(extents, " × ")
}

// variable keeps those of a column's attributes that hold for the result.
func (l *Layout) variable(column *plan.Column) *Variable {
	origin, stale := column.Origin, []string{}
	if origin != nil && strings.Contains(origin.Stored, "packed") {
		stale = append(stale, "valid_range", "valid_min", "valid_max") // they are in packed units
	}
	if !l.keepsEveryCell() {
		stale = append(stale, "actual_range")
	}
	return &Variable{
		Name: column.Name, Type: column.Type, Computed: origin == nil || origin.Role == grid.Index,
		Attrs: slices.DeleteFunc(slices.Clone(column.Attrs), func(a types.Attr) bool { return slices.Contains(stale, a.Name) }),
	}
}

func (l *Layout) keepsEveryCell() bool {
	for n := range plan.Walk(l.Root) {
		if _, ok := n.(*plan.Project); !ok {
			return n == plan.Node(l.scan) && l.scan.Selection == grid.Everything
		}
	}
	return false
}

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
	for _, name := range slices.Sorted(maps.Keys(l.chunks)) {
		found := catalog.Match(name, names)
		if len(found) != 1 {
			return nil, fault.New(fault.ErrQuery, "a chunk length is given for %q, which is not a dimension of the result%s", name, suggest.HintOrList(name, "dimensions", names))
		}
		chunk[found[0]], given[found[0]] = max(1, min(l.chunks[name], l.axes[found[0]].len)), true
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
