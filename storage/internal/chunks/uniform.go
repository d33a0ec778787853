package chunks

import (
	"encoding/binary"
	"math/bits"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/storage/internal/convert"
	"github.com/ravelsql/ravel/storage/internal/format"
)

// Encoding implements grid.Uniform.
func (a *Array) Encoding() grid.Encoding {
	rule, size := a.rule, a.rule.Element.Size
	if rule.Ticks != nil {
		return grid.Encoding{Tick: rule.Ticks.Length}
	}
	if rule.Packing == nil || rule.Element.Class == format.Float || size > 4 {
		return grid.Encoding{}
	}
	e := grid.Encoding{Packed: types.Uint8, Scale: rule.Packing.Scale, Offset: rule.Packing.Offset, Masked: len(rule.Missing) > 0}
	if e.Masked {
		var word [8]byte
		copy(word[:], rule.Missing[:size])
		e.Fill = int64(binary.LittleEndian.Uint64(word[:]))
	}
	if rule.Element.Class == format.Int {
		unused := 64 - 8*size
		e.Packed, e.Fill = types.Int8, e.Fill<<unused>>unused
	}
	e.Packed += types.Kind(bits.TrailingZeros(uint(size)))
	return e
}

// Encoding implements grid.Uniform.
func (j *Joined) Encoding() (shared grid.Encoding) {
	for i, part := range j.parts {
		uniform, ok := part.(grid.Uniform)
		if !ok || i > 0 && uniform.Encoding() != shared {
			return grid.Encoding{}
		}
		shared = uniform.Encoding()
	}
	return shared
}

// Rule returns what the array's stored cells mean.
func (a *Array) Rule() *convert.Rule { return a.rule }

// Encoding implements grid.Uniform.
func (m *Mapped) Encoding() grid.Encoding {
	if uniform, ok := m.Source.(grid.Uniform); ok && m.Source.Type() == m.Kind {
		return uniform.Encoding()
	}
	return grid.Encoding{}
}
