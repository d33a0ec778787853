package codec

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/run/meter"
	"github.com/ravelsql/ravel/internal/run/pool"
)

// spanBytes is the size of a text's place in its chunk: a uint32 offset and a uint32 length.
const spanBytes = 8

type varLenStage string

// VarLen is the layout of Zarr's vlen-utf8 and vlen-bytes, under the given name.
// A chain of text has one, with nothing but Transpose before it.
//
//	| count, uint32 | length, uint32 | bytes | length | bytes | …
func VarLen(name string) Stage { return varLenStage(name) }

func (s varLenStage) Name() string      { return string(s) }
func (varLenStage) EncodedSize(int) int { return Varies }

// Decode is reached only where the cells have a fixed width.
func (s varLenStage) Decode(_, _ []byte) (int, error) {
	return 0, fault.New(fault.ErrUnsupported, "the codec %s applies only to variable-length text", s.Name())
}

// takeTextStages takes the stages up to VarLen, and returns the rest.
func (c *Chain) takeTextStages(stages []Stage) ([]Stage, error) {
	for i, stage := range stages {
		switch stage.(type) {
		case varLenStage:
			slices.Reverse(c.spans)
			return stages[i+1:], nil
		case *transposeStage:
			c.spans = append(c.spans, step{stage, c.cells * spanBytes, c.cells * spanBytes})
		default:
			return nil, fault.New(fault.ErrUnsupported, "the codec %s is not supported for variable-length text", stage.Name())
		}
	}
	return nil, fault.New(fault.ErrUnsupported, "variable-length cells are supported only with the codec vlen-utf8 or vlen-bytes")
}

// indexText finds each text in c.data.
func (c *cursor) indexText() (err error) {
	defer c.clock.Switch(c.clock.Switch(meter.Convert))
	le, data, cells := binary.LittleEndian, c.data, c.chain.cells
	if len(data)/4 <= cells || int64(le.Uint32(data)) != int64(cells) {
		return fault.New(fault.ErrCorrupt, "the chunk does not hold the %d texts that its shape needs", cells)
	}
	c.spans = c.spare.Take(cells * spanBytes)
	at := 4
	for i := range cells {
		if len(data)-at < 4 || int64(le.Uint32(data[at:])) > int64(len(data)-at-4) {
			return fault.New(fault.ErrCorrupt, "text %d runs past the end of the chunk", i)
		}
		length := le.Uint32(data[at:])
		le.PutUint32(c.spans[i*spanBytes:], uint32(at+4))
		le.PutUint32(c.spans[i*spanBytes+4:], length)
		at += 4 + int(length)
	}
	var other pool.Buffer
	defer other.Release()
	for _, reorder := range c.chain.spans {
		if c.spans, err = reorder.decode(&other, c.spans); err != nil {
			return err
		}
		c.spare, other = other, c.spare
	}
	return nil
}

func (c *cursor) text(cell int) []byte {
	span := c.spans[cell*spanBytes:]
	return c.data[binary.LittleEndian.Uint32(span):][:binary.LittleEndian.Uint32(span[4:])]
}

// Strings returns n texts from the one numbered first. They share one allocation, and outlive the cursor.
func (c *cursor) Strings(first, n int) ([]string, error) {
	if err := c.checkRange(first, n, true); err != nil {
		return nil, err
	}
	total := 0
	for i := range n {
		total += len(c.text(first + i))
	}
	var all strings.Builder
	all.Grow(total)
	texts := make([]string, n)
	for i := range texts {
		start := all.Len()
		all.Write(c.text(first + i))
		texts[i] = all.String()[start:]
	}
	return texts, nil
}
