package meter

import (
	"maps"
	"math"
	"time"

	"github.com/ravelsql/ravel/stats"
)

// Profile returns the figures of a statement that has ended, and otherwise nil.
// They are put together on first use, so a statement that nobody asks about does not pay for that.
func (q *Query) Profile() *stats.Profile {
	if q.profile == nil && q.Ended() {
		q.profile = q.newProfile()
	}
	return q.profile
}

func (q *Query) newProfile() *stats.Profile {
	parts := &q.partitions
	p := &stats.Profile{
		SQL: q.sql, Threads: q.threads, Wall: q.ended - q.began,
		Parsing: q.parsing, Opening: q.opening, Planning: q.planning, Parallel: parts.covered, Hooks: q.inHooks,
		Phases: parts.totals.phases(), Codecs: map[string]time.Duration{}, ClockReadings: q.readings,
		Reads: parts.totals.Reads, Requests: q.Traffic.Requests.Load(), Retries: q.Traffic.Retries.Load(),
		Operators: q.operators(),
		Spread: stats.Spread{
			Count: parts.times.count, Median: parts.times.quantile(0.5), P95: parts.times.quantile(0.95),
			Slowest: append([]stats.Partition{}, parts.slowest...),
		},
		Partitions: append([]stats.Partition{}, parts.kept...), Steps: q.steps,
		Dropped: parts.times.count - int64(len(parts.kept)) + q.droppedSteps,
	}
	maps.Copy(p.Codecs, q.codecs)
	for _, o := range p.Operators {
		if p.Serial += o.Serial; o.Scan != nil {
			p.ChunksTotal, p.ChunksPruned = saturatingSum(p.ChunksTotal, o.Scan.ChunksTotal), saturatingSum(p.ChunksPruned, o.Scan.ChunksPruned)
		}
	}
	if q.Memory != nil {
		running := q.ended - q.started
		p.PeakMemory, p.Consumer = q.Memory.Peak(), max(0, running-q.asking)
		p.Idle = max(0, time.Duration(q.threads)*running-p.Phases.Total()-p.Serial)
	}
	if q.failure != nil {
		p.Error = q.failure.Error()
	}
	return p
}

func (q *Query) operators() []stats.Operator {
	all := make([]stats.Operator, len(q.Operators))
	var consumers []*stats.Operator // by depth
	for i, o := range q.Operators {
		all[i] = o.figures()
		if consumers = append(consumers[:o.Depth], &all[i]); o.Depth > 0 {
			consumer := consumers[o.Depth-1]
			consumer.RowsIn = saturatingSum(consumer.RowsIn, all[i].RowsOut)
		}
	}
	return all
}

func saturatingSum(a, b int64) int64 { return a + min(b, math.MaxInt64-a) }

// Whole returns a count that was kept as a float because it may pass 2^63, or else the largest int64.
func Whole(count float64) int64 {
	if count >= math.MaxInt64 {
		return math.MaxInt64
	}
	return int64(count)
}
