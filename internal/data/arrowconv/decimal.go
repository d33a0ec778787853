package arrowconv

import (
	"math"
	"math/big"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
)

// ErrTooLong is the error of a decimal that its column's integers cannot hold.
var ErrTooLong = fault.New(fault.ErrValue, "a decimal has more digits than its column")

// SetDecimal writes unscaled / 10^scale to a DOUBLE. If the scale is 0, it also writes to a BIGINT, a UBIGINT or a VARCHAR.
func SetDecimal(dst *vec.Vector, i int, unscaled *big.Int, scale int) error {
	switch kind := dst.Type.Kind; {
	case kind == types.Float64:
		vec.Values[float64](dst)[i] = decimalToFloat(unscaled, scale)
	case kind == types.String:
		vec.Values[string](dst)[i] = unscaled.String()
	case kind == types.Int64 && unscaled.IsInt64():
		vec.Values[int64](dst)[i] = unscaled.Int64()
	case kind == types.Uint64 && unscaled.IsUint64():
		vec.Values[uint64](dst)[i] = unscaled.Uint64()
	default:
		return ErrTooLong
	}
	return nil
}

// WholeDigits returns the precision of a type of decimals that have no fraction, or else 0.
func WholeDigits(t arrow.DataType) int {
	if decimal, ok := t.(arrow.DecimalType); ok && decimal.GetScale() == 0 {
		return int(decimal.GetPrecision())
	}
	return 0
}

// FromDecimals makes dst an array of decimals, in a type that SetDecimal takes.
func FromDecimals(dst *vec.Vector, t types.Type, arr arrow.Array) error {
	dst.Reset(t, arr.Len())
	scale := int(arr.DataType().(arrow.DecimalType).GetScale())
	for i := range arr.Len() {
		if arr.IsNull(i) {
			dst.Set(i, types.NullOf(t))
		} else if err := SetDecimal(dst, i, unscaledAt(arr, i), scale); err != nil {
			return err
		}
	}
	return nil
}

func unscaledAt(arr arrow.Array, i int) *big.Int {
	switch arr := arr.(type) {
	case *array.Decimal32:
		return big.NewInt(int64(arr.Value(i)))
	case *array.Decimal64:
		return big.NewInt(int64(arr.Value(i)))
	case *array.Decimal128:
		return arr.Value(i).BigInt()
	default:
		return arr.(*array.Decimal256).Value(i).BigInt()
	}
}

// decimalToFloat returns the float nearest to unscaled / 10^scale.
func decimalToFloat(unscaled *big.Int, scale int) float64 {
	// Where both operands are exact, one division rounds correctly.
	if unscaled.BitLen() <= 53 && scale >= 0 && scale <= 22 {
		return float64(unscaled.Int64()) / math.Pow10(scale)
	}
	nearest, _ := strconv.ParseFloat(unscaled.String()+"e"+strconv.Itoa(-scale), 64) // out of range is infinite
	return nearest
}
