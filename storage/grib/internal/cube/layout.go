package cube

import (
	"maps"
	"slices"

	"github.com/ravelsql/ravel/storage/grib/internal/names"
)

// axis is the values that fields have of one coordinate.
type axis struct {
	name   string
	of     func(entry) float64
	values []float64
	// isDimension is the same in all the files of a set.
	isDimension bool
}

// over returns the axis with the values of some variables.
func (a axis) over(variables []*variable) *axis {
	seen := map[float64]bool{}
	for _, v := range variables {
		for _, e := range v.entries {
			seen[a.of(e)] = true
		}
	}
	a.values = slices.Sorted(maps.Keys(seen))
	return &a
}

// settle makes the axis a dimension if it varies within some file.
// What varies only from file to file is left to the set, which can then tie it to the files' paths.
func (a axis) settle(variables []*variable) axis {
	inFile := map[int]float64{}
	for _, v := range variables {
		for _, e := range v.entries {
			other, known := inFile[e.file]
			a.isDimension, inFile[e.file] = a.isDimension || known && other != a.of(e), a.of(e)
		}
	}
	return a
}

// layout is what all the files of a set agree on: which coordinates there are, and which of them are dimensions.
type layout struct {
	number, time, step axis
	levels             map[names.LevelType]*levelAxis // nil for a type that has none
}

type levelAxis struct {
	axis
	// ofAll is set if it also is the level of the variables that are named after theirs.
	ofAll bool
}

func layoutOf(variables []*variable) *layout {
	l := &layout{
		number: axis{name: "number", of: func(e entry) float64 { return float64(e.Member) }}.settle(inEnsemble(variables)),
		time:   axis{name: "time", of: func(e entry) float64 { return float64(e.Reference) }}.settle(variables),
		step:   axis{name: "step", of: func(e entry) float64 { return float64(e.Step) }}.settle(variables),
		levels: map[names.LevelType]*levelAxis{},
	}
	for _, v := range variables {
		kind := v.entries[0].levelType
		if _, done := l.levels[kind]; !done && kind.Units != "" {
			l.levels[kind] = levelsOf(kind, variables)
		}
	}
	return l
}

// levelsOf returns the axis of a type of level. Variables such as t2m and u10 have one only if all agree on it.
func levelsOf(kind names.LevelType, variables []*variable) *levelAxis {
	a := axis{name: kind.Name, of: func(e entry) float64 { return e.level }}
	switch free := onLevels(variables, kind, false); {
	case len(a.over(free).values) > 1:
		return &levelAxis{a.settle(free), false}
	case len(a.over(onLevels(variables, kind, true)).values) > 1:
		return nil
	default:
		return &levelAxis{a, true}
	}
}

func onLevels(variables []*variable, kind names.LevelType, evenIfNamed bool) []*variable {
	return slices.DeleteFunc(slices.Clone(variables), func(v *variable) bool { return v.entries[0].levelType != kind || v.oneLevel && !evenIfNamed })
}

func inEnsemble(variables []*variable) []*variable {
	return filter(variables, func(e entry) bool { return e.InEnsemble })
}

func readable(variables []*variable) []*variable {
	return filter(variables, func(e entry) bool { return e.Unsupported == nil })
}

// filter tests what all of a variable's fields have in common.
func filter(variables []*variable, keep func(entry) bool) []*variable {
	return slices.DeleteFunc(slices.Clone(variables), func(v *variable) bool { return !keep(v.entries[0]) })
}
