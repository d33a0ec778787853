package fileset

import (
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
)

// set is files on their way to being one dataset.
type set struct {
	members []*member // in the order of their names

	along   string // the dimension that joins them
	named   bool   // by the user
	stacked bool   // the files lack that dimension: each is one position along it

	slabs    []*slab // in the order of that dimension
	warnings []string
}

// difference is a dimension or a scalar coordinate in which two files differ.
type difference struct {
	name   string
	a, b   *member
	isTime bool
}

// differingDims returns the dimensions whose length or coordinate is not the same in all the files that have them.
func (s *set) differingDims() (found []difference) {
	firstWith, differs := map[string]*member{}, map[string]bool{}
	for _, m := range s.members {
		for _, dim := range m.dims {
			name, first := dim.Name, firstWith[dim.Name]
			if first == nil {
				firstWith[name] = m
			} else if !differs[name] && (first.dim(name).Len != dim.Len || !equal(first.values[name], m.values[name])) {
				differs[name] = true
				found = append(found, difference{name, first, m, first.isTime(name)})
			}
		}
	}
	return found
}

// differingScalars returns the first file's scalar coordinates that every file has, with more than one value.
func (s *set) differingScalars() (found []difference) {
	first := s.members[0]
	for _, v := range first.Draft.Variables {
		if slices.ContainsFunc(s.members, func(m *member) bool { return !m.hasScalar(v.Name) }) {
			continue
		}
		if i := slices.IndexFunc(s.members, func(m *member) bool { return m.values[v.Name] != first.values[v.Name] }); i >= 0 {
			found = append(found, difference{v.Name, first, s.members[i], v.Type.IsInstant()})
		}
	}
	return found
}

func (m *member) hasScalar(name string) bool {
	return m.values[name] != nil && len(m.variables[name].Dims) == 0
}

// isTime reports whether a dimension stands for time: by its coordinate or, if it has none, by its name.
func (m *member) isTime(dim string) bool {
	if values := m.values[dim]; values != nil && (values.Type.IsInstant() || values.Type.Kind == types.Duration) {
		return true
	}
	return strings.EqualFold(dim, "time")
}

// chooseDimension settles what the files are joined along, and checks that all else is the same.
// It leaves along empty for files that differ only in which variables they hold.
func (s *set) chooseDimension() error {
	dims := s.differingDims()
	if !s.named {
		if err := s.infer(dims); err != nil {
			return err
		}
	}
	s.stacked = s.along != "" && !slices.ContainsFunc(s.members, func(m *member) bool { return m.dim(s.along) != nil })
	for _, d := range dims {
		if d.name != s.along {
			return d.differentGrids()
		}
	}
	if s.along == "" {
		return nil
	}
	for _, m := range s.members {
		if v := m.variables[s.along]; s.stacked && v != nil && len(v.Dims) > 0 {
			return fault.New(fault.ErrQuery, "files cannot be joined along %s, which in %s is neither a dimension nor a scalar", s.along, m.Origin.Name)
		}
	}
	return nil
}

func (s *set) infer(dims []difference) error {
	isTime := func(d difference) bool { return d.isTime }
	scalars := s.differingScalars()
	// Time comes first: files of different times that differ in another axis too are on different grids.
	if i := slices.IndexFunc(dims, isTime); i >= 0 {
		s.along = dims[i].name
		return nil
	}
	records := len(dims) == 1 && dims[0].a.values[dims[0].name] == nil
	if i := slices.IndexFunc(scalars, isTime); i >= 0 && !records && (len(dims) > 0 || s.recordDimension() == "") {
		s.along = scalars[i].name
		return nil
	}
	switch {
	case len(dims) > 0:
		s.along = dims[0].name
	case s.complementary():
	case s.recordDimension() != "":
		s.along = s.recordDimension()
	case len(scalars) > 0:
		s.along = scalars[0].name
	default:
		return fault.New(fault.ErrQuery, "%s and %s have the same coordinates, so the dimension to join them along is unknown; name it with the option concat_dim",
			s.members[0].Origin.Name, s.members[1].Origin.Name)
	}
	return nil
}

// recordDimension returns a dimension of time that has no coordinate to tell files apart, as in WRF's output.
func (s *set) recordDimension() string {
	first := s.members[0]
	for _, dim := range first.dims {
		if dim.Column == nil && first.isTime(dim.Name) {
			return dim.Name
		}
	}
	return ""
}

// complementary reports whether each file brings variables that the earlier ones lack.
func (s *set) complementary() bool {
	merged := &slab{members: s.members[:1:1]}
	for _, m := range s.members[1:] {
		if !merged.isComplementedBy(m) {
			return false
		}
		merged.members = append(merged.members, m)
	}
	return true
}

func (d difference) differentGrids() error {
	a, b := d.a.dim(d.name), d.b.dim(d.name)
	if a.Len != b.Len {
		return fault.New(fault.ErrQuery, "%s and %s are on different grids: the axis %s has %d positions in one and %d in the other",
			d.a.Origin.Name, d.b.Origin.Name, d.name, a.Len, b.Len)
	}
	return fault.New(fault.ErrQuery, "%s and %s are on different grids: the axis %s has different coordinates in them",
		d.a.Origin.Name, d.b.Origin.Name, d.name)
}

func hasDim(v *grid.Variable, name string) bool { return axisOf(v, name) >= 0 }

func axisOf(v *grid.Variable, name string) int {
	return slices.IndexFunc(v.Dims, func(dim *grid.Dim) bool { return dim.Name == name })
}
