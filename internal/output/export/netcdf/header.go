package netcdf

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/output/export/encode"
	"github.com/ravelsql/ravel/internal/output/export/gridding"
	"github.com/ravelsql/ravel/internal/run/scratch"
)

// The tags of lists.
const (
	dimensionList = 10
	variableList  = 11
	attributeList = 12
)

// typeCodes gives each stored kind its nc_type. Narrow unsigned integers are stored as signed, under _Unsigned.
var typeCodes = [...]uint32{
	types.Int8: 1, types.Uint8: 1, types.String: 2, types.Int16: 3, types.Uint16: 3, types.Int32: 4, types.Uint32: 4,
	types.Float32: 5, types.Float64: 6, types.Int64: 10, types.Uint64: 11,
}

// header is the start of a file. A count takes 4 bytes in CDF-2 and 8 in CDF-5, and names and values are padded to 4:
//
//	header:    | "CDF" | version | records: count | dimensions | attributes | variables |
//	list:      | tag: 4 | count | items |
//	dimension: | name | length: count |
//	attribute: | name | type: 4 | count | values |
//	variable:  | name | rank: count | a count for each dimension | attributes | type: 4 | size: count | begin: 8 |
type header struct {
	wide       bool // CDF-5
	dims       []gridding.Dim
	attributes []attribute
	variables  []variable
	out        []byte
}

type variable struct {
	name        string
	kind        types.Kind
	dims        []int
	attributes  []attribute
	size, begin int64
}

type attribute struct {
	name   string
	kind   types.Kind
	count  int
	values []byte // big-endian
}

func newHeader(from *encode.Header) *header {
	h := &header{dims: slices.Clone(from.Dims)}
	h.attributes = h.convert(from.Attrs)
	for _, a := range from.Arrays {
		v := variable{name: a.Name, kind: a.Stored, dims: a.Dims, attributes: h.convert(a.Attrs)}
		v.size = (int64(gridding.Cells(a.Shape))*int64(cellBytes(a)) + 3) &^ 3
		switch {
		case a.Stored == types.String:
			v.dims = append(slices.Clone(v.dims), h.textDim(a.TextBytes, from.Arrays))
		case a.Type.IsFloat() && !a.Axis:
			v.attributes = append(v.attributes, floats("_FillValue", a.Stored, math.NaN()))
		case a.Masked:
			v.attributes = append(v.attributes, integers("_FillValue", a.Stored, a.Fill))
		}
		if a.Stored >= types.Uint8 && a.Stored <= types.Uint32 {
			v.attributes = append(v.attributes, text("_Unsigned", "true"))
		}
		h.wide = h.wide || isWide(a.Stored) || v.size > math.MaxUint32-3
		h.variables = append(h.variables, v)
	}
	h.wide = h.wide || slices.ContainsFunc(h.dims, func(dim gridding.Dim) bool { return dim.Len > math.MaxInt32-3 })
	return h
}

func isWide(kind types.Kind) bool { return kind == types.Int64 || kind == types.Uint64 }

// textDim adds the dimension along which a variable's characters lie.
func (h *header) textDim(length int, arrays []*encode.Array) int {
	name := "string" + strconv.Itoa(length)
	for slices.ContainsFunc(h.dims, func(dim gridding.Dim) bool { return dim.Name == name }) ||
		slices.ContainsFunc(arrays, func(a *encode.Array) bool { return a.Name == name }) {
		name += "_"
	}
	h.dims = append(h.dims, gridding.Dim{Name: name, Len: length})
	return len(h.dims) - 1
}

func (h *header) convert(attrs types.Attrs) (converted []attribute) {
	for _, attr := range attrs {
		a := attributeOf(encode.LegalName(attr.Name), attr.Value)
		converted, h.wide = append(converted, a), h.wide || isWide(a.kind)
	}
	return converted
}

// attributeOf writes whatever is neither text nor numbers as JSON.
func attributeOf(name string, value any) attribute {
	switch value := value.(type) {
	case string:
		return text(name, value)
	case []float64:
		return floats(name, types.Float64, value...)
	case []float32:
		return attribute{name, types.Float32, len(value), bigEndian(value)}
	case []int8:
		return attribute{name, types.Int8, len(value), bigEndian(value)}
	case []int16:
		return attribute{name, types.Int16, len(value), bigEndian(value)}
	}
	if list := reflect.ValueOf(value); list.Kind() == reflect.Slice && list.Len() > 0 && (list.Index(0).CanInt() || list.Index(0).CanUint()) {
		return wholeNumbers(name, list)
	}
	encoded, err := json.Marshal(value)
	if err != nil {
		return text(name, fmt.Sprint(value))
	}
	return text(name, string(encoded))
}

// wholeNumbers uses 64 bits only for values that need them.
func wholeNumbers(name string, list reflect.Value) attribute {
	kind, values := types.Int32, make([]int64, list.Len())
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
	return integers(name, kind, values...)
}

func text(name, value string) attribute {
	return attribute{name, types.String, len(value), []byte(value)}
}

func integers(name string, kind types.Kind, values ...int64) attribute {
	data := scratch.AppendIntegers(nil, values, scratch.Width(kind))
	swapBytes(data, scratch.Width(kind))
	return attribute{name, kind, len(values), data}
}

func floats(name string, kind types.Kind, values ...float64) attribute {
	a := attribute{name: name, kind: kind, count: len(values)}
	for _, value := range values {
		if kind == types.Float32 {
			a.values = binary.BigEndian.AppendUint32(a.values, math.Float32bits(float32(value)))
		} else {
			a.values = binary.BigEndian.AppendUint64(a.values, math.Float64bits(value))
		}
	}
	return a
}

func bigEndian[T int8 | int16 | float32](values []T) []byte {
	data, _ := binary.Append(nil, binary.BigEndian, values) // fails only for types of no fixed size
	return data
}

func (h *header) bytes() []byte {
	if h.out = []byte("CDF\x02"); h.wide {
		h.out[3] = 5
	}
	h.count(0)
	h.list(dimensionList, len(h.dims))
	for _, dim := range h.dims {
		h.name(dim.Name)
		h.count(int64(dim.Len))
	}
	h.attributeList(h.attributes)
	h.list(variableList, len(h.variables))
	for _, v := range h.variables {
		h.name(v.name)
		h.count(int64(len(v.dims)))
		for _, d := range v.dims {
			h.count(int64(d))
		}
		h.attributeList(v.attributes)
		h.word(typeCodes[v.kind])
		h.count(v.size)
		h.out = binary.BigEndian.AppendUint64(h.out, uint64(v.begin))
	}
	return h.out
}

func (h *header) attributeList(attributes []attribute) {
	h.list(attributeList, len(attributes))
	for _, a := range attributes {
		h.name(a.name)
		h.word(typeCodes[a.kind])
		h.count(int64(a.count))
		h.padded(a.values)
	}
}

func (h *header) list(tag uint32, items int) {
	if items == 0 {
		tag = 0
	}
	h.word(tag)
	h.count(int64(items))
}

func (h *header) name(name string) {
	h.count(int64(len(name)))
	h.padded([]byte(name))
}

func (h *header) padded(data []byte) {
	h.out = append(append(h.out, data...), make([]byte, -len(data)&3)...)
}

func (h *header) word(word uint32) { h.out = binary.BigEndian.AppendUint32(h.out, word) }

func (h *header) count(n int64) {
	if h.wide {
		h.word(uint32(n >> 32))
	}
	h.word(uint32(n))
}
