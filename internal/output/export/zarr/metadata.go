package zarr

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"path"
	"reflect"
	"slices"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/output/export/encode"
)

// object is a JSON object that keeps the order of its members.
type object []member

type member struct {
	name  string
	value any
}

// Declare implements encode.Store.
func (s *Store) Declare(h *encode.Header) error {
	var documents object
	if s.version == 2 {
		documents = object{{".zgroup", object{{"zarr_format", 2}}}, {".zattrs", attributes(h.Attrs)}}
		for _, a := range h.Arrays {
			attrs := append(attributes(a.Attrs), member{"_ARRAY_DIMENSIONS", dimNames(h, a)})
			documents = append(documents, member{path.Join(a.Name, ".zarray"), s.arrayV2(a)}, member{path.Join(a.Name, ".zattrs"), attrs})
		}
		documents = append(documents, member{".zmetadata", object{{"zarr_consolidated_format", 1}, {"metadata", documents}}})
	} else {
		var arrays object
		for _, a := range h.Arrays {
			document := s.arrayV3(a, dimNames(h, a))
			arrays, documents = append(arrays, member{a.Name, document}), append(documents, member{path.Join(a.Name, "zarr.json"), document})
		}
		documents = append(documents, member{"zarr.json", object{
			{"zarr_format", 3}, {"node_type", "group"}, {"attributes", attributes(h.Attrs)},
			{"consolidated_metadata", object{{"kind", "inline"}, {"must_understand", false}, {"metadata", arrays}}},
		}})
	}
	for _, document := range documents {
		if err := s.put(document.name, append(appendJSON(nil, document.value, "\n"), '\n')); err != nil {
			return err
		}
	}
	return nil
}

func dimNames(h *encode.Header, a *encode.Array) (names []string) {
	for _, d := range a.Dims {
		names = append(names, h.Dims[d].Name)
	}
	return names
}

// typeNames holds each stored kind's name in version 2 and in version 3.
var typeNames = [...][2]string{
	types.Bool: {"|b1", "bool"}, types.String: {"|O", "string"}, types.Float32: {"<f4", "float32"}, types.Float64: {"<f8", "float64"},
	types.Int8: {"|i1", "int8"}, types.Int16: {"<i2", "int16"}, types.Int32: {"<i4", "int32"}, types.Int64: {"<i8", "int64"},
	types.Uint8: {"|u1", "uint8"}, types.Uint16: {"<u2", "uint16"}, types.Uint32: {"<u4", "uint32"}, types.Uint64: {"<u8", "uint64"},
}

// fillOf returns what an absent chunk holds.
func fillOf(a *encode.Array) any {
	switch a.Stored {
	case types.Float32, types.Float64:
		if math.IsNaN(a.FillFloat) || math.IsInf(a.FillFloat, 0) {
			return string(appendFloat(nil, a.FillFloat))
		}
		return a.FillFloat
	case types.String:
		return a.FillText
	case types.Bool:
		return false
	case types.Uint64:
		return uint64(a.Fill)
	default:
		return a.Fill
	}
}

func (s *Store) arrayV2(a *encode.Array) object {
	var fill, filters, compressor any
	if a.Masked || a.Type.IsFloat() { // here the fill value is also the mask
		fill = fillOf(a)
	}
	if a.Stored == types.String {
		filters = []object{{{"id", "vlen-utf8"}}}
	}
	switch s.codec {
	case Zstd:
		compressor = object{{"id", "zstd"}, {"level", 1}}
	case Blosc:
		compressor = object{{"id", "blosc"}, {"cname", "lz4"}, {"clevel", 5}, {"shuffle", 1}, {"blocksize", 0}}
	}
	return object{
		{"zarr_format", 2}, {"shape", a.Shape}, {"chunks", a.Chunk}, {"dtype", typeNames[a.Stored][0]}, {"fill_value", fill},
		{"order", "C"}, {"filters", filters}, {"compressor", compressor}, {"dimension_separator", "."},
	}
}

func (s *Store) arrayV3(a *encode.Array, dims []string) object {
	named := func(name string, configuration ...member) object {
		return object{{"name", name}, {"configuration", object(configuration)}}
	}
	attrs, codecs := attributes(a.Attrs), []object{named("bytes", member{"endian", "little"})}
	if a.Stored == types.String {
		codecs[0] = named("vlen-utf8")
	} else if a.Masked && a.Type.IsFloat() { // as xarray writes it
		attrs = append(attrs, member{"_FillValue", base64.StdEncoding.EncodeToString(binary.LittleEndian.AppendUint64(nil, math.Float64bits(a.FillFloat)))})
	} else if a.Masked {
		attrs = append(attrs, member{"_FillValue", fillOf(a)})
	}
	switch s.codec {
	case Zstd:
		codecs = append(codecs, named("zstd", object{{"level", 1}, {"checksum", false}}...))
	case Blosc:
		codecs = append(codecs, named("blosc", object{{"cname", "lz4"}, {"clevel", 5}, {"shuffle", "shuffle"}, {"typesize", widthOf(a)}, {"blocksize", 0}}...))
	}
	return object{
		{"zarr_format", 3}, {"node_type", "array"}, {"shape", a.Shape}, {"data_type", typeNames[a.Stored][1]},
		{"chunk_grid", named("regular", member{"chunk_shape", a.Chunk})}, {"chunk_key_encoding", named("default", member{"separator", "/"})},
		{"fill_value", fillOf(a)}, {"codecs", codecs}, {"dimension_names", dims}, {"attributes", attrs},
	}
}

// attributes writes a slice of one number as that number.
func attributes(attrs types.Attrs) (members object) {
	for _, attr := range attrs {
		value := attr.Value
		if list := reflect.ValueOf(value); list.Kind() == reflect.Slice && list.Len() == 1 {
			if only := list.Index(0); only.CanInt() || only.CanUint() || only.CanFloat() {
				value = only.Interface()
			}
		}
		members = append(members, member{attr.Name, value})
	}
	return members
}

// appendJSON differs from encoding/json as zarr-python does: a float always looks
// like one, and may be NaN or infinite. Each line of an object begins with newline.
func appendJSON(dst []byte, value any, newline string) []byte {
	if unordered, ok := value.(map[string]any); ok {
		var members object
		for _, name := range slices.Sorted(maps.Keys(unordered)) {
			members = append(members, member{name, unordered[name]})
		}
		value = members
	}
	if members, ok := value.(object); ok {
		return appendObject(dst, members, newline)
	}
	switch v := reflect.ValueOf(value); {
	case v.Kind() == reflect.Slice:
		dst = append(dst, '[')
		for i := range v.Len() {
			if i > 0 {
				dst = append(dst, ", "...)
			}
			dst = appendJSON(dst, v.Index(i).Interface(), newline)
		}
		return append(dst, ']')
	case v.CanFloat():
		return appendFloat(dst, v.Float())
	}
	encoded, err := json.Marshal(value)
	if err != nil { // an attribute of the program's own, such as a channel
		return appendJSON(dst, fmt.Sprint(value), newline)
	}
	return append(dst, encoded...)
}

func appendObject(dst []byte, members object, newline string) []byte {
	if len(members) == 0 {
		return append(dst, "{}"...)
	}
	separator := "{"
	for _, m := range members {
		dst = appendJSON(append(dst, separator+newline+"  "...), m.name, "")
		dst, separator = appendJSON(append(dst, ": "...), m.value, newline+"  "), ","
	}
	return append(dst, newline+"}"...)
}

func appendFloat(dst []byte, f float64) []byte {
	switch {
	case math.IsNaN(f):
		return append(dst, "NaN"...)
	case math.IsInf(f, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(f, -1):
		return append(dst, "-Infinity"...)
	default:
		return types.FloatValue(f).Append(dst)
	}
}
