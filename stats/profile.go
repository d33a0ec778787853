// Package stats describes where a query's time went: as values, as text, as a
// verdict of one line, and as a timeline. docs/profiling.md shows how to read them.
package stats

import (
	"encoding/json"
	"time"
)

// schemaVersion changes when a JSON field is removed or changes its meaning, not when one is added.
const schemaVersion = 1

// Profile is the figures of one statement. Its size does not grow with the data.
type Profile struct {
	// SQL is the statement, with the secrets in URLs starred out.
	SQL string `json:"sql"`
	// Error is what ended the statement early. The figures are then of the work done so far.
	Error   string `json:"error,omitempty"`
	Threads int    `json:"threads"`

	// Wall runs from the start of parsing to the end of the result.
	Wall time.Duration `json:"wall_ns"`
	// These are parts of Wall that do not overlap.
	Parsing  time.Duration `json:"parsing_ns"`
	Opening  time.Duration `json:"opening_ns"` // quoted sources, and axes that the workers did not load
	Planning time.Duration `json:"planning_ns"`
	Parallel time.Duration `json:"parallel_ns"` // while at least one partition was under way
	Serial   time.Duration `json:"serial_ns"`   // in operators, between pipelines
	Hooks    time.Duration `json:"hooks_ns"`    // in hooks, while no partition was under way
	// Consumer is the part of Wall in which the result's reader was not asking for a record.
	Consumer time.Duration `json:"consumer_ns"`
	// Registering comes before Wall. The engine leaves it zero; a program that
	// registers sources for the sake of one statement can set it, as the command line does.
	Registering time.Duration `json:"registering_ns"`

	// Phases is the sum over all partitions, and Codecs divides its Decompress.
	Phases Phases                   `json:"phases"`
	Codecs map[string]time.Duration `json:"codecs_ns"`
	// Idle is the threads' time, once planning was done, with no partition and no serial work.
	Idle time.Duration `json:"idle_ns"`
	// ClockReadings is how often the workers read the clock, which is what their timers cost.
	ClockReadings int64 `json:"clock_readings"`

	// The sums over all scans.
	ChunksTotal  int64 `json:"chunks_total"`
	ChunksPruned int64 `json:"chunks_pruned"`
	Reads
	// Requests and Retries include those for metadata and axes.
	Requests int64 `json:"requests"`
	Retries  int64 `json:"retries"`
	// PeakMemory is the most bytes that operators and chunks held at once.
	PeakMemory int64 `json:"peak_memory"`

	// Operators are in the plan's order: each is followed by its inputs.
	Operators []Operator `json:"operators"`
	Spread    Spread     `json:"spread"`
	// Partitions are the first few thousand to end, and Steps the first thousand. Dropped counts the rest.
	Partitions []Partition `json:"partitions"`
	Steps      []Step      `json:"steps"`
	Dropped    int64       `json:"dropped"`
}

// MarshalJSON adds the schema's version and the verdict to the fields.
func (p *Profile) MarshalJSON() ([]byte, error) {
	type fields Profile
	return json.Marshal(struct {
		Version int    `json:"version"`
		Verdict string `json:"verdict"`
		*fields
	}{schemaVersion, p.Verdict(), (*fields)(p)})
}

// Phases divides a worker's time. At any moment of a partition it is in exactly one.
type Phases struct {
	Read       time.Duration `json:"read_ns"`
	Decompress time.Duration `json:"decompress_ns"`
	Convert    time.Duration `json:"convert_ns"` // unpacking, masking, and copying to Arrow
	Compute    time.Duration `json:"compute_ns"`

	WaitRead     time.Duration `json:"wait_read_ns"`     // for a request to a server
	WaitThread   time.Duration `json:"wait_thread_ns"`   // for one of the engine's threads, which queries share
	WaitWorker   time.Duration `json:"wait_worker_ns"`   // for an earlier partition, or a chunk that another is decoding
	WaitConsumer time.Duration `json:"wait_consumer_ns"` // for room in the result
}

// Total returns the sum of the phases.
func (p Phases) Total() time.Duration {
	return p.work() + p.WaitThread + p.WaitWorker + p.WaitConsumer
}

// work leaves out the waits whose cause is elsewhere in the program.
func (p Phases) work() time.Duration {
	return p.Read + p.WaitRead + p.Decompress + p.Convert + p.Compute
}

// Reads counts variables' chunks and their bytes. Axes are left out.
type Reads struct {
	ChunksRead   int64 `json:"chunks_read"`
	ChunksAbsent int64 `json:"chunks_absent"` // looked for, and never written
	BytesRead    int64 `json:"bytes_read"`    // from the source
	BytesDecoded int64 `json:"bytes_decoded"` // out of the codecs
	BytesUsed    int64 `json:"bytes_used"`    // of those, in the cells that were asked for
}

// Operator is the figures of one operator.
type Operator struct {
	Name   string `json:"name"`
	Detail string `json:"detail"`
	Depth  int    `json:"depth"` // in the plan; the output is at 0
	// Strategy is how the operator ran, such as "dense" or "hash, spilled".
	Strategy string `json:"strategy,omitempty"`
	// Time is its own work on all threads, without its inputs'. Serial is the part between pipelines.
	Time   time.Duration `json:"time_ns"`
	Serial time.Duration `json:"serial_ns"`

	RowsIn       int64 `json:"rows_in"`
	RowsOut      int64 `json:"rows_out"`
	Batches      int64 `json:"batches"` // that it produced
	PeakMemory   int64 `json:"peak_memory"`
	BytesSpilled int64 `json:"bytes_spilled"`
	Scan         *Scan `json:"scan,omitempty"`
}

// Scan is what an operator read of a grid. Chunks that are neither pruned, absent
// nor read were not needed: a limit was reached, or no row looked them up.
type Scan struct {
	ChunksTotal  int64 `json:"chunks_total"`
	ChunksPruned int64 `json:"chunks_pruned"`
	// RowsSkipped are in the pruned chunks of a table, where its statistics ruled them out.
	RowsSkipped int64 `json:"rows_skipped,omitempty"`
	Reads
	Axes []Axis `json:"axes"`
	// Pushed are the predicates that chose cells before any was read. NotPushed filter them afterwards.
	Pushed    []string `json:"pushed"`
	NotPushed []string `json:"not_pushed"`
}

// Axis is how one dimension of a scan was narrowed, in positions.
type Axis struct {
	Name     string `json:"name"`
	Length   int64  `json:"length"`
	Planned  int64  `json:"planned"`  // left by the predicates
	Selected int64  `json:"selected"` // left by those and by joins, at run time
	Spanned  int64  `json:"spanned"`  // by the chunks that hold the selected
}

// Partition is the figures of one piece of work, which one worker takes through a pipeline.
type Partition struct {
	// Operator is the index in Profile.Operators of the one that the pipeline starts at.
	Operator int `json:"operator"`
	// Chunks names a scan's chunks by their place in the grid of chunks, as in "[3 0 0] to [7 0 0]".
	Chunks string        `json:"chunks,omitempty"`
	Worker int           `json:"worker"`
	Start  time.Duration `json:"start_ns"` // from the start of Wall
	Time   time.Duration `json:"time_ns"`
	Rows   int64         `json:"rows"` // that the operator produced
	Reads
	Phases Phases `json:"phases"`
}

// Spread sums up the times of all partitions. Median and P95 are within 4%.
type Spread struct {
	Count   int64         `json:"count"`
	Median  time.Duration `json:"median_ns"`
	P95     time.Duration `json:"p95_ns"`
	Slowest []Partition   `json:"slowest"`
}

// Step is a stretch of work outside the workers, such as planning. Steps may nest.
type Step struct {
	Name  string        `json:"name"`
	Start time.Duration `json:"start_ns"` // from the start of Wall
	Time  time.Duration `json:"time_ns"`
}
