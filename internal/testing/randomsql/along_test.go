package randomsql

import (
	"errors"
	"strings"
	"testing"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/internal/run/statement"
)

// The reference has no rules, so its windows and quantiles take rows.
func TestWorkAlongAxesEqualsThatOnRows(t *testing.T) {
	seen := tally{counts: map[string]int{}}
	eachWorld(t, 12, largeWorld, func(t *testing.T, w *World, seed uint64) {
		reference, d := open(t, w, "memory", seed, ravel.Options{Threads: 1}), newDice(seed, 3)
		var engines []*ravel.Engine
		for _, format := range Formats() {
			engines = append(engines, open(t, w, format, d.Uint64(), ravel.Options{Threads: d.between(1, 4), TempDir: t.TempDir()}))
		}
		cramped := open(t, w, "zarr2", seed, ravel.Options{Threads: 2, MemoryLimit: int64(96**scale) << 10, TempDir: t.TempDir()})
		noRules, _ := without(d, 100)
		for generator, n := w.Generator(seed), 0; n < 30; n++ {
			q := generator.AlongAxes()
			want := rowsOf(t, reference, noRules, q.SQL)
			for _, engine := range []*ravel.Engine{pick(d, engines), pick(d, engines), cramped} {
				knobs, skipped := without(d, pick(d, []int{0, 0, 0, 10}))
				if knobs.BatchCells = pick(d, []int{0, 2, 5, 20, 70}) * *scale; engine == cramped {
					knobs.BatchCells = 8 * *scale
				}
				if skip := knobs.SkipRule; d.percent(50) { // small grids are otherwise seldom swept
					knobs.SkipRule = func(name string) bool { return name == "blocks_in_place" || skip(name) }
				}
				if err := seen.check(t, engine, knobs, q, want); err != nil && (engine != cramped || !errors.Is(err, ravel.ErrMemory)) {
					t.Errorf("%s\nwith batches of %d, without %v: %v", q.SQL, knobs.BatchCells, *skipped, err)
					break
				}
			}
		}
	})
	for what, n := range seen.counts {
		if steps, ok := strings.CutPrefix(what, "Window grid, "); ok {
			for step := range strings.SplitSeq(steps, ", ") {
				seen.counts["step "+step] += n
			}
		}
	}
	seen.require(t, "Blocks in place", "Blocks swept", "Blocks transposed", "Blocks spilled", "Blocks not cut",
		"step ranked", "step picked", "step folded", "step accumulated", "step ordered", "step sorted", "step split", "step lane by lane",
		"Aggregate dense, by block", "Aggregate dense, by tile", "Aggregate hash, by tile", "Aggregate runs, swept", "Aggregate tails",
		"Window by positions", "Aggregate by positions", "Join by positions")
}

func TestWorkAlongAxesIsTheSameInTasks(t *testing.T) {
	eachWorld(t, 6, largeWorld, func(t *testing.T, w *World, seed uint64) {
		engine, d := open(t, w, "zarr3", seed, ravel.Options{Threads: 2}), newDice(seed, 3)
		for generator, n := w.Generator(seed), 0; n < 15; n++ {
			q := generator.AlongAxes()
			tasks, err := engine.Split(t.Context(), d.between(2, 7), q.SQL, parameters()...)
			var got []Row
			if err == nil {
				got, err = runTasks(t.Context(), engine, tasks)
			}
			if err == nil {
				err = difference(got, rowsOf(t, engine, statement.Knobs{}, q.SQL), q.Ordered)
			}
			if err != nil {
				t.Errorf("%s\nin %d tasks: %v", q.SQL, len(tasks), err)
			}
		}
	})
}
