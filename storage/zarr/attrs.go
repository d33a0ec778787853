package zarr

import (
	"encoding/base64"
	"encoding/binary"
	"math"
	"strconv"
	"strings"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/storage/internal/format"
	"github.com/ravelsql/ravel/storage/internal/jsondoc"
)

const xarrayDimsKey = "_ARRAY_DIMENSIONS"

// convertAttrs leaves out the format's own bookkeeping.
func convertAttrs(object jsondoc.Value) types.Attrs {
	var attrs types.Attrs
	for name, value := range object.Members() {
		if name != xarrayDimsKey && name != "_NCProperties" && !isNCZarrKey(name) {
			attrs = append(attrs, types.Attr{Name: name, Value: convertAttr(value)})
		}
	}
	return attrs
}

func convertAttr(value jsondoc.Value) any {
	switch value.Kind() {
	case jsondoc.Number:
		return convertNumbers([]jsondoc.Value{value})
	case jsondoc.Array:
		if items, ok := itemsOfKind(value, jsondoc.Number); ok {
			return convertNumbers(items)
		}
		if _, ok := itemsOfKind(value, jsondoc.String); ok {
			return texts(value)
		}
	}
	return value.Any()
}

// itemsOfKind reports whether a list has items, all of one kind.
func itemsOfKind(list jsondoc.Value, kind jsondoc.Kind) (items []jsondoc.Value, ok bool) {
	for item := range list.Items() {
		if item.Kind() != kind {
			return nil, false
		}
		items = append(items, item)
	}
	return items, len(items) > 0
}

// convertNumbers picks the first of int64, uint64 and float64 that holds the numbers as written.
func convertNumbers(numbers []jsondoc.Value) any {
	whole := true
	for _, number := range numbers {
		whole = whole && !strings.ContainsAny(number.Raw(), ".eE")
	}
	if whole {
		if values, ok := convertAll(numbers, jsondoc.Value.Int); ok {
			return values
		}
		if values, ok := convertAll(numbers, jsondoc.Value.Uint); ok {
			return values
		}
	}
	values, _ := convertAll(numbers, jsondoc.Value.Float)
	return values
}

func convertAll[T any](items []jsondoc.Value, convert func(jsondoc.Value) (T, bool)) (values []T, ok bool) {
	values = make([]T, len(items))
	for i, item := range items {
		if values[i], ok = convert(item); !ok {
			return nil, false
		}
	}
	return values, true
}

// texts returns a list's strings, with "" for any other item. It is nil unless it is given a list.
func texts(list jsondoc.Value) []string {
	if list.Kind() != jsondoc.Array {
		return nil
	}
	all := make([]string, 0, list.Len())
	for item := range list.Items() {
		all = append(all, item.Text())
	}
	return all
}

// decodeFillAttr undoes the ways in which a _FillValue is fitted into a JSON string.
func decodeFillAttr(attrs types.Attrs, class format.Class, version int) {
	for i, attr := range attrs {
		text, ok := attr.Value.(string)
		if !ok || attr.Name != "_FillValue" {
			continue
		}
		switch class {
		case format.Bytes:
			if version == 3 {
				attrs[i].Value = string(base64OrText(text))
			}
		case format.UTF32, format.VarText:
		default:
			if number, ok := base64Float(text); ok {
				attrs[i].Value = []float64{number}
			} else if whole, err := strconv.ParseInt(text, 10, 64); err == nil {
				attrs[i].Value = []int64{whole}
			} else if number, err := strconv.ParseFloat(text, 64); err == nil {
				attrs[i].Value = []float64{number}
			}
		}
	}
}

// base64Float reads a little-endian float64, as xarray writes it.
func base64Float(text string) (float64, bool) {
	raw, err := base64.StdEncoding.DecodeString(text)
	if err != nil || len(raw) != 8 {
		return 0, false
	}
	return math.Float64frombits(binary.LittleEndian.Uint64(raw)), true
}

func base64OrText(text string) []byte {
	if raw, err := base64.StdEncoding.DecodeString(text); err == nil {
		return raw
	}
	return []byte(text)
}
