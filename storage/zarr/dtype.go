package zarr

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/storage/internal/codec"
	"github.com/ravelsql/ravel/storage/internal/format"
	"github.com/ravelsql/ravel/storage/internal/jsondoc"
)

const (
	runeBytes = 4
)

// dataType is the type of cells as stored.
type dataType struct {
	format.Element
	bigEndian bool
	binary    bool // variable-length bytes rather than text
}

// wordSize is the unit that byte order applies to.
func (t dataType) wordSize() int {
	switch t.Class {
	case format.Bytes, format.VarText:
		return 1
	case format.UTF32:
		return runeBytes
	}
	return t.Size
}

// number is the type as filters see it.
func (t dataType) number() (codec.Number, bool) {
	n := codec.Number{Class: t.Class, Size: t.Size, BigEndian: t.bigEndian}
	switch t.Class {
	case format.Bool:
		n.Class = format.Uint
	case format.Datetime, format.Timedelta:
		n.Class = format.Int
	case format.Bytes, format.UTF32, format.VarText:
		return n, false
	}
	return n, true
}

// parseDataType reads the spellings of both versions, since filters in version 3 use NumPy's.
func parseDataType(value jsondoc.Value) (dataType, error) {
	name, config := extension(value)
	if value.Kind() == jsondoc.Null {
		return dataType{}, invalid("data type", value)
	}
	t, ok := namedType(name, config)
	if !ok {
		t, ok = numpyType(name)
	}
	if !ok {
		return dataType{}, unsupported("the data type %v is not supported", value)
	}
	return t, nil
}

// extension reads a name and its configuration, or a name alone.
func extension(value jsondoc.Value) (name string, config jsondoc.Value) {
	if value.Kind() == jsondoc.String {
		return value.Text(), config
	}
	return value.Get("name").Text(), value.Get("configuration")
}

func namedType(name string, config jsondoc.Value) (dataType, bool) {
	length, _ := config.Get("length_bytes").Int()
	switch name {
	case "bool":
		return sizedType(format.Bool, 1)
	case "string":
		return dataType{Element: format.Element{Class: format.VarText}}, true
	case "bytes", "variable_length_bytes":
		return dataType{Element: format.Element{Class: format.VarText}, binary: true}, true
	case "null_terminated_bytes":
		return sizedType(format.Bytes, length)
	case "fixed_length_utf32":
		return sizedType(format.UTF32, length)
	case "numpy.datetime64":
		return timeType(format.Datetime, config.Get("unit").Text(), intOr(config.Get("scale_factor"), 1))
	case "numpy.timedelta64":
		return timeType(format.Timedelta, config.Get("unit").Text(), intOr(config.Get("scale_factor"), 1))
	}
	family := strings.TrimRight(name, digits)
	bits, err := strconv.ParseInt(name[len(family):], 10, 64)
	if err == nil && bits%8 == 0 && (family == "int" || family == "uint" || family == "float") {
		return numpyKind(family[0], bits/8)
	}
	return dataType{}, false
}

const digits = "0123456789"

// numpyType reads a byte order, a kind, a size and perhaps a unit: "<f4", "|S12", ">M8[10ms]".
func numpyType(name string) (t dataType, ok bool) {
	code := strings.TrimLeft(name, "<>|=")
	code, step, timed := strings.Cut(strings.TrimSuffix(code, "]"), "[")
	switch {
	case timed && (code == "M8" || code == "m8"):
		unit := strings.TrimLeft(step, digits)
		count, err := strconv.Atoi(step[:len(step)-len(unit)])
		if unit == step {
			count, err = 1, nil
		}
		class := format.Datetime
		if code == "m8" {
			class = format.Timedelta
		}
		t, ok = timeType(class, unit, count)
		ok = ok && err == nil
	case timed || code == "":
	case code[0] == 'O':
		t.Class, ok = format.VarText, true
	default:
		if size, err := strconv.ParseInt(code[1:], 10, 32); err == nil {
			t, ok = numpyKind(code[0], size)
		}
	}
	t.bigEndian = strings.HasPrefix(name, ">")
	return t, ok
}

func numpyKind(kind byte, size int64) (dataType, bool) {
	switch kind {
	case 'b':
		return sizedType(format.Bool, size)
	case 'i':
		return sizedType(format.Int, size)
	case 'u':
		return sizedType(format.Uint, size)
	case 'f':
		return sizedType(format.Float, size)
	case 'S':
		return sizedType(format.Bytes, size)
	case 'U':
		return sizedType(format.UTF32, size*runeBytes)
	}
	return dataType{}, false
}

func sizedType(class format.Class, size int64) (t dataType, ok bool) {
	t.Class, t.Size = class, int(size)
	switch class {
	case format.Bool:
		ok = size == 1
	case format.Bytes, format.UTF32:
		ok = size > 0 && size <= limits.TextBytes && t.Size%t.wordSize() == 0
	default:
		ok = size == 2 || size == 4 || size == 8 || size == 1 && class != format.Float
	}
	return t, ok
}

// timeType is a time that steps by count of one of NumPy's units.
func timeType(class format.Class, unit string, count int) (t dataType, ok bool) {
	t.Class, t.Size = class, 8
	if count <= 0 || count > math.MaxInt32/12 && (unit == "Y" || unit == "M") {
		return t, false
	}
	switch unit {
	case "Y":
		t.TickMonths = 12 * count
	case "M":
		t.TickMonths = count
	case "W":
		t.Tick = 7 * 24 * time.Hour
	case "D":
		t.Tick = 24 * time.Hour
	case "h", "m", "s", "ms", "us", "μs", "ns":
		t.Tick, _ = time.ParseDuration("1" + unit)
	default:
		return t, false
	}
	ok = t.Tick <= math.MaxInt64/time.Duration(count)
	t.Tick *= time.Duration(count)
	return t, ok
}

// intOr returns fallback for a value that is missing, and -1 for one that is not an int.
func intOr(value jsondoc.Value, fallback int) int {
	if value.Kind() == jsondoc.Null {
		return fallback
	}
	if n, ok := value.Int(); ok && int64(int(n)) == n {
		return int(n)
	}
	return -1
}
