package parquet

import (
	"encoding/binary"
	"math/big"

	"github.com/ravelsql/ravel/internal/data/arrowconv"
	meta "github.com/ravelsql/ravel/internal/data/parquetmeta"
	"github.com/ravelsql/ravel/internal/data/vec"
)

// fromDecimals returns the converter of decimals, to any type that arrowconv.SetDecimal takes.
func fromDecimals(physical meta.Physical, scale int) converter {
	return func(dst *vec.Vector, at int, src *batch) error {
		var z big.Int
		for i := range src.n {
			if err := arrowconv.SetDecimal(dst, at+i, unscaled(&z, physical, src, i), scale); err != nil {
				return err
			}
		}
		return nil
	}
}

// unscaled sets z to a decimal's digits. In an array of bytes, they are big-endian two's complement.
func unscaled(z *big.Int, physical meta.Physical, src *batch, i int) *big.Int {
	stored := src.fixed[i*src.width:][:src.width]
	switch physical {
	case meta.Int32:
		return z.SetInt64(int64(int32(binary.LittleEndian.Uint32(stored))))
	case meta.Int64:
		return z.SetInt64(int64(binary.LittleEndian.Uint64(stored)))
	case meta.ByteArray:
		stored = []byte(src.texts[i])
	}
	if len(stored) == 0 || stored[0] < 0x80 {
		return z.SetBytes(stored)
	}
	inverted := make([]byte, 0, 32)
	for _, b := range stored {
		inverted = append(inverted, ^b)
	}
	return z.Not(z.SetBytes(inverted))
}
