package assemble

import (
	"slices"
	"strconv"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/storage/internal/format"
)

// names is a set of names that are in use.
type names map[string]bool

// claim returns a name that is free, and takes it: the one given, or that with _2, _3 and so on.
func (n names) claim(name string) string {
	free := name
	for i := 2; n[free]; i++ {
		free = name + "_" + strconv.Itoa(i)
	}
	n[free] = true
	return free
}

// repeat is the second, third or later time that a variable has a dimension.
type repeat struct {
	dim  *grid.Dim
	time int
}

// dimsOf returns an array's dimensions. They are shared by name, never by length alone.
func (b *builder) dimsOf(array *format.Array) []*grid.Dim {
	dims := make([]*grid.Dim, b.rank(array))
	for d := range dims {
		name, length := "", array.Shape[d]
		if array.Dims != nil {
			name = array.Dims[d]
		}
		if name != "" && b.dims[name] == nil {
			b.dims[name] = &grid.Dim{Name: b.indexName(name), Len: length}
		}
		if shared := b.dims[name]; shared != nil && shared.Len == length {
			dims[d] = shared
			for time := 2; slices.Contains(dims[:d], dims[d]); time++ {
				dims[d] = b.copyOf(shared, time)
			}
			continue
		}
		b.draft.Alone[array.Name] = !b.bare
		if name == "" || slices.Contains(array.Dims[:d], name) {
			name = "dim_" + strconv.Itoa(d)
		}
		if name == b.columnName(array) {
			name += "_index"
		}
		dims[d] = &grid.Dim{Name: name, Len: length}
	}
	return dims
}

// indexName names a dimension that has no coordinate. A variable may have its name, as time(station, time) does.
func (b *builder) indexName(name string) string {
	if b.names[name] {
		name += "_index"
	}
	return b.names.claim(name)
}

// copyOf returns the dimension that stands for a repeated one, as x_2 does in a matrix of x by x.
func (b *builder) copyOf(dim *grid.Dim, time int) *grid.Dim {
	key := repeat{dim, time}
	if b.copies[key] == nil {
		b.copies[key] = &grid.Dim{Name: b.names.claim(dim.Name + "_" + strconv.Itoa(time)), Len: dim.Len}
	}
	return b.copies[key]
}

// copyCoordinates gives each repeated dimension the coordinate of its original.
func (b *builder) copyCoordinates() {
	for key, dim := range b.copies {
		if key.dim.Column != nil {
			column := *key.dim.Column
			column.Name, column.Dims, dim.Column = dim.Name, []*grid.Dim{dim}, &column
		}
	}
}
