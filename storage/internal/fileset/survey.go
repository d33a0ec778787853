package fileset

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/storage/internal/cf"
)

// survey is what some pieces say about each other. Only its segments change once it is made.
type survey struct {
	*set
	members  []*member
	segments segments
	unitKeys map[string]string
	// enough is positive if the members are only the first files that hold so many rows.
	enough int64
	// partial is set if files are left out that could have been joined to the members.
	partial bool

	// labels are the scalars that tell files apart, and so become the first dimensions of their variables.
	labels []string
	// running are the axes without coordinates whose positions go on counting from file to file.
	running map[string]bool
	// differing are the axes of main tables that are not the same in all files.
	differing []*line

	outline   *grid.Dataset
	variables map[string]*grid.Variable // of the outline
	encodings map[string]grid.Encoding  // of the axes, where all files agree
	nameOf    map[*grid.Variable]string
	// mixedTimes is the variable whose calendar in each file grid.CalendarColumn gives, if there is that column.
	mixedTimes string
}

// member is a piece with a segment for each of its dimensions and scalar coordinates.
type member struct {
	*piece
	axes map[string]*segment
}

func newSurvey(s *set, pieces []*piece, enough int64) (*survey, error) {
	files := slices.CompactFunc(slices.Clone(pieces), func(a, b *piece) bool { return a.number == b.number }) // one may be several pieces
	y := &survey{
		set: s, segments: segments{lines: map[line]*line{}, alike: map[outlook][]*segment{}}, unitKeys: map[string]string{},
		enough: enough, partial: s.splits(files), running: map[string]bool{},
	}
	for _, p := range pieces {
		if p.shadowed != nil && len(files) < len(s.Places) {
			return nil, grid.ErrTooFewFiles // they may have been chosen by what is not the column
		}
		y.members = append(y.members, y.newMember(p))
	}
	y.findDifferences()
	if err := y.findLabels(); err != nil {
		return nil, err
	}
	y.drawOutline()
	return y, nil
}

func (y *survey) newMember(p *piece) *member {
	m := &member{p, make(map[string]*segment, len(p.values))}
	for name, v := range p.variables {
		switch values := p.values[name]; {
		case v.Hidden:
		case values != nil:
			m.axes[name] = y.segments.of(y.segments.on(name, y.unitKey(v), values), values.Len(), values)
			m.axes[name].learnFrom(values)
		case isAxis(v):
			m.axes[name] = y.segments.of(y.segments.on(name, "", nil), v.Dims[0].Len, nil)
		}
	}
	return m
}

// unitKey returns the same for all spellings of a variable's units. A file that gives none is taken to agree with the first that does.
func (y *survey) unitKey(v *grid.Variable) string {
	units := strings.TrimSpace(v.Attrs.Text("units"))
	key, known := y.unitKeys[units]
	if !known {
		key = cf.UnitKey(units)
		y.unitKeys[units] = key
	}
	first, known := y.unitKeys["of "+v.Name]
	if !known && units != "" {
		first, y.unitKeys["of "+v.Name] = key, key
	}
	if units == "" || key == first {
		return ""
	}
	return key
}

func (y *survey) findDifferences() {
	first, leads := map[string]*segment{}, map[string]bool{}
	for _, m := range y.members {
		for d, name := range m.dimNames(m.main.Dims) {
			own := m.axes[name]
			if first[name] == nil {
				first[name], leads[name] = own, d == 0
			}
			if own != first[name] && !slices.Contains(y.differing, own.line) {
				y.differing = append(y.differing, own.line)
			}
			if own.values == nil && own.isTime() {
				y.running[name] = true
			}
		}
	}
	// Files of records, which differ only in how many they have, are one list.
	if only := y.differing; len(only) == 1 && only[0].kind == types.Null && leads[only[0].name] && len(y.columns) == 1 && len(y.running) == 0 && y.ConcatDim == "" {
		y.running[only[0].name] = true
	}
	for _, m := range y.members {
		if own := m.axes[y.ConcatDim]; own != nil && own.values == nil {
			y.running[y.ConcatDim] = true
		}
	}
}

// findLabels takes the columns of the path, what concat_dim names, and then whichever scalar coordinates tell equal files apart.
func (y *survey) findLabels() error {
	for _, column := range y.columns {
		if !slices.ContainsFunc(y.members, func(m *member) bool { return slices.Contains(m.shadowed, column.name) || m.axes[column.name] == nil }) {
			y.labels = append(y.labels, column.name)
		}
	}
	if y.ConcatDim != "" {
		if err := y.labelByOption(); err != nil {
			return err
		}
	}
	y.labelSiblings()
	if y.ConcatDim != "" || len(y.running) > 0 || slices.ContainsFunc(y.differing, func(l *line) bool { return l.kind == types.Null }) {
		return nil
	}
	for label := y.nextLabel(); label != ""; label = y.nextLabel() {
		y.labels = append(y.labels, label)
	}
	return nil
}

func (y *survey) labelByOption() error {
	name := y.ConcatDim
	with := slices.IndexFunc(y.members, func(m *member) bool { return m.axes[name] != nil })
	for _, m := range y.members {
		switch {
		case with < 0: // each file is a position along a new dimension
			number := vec.From(types.Of(types.Int64), int64(m.number))
			m.axes[name] = y.segments.of(y.segments.on(name, "", number), 1, number)
		case m.axes[name] == nil && m.signature == y.members[with].signature:
			return fault.New(fault.ErrQuery, "%s has %s, which concat_dim names, but %s does not", y.members[with].name, name, m.name)
		case m.axes[name] != nil && !m.hasScalar(name):
			return nil
		}
	}
	if !slices.Contains(y.labels, name) {
		y.labels = append(y.labels, name)
	}
	return nil
}

func (m *member) hasScalar(name string) bool {
	v := m.variables[name]
	return m.axes[name] != nil && (v == nil || len(m.dimNames(v.Dims)) == 0)
}

// nextLabel returns a scalar that differs between two files on the same grid, or "". A time comes first.
// Any other must differ for the same variables, since each variable may have its own height.
func (y *survey) nextLabel() string {
	for _, timed := range []bool{true, false} {
		seen := map[string]*member{}
		for _, m := range y.members {
			key := string(appendSegments(nil, m.segmentsOf(slices.Concat(y.labels, m.dimNames(m.main.Dims)))))
			if !timed {
				key += m.signature
			}
			if seen[key] == nil {
				seen[key] = m
			} else if label := m.differsFrom(seen[key], timed); label != "" {
				return label
			}
		}
	}
	return ""
}

func (m *member) differsFrom(other *member, timed bool) (label string) {
	for _, name := range m.names {
		// A forecast's step counts as a time, since its runs share their steps but not their valid times.
		if own := m.axes[name]; own != other.axes[name] && m.hasScalar(name) && other.hasScalar(name) && (!timed || own.kind == types.Timestamp || name == "step") {
			if label == "" || strings.EqualFold(name, "time") || name == "step" && label == "valid_time" {
				label = name
			}
		}
	}
	return label
}

// segmentsOf returns the member's segments along those of some axes that it has.
func (m *member) segmentsOf(names []string) []*segment {
	found := make([]*segment, 0, len(names))
	for _, name := range names {
		if own := m.axes[name]; own != nil && !slices.Contains(found, own) {
			found = append(found, own)
		}
	}
	return found
}

// appendSegments appends a key that is the same for equal segments.
func appendSegments(key []byte, axes []*segment) []byte {
	for _, axis := range axes {
		key = binary.AppendUvarint(key, axis.number)
	}
	return append(key, 0)
}
