package parquet

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/data/grid"
	meta "github.com/ravelsql/ravel/internal/data/parquetmeta"
	"github.com/ravelsql/ravel/internal/data/types"
)

// extent returns what the statistics of a block's row group say, as far as they can be trusted.
func (t *table) extent(number, index int) (extent grid.Extent) {
	group, c := t.blocks[number].group, t.column(index)
	chunk := group.Chunks[c.leaf].Meta
	if chunk == nil || chunk.Statistics == nil || chunk.Physical != c.physical {
		return extent
	}
	nulls := meta.Or(chunk.Statistics.Nulls, -1)
	extent.OnlyNulls = c.optional && nulls == group.Rows
	extent.NoNulls = (nulls == 0 || !c.optional) && !c.typ.IsFloat() // the count leaves NaN out
	var plain []byte
	for _, end := range t.ends(c, chunk) {
		if end == nil || c.width > 0 && len(end) != c.width {
			return extent
		}
		if c.width == 0 {
			plain = binary.LittleEndian.AppendUint32(plain, uint32(len(end)))
		}
		plain = append(plain, end...)
	}
	if c.physical == meta.Boolean {
		plain = []byte{plain[0]&1 | plain[1]&1<<1}
	}
	ends, err := c.plainValues(plain, 2)
	if err == nil && c.scale(ends) == nil && !ends.IsNull(0) && !ends.IsNull(1) {
		extent.Ends = ends
	}
	return extent
}

// ends returns a chunk's least and greatest values, unless they were compared in another order than their type's.
func (t *table) ends(c *column, chunk *meta.ChunkMeta) (ends [2][]byte) {
	s, writer := chunk.Statistics, meta.Or(t.footer.CreatedBy, "")
	isBytes := c.physical == meta.ByteArray || c.physical == meta.FixedLenByteArray
	// These are in the one order that writers knew before files declared theirs.
	isSigned := !isBytes && (c.decimal || c.typ.Kind < types.Uint8 || c.typ.Kind > types.Uint64)
	isDeclared := c.leaf < len(t.footer.ColumnOrders) && t.footer.ColumnOrders[c.leaf].ByType != nil
	switch {
	case c.physical == meta.Int96:
	case c.decimal && isBytes && strings.HasPrefix(writer, "parquet-cpp version"): // it misordered them
	case strings.HasPrefix(writer, "fastparquet") && slices.ContainsFunc(chunk.Encodings, isDictionary): // it orders categories as they are listed
	case s.Min != nil && (isDeclared || isSigned):
		return [2][]byte{s.Min, s.Max}
	case isSigned:
		return [2][]byte{s.SignedMin, s.SignedMax}
	}
	return ends
}

func isDictionary(e meta.Encoding) bool { return e == meta.PlainDictionary || e == meta.RLEDictionary }
