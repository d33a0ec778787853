package randomsql

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"testing"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/internal/run/statement"
)

// The reference has no rules, and so no grid joins, no pruning and no dense aggregates.
func TestAnswerIsTheSameHoweverAQueryRuns(t *testing.T) {
	seen := tally{counts: map[string]int{}}
	eachWorld(t, 15, smallWorld, func(t *testing.T, w *World, seed uint64) {
		reference, d := open(t, w, "memory", seed, ravel.Options{Threads: 1}), newDice(seed, 3)
		engines := map[string]*ravel.Engine{}
		for _, format := range Formats() {
			engines[format] = open(t, w, format, d.Uint64(), ravel.Options{Threads: d.between(1, 4)})
		}
		for generator, n := w.Generator(seed), 0; n < 50; n++ {
			q := generator.Query()
			noRules, _ := without(d, 100)
			want := rowsOf(t, reference, noRules, q.SQL)
			for _, percent := range []int{0, 0, 25} {
				knobs, skipped := without(d, percent)
				format := pick(d, Formats())
				knobs.BatchCells = pick(d, []int{0, 0, 3, 7, 20, 70}) * *scale
				if err := seen.check(t, engines[format], knobs, q, want); err != nil {
					t.Errorf("%s\nin %s, with batches of %d, without %v: %v", q.SQL, format, knobs.BatchCells, *skipped, err)
					break
				}
			}
		}
	})
	seen.require(t, "Join lookup by position", "Join aligned on axes", "Join boxes", "Join sorted", "Join laid out as a grid", "Join hash", "Join nested loop",
		"Aggregate dense", "Aggregate hash", "Aggregate ungrouped")
}

func TestAnswerIsTheSameInLittleMemory(t *testing.T) {
	seen := tally{counts: map[string]int{}}
	eachWorld(t, 4, largeWorld, func(t *testing.T, w *World, seed uint64) {
		d, folder := newDice(seed, 3), t.TempDir()
		roomy := open(t, w, "memory", seed, ravel.Options{})
		cramped := open(t, w, pick(d, Formats()), seed, ravel.Options{Threads: d.between(1, 3), MemoryLimit: int64(d.between(64, 128)**scale) << 10, TempDir: folder})
		const queries = 25
		for generator, n, refused := w.Generator(seed), 0, 0; n < queries; n++ {
			q := generator.BulkyQuery()
			err := seen.check(t, cramped, statement.Knobs{BatchCells: 64}, q, rowsOf(t, roomy, statement.Knobs{}, q.SQL))
			// So little memory may not hold one window's partition, or the buffers of many operators.
			if errors.Is(err, ravel.ErrMemory) && refused < queries/4 {
				refused++
			} else if err != nil {
				t.Errorf("%s\n%v", q.SQL, err)
			}
		}
		if left, err := os.ReadDir(folder); err != nil || len(left) > 0 {
			t.Errorf("left behind %v: %v", left, err)
		}
	})
	seen.require(t, "Join spilled", "Aggregate spilled", "Sort spilled", "Window spilled", "Shared spilled")
}

func TestALaidOutGridIsTheSameOnDisk(t *testing.T) {
	seen := tally{counts: map[string]int{}}
	eachWorld(t, 6, 4*largeWorld, func(t *testing.T, w *World, seed uint64) {
		d := newDice(seed, 3)
		roomy := open(t, w, pick(d, Formats()), seed, ravel.Options{})
		cramped := open(t, w, pick(d, Formats()), seed, ravel.Options{Threads: 2, MemoryLimit: 160 << 10, TempDir: t.TempDir()})
		hashing := statement.Knobs{SkipRule: func(name string) bool { return name == "layout_join" }}
		for generator, n := w.Generator(seed), 0; n < 4; n++ {
			q := generator.JoinedBack()
			want, knobs := rowsOf(t, roomy, hashing, q.SQL), statement.Knobs{BatchCells: pick(d, []int{64, 500})}
			err := cmp.Or(seen.check(t, roomy, knobs, q, want), seen.check(t, cramped, knobs, q, want))
			if err != nil && !errors.Is(err, ravel.ErrMemory) {
				t.Errorf("%s\n%v", q.SQL, err)
			}
		}
	})
	seen.require(t, "Join laid out as a grid", "Join laid out as a grid, spilled")
}

func TestScanOrderIsTheSameOnAnyThreads(t *testing.T) {
	eachWorld(t, 5, largeWorld, func(t *testing.T, w *World, seed uint64) {
		format, knobs := Formats()[int(seed)%len(Formats())], statement.Knobs{BatchCells: 16}
		one := open(t, w, format, seed, ravel.Options{Threads: 1})
		several := open(t, w, format, seed, ravel.Options{Threads: newDice(seed, 3).between(2, 8)})
		for generator, n := w.Generator(seed), 0; n < 30; n++ {
			sql := generator.Scan()
			if err := difference(rowsOf(t, several, knobs, sql), rowsOf(t, one, knobs, sql), true); err != nil {
				t.Errorf("%s\n%v", sql, err)
			}
		}
	})
}

func TestTrueFalseAndNullRowsMakeUpTheTable(t *testing.T) {
	eachWorld(t, 10, smallWorld, func(t *testing.T, w *World, seed uint64) {
		engine := open(t, w, "zarr2", seed, ravel.Options{Threads: 2})
		for generator, n := w.Generator(seed), 0; n < 30; n++ {
			whole, parts := generator.Split()
			got := slices.Concat(each(parts, func(sql string) []Row { return rowsOf(t, engine, statement.Knobs{}, sql) })...)
			if err := difference(got, rowsOf(t, engine, statement.Knobs{}, whole), false); err != nil {
				t.Errorf("%s\n%v", parts[0], err)
			}
		}
	})
}

func TestAnswerIsTheSameInTasks(t *testing.T) {
	seen := tally{counts: map[string]int{}}
	eachWorld(t, 3, smallWorld, func(t *testing.T, w *World, seed uint64) {
		engine, d := open(t, w, "zarr3", seed, ravel.Options{Threads: 2}), newDice(seed, 3)
		for generator, n := w.Generator(seed), 0; n < 30; n++ {
			q := generator.Query()
			sql, err := makeViews(t.Context(), engine, q.SQL)
			if err != nil {
				t.Fatal(err)
			}
			tasks, err := engine.Split(t.Context(), d.between(1, 5), sql, parameters()...)
			if errors.Is(err, ravel.ErrUnsupported) {
				continue
			}
			var got []Row
			if err == nil {
				got, err = runTasks(t.Context(), engine, tasks)
			}
			if seen.add("tasks"); err == nil {
				err = difference(got, rowsOf(t, engine, statement.Knobs{}, q.SQL), q.Ordered)
			}
			if err != nil {
				t.Errorf("%s\nin %d tasks: %v", q.SQL, len(tasks), err)
			}
		}
	})
	seen.require(t, "tasks")
}

func runTasks(ctx context.Context, engine *ravel.Engine, tasks []ravel.Task) ([]Row, error) {
	outputs, last := make([]bytes.Buffer, len(tasks)), len(tasks)-1
	inputsOf := func(task ravel.Task) []io.ReadSeeker {
		return each(task.Inputs, func(i int) io.ReadSeeker { return bytes.NewReader(outputs[i].Bytes()) })
	}
	for i, task := range tasks[:last] {
		if _, err := engine.RunTask(ctx, task.Spec, &outputs[i], inputsOf(task)...); err != nil {
			return nil, err
		}
	}
	result, err := engine.Merge(ctx, tasks[last].Spec, inputsOf(tasks[last])...)
	if err != nil {
		return nil, err
	}
	return Read(result)
}
