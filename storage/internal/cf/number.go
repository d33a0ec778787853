package cf

import (
	"math"
	"math/big"
	"reflect"
	"strconv"
	"strings"
)

// number is a value of an attribute. Integers are exact, even beyond 2^53.
type number struct {
	float   float64
	integer *big.Int // nil if it is not a whole number
	single  bool     // it was stored as a float32
}

func fromFloat(f float64) number {
	n := number{float: f}
	if f == math.Trunc(f) && !math.IsInf(f, 0) {
		n.integer, _ = big.NewFloat(f).Int(nil)
	}
	return n
}

// numbersOf returns the numbers in an attribute, in whatever form its writer left them.
// It leaves out what is not a number.
func numbersOf(attr any) []number {
	switch v := reflect.ValueOf(attr); {
	case v.CanInt():
		return []number{{float: float64(v.Int()), integer: big.NewInt(v.Int())}}
	case v.CanUint():
		return []number{{float: float64(v.Uint()), integer: new(big.Int).SetUint64(v.Uint())}}
	case v.CanFloat():
		n := fromFloat(v.Float())
		n.single = v.Kind() == reflect.Float32
		return []number{n}
	case v.Kind() == reflect.String:
		return parseNumber(strings.TrimSpace(v.String()))
	case v.Kind() == reflect.Slice:
		var all []number
		for i := range v.Len() {
			all = append(all, numbersOf(v.Index(i).Interface())...)
		}
		return all
	default:
		return nil
	}
}

// parseNumber reads a decimal, NaN, Infinity, or a float's bits in hexadecimal.
func parseNumber(text string) []number {
	if i, err := strconv.ParseInt(text, 10, 64); err == nil {
		return numbersOf(i)
	}
	if u, err := strconv.ParseUint(text, 10, 64); err == nil {
		return numbersOf(u)
	}
	if f, err := strconv.ParseFloat(text, 64); err == nil {
		return numbersOf(f)
	}
	if digits, ok := strings.CutPrefix(text, "0x"); ok {
		switch bits, err := strconv.ParseUint(digits, 16, 64); {
		case err == nil && len(digits) == 8:
			return numbersOf(math.Float32frombits(uint32(bits)))
		case err == nil && len(digits) == 16:
			return numbersOf(math.Float64frombits(bits))
		}
	}
	return nil
}
