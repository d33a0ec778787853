package chunks

import (
	"context"
	"iter"
	"slices"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
)

// Joined is the Cells of a variable that runs through several files.
type Joined struct {
	// Kind is a type that can hold the values of every part.
	Kind types.Type
	// Chunks are the boundaries of the whole.
	Chunks []grid.Edges
	// Axis is the dimension along which the parts lie, and Files cuts it into them.
	Axis  int
	Files grid.Edges
	// Parts has nil for a file that lacks the variable. A part that lacks the
	// dimension, as when files are stacked, has one position along it.
	Parts []grid.Cells
	// AnyRemote is set if any part is remote.
	AnyRemote bool
}

// Type implements grid.Cells.
func (j *Joined) Type() types.Type { return j.Kind }

// Edges implements grid.Cells.
func (j *Joined) Edges() []grid.Edges { return j.Chunks }

// Remote implements grid.Cells.
func (j *Joined) Remote() bool { return j.AnyRemote }

// partBox returns the part of a box that a cut leaves in its file, in the memory given.
func (j *Joined) partBox(box grid.Box, c *cut, buf grid.Box, ranges grid.Ranges) (grid.Box, grid.Ranges) {
	buf, ranges = append(buf[:0], box...), ranges[:0]
	if len(j.Parts[c.chunk].Edges()) < len(box) {
		return slices.Delete(buf, j.Axis, j.Axis+1), ranges
	}
	for _, r := range c.ranges {
		ranges = append(ranges, c.within(r))
	}
	buf[j.Axis] = ranges
	return buf, ranges
}

// Arrays implements grid.Cells.
func (j *Joined) Arrays(box grid.Box) iter.Seq2[grid.Cells, grid.Box] {
	return func(yield func(grid.Cells, grid.Box) bool) {
		for c := (cut{rest: box[j.Axis]}); c.next(j.Files); {
			if j.Parts[c.chunk] == nil {
				continue
			}
			inFile, _ := j.partBox(box, &c, nil, nil)
			for a, inArray := range j.Parts[c.chunk].Arrays(inFile) {
				if !yield(a, inArray) {
					return
				}
			}
		}
	}
}

// Read implements grid.Cells.
func (j *Joined) Read(ctx context.Context, w grid.Worker, box grid.Box, dst *vec.Vector) error {
	r := readerOf(w)
	outer, along, inner := box[:j.Axis].Cells(), box[j.Axis].Len(), box[j.Axis+1:].Cells()
	dst.Reset(j.Kind, outer*along*inner)
	for c := (cut{rest: box[j.Axis]}); c.next(j.Files); {
		if c.n == along {
			return j.readPart(ctx, r, box, &c, dst)
		}
		if err := j.readPart(ctx, r, box, &c, &r.unified); err != nil {
			return err
		}
		for i := range outer {
			copyValues(dst, (i*along+c.before)*inner, &r.unified, i*c.n*inner, c.n*inner)
		}
	}
	return nil
}

// readPart makes dst the cells of a box that are in one file.
func (j *Joined) readPart(ctx context.Context, r *reader, box grid.Box, c *cut, dst *vec.Vector) error {
	part := j.Parts[c.chunk]
	if part == nil {
		dst.Fill(types.NullOf(j.Kind), box.Cells()/box[j.Axis].Len()*c.n)
		return nil
	}
	r.partBox, r.partRanges = j.partBox(box, c, r.partBox, r.partRanges)
	if !j.sameChunks(part) {
		defer r.setAccess(r.setAccess(grid.Revisited)) // the boxes were planned for other chunks
	}
	if part.Type().Layout() == j.Kind.Layout() {
		err := part.Read(ctx, r, r.partBox, dst)
		dst.Type = j.Kind
		return err
	}
	if err := part.Read(ctx, r, r.partBox, &r.part); err != nil {
		return err
	}
	Widen(dst, &r.part, j.Kind)
	return nil
}

// sameChunks reports whether a part is cut as the whole is, along the other dimensions.
func (j *Joined) sameChunks(part grid.Cells) bool {
	edges := part.Edges()
	after := len(j.Chunks) - j.Axis - 1
	same := func(a, b grid.Edges) bool { return min(a.Step, a.Len) == min(b.Step, b.Len) }
	return slices.EqualFunc(edges[:j.Axis], j.Chunks[:j.Axis], same) &&
		slices.EqualFunc(edges[len(edges)-after:], j.Chunks[j.Axis+1:], same)
}
