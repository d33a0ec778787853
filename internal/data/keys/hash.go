package keys

import (
	"hash/fnv"
	"math/bits"
	"unsafe"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
)

const (
	golden        = 0x9e37_79b9_7f4a_7c15 // 2^64 over the golden ratio
	tableSeed     = 0x243f_6a88_85a3_08d3 // digits of pi
	partitionSeed = 0x1319_8a2e_0370_7344
)

// mix folds a word into a hash.
func mix(hash, word uint64) uint64 {
	hi, lo := bits.Mul64(hash^word, golden)
	return hi ^ lo
}

// Hash sets dst[i] to a hash of row i, for n rows. Equal rows have equal hashes,
// on every run. Any of the bits will do for partitioning.
func Hash(cols []*vec.Vector, n int, dst []uint64) {
	var words [blockRows]uint64
	for at := 0; at < n; at += blockRows {
		hashes := dst[at:min(at+blockRows, n)]
		for i := range hashes {
			hashes[i] = partitionSeed
		}
		for _, col := range cols {
			if col.Type.Layout() == types.AsString {
				hashText(words[:len(hashes)], col, at)
			} else {
				encodeFixed(words[:], 1, col, at, len(hashes))
			}
			for i := range hashes {
				hashes[i] = mix(mix(hashes[i], words[i]), tableSeed)
			}
		}
	}
}

func hashText(words []uint64, col *vec.Vector, at int) {
	hash := fnv.New64a()
	for i, value := range vec.Values[string](col)[at:][:len(words)] {
		if col.Nulls != nil && col.Nulls[at+i] != 0 {
			words[i] = nullWord
			continue
		}
		hash.Reset()
		_, _ = hash.Write(unsafe.Slice(unsafe.StringData(value), len(value)))
		words[i] = hash.Sum64()
	}
}
