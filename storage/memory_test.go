package storage

import (
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
)

func TestSlicesOfEveryType(t *testing.T) {
	type kelvin float32
	noon := time.Date(2020, 2, 29, 13, 0, 0, 0, time.FixedZone("", 3600))
	for _, c := range []struct {
		values any
		attrs  types.Attrs
		kind   types.Kind
		want   []any
	}{
		{[]int{1, -2}, nil, types.Int64, []any{int64(1), int64(-2)}},
		{[]uint8{1, 255}, nil, types.Uint8, []any{int64(1), int64(255)}},
		{[]int16{1, -9}, types.Attrs{{Name: "_FillValue", Value: -9}}, types.Int16, []any{int64(1), nil}},
		{[]kelvin{0.5, 2}, nil, types.Float32, []any{0.5, 2.0}},
		{[]float64{math.NaN(), 2}, nil, types.Float64, []any{nil, 2.0}},
		{[]bool{true, false}, nil, types.Bool, []any{true, false}},
		{[]string{"a ", ""}, nil, types.String, []any{"a ", ""}},
		{[]time.Time{noon, {}}, nil, types.Timestamp, []any{"2020-02-29 12:00:00", nil}},
		{[]time.Duration{time.Second, 0}, nil, types.Duration, []any{int64(1_000_000), int64(0)}},
	} {
		dataset, err := FromMemory("d", []grid.Slice{{Name: "v", Dims: []string{"x"}, Values: c.values, Attrs: c.attrs}}, nil, nil)
		must(t, err)
		if got, _ := readWhole(t, variable(t, dataset, "v"), grid.Revisited); got.Type.Kind != c.kind || !reflect.DeepEqual(plain(got), c.want) {
			t.Errorf("%T: got %s %v, want %v", c.values, got.Type, plain(got), c.want)
		}
	}
}

func TestLargeSliceIsCutAndNotCopied(t *testing.T) {
	shape := []int{2, 701, 500}
	values := make([]float32, 2*701*500)
	dataset, err := FromMemory("d", []grid.Slice{{Name: "v", Dims: []string{"t", "y", "x"}, Shape: shape, Values: values}}, nil, nil)
	must(t, err)
	for i := range values {
		values[i] = float32(i)
	}
	v := variable(t, dataset, "v")
	for _, access := range []grid.Access{grid.Once, grid.Revisited} {
		if got, _ := readWhole(t, v, access); v.Chunks[1].Count() < 2 || !reflect.DeepEqual(vec.Values[float32](got), values) {
			t.Errorf("wrong values in the chunks %v", v.Chunks)
		}
	}
}

func TestBadSlices(t *testing.T) {
	x, two := []string{"x"}, []int{1, 2}
	for want, variables := range map[string][]grid.Slice{
		"do not make the shape [3]":  {{Name: "v", Dims: x, Shape: []int{3}, Values: two}},
		"do not make the shape [-1 ": {{Name: "v", Dims: []string{"y", "x"}, Shape: []int{-1, -2}, Values: two}},
		"but the shape []":           {{Name: "v", Dims: []string{"y", "x"}, Values: two}},
		"[]complex128":               {{Name: "v", Dims: x, Values: []complex128{1}}},
		"not a slice":                {{Name: "v"}},
		"a name of its own":          {{Name: "v", Dims: x, Values: two}, {Name: "v", Dims: x, Values: two}},
		"x has length 1":             {{Name: "v", Dims: x, Values: two}, {Name: "w", Dims: x, Values: two[:1]}},
	} {
		if _, err := FromMemory("d", variables, nil, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
