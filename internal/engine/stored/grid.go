package stored

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/output/export/gridding"
	"github.com/ravelsql/ravel/internal/run/statement"
)

// ErrNotAGrid is for a result that turns out to have some cell twice or not at all, and so must be kept as rows.
var ErrNotAGrid = errors.New("the rows do not fill a grid")

// Fill runs a layout's plan, and returns the version of an empty table that is its grid.
func (t *Table) Fill(ctx context.Context, layout *gridding.Layout, state *statement.State) (*Table, error) {
	workers, done := t.feed(ctx, layout.Root, state, "a grid")
	defer done()
	env := gridding.NewEnv(workers, state)
	defer env.Shelf.Close()
	sink := &gridSink{table: t}
	// These kinds may be the query's own errors. If so, they come again when it is run for its rows.
	switch err := layout.Fill(ctx, env, sink); {
	case errors.Is(err, fault.ErrValue) || errors.Is(err, fault.ErrLimit) || errors.Is(err, fault.ErrMemory):
		return nil, ErrNotAGrid
	case err != nil:
		return nil, err
	}
	filled := *t
	filled.isGrid, filled.Dataset = true, sink.dataset()
	return &filled, nil
}

// gridSink is a gridding.Sink.
type gridSink struct {
	table  *Table
	grid   *gridding.Grid
	edges  [][]grid.Edges // of each variable
	chunks [][]chunk
}

func (s *gridSink) Begin(g *gridding.Grid) error {
	if slices.ContainsFunc(g.Dims, func(dim gridding.Dim) bool { return dim.Len == 0 || hasNull(dim.Values) }) {
		return ErrNotAGrid
	}
	s.grid = g
	for _, v := range g.Variables {
		edges, count := make([]grid.Edges, len(v.Shape)), 1
		for d := range edges {
			edges[d] = grid.Edges{Len: v.Shape[d], Step: v.Chunk[d]}
			count *= edges[d].Count()
		}
		s.edges, s.chunks = append(s.edges, edges), append(s.chunks, make([]chunk, count))
	}
	return nil
}

func hasNull(v *vec.Vector) bool {
	for i := 0; v != nil && i < v.Len(); i++ {
		if v.IsNull(i) {
			return true
		}
	}
	return false
}

func (s *gridSink) Put(_ int, c gridding.Chunk) (err error) {
	if c.Values == nil || c.Gaps {
		return ErrNotAGrid
	}
	number := 0
	for d, edges := range s.edges[c.Variable] {
		number = number*edges.Count() + edges.Find(c.Corner[d])
	}
	s.chunks[c.Variable][number], err = putChunk(s.table.store, c.Values)
	return err
}

func (*gridSink) Finish() error { return nil }

// dataset returns the grid, with its columns in the order of the query's.
func (s *gridSink) dataset() *grid.Dataset {
	table, byName := new(grid.Table), map[string]*grid.Variable{}
	fields := map[string]types.Field{}
	for _, field := range s.table.fields {
		fields[field.Name] = field
	}
	var names []string
	for _, from := range s.grid.Dims {
		dim := &grid.Dim{Name: from.Name, Len: from.Len}
		byName[dim.Name] = &grid.Variable{Name: dim.Name, Role: grid.Index, Type: types.Of(types.Int64), Dims: []*grid.Dim{dim}}
		table.Dims, names = append(table.Dims, dim), append(names, dim.Name)
	}
	for i, from := range s.grid.Variables {
		var dims []*grid.Dim
		for _, d := range from.Dims {
			dims = append(dims, table.Dims[d])
		}
		v := s.table.newVariable(fields[from.Name], dims, s.edges[i], s.chunks[i])
		if byName[v.Name] = v; from.Axis || from.Auxiliary {
			v.Role = grid.Coordinate
		}
		if v.Role == grid.Coordinate && len(dims) == 1 {
			v.Axis = grid.NewLazy[*vec.Vector]()
		}
	}
	for _, dim := range table.Dims {
		dim.Column = byName[dim.Name]
	}
	for _, field := range s.table.fields {
		table.Columns = append(table.Columns, byName[field.Name])
	}
	table.Name = strings.Join(names, "_")
	return s.table.newDataset(table)
}
