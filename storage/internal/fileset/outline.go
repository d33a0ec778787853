package fileset

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/calendar"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/storage/internal/assemble"
)

// merged is a variable of the outline, on its way there.
type merged struct {
	grid.Variable
	dims  []string // the most that it has in any file
	first *member
	// stated is the first file that gives its units, and those units.
	stated   *member
	units    string
	encoding grid.Encoding
	// mixesSystems is set for an axis of a projection that is not the same in all files.
	mixesSystems bool
}

// drawOutline merges the members' variables, and sorts them into tables as one file's are.
func (y *survey) drawOutline() {
	draft := &assemble.Draft{Alone: map[string]bool{}}
	all, order := map[string]*merged{}, []string(nil)
	for _, m := range y.members {
		for _, name := range m.names {
			if all[name] == nil {
				all[name], order = &merged{Variable: *m.variables[name], first: m, encoding: m.variables[name].Encoding()}, append(order, name)
				draft.Alone[name] = m.Draft.Alone[name]
			}
			y.merge(all[name], m, m.variables[name])
		}
		draft.Warnings = appendNew(draft.Warnings, m.dataset.Warnings)
	}
	if name := y.ConcatDim; name != "" && all[name] == nil {
		all[name], order = &merged{Variable: grid.Variable{Name: name, Role: grid.Coordinate, Type: types.Of(types.Int64)}}, append(order, name)
	}
	for _, label := range y.labels {
		all[label].dims = []string{label}
	}
	// Variables whose files put the same dimensions in other orders are still one table.
	firstOn := map[string]*merged{}
	for _, name := range order {
		v := all[name]
		key := strings.Join(slices.Sorted(slices.Values(v.dims)), "/")
		if first := firstOn[key]; first == nil && v.Role == grid.Data {
			firstOn[key] = v
		} else if first != nil && first.first != v.first {
			v.dims = first.dims
		}
	}
	y.variables, y.nameOf, y.encodings = map[string]*grid.Variable{}, map[*grid.Variable]string{}, map[string]grid.Encoding{}
	dims := map[string]*grid.Dim{}
	for _, name := range order {
		v := &all[name].Variable
		v.Dims, v.Cells, v.Axis, v.Forms = nil, nil, nil, nil
		for _, dim := range all[name].dims {
			if dims[dim] == nil {
				dims[dim] = &grid.Dim{Name: all[dim].Name, Len: y.lengthOf(dim), Column: &all[dim].Variable}
			}
			v.Dims = append(v.Dims, dims[dim])
		}
		v.Chunks = assemble.Unchunked(v.Dims)
		y.variables[name], y.nameOf[v], y.encodings[name] = v, name, all[name].encoding
		if v.Role != grid.Index || v.Dims == nil {
			draft.Variables = append(draft.Variables, v)
		}
	}
	y.addCalendar(draft)
	tabulated, first := draft.Dataset(), y.members[0]
	y.outline = y.dataset()
	y.outline.Variables, y.outline.Tables, y.outline.Warnings = tabulated.Variables, tabulated.Tables, tabulated.Warnings
	y.outline.Format, y.outline.Attrs, y.outline.Groups = first.Format, first.dataset.Attrs, first.dataset.Groups
	if len(y.Places) > 1 {
		y.outline.Format += fmt.Sprintf(", %d files", len(y.Places))
	}
}

// merge makes room in a variable for one file's part of it, or notes why a query cannot read it.
func (y *survey) merge(whole *merged, m *member, part *grid.Variable) {
	if len(part.Dims)+len(y.labels) > len(whole.dims) {
		dims := m.dimNames(part.Dims)
		if part.Role == grid.Data {
			labels := slices.DeleteFunc(slices.Clone(y.labels), func(label string) bool { return m.axes[label] == nil || slices.Contains(dims, label) })
			dims = append(labels, dims...)
		}
		if len(dims) > len(whole.dims) {
			whole.dims = dims
		}
	}
	whole.Warnings = appendNew(whole.Warnings, part.Warnings)
	if !whole.mixesSystems && m.projection != whole.first.projection && m.isProjected(part.Name) && whole.first.isProjected(part.Name) {
		const warning = "%s and %s are in different coordinate systems, so their axes do not compare and what is written has no system; use latitude and longitude"
		whole.mixesSystems, whole.Warnings = true, appendNew(whole.Warnings, []string{fmt.Sprintf(warning, whole.first.name, m.name)})
	}
	whole.Seekable = whole.Seekable && part.Seekable
	if part.Encoding() != whole.encoding {
		whole.encoding = grid.Encoding{}
	}
	units := part.Attrs.Text("units")
	if whole.stated == nil && strings.TrimSpace(units) != "" {
		whole.stated, whole.units = m, units
	}
	const fix = "read them apart, or leave one out with a condition on filename"
	unified, ok := unify(whole.Type, part.Type)
	switch {
	case whole.Unsupported != nil:
	case part.Unsupported != nil:
		whole.Unsupported = part.Unsupported
	case (whole.Role == grid.Index) != (part.Role == grid.Index):
		whole.Role = grid.Coordinate
		whole.Unsupported = fault.New(fault.ErrQuery, "only one of %s and %s has a coordinate for %s; %s", whole.first.name, m.name, part.Name, fix)
	case !ok:
		whole.Unsupported = fault.New(fault.ErrQuery, "%s is %s in %s, but %s in %s; %s", part.Name, whole.Type, whole.first.name, part.Type, m.name, fix)
	case units != whole.units && y.unitKey(part) != y.unitKey(whole.stated.variables[part.Name]):
		whole.Unsupported = fault.New(fault.ErrQuery, "%s is in %q in %s, but in %q in %s; %s", part.Name, whole.units, whole.stated.name, units, m.name, fix)
	default:
		whole.Type = unified
	}
}

func appendNew(known, more []string) []string {
	for _, text := range more {
		if !slices.Contains(known, text) {
			known = append(slices.Clip(known), text)
		}
	}
	return known
}

// lengthOf returns the length of a dimension if the files tile it, which is good enough to tell the largest table.
func (y *survey) lengthOf(name string) (length int) {
	seen := map[*segment]bool{nil: true}
	for _, m := range y.members {
		if own := m.axes[name]; !seen[own] {
			seen[own], length = !y.running[name], length+own.length
		}
	}
	return length
}

// addCalendar adds the column that names each file's calendar, if some times are in several.
func (y *survey) addCalendar(draft *assemble.Draft) {
	mixed := slices.IndexFunc(draft.Variables, func(v *grid.Variable) bool { return v.Type.Calendar == calendar.Mixed })
	if mixed < 0 || y.variables[grid.CalendarColumn] != nil {
		return
	}
	y.mixedTimes = draft.Variables[mixed].Name
	var all []string
	for _, m := range y.members {
		if v := m.variables[y.mixedTimes]; v != nil {
			all = appendNew(all, []string{v.Type.Calendar.String()})
		}
	}
	v := &grid.Variable{
		Name: grid.CalendarColumn, Role: grid.Coordinate, Hidden: true, Type: types.Of(types.String), Seekable: true,
		Attrs: types.Attrs{{Name: grid.CalendarColumn, Value: strings.Join(all, " ")}},
	}
	y.variables[v.Name], y.nameOf[v], draft.Variables = v, v.Name, append(draft.Variables, v)
}

// open returns the outline, for one query.
func (y *survey) open(ctx context.Context, session grid.Session, shapes bool) (*grid.Dataset, error) {
	outline := ownTables(y.outline)
	outline.Arrange = func(ctx context.Context, session grid.Session, t *grid.Table, named []*grid.Variable) ([]*grid.Dataset, error) {
		return y.newQuery(ctx, session, t, named).grids()
	}
	if !shapes {
		return outline, nil
	}
	shaped := map[*grid.Variable]*grid.Variable{}
	for _, t := range outline.Tables {
		q := y.newQuery(ctx, session, t, t.Columns)
		q.trusting = true
		grids, err := q.grids()
		if err != nil {
			return nil, err
		}
		outline.Warnings = appendNew(outline.Warnings, grids[0].Warnings)
		columns := t.Columns
		describe(t, grids)
		for i, v := range columns {
			if shaped[v] == nil {
				shaped[v] = t.Columns[i]
			}
		}
	}
	outline.Variables = slices.Clone(outline.Variables)
	for i, v := range outline.Variables {
		if shaped[v] != nil {
			outline.Variables[i] = shaped[v]
		}
	}
	return outline, nil
}

// describe gives a table the shape of its grids.
func describe(t *grid.Table, grids []*grid.Dataset) {
	first := grids[0].Tables[0]
	t.Dims, t.Columns = first.Dims, first.Columns
	for _, g := range grids {
		t.Grids = append(t.Grids, g.Tables[0].Cells())
	}
	for _, g := range grids[1:] {
		for _, dim := range first.Dims {
			same := func(other *grid.Dim) bool { return other.Name == dim.Name && other.Len == dim.Len }
			if !slices.ContainsFunc(g.Tables[0].Dims, same) {
				dim.Len = grid.Varies
			}
		}
	}
}
