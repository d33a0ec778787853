package ravel

import (
	"maps"
	"reflect"
	"slices"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/storage"
)

// Variable is an array of the program's own. One that has the name of its only dimension is that dimension's coordinate.
type Variable struct {
	Name string
	Dims []string
	// Shape has a length for each of Dims. It may be nil for a slice of one dimension.
	Shape []int
	// Values holds the cells in C order: a slice of any integer or float type, bool, string,
	// time.Time or time.Duration. It is not copied, and must not change while a query reads it.
	// It may instead be a [Lazy], which needs a Shape.
	Values any
	// Attrs are text, numbers or slices of them, and are decoded as a file's would be.
	Attrs map[string]any
}

// Dataset is variables, and what belongs to them as a whole.
type Dataset struct {
	Variables []Variable
	// Attrs are as a Variable's. "coordinates" names the auxiliary coordinates, with spaces between them.
	Attrs map[string]any
	// TableNames renames tables, as [WithTableName] does.
	TableNames map[string]string
}

// RegisterGrid registers variables as a dataset, replacing whatever had that name.
func (e *Engine) RegisterGrid(name string, variables ...Variable) error {
	return e.RegisterDataset(name, Dataset{Variables: variables})
}

// RegisterDataset is [Engine.RegisterGrid] with the attributes of the whole, and names for its tables.
func (e *Engine) RegisterDataset(name string, dataset Dataset) (err error) {
	defer publish(&err, "")
	defer fault.Contain(&err)
	arrays := make([]grid.Slice, len(dataset.Variables))
	for i, v := range dataset.Variables {
		if lazy, ok := v.Values.(interface{ supply() grid.Supply }); ok {
			v.Values = lazy.supply()
		}
		arrays[i] = grid.Slice{Name: v.Name, Dims: v.Dims, Shape: v.Shape, Values: v.Values, Attrs: attrsOf(v.Attrs)}
	}
	return e.core.AddVariables(name, arrays, attrsOf(dataset.Attrs), maps.Clone(dataset.TableNames))
}

// RegisterRecords copies all of a reader's records, and registers them as a table,
// replacing whatever had that name. The caller still releases the reader.
func (e *Engine) RegisterRecords(name string, records array.RecordReader) (err error) {
	defer publish(&err, "")
	defer fault.Contain(&err)
	dataset, err := storage.FromRecords(records)
	if err != nil {
		return err
	}
	return e.core.AddDataset(name, dataset)
}

func attrsOf(given map[string]any) (attrs types.Attrs) {
	for _, name := range slices.Sorted(maps.Keys(given)) {
		value := given[name]
		if v := reflect.ValueOf(value); v.CanInt() || v.CanUint() || v.CanFloat() {
			value = reflect.Append(reflect.Zero(reflect.SliceOf(v.Type())), v).Interface()
		}
		attrs = append(attrs, types.Attr{Name: name, Value: value})
	}
	return attrs
}
