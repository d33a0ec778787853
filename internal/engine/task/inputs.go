package task

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/ravelsql/ravel/internal/base/fault"
)

// Inputs are the results that a task reads, known to be whole and to be just the right ones.
type Inputs struct {
	// Seal is the start of the task's own: it has what the inputs' seals pass on.
	Seal    Seal
	results map[int]io.ReadSeeker
}

// Check takes, in any order, the results of the wanted tasks of a spec's query.
func Check(ctx context.Context, spec *Spec, wanted []int, results []io.ReadSeeker) (*Inputs, error) {
	in := &Inputs{Seal: Seal{Query: spec.Query(), Task: spec.Task, Shared: map[int]uint32{}}, results: map[int]io.ReadSeeker{}}
	for _, task := range wanted {
		in.results[task] = nil
	}
	for i, result := range results {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if err := in.add(result); err != nil {
			return nil, fmt.Errorf("task %d cannot use input %d of %d: %w", spec.Task, i+1, len(results), err)
		}
	}
	for _, task := range wanted {
		if in.results[task] == nil {
			return nil, fault.New(fault.ErrQuery, "task %d is missing the result of task %d", spec.Task, task)
		}
	}
	return in, nil
}

func (in *Inputs) add(result io.ReadSeeker) error {
	seal, err := verify(result)
	if err != nil {
		return err
	}
	switch earlier, wanted := in.results[seal.Task]; {
	case seal.Query != in.Seal.Query:
		return fault.New(fault.ErrQuery, "it is from another query, or another cut of this one")
	case !wanted:
		return fault.New(fault.ErrQuery, "it is the result of task %d, which is not one of its inputs", seal.Task)
	case earlier != nil:
		return fault.New(fault.ErrQuery, "it repeats the result of task %d", seal.Task)
	}
	for task, checksum := range seal.Shared {
		if other, known := in.Seal.Shared[task]; known && other != checksum {
			return fault.New(fault.ErrIO, "task %d ran twice with different results, and each was used; run the query again", task)
		}
		in.Seal.Shared[task] = checksum
	}
	in.Seal.Warnings = withWarnings(in.Seal.Warnings, seal.Warnings)
	in.results[seal.Task] = result
	return nil
}

// withWarnings appends the warnings that a list lacks.
func withWarnings(list, more []string) []string {
	for _, warning := range more {
		if !slices.Contains(list, warning) {
			list = append(list, warning)
		}
	}
	return list
}
