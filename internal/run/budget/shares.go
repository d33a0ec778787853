package budget

// Share is a part of the memory that a query plans for, between 0 and 1.
//
// A share is a ceiling, not a reservation: it says when one user of memory turns to the disk or
// drops what it has cached. Few of them are at work together, so they add up to more than the
// whole; the budget itself refuses what would pass the limit.
type Share float64

// Reading.
const (
	// Cache is for all that the engine could read again. It only saves time. One query's decoded chunks may have this share too.
	Cache Share = 1.0 / 4
	// ReadAhead is for remote chunks that wait for a worker.
	ReadAhead Share = 1.0 / 4
	// OpenChunks is for the chunks that one scan's workers have decoded whole. Their stored bytes come on top.
	OpenChunks Share = 2.0 / 3
	// KeptChunks is what one reader holds between boxes. Each thread has a reader for each variable.
	KeptChunks Share = 1.0 / 16
	// ComputedCells is for one variable that follows from a projection, such as its latitudes. They only save time.
	ComputedCells Share = 1.0 / 16
	// AxisLists is for what is worked out for each position of an axis, before any operator runs.
	AxisLists Share = 1.0 / 2
)

// Operators.
const (
	// SharedRows is for a subquery that is read twice. It stays while the operators above it run.
	SharedRows Share = 1.0 / 4
	// JoinTable is for a join's built rows and their index. The other side streams through the rest.
	JoinTable Share = 1.0 / 2
	// JoinPortion is for built rows that no hash can divide, which are joined a portion at a time.
	// Their index is built after they are counted.
	JoinPortion Share = JoinTable / 2
	// GroupTables is for all the hash tables of one aggregate. Growing one leaves as much in garbage.
	GroupTables Share = 2.0 / 5
	// DenseSheets is for the slots of a dense aggregate. The rest is for the scan and the operators above.
	DenseSheets Share = 1.0 / 2
	// SortRuns is for sorted rows that stay in memory. A sort often runs above another blocking operator.
	SortRuns Share = 1.0 / 3
	// SortBuffers is the part of SortRuns that the workers sort and merge in.
	SortBuffers Share = SortRuns / 2
	// WindowRows is for a window's input. The rest is for garbage and the operators below.
	WindowRows Share = 1.0 / 2
	// WindowPiece is for one piece of a window that spilled, whose results go to a sort.
	WindowPiece Share = 1.0 / 3
	// WindowWork is what all the workers evaluate frames in, beside WindowRows.
	WindowWork Share = 1.0 / 8
	// Blocks is for the blocks of a grid that all the workers have in hand, with what operators hold for them.
	Blocks Share = 1.0 / 2
	// Carried is for the layers that windows carry along a sweep, beside the blocks.
	Carried Share = 1.0 / 3
	// TransposedGrid is for a whole grid that is sorted into blocks in memory.
	TransposedGrid Share = 1.0 / 2
	// TransposeBuffers is for its cells on their way to the disk instead: a buffer for each block and worker.
	TransposeBuffers Share = 1.0 / 8
	// SpillBuffers is for the files that one input is divided into. Two fit in what a full operator leaves.
	SpillBuffers Share = 1.0 / 32
	// SpillBatch is for one batch that is read back from the disk.
	SpillBatch Share = 1.0 / 64
)

// Writing.
const (
	// UnreadRecords is for the records of a result that wait for its reader. They only save time.
	UnreadRecords Share = 1.0 / 16
	// OutputPages is for the chunks of a written grid that are not yet full.
	OutputPages Share = 1.0 / 4
	// OutputChunks is for one chunk in each thread, small enough that OutputPages holds eight each.
	OutputChunks Share = OutputPages / 8
	// Shelf is for blocks that a writer puts aside. Beyond it, the system's page cache does as well.
	Shelf Share = 1.0 / 16
)

// Tables is for the cells of all the tables that CREATE TABLE made. Queries must make do with the rest for as long as they last.
const Tables Share = 1.0 / 4

// Share returns the bytes of a share of Limit.
func (b *Budget) Share(s Share) int64 { return int64(float64(b.Limit()) * float64(s)) }
