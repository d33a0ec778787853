package convert

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/storage/internal/format"
)

func TestNumbers(t *testing.T) {
	checkNumbers[int8](t, format.Int)
	checkNumbers[int16](t, format.Int)
	checkNumbers[int32](t, format.Int)
	checkNumbers[int64](t, format.Int)
	checkNumbers[uint8](t, format.Uint)
	checkNumbers[uint16](t, format.Uint)
	checkNumbers[uint32](t, format.Uint)
	checkNumbers[uint64](t, format.Uint)
	checkNumbers[float32](t, format.Float)
	checkNumbers[float64](t, format.Float)
}

// checkNumbers compares the kernels, and the loops that finish after them, with
// plain arithmetic, at every length and alignment.
func checkNumbers[S number](t *testing.T, class format.Class) {
	random, size := rand.New(rand.NewPCG(1, 2)), binary.Size(S(0))
	values := make([]S, 40)
	for i := range values {
		if values[i] = S(random.Int64() - random.Int64()); i%5 == 4 {
			values[i] = []S{0, values[0], values[1], values[2]}[random.IntN(4)]
		}
	}
	kinds := []types.Kind{types.Float32, types.Float64, types.Int64}
	if class == format.Float {
		kinds = kinds[:2]
	}
	for _, kind := range kinds {
		for _, packing := range []*Packing{nil, {0.1, 273.15}} {
			for count := range 4 {
				if packing != nil && kind == types.Int64 {
					continue
				}
				missing := values[:count]
				rule := &Rule{Element: format.Element{Class: class, Size: size}, Type: types.Of(kind), Missing: bytesOf(missing), Packing: packing}
				converter := New(rule)
				for n := range len(values) + 1 {
					for shift := range 9 {
						cells := append(make([]byte, shift), bytesOf(values[:n])...)[shift:]
						dst := vec.New(rule.Type, shift+n+1)
						dst.Set(shift+n, types.Value{Int: 7, Float: 7})
						converter.Convert(dst, shift, cells)
						for i, v := range values[:n] {
							if got, want := dst.Value(shift+i), expected(v, missing, rule); got != want {
								t.Fatalf("%T %v with %+v, cell %d of %d: got %v, want %v", v, v, rule, i, n, got, want)
							}
						}
						if after := dst.Value(shift + n); after.Int != 7 && after.Float != 7 {
							t.Fatalf("%+v wrote past %d cells", rule, n)
						}
					}
				}
			}
		}
	}
}

func expected[S number](v S, missing []S, rule *Rule) types.Value {
	want, packing := types.Value{Type: rule.Type}, Packing{Scale: 1}
	if rule.Packing != nil {
		packing = *rule.Packing
	}
	switch {
	case slices.Contains(missing, v):
		want.Null = true
	case rule.Type.Kind == types.Float32:
		want.Float = float64(float32(float32(v)*float32(packing.Scale)) + float32(packing.Offset))
	case rule.Type.Kind == types.Float64:
		want.Float = float64(float64(v)*packing.Scale) + packing.Offset
	default:
		want.Int = int64(v)
	}
	return want
}

func TestMaskingInPlaceKeepsSpecialFloats(t *testing.T) {
	special := []float64{math.Copysign(0, -1), 0, math.Inf(1), math.Inf(-1), 5e-324, math.MaxFloat64, 1, 2, math.Copysign(0, -1)}
	dst := vec.From(types.Of(types.Float64), special...)
	New(&Rule{Element: format.Element{Class: format.Float, Size: 8}, Type: dst.Type, Missing: bytesOf([]float64{-9})}).Convert(dst, 0, dst.Bytes())
	if !slices.Equal(dst.Bytes(), bytesOf(special)) {
		t.Errorf("got %v, want %v", vec.Values[float64](dst), special)
	}
}

func TestMissingTimeIsNoLoss(t *testing.T) {
	cells := []int64{math.MaxInt64, -999, 3000}
	rule := &Rule{
		Element: format.Element{Class: format.Int, Size: 8}, Type: types.Of(types.Duration),
		Missing: bytesOf(cells[:2]), Ticks: &Ticks{Length: time.Nanosecond},
	}
	dst := vec.New(rule.Type, len(cells))
	if loss := New(rule).Convert(dst, 0, bytesOf(cells)); loss != 0 || !dst.IsNull(0) || !dst.IsNull(1) || dst.Value(2).Int != 3 {
		t.Errorf("got %v with NULLs %v and loss %d", vec.Values[int64](dst), dst.Nulls, loss)
	}
}

func BenchmarkConvert(b *testing.B) {
	const n = 32 << 10
	run := func(name string, rule Rule) {
		b.Run(fmt.Sprintf("%s to %s", name, rule.Type), func(b *testing.B) {
			rule.Missing = slices.Repeat([]byte{0x7f}, rule.Element.Size)
			converter, dst, cells := New(&rule), vec.New(rule.Type, n), make([]byte, n*rule.Element.Size)
			b.SetBytes(int64(len(cells)))
			b.ReportAllocs()
			for b.Loop() {
				converter.Convert(dst, 0, cells)
			}
		})
	}
	packing := &Packing{0.5, 1}
	for name, element := range map[string]format.Element{
		"int8": {Class: format.Int, Size: 1}, "uint8": {Class: format.Uint, Size: 1},
		"int16": {Class: format.Int, Size: 2}, "uint16": {Class: format.Uint, Size: 2}, "int32": {Class: format.Int, Size: 4},
	} {
		run(name, Rule{Element: element, Type: types.Of(types.Float32), Packing: packing})
		run(name, Rule{Element: element, Type: types.Of(types.Float64), Packing: packing})
		run(name, Rule{Element: element, Type: types.Of(types.Int64)})
	}
	run("float32", Rule{Element: format.Element{Class: format.Float, Size: 4}, Type: types.Of(types.Float32)})
	run("float64", Rule{Element: format.Element{Class: format.Float, Size: 8}, Type: types.Of(types.Float64)})
	run("int64", Rule{Element: format.Element{Class: format.Int, Size: 8}, Type: types.Of(types.Timestamp), Ticks: &Ticks{Length: time.Second}})
}
