package chunks

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/storage/internal/convert"
)

// tally records which of a variable's chunks a query has opened.
type tally struct {
	variable *grid.Variable
	rereads  rereads

	mu              sync.Mutex
	seen            map[cacheKey]uint64 // a bit for each of 64 neighbours
	absent, present int
}

// record reports whether this is the first time for the chunk.
func (t *tally) record(id cacheKey, absent bool) bool {
	word, bit := cacheKey{id.owner, id.number / 64}, uint64(1)<<(id.number%64)
	t.mu.Lock()
	defer t.mu.Unlock()
	seen := t.seen[word]
	if seen&bit != 0 {
		return false
	}
	t.seen[word] = seen | bit
	if absent {
		t.absent++
	} else {
		t.present++
	}
	return true
}

// neverWritten returns one of the variable's arrays if the query has found that none of
// them has any chunk. A scalar does not count: that is the usual way to carry attributes.
func (t *tally) neverWritten() (some *Array) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.absent == 0 || t.present > 0 || len(t.variable.Dims) == 0 {
		return nil
	}
	unseen := t.absent
	for some = range arraysOf(t.variable) {
		if unseen -= some.chunks; unseen < 0 {
			return nil
		}
	}
	return some
}

// absences has one warning for each source with variables that were never written.
func absences(tallies []*tally) (warnings []string) {
	const shown = 5
	names, causes := map[string][]string{}, map[string]string{}
	for _, t := range tallies {
		if a := t.neverWritten(); a != nil {
			source := a.origin.Name
			names[source], causes[source] = append(names[source], t.variable.Name), "nothing was written"
			if !a.netCDF {
				causes[source] += ", or the store's key separator is wrong"
			}
		}
	}
	for source, all := range names {
		slices.Sort(all)
		list := strings.Join(all[:min(shown, len(all))], ", ")
		if len(all) > shown {
			list += fmt.Sprintf(" and %d more variables", len(all)-shown)
		}
		warnings = append(warnings, fmt.Sprintf("%s: every chunk of %s is absent, which leaves only the fill value; %s", source, list, causes[source]))
	}
	return warnings
}

// Losses tells of the values that reading a variable has not kept exactly.
func Losses(v *grid.Variable) (warnings []string) {
	var lost convert.Loss
	for a := range arraysOf(v) {
		lost |= convert.Loss(a.lost.Load())
	}
	if lost&convert.Truncated != 0 {
		warnings = append(warnings, v.Name+" has digits below a microsecond, which are dropped; set decode_times=false to read the stored numbers")
	}
	if lost&convert.OutOfRange != 0 {
		warnings = append(warnings, v.Name+" has times that are out of range, which are read as NULL; set decode_times=false to read the stored numbers")
	}
	return warnings
}

// arraysOf yields the stored arrays that hold a variable's cells.
func arraysOf(v *grid.Variable) iter.Seq[*Array] {
	return func(yield func(*Array) bool) {
		if v.Cells == nil {
			return
		}
		if box, ok := wholeBox(v.Cells.Edges()); ok {
			for a := range arraysIn(v.Cells, box) {
				if !yield(a) {
					return
				}
			}
		}
	}
}
