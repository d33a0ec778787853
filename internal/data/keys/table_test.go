package keys

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
)

// column makes keys from a small range, with a given share of NULLs and of awkward values.
func column(random *rand.Rand, t types.Type, n, spread int, nulls, awkward float64) *vec.Vector {
	v := vec.New(t, n)
	for i := range n {
		k := random.IntN(spread) - spread/2
		value := types.Value{Int: int64(k), Float: float64(k), Text: fmt.Sprint(k), Null: random.Float64() < nulls}
		if random.Float64() < awkward {
			value.Int = []int64{math.MinInt64, math.MaxInt64, nullWord, 1 << 32}[random.IntN(4)]
			value.Float = []float64{math.Copysign(0, -1), 0.5, math.Inf(1), -1 << 31, 1 << 32}[random.IntN(5)]
			value.Text = ""
		}
		if t.Kind == types.Bool {
			value.Int &= 1
		}
		v.Set(i, value)
	}
	return v
}

func identity(cols []*vec.Vector, row int) (text string) {
	for _, col := range cols {
		v := col.Value(row)
		text += fmt.Sprintf("%v %d %v %q,", v.Null, v.Int, v.Float+0, v.Text)
	}
	return text
}

func TestAgainstAMap(t *testing.T) {
	kinds := []types.Kind{types.Bool, types.Int64, types.Float32, types.Float64, types.String}
	for seed := range uint64(90) {
		random := rand.New(rand.NewPCG(seed, 3))
		keyTypes := make([]types.Type, []int{0, 1, 1, 1, 2, 3}[seed%6])
		for c := range keyTypes {
			keyTypes[c] = types.Of(kinds[random.IntN(len(kinds))])
		}
		table, numbers, hashes := NewTable(keyTypes), map[string]int32{}, map[string]uint64{}
		var cols []*vec.Vector
		n := 0
		for turn := range 8 {
			if turn%4 != 3 { // otherwise the same rows again
				n, cols = random.IntN(700), nil
				for _, typ := range keyTypes {
					cols = append(cols, column(random, typ, n, 3<<random.IntN(10), []float64{0, 0, 0.1}[random.IntN(3)], float64(turn/5)/20))
				}
			}
			found, ids, hashed := make([]int32, n), make([]int32, n), make([]uint64, n)
			known := int32(len(numbers))
			table.Find(cols, n, found)
			table.Insert(cols, n, ids)
			Hash(cols, n, hashed)
			for i := range n {
				key := identity(cols, i)
				if _, ok := numbers[key]; !ok {
					numbers[key], hashes[key] = int32(len(numbers)), hashed[i]
				}
				wantFound := numbers[key]
				if wantFound >= known {
					wantFound = -1
				}
				if ids[i] != numbers[key] || found[i] != wantFound || hashed[i] != hashes[key] || identity(table.Keys(), int(ids[i])) != key {
					t.Fatalf("seed %d, key %s: inserted as %d, found as %d, want %d", seed, key, ids[i], found[i], numbers[key])
				}
			}
		}
		if table.Len() != len(numbers) {
			t.Fatalf("seed %d: %d keys, want %d", seed, table.Len(), len(numbers))
		}
		if table.Reset(); table.Len() != 0 {
			t.Fatal("Reset left keys")
		}
	}
}

func TestMemoAgreesWithAMap(t *testing.T) {
	kinds := []types.Kind{types.Int64, types.Float32, types.Float64}
	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 4))
		keyTypes := []types.Type{types.Of(kinds[seed%3])}
		table, numbers := NewTable(keyTypes), map[string]int32{}
		table.memo.rows = 1 << 30
		for _, spread := range []int{3, 3, 3, 5, 5, 5, 2000, 5} {
			cols, ids := []*vec.Vector(nil), make([]int32, 700)
			for _, typ := range keyTypes {
				cols = append(cols, column(random, typ, len(ids), spread, []float64{0, 0, 0, 0.01}[random.IntN(4)], 0.01))
			}
			table.memo.resting = 0
			table.Insert(cols, len(ids), ids)
			for i, id := range ids {
				key := identity(cols, i)
				if _, ok := numbers[key]; !ok {
					numbers[key] = int32(len(numbers))
				}
				if id != numbers[key] {
					t.Fatalf("seed %d, key %s: inserted as %d, want %d", seed, key, id, numbers[key])
				}
			}
		}
		if table.memo.entries == nil {
			t.Errorf("seed %d never used the memo", seed)
		}
	}
}

var slotKinds = []types.Kind{types.Float32, types.Float64, types.Int64}

func whole(k int64) types.Value { return types.Value{Int: k, Float: float64(k)} }

func TestSlotsAtEveryLengthAndAlignment(t *testing.T) {
	for _, kind := range slotKinds {
		table, all := NewTable([]types.Type{types.Of(kind)}), vec.New(types.Of(kind), 90)
		for i := range all.Len() {
			all.Set(i, []types.Value{whole(-2), {Int: 70, Float: math.NaN()}, whole(5)}[i%3])
		}
		table.Insert([]*vec.Vector{all}, 3, make([]int32, 3))
		for _, absent := range []types.Value{whole(0), whole(1e9), whole(-1 << 31), {Int: 1<<32 + 5, Float: 5.5}, {Int: math.MinInt64, Float: math.Inf(-1)}} {
			for lo := range 16 {
				for hi := lo + 1; hi <= all.Len(); hi++ {
					var some vec.Vector
					probe, odd := all.Clone(), (lo+hi)/2
					probe.Set(odd, absent)
					some.View(probe, lo, hi)
					got, want := make([]int32, hi-lo), slices.Repeat([]int32{0, 1, 2}, 30)
					want[odd] = -1
					if table.Find([]*vec.Vector{&some}, hi-lo, got); !slices.Equal(got, want[lo:hi]) {
						t.Fatalf("%v: got %v, want %v", types.Of(kind), got, want[lo:hi])
					}
				}
			}
		}
	}
}

// A smooth field moves the kernels' window of slots along, and to both ends of the table.
func TestSlotsOfAWanderingField(t *testing.T) {
	const n = 5000
	for seed := range uint64(30) {
		random, typ := rand.New(rand.NewPCG(seed, 5)), types.Of(slotKinds[seed%3])
		table, numbers, col := NewTable([]types.Type{typ}), map[string]int32{}, vec.New(typ, n)
		level, stride := random.Int64N(2000)-1000, int64(1)<<(seed%5)
		for i := range n {
			level += random.Int64N(2*stride+1) - stride
			if col.Set(i, whole(level)); typ.IsFloat() && random.IntN(9) == 0 {
				col.Set(i, types.NullOf(typ))
			}
		}
		cols, ids := []*vec.Vector{col}, make([]int32, n)
		for range 2 { // the second time, every key is known
			clear(ids)
			table.Insert(cols, n, ids)
			for i, id := range ids {
				key := identity(cols, i)
				if _, ok := numbers[key]; !ok {
					numbers[key] = int32(len(numbers))
				}
				if id != numbers[key] {
					t.Fatalf("seed %d, key %s: inserted as %d, want %d", seed, key, id, numbers[key])
				}
			}
		}
	}
}

func BenchmarkInsert(b *testing.B) {
	const n = 32 << 10
	random := rand.New(rand.NewPCG(1, 1))
	for _, kind := range []types.Kind{types.Float32, types.Float64, types.Int64, types.String} {
		for _, spread := range []int{100, 1 << 20} {
			b.Run(fmt.Sprint(types.Of(kind), "/", spread), func(b *testing.B) {
				cols, ids := []*vec.Vector{column(random, types.Of(kind), n, spread, 0, 0)}, make([]int32, n)
				table := NewTable([]types.Type{types.Of(kind)})
				table.Insert([]*vec.Vector{column(random, types.Of(kind), n, spread, 0, 0)}, n, ids)
				b.SetBytes(cols[0].Footprint())
				b.ReportAllocs()
				for b.Loop() {
					table.Insert(cols, n, ids)
				}
			})
		}
	}
}
