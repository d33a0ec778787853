package encode

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/run/scratch"
)

// Attribute is an attribute as NetCDF holds it: texts, or numbers of one kind.
type Attribute struct {
	Name  string
	Kind  types.Kind
	Texts []string
	Cells []byte // little-endian
}

// ofStoredType is the attributes that CF wants in the type of their variable.
var ofStoredType = []string{"valid_min", "valid_max", "valid_range", "actual_range", "flag_values", "flag_masks", "missing_value"}

// Attributes returns an array's attributes for NetCDF, with its fill value. CF allows none for an axis or for bounds.
func (a *Array) Attributes(format Format) (all []Attribute) {
	for _, attr := range a.Attrs {
		converted := attributeOf(attr, format)
		if slices.Contains(ofStoredType, attr.Name) && (a.packing == nil || attr.Name != "actual_range") {
			if cells := a.cellsOf(attr); cells != nil {
				converted.Kind, converted.Cells = a.Stored, cells
			}
		}
		all = append(all, converted)
	}
	if fill := a.FillCell(); fill != nil && (a.Masked || !a.Axis && a.Bounds == nil) {
		all = append(all, Attribute{Name: "_FillValue", Kind: a.Stored, Cells: fill})
	}
	return all
}

// cellsOf returns an attribute's numbers as the array's cells, or nil if they cannot be.
func (a *Array) cellsOf(attr types.Attr) []byte {
	if a.Type.IsFloat() {
		return floatCells(a.Stored, types.Attrs{attr}.Numbers(attr.Name))
	}
	if integers := a.integersOf(attr.Value); integers != nil {
		return scratch.AppendIntegers(nil, integers, scratch.Width(a.Stored))
	}
	return nil
}

// integersOf returns numbers as values of the array's integers, or nil if one is not. Under
// _Unsigned, a source gives those of the upper half as negative.
func (a *Array) integersOf(value any) (integers []int64) {
	list := reflect.ValueOf(value)
	if list.Kind() != reflect.Slice || !types.Of(a.Stored).IsInteger() {
		return nil
	}
	least, most := integerRange(a.Stored)
	for _, item := range list.Seq2() {
		var n int64
		switch {
		case item.CanInt():
			n = item.Int()
		case item.CanUint():
			n = int64(item.Uint())
		case item.CanFloat() && item.Float() == float64(int64(item.Float())):
			n = int64(item.Float())
		default:
			return nil
		}
		if signed := item.CanInt() && int(item.Type().Size()) == scratch.Width(a.Stored); n < 0 && least == 0 && signed && a.Stored != types.Uint64 {
			n += most + 1
		}
		if (n < least || n > most) && a.Stored != types.Uint64 {
			return nil
		}
		integers = append(integers, n)
	}
	return integers
}

// Attributes returns the file's own attributes for NetCDF.
func (h *Header) Attributes(format Format) (all []Attribute) {
	for _, attr := range h.Attrs {
		all = append(all, attributeOf(attr, format))
	}
	return all
}

// attributeOf writes whatever is neither text nor numbers as JSON, as classic NetCDF does a list of texts.
func attributeOf(attr types.Attr, format Format) Attribute {
	a := Attribute{Name: LegalName(attr.Name), Kind: types.String}
	switch value := attr.Value.(type) {
	case string:
		a.Texts = []string{value}
	case []string:
		if format == NetCDF4 {
			a.Texts = value
		}
	case []float64:
		a.Kind, a.Cells = types.Float64, floatCells(types.Float64, value)
	case []float32:
		a.Kind, a.Cells = types.Float32, floatCells(types.Float32, types.Attrs{attr}.Numbers(attr.Name))
	default:
		a.Kind, a.Cells = wholeNumbers(reflect.ValueOf(value))
	}
	if len(a.Texts) > 0 || len(a.Cells) > 0 {
		return a
	}
	encoded, err := json.Marshal(attr.Value)
	if err != nil {
		encoded = fmt.Append(nil, attr.Value)
	}
	return Attribute{Name: a.Name, Kind: types.String, Texts: []string{string(encoded)}}
}

// wholeNumbers uses 64 bits only for values that need them, and no unsigned kind but for those that need that.
func wholeNumbers(list reflect.Value) (types.Kind, []byte) {
	if list.Kind() != reflect.Slice || list.Len() == 0 || !list.Index(0).CanInt() && !list.Index(0).CanUint() {
		return types.Null, nil
	}
	kind, values := types.Int32, make([]int64, list.Len())
	switch list.Index(0).Kind() {
	case reflect.Int8:
		kind = types.Int8
	case reflect.Int16:
		kind = types.Int16
	}
	for i := range values {
		if item := list.Index(i); item.CanInt() {
			values[i] = item.Int()
		} else if values[i] = int64(item.Uint()); values[i] < 0 {
			kind = types.Uint64
		}
		if values[i] != int64(int32(values[i])) {
			kind = max(kind, types.Int64)
		}
	}
	return kind, scratch.AppendIntegers(nil, values, scratch.Width(kind))
}

func floatCells(kind types.Kind, values []float64) (cells []byte) {
	for _, value := range values {
		if kind == types.Float32 {
			cells = binary.LittleEndian.AppendUint32(cells, math.Float32bits(float32(value)))
		} else {
			cells = binary.LittleEndian.AppendUint64(cells, math.Float64bits(value))
		}
	}
	return cells
}
