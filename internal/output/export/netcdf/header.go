package netcdf

import (
	"encoding/binary"
	"math"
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
	unlimited  int // the dimension of records, or -1
	attributes []encode.Attribute
	variables  []variable
	out        []byte
}

type variable struct {
	name       string
	kind       types.Kind
	dims       []int
	attributes []encode.Attribute
	inRecords  bool
	// size is that of one record, if it is in them.
	size, begin int64
}

func newHeader(from *encode.Header) *header {
	h := &header{dims: slices.Clone(from.Dims), unlimited: from.Time}
	// Only a first dimension can be unlimited.
	if slices.ContainsFunc(from.Arrays, func(a *encode.Array) bool { return slices.Index(a.Dims, from.Time) > 0 }) {
		h.unlimited = -1
	}
	h.attributes = h.admit(from.Attributes(encode.Classic))
	for _, a := range from.Arrays {
		v := variable{name: a.Name, kind: a.Stored, dims: a.Dims, attributes: h.admit(a.Attributes(encode.Classic))}
		shape := a.Shape
		if v.inRecords = slices.Contains(a.Dims, h.unlimited); v.inRecords {
			shape = shape[1:]
		}
		v.size = (int64(gridding.Cells(shape))*int64(cellBytes(a)) + 3) &^ 3
		if a.Stored == types.String {
			v.dims = append(slices.Clone(v.dims), h.textDim(a.TextBytes, from.Arrays))
		}
		if a.Stored >= types.Uint8 && a.Stored <= types.Uint32 {
			v.attributes = append(v.attributes, encode.Attribute{Name: "_Unsigned", Kind: types.String, Texts: []string{"true"}})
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

func (h *header) admit(attributes []encode.Attribute) []encode.Attribute {
	h.wide = h.wide || slices.ContainsFunc(attributes, func(a encode.Attribute) bool { return isWide(a.Kind) })
	return attributes
}

func (h *header) bytes() []byte {
	if h.out = []byte("CDF\x02"); h.wide {
		h.out[3] = 5
	}
	records := 0
	if h.unlimited >= 0 {
		records = h.dims[h.unlimited].Len
	}
	h.count(int64(records))
	h.list(dimensionList, len(h.dims))
	for d, dim := range h.dims {
		if d == h.unlimited {
			dim.Len = 0
		}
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

func (h *header) attributeList(attributes []encode.Attribute) {
	h.list(attributeList, len(attributes))
	for _, a := range attributes {
		values, width := slices.Clone(a.Cells), scratch.Width(a.Kind)
		if a.Kind == types.String {
			values, width = []byte(a.Texts[0]), 1
		}
		swapBytes(values, width)
		h.name(a.Name)
		h.word(typeCodes[a.Kind])
		h.count(int64(len(values) / width))
		h.padded(values)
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
