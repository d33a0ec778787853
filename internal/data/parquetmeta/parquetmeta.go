// Package parquetmeta is the footer and the page headers of a Parquet file, for its reader and its writer.
//
//	| "PAR1" | row group | … | footer | the footer's length, uint32 | "PAR1" |
//
// A row group is a chunk for each column. A chunk is an optional page of dictionary, then pages
// of data, each after its header. The structures have only the fields that Ravel reads or must write,
// with their numbers in parquet.thrift. A pointer or a slice is optional, and anything else is required.
package parquetmeta

// Magic starts and ends a file.
const Magic = "PAR1"

// Footer describes a file.
type Footer struct {
	Version      int32         `thrift:"1"`
	Schema       []Element     `thrift:"2"` // a tree, depth first
	Rows         int64         `thrift:"3"`
	RowGroups    []RowGroup    `thrift:"4"`
	Notes        []Note        `thrift:"5"`
	CreatedBy    *string       `thrift:"6"`
	ColumnOrders []ColumnOrder `thrift:"7"`
}

// Note is a key and its value.
type Note struct {
	Key   string `thrift:"1"`
	Value []byte `thrift:"2"`
}

// ColumnOrder says how a column's statistics were compared.
type ColumnOrder struct {
	ByType *Flag `thrift:"1"`
}

// RowGroup is some rows of every column.
type RowGroup struct {
	Chunks []Chunk `thrift:"1"` // one for each leaf of the schema
	Bytes  int64   `thrift:"2"`
	Rows   int64   `thrift:"3"`
}

// Chunk is one column of a row group.
type Chunk struct {
	File      []byte     `thrift:"1"` // where its pages are, if not in this file
	Offset    int64      `thrift:"2"` // which writers disagree on, and readers ignore
	Meta      *ChunkMeta `thrift:"3"`
	Encrypted *Flag      `thrift:"8"`
}

// ChunkMeta says where a chunk's pages are, and what they hold.
type ChunkMeta struct {
	Physical         Physical    `thrift:"1"`
	Encodings        []Encoding  `thrift:"2"`
	Path             []string    `thrift:"3"`
	Codec            Codec       `thrift:"4"`
	Values           int64       `thrift:"5"`
	DecodedBytes     int64       `thrift:"6"`
	StoredBytes      int64       `thrift:"7"`
	DataOffset       int64       `thrift:"9"`
	DictionaryOffset *int64      `thrift:"11"`
	Statistics       *Statistics `thrift:"12"`
}

// Statistics bound a chunk's values. The bounds are in the plain encoding, without a length.
type Statistics struct {
	SignedMax []byte `thrift:"1"` // of old writers, which compared every type as signed
	SignedMin []byte `thrift:"2"`
	Nulls     *int64 `thrift:"3"`
	Max       []byte `thrift:"5"`
	Min       []byte `thrift:"6"`
}

// PageHeader precedes a page. Its kind says which of the last three fields it has.
type PageHeader struct {
	Kind         PageKind        `thrift:"1"`
	DecodedBytes int32           `thrift:"2"`
	StoredBytes  int32           `thrift:"3"`
	CRC          *int32          `thrift:"4"` // of the stored bytes
	Data         *DataPage       `thrift:"5"`
	Dictionary   *DictionaryPage `thrift:"7"`
	DataV2       *DataPageV2     `thrift:"8"`
}

// DataPage is a page whose levels are compressed along with its values.
type DataPage struct {
	Values      int32    `thrift:"1"` // NULLs included
	Encoding    Encoding `thrift:"2"`
	Definitions Encoding `thrift:"3"`
	Repetitions Encoding `thrift:"4"`
}

// DictionaryPage holds the values that a chunk's pages refer to by number.
type DictionaryPage struct {
	Values   int32    `thrift:"1"`
	Encoding Encoding `thrift:"2"`
}

// DataPageV2 is a page whose levels are never compressed.
type DataPageV2 struct {
	Values          int32    `thrift:"1"`
	Encoding        Encoding `thrift:"4"`
	DefinitionBytes int32    `thrift:"5"`
	RepetitionBytes int32    `thrift:"6"`
	Compressed      *bool    `thrift:"7"` // true if absent
}

// PageKind is what a page holds.
type PageKind int32

// The kinds of page.
const (
	KindData       PageKind = 0
	KindDictionary PageKind = 2
	KindDataV2     PageKind = 3
)

// Encoding is how values or levels are laid out.
type Encoding int32

// The encodings.
const (
	Plain                Encoding = 0
	PlainDictionary      Encoding = 2
	RLE                  Encoding = 3
	BitPacked            Encoding = 4
	DeltaBinaryPacked    Encoding = 5
	DeltaLengthByteArray Encoding = 6
	DeltaByteArray       Encoding = 7
	RLEDictionary        Encoding = 8
	ByteStreamSplit      Encoding = 9
)

// Codec is how pages are compressed.
type Codec int32

// The codecs.
const (
	Uncompressed Codec = iota
	Snappy
	Gzip
	LZO
	Brotli
	LegacyLZ4
	Zstd
	LZ4
)
