package group

import (
	"context"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/exec/internal/sinktest"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// BenchmarkGrid aggregates a smooth field of time, latitude and longitude, in tiles such as a scan makes.
func BenchmarkGrid(b *testing.B) {
	const times, bands, lats, lons = 16, 16, 22, 1440
	lat, lon, value, bin := sinktest.Column(types.Int64), sinktest.Column(types.Int64), sinktest.Column(types.Float32), sinktest.Column(types.Float32)
	columns, shape := []*plan.Column{lat, lon, value, bin}, vec.Shape{1, lats, lons}
	values, bins, mask := vec.New(value.Type, lats*lons), vec.New(bin.Type, lats*lons), vec.New(types.Of(types.Bool), lats*lons)
	values.Dims, bins.Dims, mask.Dims = shape.All(), shape.All(), shape.All()
	random := rand.New(rand.NewPCG(1, 1))
	for i := range values.Len() {
		v := 280 + 20*math.Sin(float64(i)/500) + random.Float64()
		values.Set(i, types.FloatValue(v))
		bins.Set(i, types.FloatValue(math.Floor(v)))
		mask.Set(i, types.BoolValue(v > 275))
	}
	longitudes := counting(0, lons, 2)
	source := func(mask *vec.Vector) pipe.Source {
		return pipe.Parts(times, func(_ context.Context, _ *pipe.Worker, _ int, push pipe.Push) error {
			var fresh vec.Vector // a new stamp for each tile
			for band := range bands {
				fresh.View(bins, 0, bins.Len())
				fresh.Dims = shape.All()
				if err := push(&vec.Batch{Shape: shape, Mask: mask, Cols: []*vec.Vector{counting(band*lats, lats, 1), longitudes, values, &fresh}}); err != nil {
					return err
				}
			}
			return nil
		})
	}
	byLat, byCell := columns[:1], columns[:2]
	for _, c := range []struct {
		name string
		node *plan.Aggregate
		mask *vec.Vector
	}{
		{"mean", newNode(columns, nil, sinktest.Call(b, "avg", value)), nil},
		{"masked mean", newNode(columns, nil, sinktest.Call(b, "avg", value)), mask},
		{"masked count", newNode(columns, nil, sinktest.Call(b, "count")), mask},
		{"zonal mean", makeDense(newNode(columns, byLat, sinktest.Call(b, "avg", value)), bands*lats), nil},
		{"zonal mean by hash", newNode(columns, byLat, sinktest.Call(b, "avg", value)), nil},
		{"zonal median", newNode(columns, byLat, sinktest.Call(b, "median", value)), nil},
		{"zonal slope", newNode(columns, byLat, sinktest.Call(b, "regr_slope", value, lon)), nil},
		{"cell mean", makeDense(newNode(columns, byCell, sinktest.Call(b, "avg", value)), bands*lats, lons), nil},
		{"cell mean by hash", newNode(columns, byCell, sinktest.Call(b, "avg", value)), nil},
		{"cell deviation", makeDense(newNode(columns, byCell, sinktest.Call(b, "stddev", value)), bands*lats, lons), nil},
		{"cell peak", makeDense(newNode(columns, byCell, sinktest.Call(b, "arg_max", lat, value)), bands*lats, lons), nil},
		{"histogram", newNode(columns, columns[3:], sinktest.Call(b, "count")), nil},
		{"masked histogram", newNode(columns, columns[3:], sinktest.Call(b, "count")), mask},
		{"mode", newNode(columns, nil, sinktest.Call(b, "mode", bin)), nil},
	} {
		b.Run(c.name, func(b *testing.B) {
			const cells = times * bands * lats * lons
			env := sinktest.NewEnv(b, 1, 32<<10, math.MaxInt64)
			b.SetBytes(4 * cells)
			b.ReportAllocs()
			for b.Loop() {
				if err := sinktest.Drain(b.Context(), b, env, New(c.node, env), source(c.mask), sinktest.Discard); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/cells, "ns/cell")
		})
	}
}

// BenchmarkSpill makes 20 million groups in 128 MB.
func BenchmarkSpill(b *testing.B) {
	const groups = 20_000_000
	key := sinktest.Column(types.Int64)
	node, env := newNode([]*plan.Column{key}, []*plan.Column{key}, sinktest.Call(b, "count"), sinktest.Call(b, "avg", key)), sinktest.NewEnv(b, 2, 32<<10, 128e6)
	b.SetBytes(2 * 8 * groups)
	b.ReportAllocs()
	for b.Loop() {
		if err := sinktest.Drain(b.Context(), b, env, New(node, env), twice(groups, 32_000), sinktest.Discard); err != nil {
			b.Fatal(err)
		}
	}
}
