package meter

import (
	"sync"
	"time"
)

// Query gathers the counters of one query.
type Query struct {
	Began   time.Duration // by Now
	Traffic Traffic
	// Operators are in the plan's order: each is followed by its inputs.
	Operators []*Operator

	mu         sync.Mutex
	totals     Counts
	partitions []Partition
}

// Partition is the record of one piece of work.
type Partition struct {
	Worker     int
	Chunks     string
	Start, End time.Duration // since the query began
	Rows       int64
	Counts
}

// keptPartitions bounds the memory of a profile.
const keptPartitions = 1000

// Record adds a partition that has ended.
func (q *Query) Record(p Partition) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.totals.add(p.Counts)
	if len(q.partitions) < keptPartitions {
		q.partitions = append(q.partitions, p)
	}
}

// Partitions returns the sum of all the records, and those that were kept.
func (q *Query) Partitions() (Counts, []Partition) {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.totals, q.partitions
}

func (c *Counts) add(other Counts) {
	for phase, spent := range other.Spent {
		c.Spent[phase] += spent
	}
	c.BytesRead += other.BytesRead
	c.BytesDecoded += other.BytesDecoded
	c.BytesUsed += other.BytesUsed
	c.ChunksRead += other.ChunksRead
	c.ChunksAbsent += other.ChunksAbsent
}
