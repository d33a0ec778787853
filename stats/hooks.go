package stats

import "time"

// Hooks are called as a statement runs; see ravel.WithHooks. Any may be nil.
//
// A statement calls its hooks one at a time, from its workers, which wait for
// them. A panic in a hook ends the statement, and is its error.
type Hooks struct {
	// PartitionStart is given only the fields from Operator to Start.
	PartitionStart func(Partition)
	// PartitionEnd sees every partition that started, even one that failed.
	PartitionEnd func(Partition)
	// Progress is called after each partition.
	Progress func(Progress)
	// Done is called once for each statement that parsed, however it ends.
	Done func(*Profile)
}

// Progress is how far a statement has come.
type Progress struct {
	Elapsed time.Duration
	// ChunksExpected falls when a join narrows a scan, and a statement may end without reaching it.
	ChunksDone, ChunksExpected int64
	BytesRead                  int64
}
