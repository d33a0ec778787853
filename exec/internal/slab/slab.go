package slab

import (
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
)

var flag = types.Of(types.Bool)

// Form is the columns of a slab.
type Form struct {
	Types []types.Type
	// Flagged is set if some cells may be no rows. A Bool column that says which then follows the others.
	Flagged bool
}

func (f Form) all() []types.Type {
	if f.Flagged {
		return append(f.Types[:len(f.Types):len(f.Types)], flag)
	}
	return f.Types
}

// CellBytes is the memory of one cell.
func (f Form) CellBytes() (bytes int64) {
	for _, t := range f.Types {
		if bytes += int64(t.Layout().Width()); !t.IsFloat() {
			bytes++
		}
	}
	if f.Flagged {
		bytes++
	}
	return bytes
}

// Slab is the values of all the cells of a box, in C order. The zero value is ready for Reset.
type Slab struct {
	form  Form
	cols  []*vec.Vector
	cells int
}

// Reset makes room for so many cells, of which none is a row yet.
func (s *Slab) Reset(form Form, cells int) {
	for i, t := range form.all() {
		if i == len(s.cols) {
			s.cols = append(s.cols, vec.NewLarge(t, cells))
		}
		s.cols[i].Reset(t, cells)
		if i == len(form.Types) {
			clear(s.cols[i].Bytes())
		} else if !t.IsFloat() {
			s.cols[i].MakeNulls() // so that workers can write at once
		}
	}
	s.form, s.cells = form, cells
}

// Put copies runs of a tile's columns to their places. Goroutines can put different cells at once.
func (s *Slab) Put(cols []*vec.Vector, runs []vec.Run) {
	for i, col := range cols {
		s.cols[i].CopyRuns(col, runs)
	}
}

// Cutter takes tiles out of slabs, for one goroutine.
type Cutter struct {
	cols []*vec.Vector
	back []vec.Run
}

// Cut returns the tile that Put would put at some runs, and its mask. They are valid until the slab changes or the next call.
func (c *Cutter) Cut(s *Slab, runs []vec.Run, dims vec.Dims) (cols []*vec.Vector, mask *vec.Vector) {
	if c.cols == nil {
		c.cols = vec.Vectors(len(s.cols))
	}
	c.back = vec.Resize(c.back, len(runs))
	cells := 0
	for i, r := range runs {
		c.back[i], cells = vec.Run{From: r.To, To: r.From, Len: r.Len}, cells+int(r.Len)
	}
	for i, col := range c.cols {
		if first := int(runs[0].To); len(runs) == 1 {
			col.View(s.cols[i], first, first+cells)
		} else {
			col.Reset(s.cols[i].Type, cells)
			col.CopyRuns(s.cols[i], c.back)
		}
		if col.Dims = dims; vec.CountTrue(col.Nulls) == 0 {
			col.Nulls = nil
		}
	}
	if cols = c.cols[:len(s.form.Types)]; s.form.Flagged && vec.CountTrue(c.cols[len(cols)].Bytes()) < cells {
		mask = c.cols[len(cols)]
	}
	return cols, mask
}
