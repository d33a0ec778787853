package chunks

import (
	"context"
	"iter"
	"slices"
	"sync"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
)

// Mapped is Cells seen on other dimensions: in another order, repeated along those
// that they lack, at other positions, or in a wider type.
type Mapped struct {
	Source grid.Cells
	// Routes has one for each dimension of Source.
	Routes []Route
	// Kind is a type that can hold the values of Source.
	Kind   types.Type
	Chunks []grid.Edges
}

// Route says where to read along one dimension of a Source.
type Route struct {
	// Axis is the dimension that decides, or -1 where the source has just one position.
	Axis int
	// At gives the source's position for each along Axis, or -1 for none. If nil, they are the same.
	At []int32
	// Load, if set, gives At when it is first needed.
	Load func(context.Context, grid.Session) ([]int32, error)
}

// Map returns cells on dimensions of some lengths, in chunks that follow the source's.
func Map(source grid.Cells, routes []Route, lengths []int, kind types.Type) *Mapped {
	m := &Mapped{Source: source, Routes: routes, Kind: kind, Chunks: make([]grid.Edges, len(lengths))}
	for d, length := range lengths {
		m.Chunks[d] = grid.Edges{Len: length, Step: max(length, 1)}
	}
	for i, route := range routes {
		switch own := source.Edges()[i]; {
		case route.Axis < 0 || route.Load != nil:
		case route.At == nil:
			m.Chunks[route.Axis] = own
		default:
			m.Chunks[route.Axis] = edgesAt(own, route.At)
		}
	}
	return m
}

// edgesAt cuts positions wherever the chunk that they come from changes.
func edgesAt(source grid.Edges, at []int32) grid.Edges {
	edges, last := grid.Edges{Len: len(at), Starts: []int{0}}, -1
	for i, position := range at {
		if position < 0 { // it goes with its neighbours
			continue
		}
		chunk := source.Find(int(position))
		if chunk != last && last >= 0 {
			edges.Starts = append(edges.Starts, i)
		}
		last = chunk
	}
	return edges
}

// Simplest returns the source itself if nothing about it is changed.
func (m *Mapped) Simplest() grid.Cells {
	same := m.Kind == m.Source.Type() && len(m.Routes) == len(m.Chunks)
	for i, route := range m.Routes {
		same = same && route.Axis == i && route.At == nil && route.Load == nil
	}
	if same {
		return m.Source
	}
	return m
}

// scratch is the memory of one Read by Cells that are made of others, which may nest.
type scratch struct {
	box          grid.Box
	values, more vec.Vector
	places       [][]int32 // by route: where each of a box's positions is in the source's box
	sorted       []int32
	offsets      []int32
	rows, longer []int32
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// Type implements grid.Cells.
func (m *Mapped) Type() types.Type { return m.Kind }

// Edges implements grid.Cells.
func (m *Mapped) Edges() []grid.Edges { return m.Chunks }

// Remote implements grid.Cells.
func (m *Mapped) Remote() bool { return m.Source.Remote() }

// Arrays implements grid.Cells. It has none if a route has yet to be loaded.
func (m *Mapped) Arrays(box grid.Box) iter.Seq2[grid.Cells, grid.Box] {
	if slices.ContainsFunc(m.Routes, func(r Route) bool { return r.Load != nil }) {
		return grid.NoArrays
	}
	s := new(scratch)
	if s.follow(m.Routes, box); s.box.Cells() == 0 {
		return grid.NoArrays
	}
	return m.Source.Arrays(s.box)
}

// Read implements grid.Cells.
func (m *Mapped) Read(ctx context.Context, w grid.Worker, box grid.Box, dst *vec.Vector) error {
	routes, err := m.loadRoutes(ctx, readerOf(w).session)
	if err != nil {
		return err
	}
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	straight := s.follow(routes, box)
	if s.box.Cells() == 0 {
		dst.Fill(types.NullOf(m.Kind), box.Cells())
		return nil
	}
	if straight {
		return m.readSource(ctx, w, s, dst)
	}
	r := readerOf(w)
	defer r.setAccess(r.setAccess(grid.Revisited)) // other boxes will want the same cells
	if err := m.readSource(ctx, w, s, &s.values); err != nil {
		return err
	}
	if s.values.Len() == 1 && !slices.ContainsFunc(s.places, func(places []int32) bool { return slices.Contains(places, -1) }) {
		dst.Fill(s.values.Value(0), box.Cells())
		return nil
	}
	dst.Gather(&s.values, s.listRows(routes, box))
	return nil
}

func (m *Mapped) loadRoutes(ctx context.Context, session grid.Session) (routes []Route, err error) {
	routes = m.Routes
	for i, route := range m.Routes {
		if route.Load != nil && err == nil {
			routes = slices.Clone(routes)
			routes[i].At, err = route.Load(ctx, session)
		}
	}
	return routes, err
}

func (m *Mapped) readSource(ctx context.Context, w grid.Worker, s *scratch, dst *vec.Vector) error {
	if m.Source.Type() == m.Kind {
		return m.Source.Read(ctx, w, s.box, dst)
	}
	err := m.Source.Read(ctx, w, s.box, &s.more)
	if err == nil {
		Widen(dst, &s.more, m.Kind)
	}
	return err
}

// follow finds the source's box for a box. It reports whether the two have the same cells in the same order.
func (s *scratch) follow(routes []Route, box grid.Box) (straight bool) {
	s.box = slices.Grow(s.box[:0], len(routes))[:len(routes)]
	s.places = slices.Grow(s.places[:0], len(routes))[:len(routes)]
	straight, last := true, -1
	for i, route := range routes {
		s.box[i], s.places[i] = s.box[i][:0], s.places[i][:0]
		switch {
		case route.Axis < 0:
			s.box[i] = append(s.box[i], grid.Range{Hi: 1})
			continue
		case route.At == nil:
			s.box[i] = append(s.box[i], box[route.Axis]...)
		default:
			inOrder := s.lookUp(i, route.At, box[route.Axis])
			straight = straight && inOrder
		}
		if box[route.Axis].Len() > 1 {
			straight, last = straight && route.Axis > last, route.Axis
		}
	}
	return straight && s.box.Cells() == box.Cells()
}

// lookUp sets the source's positions along route i, and the place of each wanted one among them.
func (s *scratch) lookUp(i int, at []int32, wanted grid.Ranges) (inOrder bool) {
	places := s.places[i]
	for _, r := range wanted {
		places = append(places, at[r.Lo:r.Hi]...)
	}
	s.sorted = slices.DeleteFunc(append(s.sorted[:0], places...), func(position int32) bool { return position < 0 })
	slices.Sort(s.sorted)
	s.sorted = slices.Compact(s.sorted)
	for _, position := range s.sorted {
		s.box[i] = s.box[i].Add(grid.Range{Lo: int(position), Hi: int(position) + 1})
	}
	inOrder = slices.Equal(s.sorted, places)
	for j, position := range places {
		if position >= 0 {
			place, _ := slices.BinarySearch(s.sorted, position)
			places[j] = int32(place)
		}
	}
	s.places[i] = places
	return inOrder
}

// listRows returns, for each cell of a box, its row among the source's values, or a negative one.
func (s *scratch) listRows(routes []Route, box grid.Box) []int32 {
	s.rows = append(s.rows[:0], 0)
	for axis, positions := range box {
		s.offsets = append(s.offsets[:0], make([]int32, positions.Len())...)
		for i, route := range routes {
			if route.Axis == axis {
				s.addOffsets(s.places[i], int32(s.box[i+1:].Cells()))
			}
		}
		s.longer = s.longer[:0]
		for _, row := range s.rows {
			for _, offset := range s.offsets {
				s.longer = append(s.longer, (row+offset)|(row|offset)>>31) // -1 if either is
			}
		}
		s.rows, s.longer = s.longer, s.rows
	}
	return s.rows
}

func (s *scratch) addOffsets(places []int32, stride int32) {
	for j, offset := range s.offsets {
		place := int32(j)
		if len(places) > 0 {
			place = places[j]
		}
		s.offsets[j] = (offset + place*stride) | (offset|place)>>31
	}
}
