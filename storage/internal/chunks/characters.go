package chunks

import (
	"context"
	"iter"
	"slices"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/storage/internal/convert"
)

// characters is the Cells of texts that are spelt out along an array's last dimension.
type characters struct {
	bytes    *Array
	text     convert.Converter
	spelling grid.Ranges // all of the last dimension
}

// newCharacters takes over an array's converter, and leaves it giving bare bytes.
func newCharacters(a *Array) *characters {
	c := &characters{bytes: a, text: a.converter, spelling: grid.Ranges{{Hi: a.edges[len(a.edges)-1].Len}}}
	a.kind, a.converter = types.Of(types.Bool), convert.Verbatim(1)
	return c
}

func (c *characters) Type() types.Type    { return types.Of(types.String) }
func (c *characters) Edges() []grid.Edges { return c.bytes.edges[:len(c.bytes.edges)-1] }
func (c *characters) Remote() bool        { return c.bytes.Remote() }

func (c *characters) Arrays(box grid.Box) iter.Seq2[grid.Cells, grid.Box] {
	if c.spelling.Len() == 0 {
		return grid.NoArrays
	}
	return c.bytes.Arrays(append(slices.Clip(box), c.spelling))
}

func (c *characters) Read(ctx context.Context, w grid.Worker, box grid.Box, dst *vec.Vector) error {
	r := readerOf(w)
	if c.spelling.Len() == 0 {
		dst.Fill(types.TextValue(""), box.Cells())
		return nil
	}
	if width := c.spelling.Len(); int64(box.Cells()) > limits.ChunkBytes/int64(width) {
		return fault.New(fault.ErrLimit, "%s: %d texts of %d characters in the variable %s are over the limit of %d bytes",
			c.bytes.origin.Name, box.Cells(), width, c.bytes.name, int64(limits.ChunkBytes))
	}
	r.spelt = append(append(r.spelt[:0], box...), c.spelling)
	if c.bytes.edges[len(box)].Count() > 1 {
		defer r.setAccess(r.setAccess(grid.Revisited)) // every text comes back to several chunks
	}
	size := int64(r.spelt.Cells())
	if err := r.session.memory.Reserve(size, c.bytes.reason()); err != nil {
		return err
	}
	defer r.session.memory.Release(size)
	if err := c.bytes.Read(ctx, r, r.spelt, &r.letters); err != nil {
		return err
	}
	dst.Reset(c.Type(), box.Cells())
	c.text.Convert(dst, 0, r.letters.Bytes())
	return nil
}
