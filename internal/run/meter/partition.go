package meter

import (
	"cmp"
	"slices"
	"time"

	"github.com/ravelsql/ravel/stats"
)

// These bound the memory of a profile.
const (
	keptPartitions = 4096
	keptSlowest    = 3
)

// partitions sums up a statement's partitions, under its lock.
type partitions struct {
	running        int
	since, covered time.Duration // when the running ones began, and the time that earlier ones covered

	totals        Counts
	times         histogram
	kept, slowest []stats.Partition
}

// parallel returns the time so far in which at least one was under way.
func (p *partitions) parallel(now time.Duration) time.Duration {
	if p.running > 0 {
		return p.covered + now - p.since
	}
	return p.covered
}

func (p *partitions) add(record stats.Partition, counts *Counts) {
	for phase, spent := range counts.Spent {
		p.totals.Spent[phase] += spent
	}
	AddReads(&p.totals.Reads, counts.Reads, 1)
	p.times.add(record.Time)
	if len(p.kept) < keptPartitions {
		p.kept = append(p.kept, record)
	}
	if len(p.slowest) < keptSlowest || record.Time > p.slowest[keptSlowest-1].Time {
		p.slowest = append(p.slowest[:min(len(p.slowest), keptSlowest-1)], record)
		slices.SortFunc(p.slowest, func(a, b stats.Partition) int { return cmp.Compare(b.Time, a.Time) })
	}
}

// Partition is a piece of work that is under way.
type Partition struct {
	query  *Query
	clock  *Clock
	lane   *Lane
	before int64 // the lane's rows
	record stats.Partition
}

// Begin starts a worker's clock on a partition of an operator, which may be nil. It fails if a hook panics.
func (q *Query) Begin(o *Operator, worker int, chunks string, clock *Clock) (Partition, error) {
	p := Partition{query: q, clock: clock, record: stats.Partition{Chunks: chunks, Worker: worker}}
	if o != nil {
		p.lane, p.before, p.record.Operator = &o.Lanes[worker], o.Lanes[worker].Rows, o.index
	} else {
		p.lane = new(Lane)
	}
	err := q.call("PartitionStart", func(h *stats.Hooks) {
		if h.PartitionStart != nil {
			p.record.Start = Now() - q.began
			h.PartitionStart(p.record)
		}
	})
	if err != nil {
		return p, err
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	clock.Counts, clock.operator = Counts{}, &p.lane.Time
	clock.Start()
	if q.partitions.running++; q.partitions.running == 1 {
		q.partitions.since = clock.since
	}
	p.record.Start = clock.since - q.began
	return p, nil
}

// End records the partition. It fails if a hook panics.
func (p *Partition) End() error {
	q, record := p.query, &p.record
	q.mu.Lock()
	p.clock.Enter(nil)
	record.Time, record.Rows = p.clock.since-q.began-record.Start, p.lane.Rows-p.before
	record.Reads, record.Phases = p.clock.Reads, p.clock.phases()
	q.partitions.add(*record, &p.clock.Counts)
	if q.partitions.running--; q.partitions.running == 0 {
		q.partitions.covered += p.clock.since - q.partitions.since
	}
	q.mu.Unlock()
	return q.call("PartitionEnd or Progress", func(h *stats.Hooks) {
		if h.PartitionEnd != nil {
			h.PartitionEnd(*record)
		}
		if h.Progress != nil {
			h.Progress(q.progress())
		}
	})
}

// Retire takes what a worker's clock has counted over all its partitions.
func (q *Query) Retire(clock *Clock) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.codecs == nil {
		q.codecs = map[string]time.Duration{}
	}
	for name, spent := range clock.Codecs {
		q.codecs[name] += *spent
	}
	q.readings += clock.readings
}
