package pipe

import (
	"context"
	"fmt"
	"runtime"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/grid"
)

const textType = "text"

// datasetEntry describes variables that the client holds.
type datasetEntry struct {
	Number    int64                  `json:"number"`
	Variables []variableEntry        `json:"variables"`
	Attrs     map[string]valuesEntry `json:"attrs"`
}

type variableEntry struct {
	Name  string                 `json:"name"`
	Dims  []string               `json:"dims"`
	Shape []int                  `json:"shape"`
	Attrs map[string]valuesEntry `json:"attrs"`
	valuesEntry
	// Lazy is set if the cells are to be asked for, in Chunks.
	Lazy        bool    `json:"lazy"`
	Chunks      [][]int `json:"chunks"`
	Quick       bool    `json:"quick"`
	Unsupported string  `json:"unsupported"`
}

// valuesEntry keeps the exact type and bits of numbers, which JSON's own would not.
type valuesEntry struct {
	Type  string   `json:"type"`
	Data  []byte   `json:"data"`
	Texts []string `json:"texts"`
}

// clientDataset is what the functions of a dataset's lazy variables share.
type clientDataset struct {
	asker  *asker
	number int64
}

func (d *clientDataset) ask(ctx context.Context, variable string, box ravel.Box, width int) (*answer, error) {
	size := width
	for _, length := range box.Shape {
		size *= length
	}
	defer runtime.KeepAlive(d)
	return d.asker.ask(ctx, ask{Dataset: d.number, Variable: variable, Start: box.Start, Shape: box.Shape}, size)
}

func (c *call) registerDataset() (err error) {
	d, send := &clientDataset{c.asker, c.Dataset.Number}, c.send
	// Statements, kept grids and tables may all read it after it has lost its name. Only the collector knows the last.
	runtime.AddCleanup(d, func(number int64) { send(&reply{Released: number}) }, d.number)
	c.collector.start()
	dataset := ravel.Dataset{TableNames: c.TableNames}
	if dataset.Attrs, err = attrValues(c.Dataset.Attrs); err != nil {
		return err
	}
	for _, entry := range c.Dataset.Variables {
		v := ravel.Variable{Name: entry.Name, Dims: entry.Dims, Shape: entry.Shape}
		if v.Attrs, err = attrValues(entry.Attrs); err == nil {
			v.Values, err = entry.cells(d)
		}
		if err != nil {
			return fmt.Errorf("variable %s: %w", v.Name, err)
		}
		dataset.Variables = append(dataset.Variables, v)
	}
	return c.engine.RegisterDataset(c.Name, dataset)
}

func (v *variableEntry) cells(d *clientDataset) (any, error) {
	switch {
	case v.Unsupported != "":
		return grid.Unreadable{Reason: fault.New(fault.ErrUnsupported, "%s", v.Unsupported)}, nil
	case !v.Lazy:
		return v.values()
	case v.Type == textType:
		return lazyTexts(d, v), nil
	}
	t, err := cellTypeOf(v.Type)
	if err != nil {
		return nil, err
	}
	return t.lazy(d, v), nil
}

func (v valuesEntry) values() (any, error) {
	if v.Type == textType {
		return v.Texts, nil
	}
	t, err := cellTypeOf(v.Type)
	if err != nil {
		return nil, err
	}
	return t.given(v.Data)
}

func attrValues(entries map[string]valuesEntry) (attrs map[string]any, err error) {
	attrs = map[string]any{}
	for name, entry := range entries {
		if attrs[name], err = entry.values(); err != nil {
			return nil, fmt.Errorf("attribute %s: %w", name, err)
		}
		if len(entry.Texts) == 1 {
			attrs[name] = entry.Texts[0]
		} else if flags, ok := attrs[name].([]bool); ok && len(flags) == 1 {
			attrs[name] = flags[0]
		}
	}
	return attrs, nil
}
