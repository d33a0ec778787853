package gridding

import (
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/scratch"
)

func (s *sheet) log(c *chunk, runs []run, values []*vec.Vector) (err error) {
	for _, r := range runs {
		if len(c.log) == 0 {
			c.log = scratch.AppendNumbers(c.log, int(c.shelved.At), int(c.shelved.Len))
		}
		c.log = scratch.AppendNumbers(c.log, r.address, r.len)
		for _, v := range values {
			c.log = scratch.AppendValues(c.log, v, r.cell, r.len)
		}
	}
	if len(c.log) >= s.logBytes {
		if c.shelved, err = s.env.Shelf.Put(c.log); cap(c.log) > 2*s.logBytes {
			c.log = nil
		}
		c.log = c.log[:0]
	}
	return err
}

// replay fills a chunk's page from its logs, the latest first.
func (s *sheet) replay(c *chunk) (err error) {
	c.page.open(s.types, s.chunkCells)
	for block, earlier := c.log, c.shelved; ; {
		if in := scratch.Reader(block); len(in) > 0 {
			for earlier = (scratch.Ref{At: int64(in.Number()), Len: int64(in.Number())}); len(in) > 0; {
				offset, n := in.Number(), in.Number()
				if err := s.claim(c, offset, n); err != nil {
					return err
				}
				for i := range c.page.values {
					in.Values(&c.page.values[i], offset, n)
				}
			}
		}
		if earlier.Len == 0 {
			return nil
		}
		if block, err = s.env.Shelf.Get(earlier, block); err != nil {
			return err
		}
	}
}
