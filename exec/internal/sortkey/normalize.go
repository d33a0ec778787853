package sortkey

import (
	"encoding/binary"
	"math"

	"github.com/ravelsql/ravel/internal/data/simd"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// textStep is the bytes of text in one word:
//
//	| 7 bytes of text, padded with zeros | how many are real, or 8 if more follow |
const textStep = 7

// flipFor returns what to XOR with an ascending word to give it the key's direction.
func flipFor(key plan.SortKey) uint64 {
	if key.Desc {
		return math.MaxUint64
	}
	return 0
}

// normalize gives each row a word that sorts as its value does, which is not
// text and is not marked in Nulls.
func normalize(words []uint64, key plan.SortKey, col *vec.Vector, rows []int32) {
	flip := flipFor(key)
	switch col.Type.Layout() {
	case types.AsFloat32:
		normalizeFloats(words, key, vec.Values[float32](col), rows)
	case types.AsFloat64:
		normalizeFloats(words, key, vec.Values[float64](col), rows)
	case types.AsByte:
		normalizeIntegers(words, flip, col.Bytes(), rows)
	default:
		if col.Type.Kind != types.Uint64 {
			flip ^= 1 << 63
		}
		normalizeIntegers(words, flip, vec.Values[uint64](col), rows)
	}
}

func normalizeIntegers[T uint8 | uint64](words []uint64, flip uint64, values []T, rows []int32) {
	for i, row := range rows {
		words[i] = uint64(values[row]) ^ flip
	}
}

func normalizeFloats[T float32 | float64](words []uint64, key plan.SortKey, values []T, rows []int32) {
	flip, null := flipFor(key), flipFor(plan.SortKey{Desc: !key.NullsFirst})
	for i, row := range rows {
		value := float64(values[row])
		word := uint64(simd.Ordinal(value+0)) ^ 1<<63 ^ flip // -0 becomes 0
		if math.IsNaN(value) {
			word = null
		}
		words[i] = word
	}
}

// normalizeText is normalize for the next few bytes of text whose first `depth`
// are equal. It skips any more that are, and returns where it began.
func normalizeText(words []uint64, key plan.SortKey, values []string, rows []int32, depth int) int {
	shared := values[rows[0]][depth:]
	for _, row := range rows[1:] {
		text, n := values[row][depth:], 0
		for n < len(shared) && n < len(text) && shared[n] == text[n] {
			n++
		}
		if shared = shared[:n]; n == 0 {
			break
		}
	}
	depth += len(shared)
	flip := flipFor(key)
	for i, row := range rows {
		var word [8]byte
		n := copy(word[:], values[row][depth:])
		word[textStep] = uint8(n)
		words[i] = binary.BigEndian.Uint64(word[:]) ^ flip
	}
	return depth
}
