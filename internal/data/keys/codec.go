package keys

import (
	"math"
	"strings"
	"unsafe"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
)

const (
	// nullWord is the word of a NULL. It is the bits of a NaN, so only an integer can also have it.
	nullWord = 0x7ff8_5a17_c3d2_e1b9
	// unknownText is the word of a string that the table has never seen.
	unknownText = math.MaxUint64
	// textOverhead is what a string costs in a dictionary, beyond its bytes.
	textOverhead = 80
)

// codec turns rows into words that are equal exactly when the rows are:
//
//	| a word for each column | a NULL flag for each column, 64 to a word |
//
// The flags are there only once an integer column has had a NULL.
type codec struct {
	types     []types.Type
	width     int
	texts     []dictionary // by column
	textBytes int64
}

// dictionary numbers the strings of a column.
type dictionary struct {
	words  map[string]uint64
	values []string
}

func newCodec(keyTypes []types.Type) codec {
	return codec{types: keyTypes, width: len(keyTypes), texts: make([]dictionary, len(keyTypes))}
}

func (k *codec) flagged() bool { return k.width > len(k.types) }

func needsFlag(col *vec.Vector) bool { return col.Nulls != nil && col.Type.Layout() == types.AsInt64 }

func needsFlags(cols []*vec.Vector) bool {
	for _, col := range cols {
		if needsFlag(col) && vec.CountTrue(col.Nulls) > 0 {
			return true
		}
	}
	return false
}

// addFlags widens the encoding, and returns n rows of the old one in the new.
func (k *codec) addFlags(rows []uint64, n int) []uint64 {
	old := k.width
	k.width += (old + 63) / 64
	wider := make([]uint64, n*k.width)
	for i := range n {
		copy(wider[i*k.width:], rows[i*old:][:old])
	}
	return wider
}

func floatWord(f float64) uint64 {
	switch {
	case f == 0:
		return 0
	case math.IsNaN(f):
		return nullWord
	default:
		return math.Float64bits(f)
	}
}

// encode writes n rows, starting with row at.
func (k *codec) encode(words []uint64, cols []*vec.Vector, at, n int, adding bool) {
	if k.flagged() {
		clear(words)
	}
	for c, col := range cols {
		if col.Type.Layout() == types.AsString {
			k.encodeText(words[c:], &k.texts[c], col, at, n, adding)
			continue
		}
		encodeFixed(words[c:], k.width, col, at, n)
		if k.flagged() && needsFlag(col) {
			for i, null := range col.Nulls[at : at+n] {
				words[i*k.width+len(cols)+c/64] |= uint64(null) << (c % 64)
			}
		}
	}
}

// encodeFixed writes the words of n values that are not text, stride apart.
func encodeFixed(words []uint64, stride int, col *vec.Vector, at, n int) {
	switch col.Type.Layout() {
	case types.AsFloat32:
		for i, value := range vec.Values[float32](col)[at : at+n] {
			words[i*stride] = floatWord(float64(value))
		}
	case types.AsFloat64:
		for i, value := range vec.Values[float64](col)[at : at+n] {
			words[i*stride] = floatWord(value)
		}
	case types.AsByte:
		for i, value := range col.Bytes()[at : at+n] {
			words[i*stride] = uint64(value)
		}
	default:
		for i, value := range vec.Values[uint64](col)[at : at+n] {
			words[i*stride] = value
		}
	}
	if col.Nulls != nil {
		for i, null := range col.Nulls[at : at+n] {
			if null != 0 {
				words[i*stride] = nullWord
			}
		}
	}
}

func (k *codec) encodeText(words []uint64, d *dictionary, col *vec.Vector, at, n int, adding bool) {
	// Labels, from a CASE or a join, are a few strings over and over, which their addresses tell apart.
	var recent [16]struct {
		value string
		word  uint64
	}
	for i, value := range vec.Values[string](col)[at : at+n] {
		if col.Nulls != nil && col.Nulls[at+i] != 0 {
			words[i*k.width] = nullWord
			continue
		}
		address := unsafe.StringData(value)
		last := &recent[uint64(uintptr(unsafe.Pointer(address)))*golden>>60]
		if address == unsafe.StringData(last.value) && len(value) == len(last.value) && value != "" {
			words[i*k.width] = last.word
			continue
		}
		word, known := d.words[value]
		switch {
		case known:
		case adding:
			word = d.add(value)
			k.textBytes += int64(len(value)) + textOverhead
		default:
			word = unknownText
		}
		words[i*k.width], last.value, last.word = word, value, word
	}
}

func (d *dictionary) add(value string) uint64 {
	if d.words == nil {
		d.words = map[string]uint64{}
	}
	// The value may be part of a far larger string, which a copy does not keep alive.
	value, word := strings.Clone(value), uint64(len(d.values))
	d.words[value], d.values = word, append(d.values, value)
	return word
}

// decode makes dst hold column c of some rows.
func (k *codec) decode(dst *vec.Vector, c int, rows []uint64, ids []int32) {
	dst.Reset(k.types[c], len(ids))
	word := func(id int32) uint64 { return rows[int(id)*k.width+c] }
	switch dst.Type.Layout() {
	case types.AsFloat32:
		values := vec.Values[float32](dst)
		for i, id := range ids {
			values[i] = float32(math.Float64frombits(word(id)))
		}
	case types.AsFloat64, types.AsInt64:
		values := vec.Values[uint64](dst)
		for i, id := range ids {
			values[i] = word(id)
		}
		if k.flagged() {
			for i, id := range ids {
				if rows[int(id)*k.width+len(k.types)+c/64]>>(c%64)&1 != 0 {
					dst.MakeNulls()[i] = 1
				}
			}
		}
	default:
		for i, id := range ids {
			value := types.Value{Int: int64(word(id)), Null: word(id) == nullWord}
			if dst.Type.Layout() == types.AsString && !value.Null {
				value.Text = k.texts[c].values[value.Int]
			}
			dst.Set(i, value)
		}
	}
}
