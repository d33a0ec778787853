package cube

import (
	"cmp"
	"slices"

	"github.com/ravelsql/ravel/storage/grib/internal/names"
)

// stack is a file's levels of one type.
type stack struct {
	file int
	kind names.LevelType
}

// sliceByLevel deals with files that share out a variable's levels. Each such stack becomes a file of its own, so that what
// was beside it goes with all levels. If they interleave, as in the two files of each of GFS's steps, so does each level.
// It returns the file that each such slice is of. The first slices are what is left of the files.
func sliceByLevel(variables []*variable, files int) (fileOf []int) {
	for file := range files {
		fileOf = append(fileOf, file)
	}
	if files == 1 {
		return fileOf
	}
	variables = slices.DeleteFunc(slices.Clone(variables), func(v *variable) bool { return v.oneLevel || v.entries[0].levelType.Units == "" })
	type slice struct {
		stack
		level float64
	}
	shared, numbers := sharedOut(variables), map[slice]int{}
	for _, v := range variables {
		for i, e := range v.entries {
			own := slice{stack: e.stack()}
			if interleaves, isShared := shared[own.stack]; !isShared {
				continue
			} else if interleaves {
				own.level = e.level
			}
			if _, known := numbers[own]; !known {
				numbers[own], fileOf = len(fileOf), append(fileOf, e.file)
			}
			v.entries[i].file = numbers[own]
		}
	}
	return fileOf
}

func (e entry) stack() stack { return stack{e.file, e.levelType} }

// sharedOut finds the stacks that each have only some of a variable's levels at one time and step, and whether their ranges meet.
func sharedOut(variables []*variable) map[stack]bool {
	type span struct{ lo, hi float64 }
	spans, found := map[stack]span{}, map[stack]bool{}
	for _, v := range variables {
		for _, e := range v.entries {
			known, seen := spans[e.stack()]
			if !seen {
				known = span{e.level, e.level}
			}
			spans[e.stack()] = span{min(known.lo, e.level), max(known.hi, e.level)}
		}
	}
	for _, v := range variables {
		for _, column := range partition(v.entries, func(e entry) slot { return slot{reference: e.Reference, step: e.Step} }) {
			inFiles := partition(column, entry.stack)
			if levels := countLevels(column); !slices.ContainsFunc(inFiles, func(own []entry) bool { return countLevels(own) < levels }) {
				continue
			}
			slices.SortFunc(inFiles, func(a, b []entry) int { return cmp.Compare(spans[a[0].stack()].lo, spans[b[0].stack()].lo) })
			reached, meets := spans[inFiles[0][0].stack()], false
			for _, own := range inFiles[1:] {
				next := spans[own[0].stack()]
				meets = meets || next.lo <= reached.hi && (next.lo < next.hi || reached.lo < reached.hi)
				if next.hi > reached.hi {
					reached = next
				}
			}
			for _, own := range inFiles {
				found[own[0].stack()] = found[own[0].stack()] || meets
			}
		}
	}
	return found
}

func countLevels(entries []entry) int {
	return len(partition(entries, func(e entry) float64 { return e.level }))
}
