// Package shortcut names the fast paths that are chosen while a query runs, rather than by a rule
// of the planner. None is needed for the right answer: tests switch them off to show that.
package shortcut

// Set is some shortcuts.
type Set uint32

// The shortcuts, in the order of their names.
const (
	Strips         Set = 1 << iota // a chain of calls on numbers runs a strip at a time
	KeptResults                    // an expression is not computed again for the same operands
	DirectSlots                    // small whole keys are not hashed
	KeyMemo                        // nor are recent ones
	KeyAtlas                       // nor are combinations of keys that each have few values
	GroupRuns                      // an aggregate takes cells in runs
	LayeredSum                     // and a deep, narrow tile layer on layer
	SteadyArgument                 // and an argument that is constant along a run as one value
	SparseReads                    // a tile of an absent chunk is one value
	TopThreshold                   // a sort with a limit turns rows away before it copies them
	FrameLoops                     // sums and extremes over a window's frames need no tree
	GatheredPairs                  // a join gathers the few cells of a tile that match, and keeps its other dimensions
	WindowKernels                  // a window takes each step for many lanes at once
	Sweeps                         // and takes an axis in steps
	BlocksInPlace                  // a scan reads block after block, where little is then decoded twice
	IntegerSlots                   // a tile's small whole keys are one more axis of its groups
	ClosedRuns                     // an aggregate whose groups are runs along a sweep closes each as it ends
	CrossedChunks                  // a variable that is chunked across the others is transposed once
	PartialFetches                 // of a remote chunk that is not compressed, only the part that is read is fetched
	LazyFiles                      // a set opens only the files that the conditions and the LIMIT of a query need
	SharedHeaders                  // the header of a variable is decoded once for the files of a set that have the same bytes
)

var names = [...]string{
	"strips", "kept_results", "direct_slots", "key_memo", "key_atlas", "group_runs", "layered_sum", "steady_argument",
	"sparse_reads", "top_threshold", "frame_loops", "gathered_pairs", "window_kernels", "sweeps", "blocks_in_place", "integer_slots",
	"closed_runs", "crossed_chunks", "partial_fetches", "lazy_files", "shared_headers",
}

// Where returns the shortcuts whose names pass a test, which may be nil.
func Where(test func(name string) bool) (set Set) {
	for i, name := range names {
		if test != nil && test(name) {
			set |= 1 << i
		}
	}
	return set
}

// Has reports whether a shortcut is in the set.
func (s Set) Has(shortcut Set) bool { return s&shortcut != 0 }
