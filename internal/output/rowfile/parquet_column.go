package rowfile

import (
	"math/bits"

	"github.com/apache/arrow-go/v18/arrow"

	meta "github.com/ravelsql/ravel/internal/data/parquetmeta"
)

const (
	sliceRows       = 4096 // that are added between looks at the sizes below
	pageRows        = 1 << 16
	pageBytes       = 1 << 20
	dictionaryBytes = 1 << 20 // past which the rest of a chunk is plain
)

// parquetColumn builds one column's chunk of each row group.
type parquetColumn struct {
	name     string
	physical meta.Physical
	scratch  *parquetScratch

	// The page has a level for each row: 0 for NULL, and otherwise 1.
	levels  []uint8
	plain   []byte
	numbers []uint32 // in place of plain: of the dictionary's entries, or Booleans

	// The chunk.
	pages                   [][]byte
	rows, nulls             int64
	storedSize, decodedSize int64
	bounds                  bounds
	dictionary              dictionary
	indexing                bool
}

// dictionary numbers the distinct values of a chunk.
type dictionary struct {
	integers map[int64]uint32
	texts    map[string]uint32
	plain    []byte
}

func (d *dictionary) len() int { return len(d.integers) + len(d.texts) }

func newParquetColumn(name string, physical meta.Physical, scratch *parquetScratch) *parquetColumn {
	c := &parquetColumn{name: name, physical: physical, scratch: scratch}
	c.dictionary = dictionary{integers: map[int64]uint32{}, texts: map[string]uint32{}}
	c.startChunk()
	return c
}

func (c *parquetColumn) startChunk() {
	c.pages, c.rows, c.nulls, c.storedSize, c.decodedSize, c.bounds = nil, 0, 0, 0, 0, bounds{}
	clear(c.dictionary.integers)
	clear(c.dictionary.texts)
	c.dictionary.plain = c.dictionary.plain[:0]
	// Not floats: measurements seldom repeat.
	c.indexing = c.physical == meta.Int32 || c.physical == meta.Int64 || c.physical == meta.ByteArray
}

// held estimates the bytes in memory.
func (c *parquetColumn) held() int {
	const entryBytes = 32 // in a map
	return int(c.storedSize) + len(c.levels) + len(c.plain) + 4*len(c.numbers) + 2*len(c.dictionary.plain) + entryBytes*c.dictionary.len()
}

func (c *parquetColumn) add(values arrow.Array) error {
	for lo := 0; lo < values.Len(); lo += sliceRows {
		start, hi, hasNulls := len(c.levels), min(lo+sliceRows, values.Len()), values.NullN() > 0
		c.levels = append(c.levels, make([]uint8, hi-lo)...)
		levels := c.levels[start:]
		for i := range levels {
			if levels[i] = 1; hasNulls && IsNull(values, lo+i) {
				levels[i] = 0
				c.nulls++
			}
		}
		c.addValues(values, lo, levels)
		full := c.indexing && len(c.dictionary.plain) > dictionaryBytes
		if full || len(c.levels) >= pageRows || len(c.plain) >= pageBytes {
			if err := c.endPage(); err != nil {
				return err
			}
		}
		c.indexing = c.indexing && !full
	}
	return nil
}

func (c *parquetColumn) endPage() error {
	if len(c.levels) == 0 {
		return nil
	}
	described := &meta.DataPage{Values: int32(len(c.levels)), Encoding: meta.Plain, Definitions: meta.RLE, Repetitions: meta.RLE}
	body := appendLevels(c.scratch.body[:0], c.levels)
	switch {
	case c.physical == meta.Boolean:
		body = appendPacked(body, c.numbers, 1)
	case len(c.numbers) > 0:
		width := max(1, bits.Len(uint(c.dictionary.len()-1)))
		body, described.Encoding = appendRuns(append(body, byte(width)), c.numbers, width), meta.RLEDictionary
	default:
		body = append(body, c.plain...)
	}
	c.rows += int64(len(c.levels))
	c.scratch.body, c.levels, c.plain, c.numbers = body, c.levels[:0], c.plain[:0], c.numbers[:0]
	page, err := c.seal(meta.PageHeader{Kind: meta.KindData, Data: described}, body)
	c.pages = append(c.pages, page)
	return err
}

// seal returns a page as it is stored, and counts it.
func (c *parquetColumn) seal(header meta.PageHeader, body []byte) ([]byte, error) {
	page, err := c.scratch.seal(&header, body)
	c.storedSize += int64(len(page))
	c.decodedSize += int64(len(page)) + int64(header.DecodedBytes-header.StoredBytes)
	return page, err
}

// endChunk returns the pages to write at an offset of the file, and their description.
func (c *parquetColumn) endChunk(offset int64) (*meta.ChunkMeta, [][]byte, error) {
	defer c.startChunk()
	err := c.endPage()
	chunk := &meta.ChunkMeta{
		Physical: c.physical, Encodings: []meta.Encoding{meta.Plain, meta.RLE}, Path: []string{c.name}, Codec: c.scratch.codec,
		Values: c.rows, DataOffset: offset, Statistics: c.bounds.statistics(c.nulls),
	}
	var first []byte
	if n := c.dictionary.len(); n > 0 && err == nil {
		first, err = c.seal(meta.PageHeader{Kind: meta.KindDictionary, Dictionary: &meta.DictionaryPage{Values: int32(n)}}, c.dictionary.plain)
		chunk.DictionaryOffset, chunk.DataOffset = &offset, offset+int64(len(first))
		chunk.Encodings = append(chunk.Encodings, meta.RLEDictionary)
	}
	chunk.StoredBytes, chunk.DecodedBytes = c.storedSize, c.decodedSize
	return chunk, append([][]byte{first}, c.pages...), err
}
