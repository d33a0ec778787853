package meaning

import (
	"slices"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
)

// addKeyBounds adds the bounds of the cells that an aggregate has gathered rows into.
func (d *describer) addKeyBounds(key *Variable) {
	keys := d.Dims[key.Dims[0]].Values
	if keys == nil {
		return
	}
	bounds := &Variable{Type: key.Type, Companion: true, Bounds: key, Values: key.cell.around(keys), Quantity: new(Quantity)}
	if bounds.Values == nil {
		return
	}
	ends := slices.IndexFunc(d.Dims, func(dim Dim) bool { return dim.Of == nil && dim.Len == 2 })
	if ends < 0 {
		ends, d.Dims = len(d.Dims), append(d.Dims, Dim{Name: d.freeName("bnds"), Len: 2, Whole: true})
	}
	bounds.Name, bounds.Dims = d.freeName(key.Name+"_bnds"), []int{key.Dims[0], ends}
	d.Variables, key.Attrs = append(d.Variables, bounds), key.Attrs.With("bounds", bounds.Name)
}

// around returns both ends of each key's cell, or nil if one has none.
func (c cell) around(keys *vec.Vector) *vec.Vector {
	ends := vec.New(keys.Type, 2*keys.Len())
	for i := range keys.Len() {
		low, high := keys.Value(i), keys.Value(i)
		var ok bool
		switch {
		case low.Null:
			return nil
		case c.period.Type.Kind == types.Months:
			high.Int, ok = keys.Type.Calendar.AddMonths(low.Int, c.period.Int)
		case c.period.Type.Kind == types.Duration:
			high.Int += c.period.Int
			ok = high.Int > low.Int
		default:
			low.Float, high.Float, ok = low.Float+c.low, high.Float+c.high, keys.Type.IsFloat()
		}
		if !ok {
			return nil
		}
		ends.Set(2*i, low)
		ends.Set(2*i+1, high)
	}
	return ends
}
