package zarr

import (
	"encoding/base64"
	"encoding/binary"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ravelsql/ravel/storage/internal/codec"
	"github.com/ravelsql/ravel/storage/internal/format"
	"github.com/ravelsql/ravel/storage/internal/jsondoc"
)

const notATime = 1 << 63

// parseFill returns the cell of an absent chunk, little-endian, and whether the metadata chose it.
func parseFill(value jsondoc.Value, t dataType) (cell []byte, declared bool, err error) {
	number, isNumber := t.number()
	if !isNumber {
		return parseTextFill(value, t)
	}
	isTime := t.Class == format.Datetime || t.Class == format.Timedelta
	float, _ := value.Float()
	missing := value.Kind() == jsondoc.Null || math.IsNaN(float) && t.Class != format.Float
	cell = make([]byte, t.Size)
	switch {
	case isTime && (missing || value.Text() == "NaT"):
		number.PutBits(cell, notATime)
	case !missing && !putFill(cell, value, number):
		return nil, false, corrupt("the fill_value %v does not fit the data type", value)
	case t.Class == format.Bool:
		cell[0] = min(cell[0], 1)
	}
	return cell, !missing, nil
}

// putFill writes a number in any of its spellings, and reports whether it was one.
func putFill(cell []byte, value jsondoc.Value, number codec.Number) bool {
	if bits, ok := fillBits(value, number); ok {
		number.PutBits(cell, bits)
		return true
	}
	raw, err := base64.StdEncoding.DecodeString(value.Text())
	if err == nil && len(raw) == len(cell) {
		if copy(cell, raw); number.BigEndian {
			slices.Reverse(cell)
		}
		return true
	}
	float, ok := base64Float(value.Text())
	number.PutBits(cell, number.BitsOf(float))
	return ok && number.Class == format.Float
}

func fillBits(value jsondoc.Value, number codec.Number) (uint64, bool) {
	width := 8 * number.Size
	if hex, ok := strings.CutPrefix(value.Text(), "0x"); ok {
		bits, err := strconv.ParseUint(hex, 16, width)
		return bits, err == nil
	}
	if value.Kind() == jsondoc.Bool {
		if value.Raw() == "true" {
			return number.BitsOf(1), true
		}
		return 0, true
	}
	if number.Class == format.Float {
		float, ok := value.Float()
		if math.IsNaN(float) {
			const quietNaN = 0x7FF8 << 48 // the one that the specification means
			float = math.Float64frombits(quietNaN)
		}
		return number.BitsOf(float), ok
	}
	// Either sign is taken if its bits fit: with _Unsigned, writers give 255 for an int8.
	if bits, ok := value.Uint(); ok {
		return bits, bits>>width == 0
	}
	negative, ok := value.Int()
	return uint64(negative), ok && negative>>(width-1) == -1
}

func parseTextFill(value jsondoc.Value, t dataType) (cell []byte, declared bool, err error) {
	switch {
	case value.Kind() == jsondoc.Array:
		for item := range value.Items() {
			b, ok := item.Uint()
			if !ok || b > math.MaxUint8 {
				return nil, false, invalid("fill_value", value)
			}
			cell = append(cell, byte(b))
		}
	case value.Kind() != jsondoc.String:
		return nil, false, nil // null, or the 0 that zarr-python 2 gave every type
	case t.Class == format.Bytes || t.binary:
		cell = base64OrText(value.Text())
	case t.Class == format.UTF32:
		for _, r := range value.Text() {
			cell = binary.LittleEndian.AppendUint32(cell, uint32(r))
		}
	default:
		cell = []byte(value.Text())
	}
	if t.Class == format.VarText || len(cell) == 0 {
		return cell, true, nil
	}
	padded := make([]byte, t.Size)
	copy(padded, cell)
	return padded, true, nil
}
