// Package cube arranges a file's fields as arrays, in which each field is a chunk.
package cube

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/storage/grib/internal/geometry"
	"github.com/ravelsql/ravel/storage/grib/internal/message"
	"github.com/ravelsql/ravel/storage/grib/internal/names"
	"github.com/ravelsql/ravel/storage/internal/format"
)

// Chunks says how fields are read.
type Chunks interface {
	Chunk(*message.Field) (format.Chunk, error)
	Seekable(*message.Field) bool
}

// File is the fields of one file, and what was noticed in reading them.
type File struct {
	Fields   []*message.Field
	Chunks   Chunks
	Warnings []string
}

// builder arranges one file.
type builder struct {
	chunks      Chunks
	group       format.Group
	coordinates []string
	taken       map[string]bool // in lower case

	number, time, step *axis
	levels             map[names.LevelType]*axis
	extents            map[*plane]*extent
}

// Arrange returns the arrays of each file, with their coordinates, in one group or in several slices.
// The files agree on the names, and on which coordinates are dimensions.
func Arrange(files []File) [][]*format.Group {
	var entries []entry
	known, ranks, planes := meanings{}, map[string]int{}, make([][]*plane, len(files))
	for i, file := range files {
		var planeOf map[*geometry.Grid]*plane
		planes[i], planeOf = planesOf(file.Fields, ranks)
		for _, f := range file.Fields {
			entries = append(entries, entry{f, known.of(f.Product), planeOf[f.Grid], i})
		}
	}
	all := variablesOf(entries)
	shared := layoutOf(readable(all))
	fileOf := sliceByLevel(readable(all), len(files))
	own := make([][]*variable, len(fileOf))
	for _, v := range all {
		levels, periods := v.spellLevels(), v.spellPeriods()
		for _, part := range partition(v.entries, func(e entry) int { return e.file }) {
			own[part[0].file] = append(own[part[0].file], &variable{v.name, part, v.oneLevel, levels, periods})
		}
	}
	groups := make([][]*format.Group, len(files))
	for slice, i := range fileOf {
		if own[slice] != nil || len(files[i].Fields) == 0 {
			groups[i] = append(groups[i], build(files[i], own[slice], planes[i], shared))
		}
	}
	return groups
}

func build(file File, variables []*variable, planes []*plane, shared *layout) *format.Group {
	b := &builder{chunks: file.Chunks, taken: map[string]bool{}, levels: map[names.LevelType]*axis{}, extents: map[*plane]*extent{}}
	b.addTimes(shared, readable(variables))
	b.addLevels(shared, readable(variables))
	for _, p := range planes {
		b.addPlane(p, len(planes) == 1)
	}
	for _, v := range variables {
		b.group.Arrays = append(b.group.Arrays, b.array(v))
	}
	b.group.Attrs = attrs("coordinates", strings.Join(b.coordinates, " "), "Conventions", "CF-1.7")
	if len(file.Fields) > 0 {
		b.group.Attrs = append(b.group.Attrs, types.Attr{Name: "GRIB_centre", Value: []int64{int64(file.Fields[0].Code.Centre)}})
	}
	b.group.Warnings = append(b.group.Warnings, file.Warnings...)
	return &b.group
}

// claim returns a name that no other array has, in any letter case.
func (b *builder) claim(name string) string {
	free := name
	for i := 2; b.taken[strings.ToLower(free)]; i++ {
		free = fmt.Sprint(name, "_", i)
	}
	b.taken[strings.ToLower(free)] = true
	return free
}

// attrs pairs names with texts, and leaves out the empty.
func attrs(pairs ...string) (list types.Attrs) {
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			list = append(list, types.Attr{Name: pair[0], Value: pair[1]})
		}
	}
	return list
}

// dimensions returns those of some axes that are.
func dimensions(axes ...*axis) (varying []*axis, dims []string, shape []int) {
	dims = []string{}
	for _, a := range axes {
		if a != nil && a.isDimension {
			varying, dims, shape = append(varying, a), append(dims, a.name), append(shape, len(a.values))
		}
	}
	return varying, dims, shape
}

func (b *builder) addTimes(shared *layout, variables []*variable) {
	const epoch = "seconds since 1970-01-01"
	if len(variables) == 0 {
		return
	}
	if members := inEnsemble(variables); len(members) > 0 {
		b.number = shared.number.over(members)
		addAxis[int64](b, b.number, attrs("standard_name", "realization", "long_name", "ensemble member"))
	}
	b.time, b.step = shared.time.over(variables), shared.step.over(variables)
	addAxis[int64](b, b.time, attrs("standard_name", "forecast_reference_time", "units", epoch, "calendar", "proleptic_gregorian"))
	addAxis[int64](b, b.step, attrs("standard_name", "forecast_period", "units", "seconds"))
	times, steps := b.time.values, b.step.values
	_, dims, shape := dimensions(b.time, b.step)
	b.addCoordinate(computed(b.claim("valid_time"), dims, shape, each(func(i int) int64 { return int64(times[i/len(steps)] + steps[i%len(steps)]) })),
		attrs("standard_name", "time", "units", epoch, "calendar", "proleptic_gregorian"))
}

func (b *builder) addLevels(shared *layout, variables []*variable) {
	for _, v := range variables {
		kind := v.entries[0].levelType
		levels := shared.levels[kind]
		if levels == nil || b.levels[kind] != nil || v.oneLevel && !levels.ofAll {
			continue
		}
		a := levels.over(onLevels(variables, kind, levels.ofAll))
		pressure := strings.HasPrefix(kind.Name, "isobaric")
		if b.levels[kind] = a; pressure { // from the ground up, as cfgrib has them
			slices.Reverse(a.values)
		}
		down, up := pressure || strings.HasPrefix(kind.Name, "depth"), strings.HasPrefix(kind.Name, "height")
		addAxis[float64](b, a, attrs("standard_name", when(pressure, "air_pressure"), "units", kind.Units, "positive", when(down, "down")+when(up, "up")))
	}
}

func addAxis[T int64 | float64](b *builder, a *axis, attrs types.Attrs) {
	a.name = b.claim(a.name)
	_, dims, shape := dimensions(a)
	b.addCoordinate(computed(a.name, dims, shape, each(func(i int) T { return T(a.values[i]) })), attrs)
}

func (b *builder) addCoordinate(array *format.Array, attrs types.Attrs) {
	array.Attrs = attrs
	b.group.Arrays, b.coordinates = append(b.group.Arrays, array), append(b.coordinates, array.Name)
}

func (b *builder) array(v *variable) *format.Array {
	first := v.entries[0]
	extent := b.extents[first.plane]
	axes := []*axis{b.number, b.time, b.step, b.levels[first.levelType]}
	if !first.InEnsemble {
		axes[0] = nil
	}
	if v.oneLevel {
		axes[3] = nil
	}
	if first.Unsupported != nil {
		axes = nil
	}
	axes, dims, shape := dimensions(axes...)
	chunks := &locator{chunks: b.chunks, axes: axes, fields: map[[4]float64]*message.Field{}}
	array := &format.Array{
		Name: b.claim(v.name), Dims: append(dims, extent.dims...), Shape: append(shape, extent.shape...),
		ChunkShape: append(slices.Repeat([]int{1}, len(axes)), extent.shape...), Attrs: describe(v, extent.mapping),
		Element: format.Element{Class: format.Float, Size: 4}, Fill: []byte{0, 0, 0xc0, 0x7f}, Chunks: chunks, Seekable: true,
	}
	var packings []string
	var unreadable []error
	for _, e := range v.entries {
		var place [4]float64
		for d, a := range axes {
			place[d] = a.of(e)
		}
		chunks.fields[place], array.Seekable = e.Field, array.Seekable && b.chunks.Seekable(e.Field)
		if why := e.Unreadable(); why != nil {
			unreadable = append(unreadable, why)
		} else if e.Stored != nil && !slices.Contains(packings, e.Stored.Packing.Name()) {
			packings = append(packings, e.Stored.Packing.Name())
		}
	}
	if array.Codecs = strings.Join(packings, " or "); len(unreadable) == len(v.entries) {
		array.Unsupported = unreadable[0]
	} else if len(unreadable) > 0 {
		b.group.Warnings = append(b.group.Warnings, fmt.Sprintf("%d of the fields of %s cannot be read: %v", len(unreadable), array.Name, unreadable[0]))
	}
	return array
}

// distinct lists the texts of a variable's fields, each once.
func (v *variable) distinct(text func(entry) string) string {
	var texts []string
	for _, part := range partition(v.entries, text) {
		texts = append(texts, text(part[0]))
	}
	return strings.Join(texts, ", ")
}

func (v *variable) spellPeriods() string {
	if !slices.ContainsFunc(v.entries, func(e entry) bool { return e.Period != 0 }) {
		return ""
	}
	return v.distinct(func(e entry) string { return cmp.Or(when(e.Period == e.Step, "from the start"), spellPeriod(e.Period)) })
}

// spellLevels gives a variable's layers, or its only level.
func (v *variable) spellLevels() string {
	units, layer := v.entries[0].levelType.Units, v.entries[0].Level.SecondType != names.NoSurface
	if units == "" || !layer && countLevels(v.entries) > 1 {
		return ""
	}
	return v.distinct(func(e entry) string { return fmt.Sprint(e.level, when(layer, fmt.Sprint(" to ", e.second))) }) + when(units != "1", " "+units)
}

func describe(v *variable, mapping string) types.Attrs {
	e := v.entries[0]
	return attrs(
		"long_name", e.Description, "units", e.Units, "grid_mapping", mapping,
		"GRIB_parameter", when(e.Code.Edition == 2, fmt.Sprint(e.Code.Discipline, "."))+fmt.Sprint(e.Code.Category, ".", e.Code.Number),
		"GRIB_gridType", e.Grid.Name, "GRIB_typeOfLevel", e.levelType.Name, "GRIB_level", v.levels,
		"GRIB_stepType", cmp.Or(e.Statistic, "instant"), "GRIB_period", v.periods, "GRIB_detail", strings.TrimSpace(e.Constituent+" "+e.Detail),
		"GRIB_uvRelativeToGrid", when(e.Grid.WindsFollowGrid && mapping != "", "1"),
	)
}

// locator finds a variable's fields by their values along its axes.
type locator struct {
	chunks Chunks
	axes   []*axis
	fields map[[4]float64]*message.Field
}

func (l *locator) field(index []int) *message.Field {
	var place [4]float64
	for d, a := range l.axes {
		place[d] = a.values[index[d]]
	}
	return l.fields[place]
}

func (l *locator) Locate(_ context.Context, index []int) (format.Chunk, error) {
	if f := l.field(index); f != nil {
		return l.chunks.Chunk(f)
	}
	return format.Chunk{Absent: true}, nil
}

func (l *locator) Key(index []int) string {
	if f := l.field(index); f != nil {
		return fmt.Sprint("in the message at offset ", f.Message.Offset)
	}
	return fmt.Sprint(index)
}
