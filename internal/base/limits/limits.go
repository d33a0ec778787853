// Package limits holds the bounds on input, set well above what users bring.
// Passing one is a fault.ErrLimit, raised before the memory or time is spent.
// docs/limits.md lists them for users.
package limits

// The limits.
const (
	SQLBytes      = 16 << 20
	SQLTerms      = 1 << 20   // names, literals and operators in one statement, the literals of IN lists aside
	ExpandedTerms = 1 << 25   // of a statement with its views, CTEs and aliases written out
	Nesting       = 1000      // of expressions and subqueries
	ListItems     = 1 << 16   // of a range or a series that is used as a list
	GroupingSets  = 1 << 12   // of one GROUP BY
	PivotColumns  = 10_000    // that one PIVOT makes
	MetadataBytes = 256 << 20 // of one metadata document, header or chunk index
	FooterMemory  = 1 << 30   // of the footer of one Parquet file, decoded
	Rank          = 32
	ChunkBytes    = 2 << 30   // of one chunk, decoded
	AxisLength    = 1 << 28   // of an axis whose coordinates are loaded
	AxisBytes     = 256 << 20 // of the axes that one statement loads outside the memory limit
	CountedAxis   = 1 << 24   // positions of a dimension without a coordinate that nearest searches
	UnevenChunks  = 1 << 22   // along one dimension of a rectilinear chunk grid
	Alternatives  = 1 << 16   // that the braces of one pattern stand for
	GunzipBytes   = 64 << 30  // of a gzipped file that is read by ranges, and so inflated to a temporary copy
	GroupDepth    = 64
	SoftLinks     = 16       // that one name in an HDF5 file leads through, as in the HDF5 library
	Codecs        = 32       // of one array, and its levels of shards within shards
	DownloadBytes = 1 << 30  // of a file on a server that cannot send ranges
	TextBytes     = 16 << 20 // of one text that a function builds, one cell of fixed width, or one row of a CSV file
	TableColumns  = 1 << 17  // of a CSV file
	TableBlocks   = 1 << 20  // of one Parquet or Arrow file; a block is 65,536 rows or more, unless the file's own are smaller
	Tasks         = 1 << 20  // that one scan is cut into
	Threads       = 4096
	Features      = 1 << 26   // of one GeoJSON file or shapefile
	ShapeBytes    = 256 << 20 // of one feature's shape in such a file
	GeometryDepth = 32        // of collections within collections

	TemplateBytes       = 4 << 10   // of one of Kerchunk's templates, and of what it gives
	GeneratedReferences = 1 << 24   // of Kerchunk's gen; a power of two
	ManifestBytes       = 1<<31 - 1 // of one of Icechunk's manifests, decompressed, which is all that FlatBuffers can address

	Fields            = 1 << 22 // of one GRIB file
	FieldPoints       = 1 << 28 // of one GRIB field
	GaussianParallels = 1 << 13 // between a pole and the equator
	CodeBlocks        = 1 << 20 // of one tile of JPEG 2000, and its precincts

	TIFFImages = 1 << 16 // in one file, with their overviews and masks
)
