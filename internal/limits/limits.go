// Package limits holds the bounds on input, set well above what users bring.
// Passing one is a fault.ErrLimit, raised before the memory or time is spent.
package limits

// The limits.
const (
	SQLBytes      = 16 << 20
	SQLTerms      = 1 << 20   // names, literals and operators in one statement, the literals of IN lists aside
	Nesting       = 1000      // of expressions and subqueries
	MetadataBytes = 256 << 20 // of one metadata document, header or chunk index
	Rank          = 32
	ChunkBytes    = 2 << 30 // of one chunk, decoded
	AxisLength    = 1 << 28 // of an axis whose coordinates are loaded
	GroupDepth    = 64
	TextBytes     = 16 << 20 // of one text that a function builds, or one row of a CSV file
	TableColumns  = 1 << 17  // of a CSV file
	TableBlocks   = 1 << 20  // of one Parquet or Arrow file; a block is 65,536 rows or more, unless the file's own are smaller
	Tasks         = 1 << 20  // that one scan is cut into
	Threads       = 4096
)
