// Package stats describes where a query's time went.
package stats

import "time"

// Profile is the figures of one query.
type Profile struct {
	Wall time.Duration `json:"wall_ns"`
	// The chunk counts are of variables' chunks, axes excluded.
	ChunksTotal int64       `json:"chunks_total"`
	ChunksRead  int64       `json:"chunks_read"`
	BytesRead   int64       `json:"bytes_read"`
	Operators   []Operator  `json:"operators"`
	Partitions  []Partition `json:"partitions"`
}

// Operator is the figures of one operator.
type Operator struct {
	Name string        `json:"name"`
	Time time.Duration `json:"time_ns"`
	Rows int64         `json:"rows_out"`
}

// Partition is the figures of one piece of work.
type Partition struct {
	Time      time.Duration `json:"time_ns"`
	Rows      int64         `json:"rows"`
	BytesRead int64         `json:"bytes_read"`
}
