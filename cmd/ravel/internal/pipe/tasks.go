package pipe

import (
	"context"
	"io"
	"os"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/engine/task"
)

type taskEntry struct {
	Spec   string `json:"spec"`
	Inputs []int  `json:"inputs,omitempty"`
	Stage  int    `json:"stage"`
}

func (c *call) split(ctx context.Context, last *reply) error {
	args, err := c.args()
	if err != nil {
		return err
	}
	tasks, err := c.engine.Split(ctx, c.Tasks, c.SQL, args...)
	if err != nil {
		return err
	}
	var spec *task.Spec
	for _, t := range tasks {
		if spec, err = task.Parse(t.Spec); err != nil {
			return err
		}
		last.Tasks = append(last.Tasks, taskEntry{string(t.Spec), t.Inputs, spec.Stage})
	}
	for name, recipe := range spec.Sources {
		if recipe == nil {
			last.InMemory = append(last.InMemory, name)
		}
	}
	return nil
}

// runTask runs a task or the merge. Results are in files, as they may be larger than is worth holding twice.
func (c *call) runTask(ctx context.Context, last *reply) error {
	var inputs []io.ReadSeeker
	if c.Inputs != "" {
		file, err := os.Open(c.Inputs)
		if err != nil {
			return fault.New(fault.ErrIO, "%w", err)
		}
		defer file.Close()
		var offset int64
		for _, size := range c.InputSizes {
			inputs, offset = append(inputs, io.NewSectionReader(file, offset, size)), offset+size
		}
	}
	if c.Op == "merge" {
		result, err := c.engine.Merge(describingGrid(ctx, last), []byte(c.Spec), inputs...)
		if err != nil {
			return err
		}
		defer result.Release()
		return c.stream(ctx, result, last)
	}
	output, err := os.Create(c.Output)
	if err != nil {
		return fault.New(fault.ErrIO, "%w", err)
	}
	last.Profile, err = c.engine.RunTask(ctx, []byte(c.Spec), output, inputs...)
	if closing := output.Close(); err == nil && closing != nil {
		return fault.New(fault.ErrIO, "%w", closing)
	}
	return err
}
