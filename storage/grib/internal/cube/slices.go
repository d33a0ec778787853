package cube

import "github.com/ravelsql/ravel/storage/grib/internal/names"

// sliceByLevel deals with files that share out a variable's levels, as the two files of each of GFS's steps do.
// Their grids would interleave, so each level of that type becomes a file of its own, which a set can put in order.
// It returns the file that each such slice is of. The first slices are what is left of the files.
func sliceByLevel(variables []*variable, files int) (fileOf []int) {
	for file := range files {
		fileOf = append(fileOf, file)
	}
	shared := map[names.LevelType]bool{}
	for _, v := range variables {
		kind := v.entries[0].levelType
		shared[kind] = shared[kind] || files > 1 && v.sharesOutLevels()
	}
	type slice struct {
		file  int
		kind  names.LevelType
		level float64
	}
	numbers := map[slice]int{}
	for _, v := range variables {
		for i, e := range v.entries {
			if !shared[e.levelType] || v.oneLevel {
				break
			}
			own := slice{e.file, e.levelType, e.level}
			if _, known := numbers[own]; !known {
				numbers[own], fileOf = len(fileOf), append(fileOf, e.file)
			}
			v.entries[i].file = numbers[own]
		}
	}
	return fileOf
}

// sharesOutLevels reports whether, for one time and step, a file has some of the variable's levels and another has others.
func (v *variable) sharesOutLevels() bool {
	if v.oneLevel || v.entries[0].levelType.Units == "" {
		return false
	}
	for _, column := range partition(v.entries, func(e entry) slot { return slot{reference: e.Reference, step: e.Step} }) {
		levels := countLevels(column)
		for _, inFile := range partition(column, func(e entry) int { return e.file }) {
			if countLevels(inFile) < levels {
				return true
			}
		}
	}
	return false
}

func countLevels(entries []entry) int {
	return len(partition(entries, func(e entry) float64 { return e.level }))
}
