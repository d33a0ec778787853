package cube

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/storage/grib/internal/message"
	"github.com/ravelsql/ravel/storage/grib/internal/names"
	"github.com/ravelsql/ravel/storage/grib/internal/octets"
)

// entry is a field, with its numbers put into words.
type entry struct {
	*message.Field
	*meaning
	plane *plane
	file  int // or its slice, once the variables are named
}

// meaning is what a field's parameter and level are called.
type meaning struct {
	names.Parameter
	levelType     names.LevelType
	level, second float64 // in the type's units
}

// meanings keeps them, since a file has few.
type meanings map[message.Product]*meaning

func (known meanings) of(p message.Product) *meaning {
	p.Reference, p.Step, p.Member = 0, 0, 0
	if known[p] == nil {
		known[p] = newMeaning(p)
	}
	return known[p]
}

func newMeaning(p message.Product) *meaning {
	const isobaric, potentialVorticity = 100, 109
	l := p.Level
	facts := strings.Fields(fmt.Sprintf("t%d v%g T%d V%g %s", l.Type, l.Value, l.SecondType, l.Second, p.Constituent))
	if p.Statistic != "" && !strings.Contains(p.Statistic, "_") {
		facts = append(facts, fmt.Sprint("s", p.Process), fmt.Sprint("h", float64(p.Period)/3600))
	}
	m := &meaning{Parameter: names.Find(p.Code, facts), level: l.Value, second: l.Second}
	if p.Code.Edition == 1 {
		m.levelType, _ = names.Level1(p.Code.Centre, l.Type)
		// ECMWF has a parameter for each layer of soil or ice, such as stl1.
		m.NamesLevel = m.NamesLevel || p.Code.Centre == names.ECMWF && strings.HasPrefix(m.levelType.Name, "depthBelowLand")
	} else {
		switch m.levelType = names.Level2(p.Code.Centre, l.Type, l.SecondType); {
		case m.levelType.Name == pressureLevels && l.Value < 100:
			m.levelType = names.LevelType{Name: "isobaricInPa", Units: "Pa"}
		case l.Type == isobaric:
			m.level, m.second = l.Value/100, l.Second/100
		case l.Type == potentialVorticity:
			m.level = float64(float32(octets.Shift(l.Value, 9)))
		}
	}
	if m.levelType.Units == "" {
		m.level = 0
	}
	if strings.HasPrefix(p.Measure, "prob") {
		m.Units = "%"
	}
	if p.Measure != "" {
		m.Name += "_" + p.Measure
	}
	return m
}

const pressureLevels = "isobaricInhPa"

// variable is fields of one quantity, no two of which have the same slot in one file.
type variable struct {
	name    string
	entries []entry
	// oneLevel is set if its name says at which level it is, so that it needs no dimension for that.
	oneLevel bool
	// A file's part of it has the levels and the periods of the fields in all files, in words.
	levels, periods string
}

// slot is a field's place in its variable.
type slot struct {
	member          int
	reference, step int64
	level           float64
}

func (e entry) slot() slot { return slot{e.Member, e.Reference, e.Step, e.level} }

// partition groups entries in the order in which their keys first come.
func partition[K comparable](entries []entry, key func(entry) K) (parts [][]entry) {
	numbers := map[K]int{}
	for _, e := range entries {
		k := key(e)
		number, known := numbers[k]
		if !known {
			number, numbers[k], parts = len(parts), len(parts), append(parts, nil)
		}
		parts[number] = append(parts[number], e)
	}
	return parts
}

// variablesOf sorts fields by name, and then tells apart those of one name by a suffix for each thing that differs.
func variablesOf(entries []entry) (variables []*variable) {
	for _, part := range partition(entries, func(e entry) string { return e.Name }) {
		variables = append(variables, &variable{name: part[0].Name, entries: part})
	}
	for _, suffixOf := range []func(*variable) func(entry) string{
		byReadability, byGrid, byLevelType, byLayer, byStatistic, byVariant, byParameter, byPeriod, byRepeat,
	} {
		var parts []*variable
		for _, v := range variables {
			parts = append(parts, v.split(suffixOf(v))...)
		}
		variables = parts
	}
	for _, v := range variables {
		first := v.entries[0]
		v.oneLevel = (v.oneLevel || first.NamesLevel) && !slices.ContainsFunc(v.entries, func(e entry) bool { return e.level != first.level })
	}
	return variables
}

// split parts a variable's fields by their suffixes, unless there is no such function or they all have the same.
func (v *variable) split(suffix func(entry) string) (parts []*variable) {
	if suffix == nil {
		return []*variable{v}
	}
	groups := partition(v.entries, suffix)
	for _, group := range groups {
		word := suffix(group[0])
		parts = append(parts, &variable{name: v.name + when(word != "" && len(groups) > 1, "_"+word), entries: group, oneLevel: v.oneLevel})
	}
	return parts
}

func byReadability(*variable) func(entry) string {
	return func(e entry) string { return when(e.Unsupported != nil, "unsupported") }
}

// byGrid parts only the grids of one file. Those of different files may be tiles.
func byGrid(v *variable) func(entry) string {
	first := map[int]*plane{}
	for _, e := range v.entries {
		if other := first[e.file]; other == nil || e.plane.rank < other.rank {
			first[e.file] = e.plane
		}
	}
	return func(e entry) string { return when(e.plane != first[e.file], "grid"+e.plane.suffix) }
}

// byLevelType leaves the plain name to pressure levels.
func byLevelType(v *variable) func(entry) string {
	units := map[string]string{}
	for _, e := range slices.Backward(v.entries) {
		units[e.levelType.Name] = e.levelType.Units
	}
	return func(e entry) string {
		t := e.levelType
		return when(t.Name != pressureLevels, t.Name) + when(t.Units != units[t.Name], "_"+t.Units)
	}
}

// byLayer parts layers only if some start at the same level, which then cannot be their coordinate.
func byLayer(v *variable) func(entry) string {
	if len(partition(v.entries, entry.layer)) == len(partition(v.entries, func(e entry) float64 { return e.level })) {
		return nil
	}
	v.oneLevel = true
	return entry.layerWord
}

func (e entry) layer() [2]float64 { return [2]float64{e.level, e.second} }
func (e entry) layerWord() string { return message.Word(e.level) + "_" + message.Word(e.second) }

func byStatistic(*variable) func(entry) string { return func(e entry) string { return e.Statistic } }

func byVariant(v *variable) func(entry) string {
	// In edition 1, ECMWF calls a deterministic field member 0.
	mixed := slices.ContainsFunc(v.entries, func(e entry) bool { return e.InEnsemble && (e.Code.Edition == 2 || e.Member > 0) })
	return func(e entry) string {
		return strings.Trim(e.Constituent+"_"+cmp.Or(e.Detail, when(mixed && !e.InEnsemble, "deterministic")), "_")
	}
}

// byParameter parts parameters that only share a name: in other units, or a centre's own numbers that are not known.
func byParameter(v *variable) func(entry) string {
	identity := func(e entry) string {
		return e.Units + when(e.Description == "" && max(e.Code.Discipline, e.Code.Category, e.Code.Number) >= 128, fmt.Sprint(e.Code.Centre))
	}
	first := identity(v.entries[0])
	return func(e entry) string {
		return when(identity(e) != first, fmt.Sprintf("c%d_p%d_%d_%d", e.Code.Centre, e.Code.Discipline, e.Code.Category, e.Code.Number))
	}
}

// byPeriod parts intervals only if some end together. Those from the start of the forecast keep the plain name.
func byPeriod(v *variable) func(entry) string {
	type interval struct {
		slot
		period int64
		file   int
	}
	if v.entries[0].Statistic == "" ||
		len(partition(v.entries, entry.slot)) == len(partition(v.entries, func(e entry) interval { return interval{slot: e.slot(), period: e.Period} })) {
		return nil
	}
	// A forecast's first interval is of both kinds. It is given twice, or else counts as from the start.
	seen, periods := map[interval]bool{}, map[*message.Field]string{}
	for _, e := range v.entries {
		own := interval{e.slot(), e.Period, e.file}
		periods[e.Field] = when(e.Period != e.Step || seen[own], spellPeriod(e.Period))
		seen[own] = true
	}
	return func(e entry) string { return periods[e.Field] }
}

// byRepeat numbers the fields of a file that nothing else tells apart.
func byRepeat(v *variable) func(entry) string {
	if v.entries[0].Unsupported != nil {
		return nil
	}
	type place struct {
		slot
		file int
	}
	counts, numbers := map[place]int{}, map[*message.Field]string{}
	for _, e := range v.entries {
		own := place{e.slot(), e.file}
		if counts[own]++; counts[own] > 1 {
			numbers[e.Field] = fmt.Sprint(counts[own])
		}
	}
	return func(e entry) string { return numbers[e.Field] }
}

func spellPeriod(seconds int64) string {
	switch {
	case seconds%3600 == 0:
		return message.Word(float64(seconds/3600)) + "h"
	case seconds%60 == 0:
		return message.Word(float64(seconds/60)) + "min"
	default:
		return message.Word(float64(seconds)) + "s"
	}
}

func when(holds bool, text string) string {
	if holds {
		return text
	}
	return ""
}
