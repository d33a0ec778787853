package parquet

import (
	"errors"
	"math"
	"math/bits"

	"github.com/ravelsql/ravel/internal/base/fault"
	meta "github.com/ravelsql/ravel/internal/data/parquetmeta"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/storage/internal/tabular/part"
)

// batchRows is how many values are decoded at a time, so that they stay in the cache.
const batchRows = 4096

// cursor is a decoder that is part of the way through one column of a row group.
type cursor struct {
	column     *column
	pages      pages
	dictionary *vec.Vector // converted once, to the column's type
	entryBytes int64       // its size

	// The current page has a level for each row, 0 for NULL, and either values or numbers in the dictionary.
	left    int
	levels  runs
	values  decoder
	numbers runs

	present []uint32
	batch   batch
}

func newCursor(input *part.Reader, c *column, chunk *meta.Chunk) (*cursor, error) {
	if chunk.Encrypted != nil {
		return nil, fault.New(fault.ErrUnsupported, "it is encrypted, which is not supported")
	}
	if chunk.Meta == nil || chunk.Meta.Physical != c.physical {
		return nil, errors.New("its types contradict each other")
	}
	start := chunk.Meta.DataOffset
	if at := meta.Or(chunk.Meta.DictionaryOffset, 0); at > 0 && (at < start || start == 0) {
		start = at
	}
	if start < 0 || chunk.Meta.StoredBytes < 0 || chunk.Meta.StoredBytes > input.Size()-start {
		return nil, errors.New("its pages are outside the file")
	}
	return &cursor{
		column: c, batch: batch{width: c.width},
		pages: pages{input: input, codec: chunk.Meta.Codec, at: start, end: start + chunk.Meta.StoredBytes},
	}, nil
}

// bytes estimates the memory held.
func (c *cursor) bytes() int64 {
	return int64(c.pages.held[0]+c.pages.held[1]+batchRows*24) + c.entryBytes
}

// read skips some rows, then fills dst.
func (c *cursor) read(skip int64, dst *vec.Vector) error {
	for at := 0; at < dst.Len(); {
		if c.left == 0 {
			passed, err := c.nextPage(skip)
			if err != nil {
				return err
			}
			skip -= passed
			continue
		}
		n := min(c.left, batchRows, dst.Len()-at)
		if skip > 0 {
			n = int(min(int64(n), skip))
		}
		present, err := c.readLevels(n)
		if err == nil {
			err = c.readValues(present)
		}
		if err != nil {
			return err
		}
		if c.left -= n; skip > 0 {
			skip -= int64(n)
			continue
		}
		if err := c.store(dst, at, n); err != nil {
			return err
		}
		at += n
	}
	return nil
}

// nextPage takes one page. If it has no more rows than may be skipped, it is not read, and their number is returned.
func (c *cursor) nextPage(skip int64) (passed int64, err error) {
	if err := c.pages.next(); err != nil {
		return 0, err
	}
	var start func() error
	switch h := &c.pages.header; {
	case h.Kind == meta.KindDictionary && h.Dictionary != nil:
		return 0, c.readDictionary(h.Dictionary)
	case h.Kind == meta.KindData && h.Data != nil:
		c.left, start = int(h.Data.Values), c.startPage
	case h.Kind == meta.KindDataV2 && h.DataV2 != nil:
		c.left, start = int(h.DataV2.Values), c.startPageV2
	case h.Data != nil || h.DataV2 != nil || h.Dictionary != nil || h.Kind == meta.KindData || h.Kind == meta.KindDataV2:
		return 0, errors.New("a page's header does not fit its kind")
	}
	if c.left < 0 {
		return 0, errShort
	}
	if int64(c.left) > skip {
		return 0, start()
	}
	passed, c.left = int64(c.left), 0
	c.pages.skip(int(c.pages.header.StoredBytes))
	return passed, nil
}

func (c *cursor) readDictionary(h *meta.DictionaryPage) error {
	data, err := c.pages.contents()
	if err != nil {
		return err
	}
	if c.dictionary != nil || h.Values < 0 || int(h.Values) > 8*len(data) || h.Encoding != meta.Plain && h.Encoding != meta.PlainDictionary {
		return errors.New("its dictionary is invalid")
	}
	if c.dictionary, err = c.column.plainValues(data, int(h.Values)); err == nil {
		c.entryBytes = c.dictionary.Footprint()
	}
	return err
}

func (c *cursor) startPage() error {
	h := c.pages.header.Data
	data, err := c.pages.contents()
	switch size := (c.left + 7) / 8; {
	case err != nil || !c.column.optional:
	case h.Definitions == meta.RLE:
		c.levels = runs{width: 1}
		c.levels.rest, data, err = cutSized(data)
	case h.Definitions == meta.BitPacked && size <= len(data): // an old encoding, which starts at each byte's high bit
		for i, flags := range data[:size] {
			data[i] = bits.Reverse8(flags)
		}
		c.levels, data = bitsAsRuns(data[:size]), data[size:]
	default:
		err = errors.New("a page's levels are invalid")
	}
	if err != nil {
		return err
	}
	return c.startValues(h.Encoding, data)
}

func (c *cursor) startPageV2() error {
	h := c.pages.header.DataV2
	data, err := c.pages.body()
	if err != nil {
		return err
	}
	from, to := int(h.RepetitionBytes), int(h.RepetitionBytes)+int(h.DefinitionBytes)
	if from < 0 || from > to || to > len(data) {
		return errors.New("a page's levels are invalid")
	}
	c.levels, data = runs{rest: data[from:to], width: 1}, data[to:]
	if meta.Or(h.Compressed, true) {
		if data, err = c.pages.decompress(data, int(c.pages.header.DecodedBytes)-to); err != nil {
			return err
		}
	}
	return c.startValues(h.Encoding, data)
}

func (c *cursor) startValues(encoding meta.Encoding, data []byte) (err error) {
	c.values, c.numbers = nil, runs{}
	switch {
	case len(data) == 0: // as when all the rows are NULL
	case !isDictionary(encoding):
		c.values, err = newDecoder(encoding, c.column.physical, c.column.width, data)
	case c.dictionary == nil || data[0] > 32:
		err = errors.New("its dictionary is missing or invalid")
	default:
		c.numbers = runs{rest: data[1:], width: uint(data[0])}
	}
	return err
}

// readLevels returns how many of the next n rows have a value. If not all do, c.present says which.
func (c *cursor) readLevels(n int) (int, error) {
	if !c.column.optional || c.levels.skipRepeats(1, n) {
		return n, nil
	}
	c.present = resized(c.present, n)
	err := c.levels.read(c.present)
	var count, all uint32
	for _, level := range c.present {
		count, all = count+level, all|level
	}
	if err == nil && all > 1 {
		err = errors.New("a page's levels are invalid")
	}
	return int(count), err
}

func (c *cursor) readValues(n int) error {
	if c.batch.n = n; c.values != nil {
		return c.values(&c.batch)
	}
	c.batch.numbers = resized(c.batch.numbers, n)
	return c.numbers.read(c.batch.numbers)
}

// store puts the batch in n rows of dst.
func (c *cursor) store(dst *vec.Vector, at, n int) error {
	if c.values != nil {
		if err := c.column.convert(dst, at, &c.batch); err != nil {
			return err
		}
	}
	switch dst.Type.Layout() {
	case types.AsFloat32:
		return place(c, dst, at, n, float32(math.NaN()))
	case types.AsFloat64:
		return place(c, dst, at, n, math.NaN())
	case types.AsByte:
		return place(c, dst, at, n, uint8(0))
	case types.AsString:
		return place(c, dst, at, n, "")
	default:
		return place(c, dst, at, n, int64(0))
	}
}

// place looks the batch's numbers up, if it has them, then moves its values to the rows that are not NULL.
func place[V vec.Element](c *cursor, dst *vec.Vector, at, n int, missing V) error {
	values, count := vec.Values[V](dst)[at:at+n], c.batch.n
	if c.values == nil && count > 0 {
		entries := vec.Values[V](c.dictionary)
		for i, number := range c.batch.numbers {
			if int(number) >= len(entries) {
				return errors.New("a value is not in its dictionary")
			}
			values[i] = entries[number]
		}
	}
	if count == n {
		return nil
	}
	if !dst.Type.IsFloat() {
		nulls := dst.MakeNulls()[at:]
		for i, level := range c.present {
			nulls[i] = uint8(1 - level)
		}
	}
	for i := n - 1; i >= count; i-- {
		if c.present[i] == 0 {
			values[i] = missing
		} else {
			count--
			values[i] = values[count]
		}
	}
	return nil
}
