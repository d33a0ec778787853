package bench

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/internal/run/meter"
	"github.com/ravelsql/ravel/stats"
)

// BenchmarkProfile checks the profile on the full scan. The first two shares are of the
// threads' time by the benchmark's own clock, from before Query to after Release.
//
//   - %accounted is the partitions' phases. The rest is planning, and threads with nothing to do.
//   - %timers is the workers' clock readings, each at the cost of a change of phase. It is
//     of the fastest run, so that a busy machine does not flatter it.
//   - %of-workers is the phases again, over the time from each worker's first partition to its last.
func BenchmarkProfile(b *testing.B) {
	store := newRawStore(b, [3]int{320, 500, 500}, [3]int{40, 500, 500}, "v").fill(b, "v", 8)
	reading := costOfAReading()
	for _, threads := range slices.Compact([]int{1, runtime.GOMAXPROCS(0)}) {
		b.Run(fmt.Sprint("threads=", threads), func(b *testing.B) {
			engine := ravel.New(ravel.Options{Threads: threads})
			defer engine.Close()
			must(b, engine.Register(b.Context(), "g", store.path))
			b.SetBytes(320 * 500 * 500 * 4)
			b.ReportAllocs()
			var available, working, accounted, readings float64
			fastest := math.Inf(1)
			for b.Loop() {
				began := time.Now()
				result, err := engine.Query(b.Context(), "SELECT AVG(v) FROM g")
				must(b, err)
				for more := true; more; {
					more = result.Next()
				}
				result.Release()
				spent := float64(threads) * float64(time.Since(began))
				available, fastest = available+spent, min(fastest, spent)
				must(b, result.Err())
				accounted += float64(result.Profile().Phases.Total())
				working += float64(workersTime(result.Profile().Partitions))
				readings += float64(result.Profile().ClockReadings)
			}
			b.ReportMetric(100*accounted/available, "%accounted")
			b.ReportMetric(100*accounted/working, "%of-workers")
			b.ReportMetric(100*readings/float64(b.N)*reading/fastest, "%timers")
			b.ReportMetric(readings/float64(b.N), "readings/op")
			b.ReportMetric(reading, "ns/reading")
		})
	}
}

// workersTime includes the gaps between partitions, which are in the order that they ended.
func workersTime(partitions []stats.Partition) (total time.Duration) {
	ended := map[int]time.Duration{}
	for _, p := range partitions {
		if last, ok := ended[p.Worker]; ok {
			total += p.Start - last
		}
		total, ended[p.Worker] = total+p.Time, p.Start+p.Time
	}
	return total
}

// costOfAReading returns nanoseconds: the median of several rounds, so that one interruption does not count.
func costOfAReading() float64 {
	const rounds, switches = 21, 10_000
	clock, costs := new(meter.Clock), make([]float64, rounds)
	clock.Enter(new(time.Duration))
	for round := range costs {
		began := time.Now()
		for range switches / 2 {
			clock.Switch(clock.Switch(meter.Read))
		}
		costs[round] = float64(time.Since(began)) / switches
	}
	slices.Sort(costs)
	return costs[rounds/2]
}
