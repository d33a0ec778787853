package meter

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/ravelsql/ravel/internal/run/budget"
	"github.com/ravelsql/ravel/stats"
)

func TestQuantilesAreCloseToThoseOfASort(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		var h histogram
		all := make([]time.Duration, 1+random.IntN(500))
		for i := range all {
			all[i] = time.Duration(random.Int64N(1 << random.IntN(63)))
			h.add(all[i])
		}
		slices.Sort(all)
		for _, fraction := range []float64{0.5, 0.95} {
			got, want := h.quantile(fraction), all[int(math.Ceil(fraction*float64(len(all))))-1]
			if (got - want).Abs() > want/32 {
				t.Fatalf("quantile %v of %d is %d, want %d", fraction, len(all), got, want)
			}
		}
	}
}

func TestProfileIsBoundedWhileHooksSeeAll(t *testing.T) {
	const n = 3 * keptPartitions
	var seen []time.Duration
	q := NewQuery("", 0, 1, []stats.Hooks{{PartitionEnd: func(p stats.Partition) { seen = append(seen, p.Time) }}})
	o, clock := &Operator{Lanes: make([]Lane, 1), Memory: budget.Unlimited()}, new(Clock)
	q.Add(o)
	for range n {
		p, err := q.Begin(o, 0, "", clock)
		if clock.ChunksRead++; err != nil || p.End() != nil {
			t.Fatal("a hook failed")
		}
	}
	if q.Profile() != nil || q.End(nil) != nil {
		t.Fatal("the profile came before the end, or the end failed")
	}
	p := q.Profile()
	if len(seen) != n || p.Spread.Count != n || p.ChunksRead != n || len(p.Partitions) != keptPartitions || p.Dropped != n-keptPartitions {
		t.Errorf("saw %d, counted %d and %d chunks, kept %d, dropped %d", len(seen), p.Spread.Count, p.ChunksRead, len(p.Partitions), p.Dropped)
	}
	slices.Sort(seen)
	for i := range keptSlowest {
		if got, want := p.Spread.Slowest[i].Time, seen[n-1-i]; got != want {
			t.Errorf("slowest %d took %v, want %v", i, got, want)
		}
	}
}

func TestNestedStepsClaimTimeOnce(t *testing.T) {
	const nap = 5 * time.Millisecond
	q := NewQuery("", 0, 1, nil)
	planned := q.Planning()
	opened := q.Opening("a")
	time.Sleep(nap)
	opened()
	partition, _ := q.Begin(nil, 0, "", new(Clock))
	time.Sleep(nap)
	_ = partition.End()
	planned()
	_ = q.End(nil)
	if p := q.Profile(); p.Opening < nap || p.Parallel < nap || p.Opening+p.Parallel+p.Planning > p.Wall {
		t.Errorf("opening %v, parallel %v and planning %v, of %v", p.Opening, p.Parallel, p.Planning, p.Wall)
	}
}

func BenchmarkSwitch(b *testing.B) {
	b.ReportAllocs()
	clock := new(Clock)
	clock.Enter(new(time.Duration))
	for i := 0; b.Loop(); i++ {
		clock.Switch(Phase(i & 1))
	}
}
