package function

import (
	"errors"
	"math"
	"math/bits"

	"github.com/ravelsql/ravel/internal/data/simd"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

func addIntegers(a, b int64) (int64, error)      { return orOverflow(a+b, (a+b > a) == (b > 0)) }
func subtractIntegers(a, b int64) (int64, error) { return orOverflow(a-b, (a-b < a) == (b > 0)) }
func negateInteger(a int64) (int64, error)       { return subtractIntegers(0, a) }

func multiplyIntegers(a, b int64) (int64, error) {
	high, low := bits.Mul64(uint64(a), uint64(b))
	signedHigh := int64(high) - a>>63&b - b>>63&a
	return orOverflow(int64(low), signedHigh == int64(low)>>63)
}

func divideIntegers(a, b int64) (int64, error) {
	if a == math.MinInt64 && b == -1 {
		return 0, errOverflow
	}
	return quotient(a, b)
}

func quotient[T number](a, b T) (T, error) {
	if b == 0 {
		return 0, errNull
	}
	return a / b, nil
}

func remainder[T int64 | uint64](a, b T) (T, error) {
	if b == 0 {
		return 0, errNull
	}
	return a % b, nil
}

func addUnsigned(a, b uint64) (uint64, error)      { return orOverflow(a+b, a+b >= a) }
func subtractUnsigned(a, b uint64) (uint64, error) { return orOverflow(a-b, a >= b) }

func multiplyUnsigned(a, b uint64) (uint64, error) {
	high, low := bits.Mul64(a, b)
	return orOverflow(low, high == 0)
}

// floorMod is the remainder that is never negative, for a positive b.
func floorMod(a, b int64) int64 { return a%b + a%b>>63&b }

// floorDiv is the quotient that goes with floorMod.
func floorDiv(a, b int64) int64 { return a/b + a%b>>63 }

// integerLoop pairs a loop whose result is negative if a row may have overflowed with the exact operation.
func integerLoop(loop func(dst, a, b []int64) int64, exact func(a, b int64) (int64, error)) plan.Kernel {
	return hopefully(func(out *vec.Vector, args []*vec.Vector) bool {
		return loop(vec.Values[int64](out), vec.Values[int64](args[0]), vec.Values[int64](args[1])) >= 0
	}, lift2(exact))
}

func vectorLoop(op simd.IntegerOperator) func(dst, a, b []int64) int64 {
	return func(dst, a, b []int64) int64 { return -int64(simd.Flag(simd.Integers(op, dst, a, b))) }
}

// multiplyLoop trusts its products if the operands' bits add up to fewer than 63.
func multiplyLoop(dst, a, b []int64) int64 {
	if len(a) < len(b) {
		a, b = b, a
	}
	aBits, bBits := int64(0), int64(0)
	if len(b) == 1 {
		y := b[0]
		bBits = y ^ y>>63
		for i, x := range a[:len(dst)] {
			dst[i], aBits = x*y, aBits|(x^x>>63)
		}
	} else {
		for i, y := range b[:len(dst)] {
			x := a[i]
			dst[i], aBits, bBits = x*y, aBits|(x^x>>63), bBits|(y^y>>63)
		}
	}
	return int64(62 - bits.Len64(uint64(aBits)) - bits.Len64(uint64(bBits)))
}

// divisionLoop gives quotients or remainders, and leaves any divisor that is not positive to the exact operation.
func divisionLoop(remainders bool) func(dst, a, b []int64) int64 {
	return func(dst, a, b []int64) int64 {
		for i, divisor := range b[:len(dst)] {
			switch {
			case divisor <= 0:
				return -1
			case remainders:
				dst[i] = a[i] % divisor
			default:
				dst[i] = a[i] / divisor
			}
		}
		return 0
	}
}

func (r registry) addBitwise() {
	bitwise := func(gate simd.Gate) builder {
		kernel := func(out *vec.Vector, args []*vec.Vector) error {
			simd.Combine(gate, out.Bytes(), args[0].Bytes(), args[1].Bytes())
			inheritNulls(out, args)
			return nil
		}
		return onNumbers(kernels{signed: kernel, unsigned: kernel})
	}
	r.add("&", total(bitwise(simd.And)))
	r.add("|", total(bitwise(simd.Or)))
	r.add("xor", bitwise(simd.Xor))
	r.add("<<", onNumbers(kernels{signed: lift2(shiftLeft[int64]), unsigned: lift2(shiftLeft[uint64])}))
	r.add(">>", onNumbers(kernels{signed: total2(shiftRight[int64]), unsigned: total2(shiftRight[uint64])}))
	r.add("~", arity(1, complement))
}

func complement(name string, args []plan.Expr) (plan.Expr, error) {
	kind, ones := kindOf(args[0]), int64(-1)
	if !isUnsigned(kind) {
		kind = bigint
	} else if kind != ubigint {
		_, ones = integerRange(bigint, kind)
	}
	return def(kind, total1(func(a int64) int64 { return a ^ ones }), kind)(name, args)
}

var errNegativeShift = errors.New("a left shift takes no negative number")

func shiftLeft[T int64 | uint64](a, by T) (T, error) {
	if a < 0 || by < 0 {
		return 0, errNegativeShift
	}
	return orOverflow(a<<by, a<<by>>by == a)
}

func shiftRight[T int64 | uint64](a, by T) T {
	if by < 0 || by >= 64 {
		return 0
	}
	return a >> by
}
