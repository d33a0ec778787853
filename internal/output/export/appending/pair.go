package appending

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/output/export/gridding"
)

// pair finds the store's variable for each of the result's. Every one along the dimension must have its part.
func (a *Appender) pair() error {
	for i, v := range a.grid.Variables {
		stored := a.storedAs(v)
		if stored == nil || !slices.Contains(stored.Dims, a.along) && v.Companion && !v.Auxiliary {
			if counts := v.Axis && v.Source != nil && v.Source.Role == grid.Index; !v.Companion && !counts {
				return fault.New(fault.ErrQuery, "cannot append %s: the store has no such variable; leave it out, or name it with AS", v.Name)
			}
			if v.Companion {
				a.grid.Variables[i] = nil
			}
			continue
		}
		if err := a.fit(i, stored); err != nil {
			return err
		}
	}
	for _, stored := range a.store.Dataset.Variables {
		paired := slices.ContainsFunc(a.targets, func(t target) bool { return t.Variable == stored })
		if !paired && stored.Role != grid.Index && slices.Contains(stored.Dims, a.along) {
			return fault.New(fault.ErrQuery, "cannot append: the store has %s along %s too, and the result lacks it", stored.Name, a.along.Name)
		}
	}
	return nil
}

// storedAs finds a variable by its name, or bounds by their coordinate.
func (a *Appender) storedAs(v *gridding.Variable) *grid.Variable {
	name := v.Name
	if v.Bounds != nil && v.Companion {
		if parent := a.storedAs(v.Bounds); parent != nil && parent.Attrs.Text("bounds") != "" {
			name = parent.Attrs.Text("bounds")
		}
	}
	for _, stored := range a.store.Dataset.Variables {
		if stored.Name == name && stored.Role != grid.Index {
			return stored
		}
	}
	return nil
}

// fit checks that a variable is what the store has, and gives it the store's order of dimensions.
func (a *Appender) fit(i int, stored *grid.Variable) (err error) {
	v, t := a.grid.Variables[i], target{Variable: stored, grows: slices.Contains(stored.Dims, a.along)}
	if t.array, err = a.store.Array(stored); err != nil {
		return err
	}
	if err := a.orderDims(v, stored); err != nil {
		return err
	}
	if err := checkMeaning(v, t); err != nil {
		return err
	}
	switch {
	case v.Axis && t.grows:
		err = a.checkNew(t, v.Values)
	case v.Axis:
		return a.compareAxis(t, v.Values)
	}
	for d, dim := range stored.Dims {
		if err == nil && dim != a.along && dim.Len != v.Shape[d] {
			err = fault.New(fault.ErrValue, "cannot append %s: it has %d positions along %s, and the store has %d", v.Name, v.Shape[d], dim.Name, dim.Len)
		}
	}
	a.targets[i] = t
	return err
}

func (a *Appender) orderDims(v *gridding.Variable, stored *grid.Variable) error {
	var dims, shape, chunk []int
	for _, dim := range stored.Dims {
		d := slices.IndexFunc(v.Dims, func(own int) bool { return a.grid.Dims[own].Name == dim.Name })
		if d < 0 && stored.Bounds { // the corners go by many names
			d = slices.IndexFunc(v.Dims, func(own int) bool { return a.grid.Dims[own].Of == nil && !slices.Contains(dims, own) })
		}
		if d >= 0 {
			dims, shape, chunk = append(dims, v.Dims[d]), append(shape, v.Shape[d]), append(chunk, v.Chunk[d])
		}
	}
	// A query repeats a surface field at each level, and the store has it once.
	repeated := !slices.ContainsFunc(v.Dims, func(d int) bool { return !slices.Contains(dims, d) && !v.Repeats(a.grid.Dims[d]) })
	if len(dims) != len(stored.Dims) || !repeated {
		var own, theirs []string
		for _, d := range v.Dims {
			own = append(own, a.grid.Dims[d].Name)
		}
		for _, dim := range stored.Dims {
			theirs = append(theirs, dim.Name)
		}
		return fault.New(fault.ErrQuery, "cannot append %s: its dimensions are (%s), and in the store (%s)", v.Name, strings.Join(own, ", "), strings.Join(theirs, ", "))
	}
	if !slices.Equal(dims, v.Dims) && v.Values != nil { // they were read ahead, in the other order
		if v.Values = nil; v.Source == nil {
			return fault.New(fault.ErrUnsupported, "cannot append %s: bounds whose corners come first are not supported", v.Name)
		}
	}
	v.Dims, v.Shape, v.Chunk = dims, shape, chunk
	return nil
}

func checkMeaning(v *gridding.Variable, t target) error {
	var problem string
	switch own, theirs := v.Attrs.Text("units"), t.Attrs.Text("units"); {
	case !t.array.Takes(v.Type):
		problem = fmt.Sprintf("values of %s cannot be written to the store's %s (%s)", v.Type, t.Type, t.Stored)
	case !t.grows:
	case len(v.Attrs.Without("scale_factor", "add_offset", "_FillValue", "missing_value")) < len(v.Attrs):
		problem = "it is still packed or unmasked; read its source without scale=false and mask=false"
	case own != "" && theirs != "" && own != theirs:
		problem = fmt.Sprintf("its units are %q, and the store's are %q; convert it, or if they are the same, say so with --attr '%s.units=%s'", own, theirs, v.Name, theirs)
	}
	if problem != "" {
		return fault.New(fault.ErrQuery, "cannot append %s: %s", v.Name, problem)
	}
	return nil
}
