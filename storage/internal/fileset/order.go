package fileset

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
)

// slab is a stretch of the joining dimension. It is one file, or several that hold different variables there.
type slab struct {
	members []*member
	length  int

	coordinate  *vec.Vector // or nil
	least, most types.Value
}

// variable returns the slab's variable of a name and its file, or nil.
func (s *slab) variable(name string) (*grid.Variable, *member) {
	for _, m := range s.members {
		if v := m.variables[name]; v != nil {
			return v, m
		}
	}
	return nil, nil
}

func (s *slab) name() string {
	names := make([]string, len(s.members))
	for i, m := range s.members {
		names[i] = m.Origin.Name
	}
	return strings.Join(names, ", ")
}

// isComplementedBy reports whether m holds other variables than the slab's files,
// rather than the same ones again. Bounds and grid mappings may be in both.
func (s *slab) isComplementedBy(m *member) bool {
	widest, brings, repeats := 0, false, -1
	for _, v := range m.Draft.Variables {
		if v.Role != grid.Data {
			continue
		}
		if held, _ := s.variable(v.Name); held == nil {
			widest, brings = max(widest, len(v.Dims)), true
		} else if !m.isBounds(v.Name) {
			repeats = max(repeats, len(v.Dims))
		}
	}
	return brings && repeats < widest
}

func (m *member) isBounds(name string) bool {
	return slices.ContainsFunc(m.Draft.Variables, func(v *grid.Variable) bool { return v.Attrs.Text("bounds") == name })
}

// arrange puts the files in the order of their coordinates, or of their names if they have none.
func (s *set) arrange() error {
	var slabs []*slab
	for _, m := range s.members {
		length := 1
		if dim := m.dim(s.along); dim != nil {
			length = dim.Len
		} else if !s.stacked && !m.hasScalar(s.along) {
			continue // a file of fixed fields, such as a land mask
		}
		if length > 0 {
			slabs = append(slabs, newSlab(m, length, m.values[s.along]))
		}
	}
	if s.slabs = slabs; len(slabs) == 0 {
		return nil
	}
	if err := s.checkCoordinates(); err != nil || slabs[0].coordinate == nil {
		return err
	}
	direction := s.direction()
	slices.SortStableFunc(slabs, func(a, b *slab) int { return direction * compare(a.start(direction), b.start(direction)) })
	s.slabs = slabs[:1]
	for _, next := range slabs[1:] {
		if last := s.slabs[len(s.slabs)-1]; equal(last.coordinate, next.coordinate) && last.isComplementedBy(next.members[0]) {
			last.members = append(last.members, next.members...)
		} else {
			s.slabs = append(s.slabs, next)
		}
	}
	return s.checkOverlaps(direction)
}

func newSlab(m *member, length int, coordinate *vec.Vector) *slab {
	s := &slab{members: []*member{m}, length: length, coordinate: coordinate}
	if coordinate == nil {
		return s
	}
	s.least, s.most = coordinate.Value(0), coordinate.Value(0)
	for i := 1; i < length; i++ {
		switch v := coordinate.Value(i); {
		case v.Null:
		case s.least.Null:
			s.least, s.most = v, v
		case compare(v, s.most) > 0:
			s.most = v
		case compare(v, s.least) < 0:
			s.least = v
		}
	}
	return s
}

func (s *slab) start(direction int) types.Value {
	if direction > 0 {
		return s.least
	}
	return s.most
}

// checkCoordinates makes sure that the files' coordinates can be compared.
func (s *set) checkCoordinates() error {
	first := s.slabs[0]
	for _, other := range s.slabs[1:] {
		if (first.coordinate == nil) != (other.coordinate == nil) {
			return fault.New(fault.ErrQuery, "only one of %s and %s has a coordinate for %s", first.name(), other.name(), s.along)
		}
		if first.coordinate != nil {
			if _, ok := unify(first.coordinate.Type, other.coordinate.Type); !ok {
				return mixedTypes(s.along, first.coordinate.Type, first.members[0], other.coordinate.Type, other.members[0])
			}
		}
	}
	return nil
}

func mixedTypes(name string, a types.Type, inA *member, b types.Type, inB *member) error {
	return fault.New(fault.ErrQuery, "%s is %s in %s, but %s in %s", name, a, inA.Origin.Name, b, inB.Origin.Name)
}

// direction is -1 if the coordinate descends within the files, as latitudes often do, and otherwise 1.
func (s *set) direction() int {
	for _, slab := range s.slabs {
		if first, last := slab.coordinate.Value(0), slab.coordinate.Value(slab.length-1); !first.Null && !last.Null && compare(first, last) != 0 {
			return compare(last, first)
		}
	}
	return 1
}

// checkOverlaps warns of files that cover the same stretch. Along an axis of
// space that nobody named, that is two grids rather than two tiles of one.
func (s *set) checkOverlaps(direction int) error {
	var overlap [2]*slab
	count, reach := 0, s.slabs[0]
	for _, next := range s.slabs[1:] {
		if next.least.Null || next.least.Type.Kind == types.String {
			continue
		}
		if !reach.least.Null && direction*compare(next.start(direction), reach.start(-direction)) <= 0 {
			if count++; count == 1 {
				overlap = [2]*slab{reach, next}
			}
		}
		if reach.least.Null || direction*compare(next.start(-direction), reach.start(-direction)) > 0 {
			reach = next
		}
	}
	if count == 0 {
		return nil
	}
	a, b := overlap[0].members[0], overlap[1].members[0]
	if !s.named && !a.isTime(s.along) && reach.least.Type.IsFloat() && a.dim(s.along) != nil && b.dim(s.along) != nil &&
		!equal(overlap[0].coordinate, overlap[1].coordinate) {
		return fmt.Errorf("%w; to join them along it all the same, set the option concat_dim", difference{name: s.along, a: a, b: b}.differentGrids())
	}
	warning := fmt.Sprintf("%s and %s overlap in %s", a.Origin.Name, b.Origin.Name, s.along)
	if count > 1 {
		warning += fmt.Sprintf(", as do %d more files", count-1)
	}
	s.warnings = append(s.warnings, warning+"; the rows of all are kept")
	return nil
}
