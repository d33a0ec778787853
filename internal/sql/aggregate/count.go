package aggregate

import (
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// counter is count(*), count(x) and regr_count: the rows where no argument is NULL.
type counter struct {
	state
	count    runCounts
	presence presence
}

func newCounter(*plan.AggCall) Accumulator {
	c := new(counter)
	c.addCounts(&c.count)
	return c
}

func (c *counter) Update(rows *Rows) {
	counts, present := c.count.of, c.presence.of(rows)
	switch {
	case rows.folds():
		for run, group := range rows.Groups {
			counts[group] += countPresent(cut(rows, present, run), rows.Run)
		}
	case rows.pairs():
		for run, group := range rows.Groups {
			c.count.addPresent(group, cut(rows, present, run), rows.Run)
		}
	case rows.Weights == nil && present == nil:
		tally(counts, rows.Groups)
	case rows.Weights == nil:
		tallyFlags(counts, rows.Groups, present)
	default:
		for row, group := range rows.among(present) {
			counts[group] += rows.Weights[row]
		}
	}
}

func countPresent(flags []uint8, rows int) int64 {
	if flags != nil {
		rows = vec.CountTrue(flags)
	}
	return int64(rows)
}

// tally adds 1 to the count of each of groups. Neighbouring cells tend to share
// a group, so it takes care that no addition waits for the one before.
func tally(counts []int64, groups []int32) {
	if len(counts) <= fewGroups && len(groups) >= 8*fewGroups {
		groups = tallyInLanes(counts, groups)
	}
	n := len(groups) / 4
	a, b, c, d := groups[:n], groups[n:][:n], groups[2*n:][:n], groups[3*n:][:n]
	for i := range a {
		counts[a[i]]++
		counts[b[i]]++
		counts[c[i]]++
		counts[d[i]]++
	}
	for _, group := range groups[4*n:] {
		counts[group]++
	}
}

// tallyFlags is tally for the rows whose flag is set.
func tallyFlags(counts []int64, groups []int32, flags []uint8) {
	n := len(groups) / 2
	a, b, aFlags, bFlags := groups[:n], groups[n:][:n], flags[:n], flags[n:][:n]
	for i := range a {
		counts[a[i]] += int64(aFlags[i])
		counts[b[i]] += int64(bFlags[i])
	}
	if last := len(groups) - 1; last == 2*n {
		counts[groups[last]] += int64(flags[last])
	}
}

// fewGroups is how many have room in the L1 cache for eight counts each. It is a power of two.
const fewGroups = 512

// tallyInLanes gives each of eight neighbours a count of its own, and returns the rows left over.
func tallyInLanes(counts []int64, groups []int32) []int32 {
	const inBounds = fewGroups - 1 // changes no group, and spares a check
	var lanes [fewGroups][8]uint32
	for ; len(groups) >= 8; groups = groups[8:] {
		lanes[groups[0]&inBounds][0]++
		lanes[groups[1]&inBounds][1]++
		lanes[groups[2]&inBounds][2]++
		lanes[groups[3]&inBounds][3]++
		lanes[groups[4]&inBounds][4]++
		lanes[groups[5]&inBounds][5]++
		lanes[groups[6]&inBounds][6]++
		lanes[groups[7]&inBounds][7]++
	}
	for group := range counts {
		for _, count := range &lanes[group] {
			counts[group] += int64(count)
		}
	}
	return groups
}

func (c *counter) Merge(states []*vec.Vector, groups []int32, _ int64) {
	addAt(c.count.settled(), groups, states[0])
}

func (c *counter) Finish(out *vec.Vector, groups []int32) error {
	c.count.export(out, groups)
	return nil
}
